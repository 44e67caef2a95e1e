package guard

import (
	"strings"

	"yesman/internal/guard/shell"
)

// Shell is a family of shells that share a syntax.
type Shell string

// The shells that the guard reads.
const (
	Posix      Shell = "posix"
	PowerShell Shell = "powershell"
	Cmd        Shell = "cmd"
	// AnyShell is for a prompt that names no shell. On Windows the command is
	// judged in all three, and elsewhere as Posix.
	AnyShell Shell = "any"
)

// ShellNamed returns the family of a shell given by name, title or path, such
// as "bash", "/bin/zsh", "pwsh.exe" or "Command Prompt".
func ShellNamed(name string) (Shell, bool) {
	name = strings.ToLower(name[strings.LastIndexAny(name, `/\`)+1:])
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r < 'a' || r > 'z' }) {
		switch word {
		case "posix", "sh", "bash", "gitbash", "zsh", "dash", "ash", "ksh", "mksh", "fish", "wsl":
			return Posix, true
		case "powershell", "pwsh":
			return PowerShell, true
		case "cmd", "command":
			return Cmd, true
		}
	}
	return "", false
}

// syntaxes returns the ways in which a command has to be read.
func (s Shell) syntaxes(windows bool) []shell.Syntax {
	switch {
	case s == AnyShell && windows:
		return []shell.Syntax{shell.PowerShell, shell.Batch, shell.Posix}
	case s == Cmd:
		return []shell.Syntax{shell.Batch}
	case s == PowerShell, s != Posix && windows:
		return []shell.Syntax{shell.PowerShell}
	}
	return []shell.Syntax{shell.Posix}
}
