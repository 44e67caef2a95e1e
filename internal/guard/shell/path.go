package shell

import (
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/wordlist"
)

// Base returns the last name of a path of either style.
func Base(path string) string {
	path = strings.TrimRight(path, `/\`)
	return path[strings.LastIndexAny(path, `/\`)+1:]
}

// Parent returns the folder that holds a path of either style.
func Parent(path string) string {
	switch name := Base(path); name {
	case "":
		return "."
	case ".", "..":
		return path + "/.."
	case machine.Some: // it may lie at any depth
		return path
	default:
		if parent := path[:strings.LastIndex(path, name)]; parent != "" {
			return parent
		}
		return "."
	}
}

// OnOtherDrive reports whether path is on a PowerShell drive that holds no files, such as Env:.
func OnOtherDrive(path string) bool {
	drive, _, found := strings.Cut(path, ":")
	return found && wordlist.List("env variable function alias cert wsman").Has(strings.ToLower(drive))
}

// CutHost splits host:path, as scp and rsync write a remote path.
func CutHost(text string) (host, path string, remote bool) {
	host, path, remote = strings.Cut(text, ":")
	return host, path, remote && len(host) > 1 && !strings.ContainsAny(host, `/\`)
}

// IsRegistryKey reports whether path names a key of the Windows registry.
func IsRegistryKey(path string) bool {
	return wordlist.List("hklm* hkcu* hkcr* hkey_* registry::*").Matches(strings.ToLower(path))
}
