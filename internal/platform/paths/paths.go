// Package paths compares and names folders, and says where YesMan keeps its own
// files. It goes by a path's own style rather than by the running system, so
// Windows paths are tested everywhere.
package paths

import (
	"net/url"
	"path"
	"runtime"
	"strings"
)

// IsWindows reports whether p starts with a drive letter or is a UNC path.
func IsWindows(p string) bool {
	return hasDrive(p) || strings.HasPrefix(p, `\\`)
}

func hasDrive(p string) bool {
	return len(p) >= 2 && p[1] == ':' && 'a' <= p[0]|0x20 && p[0]|0x20 <= 'z'
}

// FromURI turns a file URI, or a plain path, into a clean path. A URI of
// another scheme, as a remote window has, is kept as it is.
func FromURI(uri string) string {
	rest, isFile := strings.CutPrefix(uri, "file://")
	if !isFile {
		return Clean(uri)
	}
	if decoded, err := url.PathUnescape(rest); err == nil {
		rest = decoded
	}
	if strings.HasPrefix(rest, "localhost/") {
		rest = strings.TrimPrefix(rest, "localhost")
	}
	switch {
	case rest == "" || hasDrive(rest):
	case rest[0] != '/':
		rest = `\\` + rest
	case hasDrive(rest[1:]):
		rest = rest[1:]
	}
	return Clean(rest)
}

// Clean gives p one spelling: no dots, no trailing separator, and for Windows
// backslashes and a capital drive letter.
func Clean(p string) string {
	switch {
	case p == "":
		return ""
	case IsWindows(p):
		return cleanWindows(strings.ReplaceAll(p, `\`, "/"))
	case strings.Contains(p, "://"):
		return strings.TrimRight(p, "/")
	}
	return path.Clean(p)
}

func cleanWindows(slashed string) string {
	if long, isLong := strings.CutPrefix(slashed, "//?/"); isLong && hasDrive(long) {
		slashed = long
	}
	prefix := `\`
	if hasDrive(slashed) {
		prefix = strings.ToUpper(slashed[:2])
	}
	return prefix + strings.ReplaceAll(path.Clean("/"+slashed[2:]), "/", `\`)
}

// Key is equal for two spellings of one folder. It uses forward slashes, and
// lower case where the file system ignores case.
func Key(p string) string {
	p = Clean(p)
	if IsWindows(p) {
		return strings.ToLower(strings.ReplaceAll(p, `\`, "/"))
	}
	if runtime.GOOS == "darwin" {
		return strings.ToLower(p)
	}
	return p
}

// Holds reports whether p is parent or lies under it. Nothing lies under "".
func Holds(parent, p string) bool {
	return KeyHolds(Key(parent), Key(p))
}

// KeyHolds is Holds for two results of Key.
func KeyHolds(parent, p string) bool {
	rest, found := strings.CutPrefix(p, parent)
	return parent != "" && found && (rest == "" || rest[0] == '/' || strings.HasSuffix(parent, "/"))
}

// CutHome returns what follows a leading "~" that stands for the home folder,
// with its separator.
func CutHome(p string) (rest string, found bool) {
	if p == "~" || strings.HasPrefix(p, "~/") || strings.HasPrefix(p, `~\`) {
		return p[1:], true
	}
	return p, false
}

// Abbreviate writes the home folder in p as "~".
func Abbreviate(p, home string) string {
	p, home = Clean(p), Clean(home)
	if len(home) <= len(`C:\`) || len(home) > len(p) || !Holds(home, p) {
		return p
	}
	return "~" + p[len(home):]
}
