package config

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/pelletier/go-toml/v2/unstable"

	"yesman/internal/platform/lazy"
	"yesman/internal/platform/paths"
)

var (
	anyText  = textCodec(readText)
	oneLine  = textCodec(readOneLine)
	fullPath = textCodec(readFullPath)
	host     = textCodec(readHost)
	// A program is always typed as a list, since only that tells its arguments apart.
	program = codec[[]string]{read: readProgram, write: listOf(anyText).write, fromTyped: strings.TrimSpace}
)

func textCodec(read func(value) (string, error)) codec[string] {
	return codec[string]{read: read, write: quote, fromTyped: quote}
}

const backslashHint = `in double quotes a backslash starts an escape; put a Windows path in single quotes, as in 'C:\work\app', or double its backslashes`

// escapedPath finds "C:\temp" or ".\new", whose escapes are valid by accident.
var escapedPath = lazy.Regexp(`^"(?s:.*\W)?([A-Za-z]:|\.\.?|~|%\w+%)\\[bfnrte]`)

func readText(v value) (string, error) {
	if v.kind != unstable.String {
		return "", v.errorf("needs text in quotes, not %s", v.shown())
	}
	if escapedPath().MatchString(v.raw) {
		return "", v.errorf("would be misread: %s", backslashHint)
	}
	return v.text, nil
}

// readOneLine reads text in which a control character can only be an accident.
func readOneLine(v value) (string, error) {
	text, err := readText(v)
	hasControl := strings.ContainsFunc(text, unicode.IsControl)
	switch {
	case err != nil:
		return "", err
	case hasControl && strings.HasPrefix(v.raw, `"`) && strings.Contains(v.raw, `\`):
		return "", v.errorf("would be misread: %s", backslashHint)
	case hasControl:
		return "", v.errorf("cannot hold a tab or a line break")
	case strings.TrimSpace(text) == "":
		return "", v.errorf("cannot hold empty text")
	}
	return strings.TrimSpace(text), nil
}

func readHost(v value) (string, error) {
	text, err := readOneLine(v)
	if err == nil && !hostPattern().MatchString(text) {
		err = v.errorf(`takes host names, such as "pkg.go.dev" or "*.python.org", not %s`, v.shown())
	}
	return strings.ToLower(text), err
}

func readProgram(v value) ([]string, error) {
	words, err := listOf(anyText).read(v)
	if err != nil || len(words) == 0 {
		return nil, err
	}
	if words[0], err = readOneLine(v.items[0]); err != nil {
		return nil, err
	}
	for i, word := range words {
		if words[i], err = expandHome(word); err != nil {
			return nil, v.items[i].errorf("%v", err)
		}
	}
	return words, nil
}

func readFullPath(v value) (string, error) {
	text, err := readOneLine(v)
	if err != nil {
		return "", err
	}
	if strings.Contains(text, "*") {
		return "", v.errorf("takes folders, not patterns such as %s; a folder covers all that is under it", v.shown())
	}
	return resolvePath(v, text)
}

// readPattern does not use readOneLine, since AllowExact must be able to save any folder's name.
func readPattern(v value) (pattern, error) {
	text, err := readText(v)
	if err == nil && strings.HasPrefix(v.raw, `"`) && shortEscape().MatchString(v.raw) {
		err = v.errorf("would be misread: %s", backslashHint)
	}
	if err == nil && !strings.HasPrefix(text, "*") {
		text, err = resolvePath(v, text)
	}
	if err != nil {
		return pattern{}, err
	}
	compiled, err := compilePattern(text)
	if err != nil {
		return pattern{}, v.errorf("is too long for a pattern")
	}
	return compiled, nil
}

// shortEscape finds \n, \t and their like, but not after an escaped backslash.
var shortEscape = lazy.Regexp(`[^\\](\\\\)*\\[bfnrte]`)

func resolvePath(v value, text string) (string, error) {
	path, err := expandHome(text)
	if err != nil {
		return "", v.errorf("%v", err)
	}
	if !isFullPath(path) {
		return "", v.errorf("needs a full path, or one that starts with ~, not %s", v.shown())
	}
	return paths.FromURI(path), nil
}

// isFullPath takes in a remote window's URI, which is the path of its workspace.
func isFullPath(path string) bool {
	return strings.HasPrefix(path, "/") || paths.IsWindows(path) || strings.Contains(path, "://")
}

func expandHome(path string) (string, error) {
	rest, atHome := paths.CutHome(path)
	if !atHome {
		return path, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("cannot expand ~: %w", err)
	}
	return paths.Clean(home + strings.ReplaceAll(rest, `\`, "/")), nil
}

// quote writes text as a TOML string. Control characters become \u escapes,
// which unlike \n and \t cannot be taken for a mistyped Windows path.
func quote(text string) string {
	plain := !strings.ContainsFunc(text, func(r rune) bool { return r == '\'' || !strconv.IsPrint(r) })
	if plain && strings.ContainsAny(text, `\"`) {
		return "'" + text + "'"
	}
	var out strings.Builder
	for _, r := range text {
		switch {
		case r == '"' || r == '\\':
			out.WriteString(`\` + string(r))
		case strconv.IsPrint(r) || r > 0xFFFF:
			out.WriteRune(r)
		default:
			fmt.Fprintf(&out, `\u%04X`, r)
		}
	}
	return `"` + out.String() + `"`
}
