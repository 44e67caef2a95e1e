package launch

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
)

// shell knows how to define a function that stands in for an agent.
type shell struct {
	name     string
	join     func(argv []string) string
	function string // a format of the agent's name and the command that launches it
}

// With the keyword "function", an alias of the agent's name is not expanded in the definition.
const bourneFunction = `function %s { command %s "$@"; }`

var shells = []shell{
	{"bash", joinPosix, bourneFunction},
	{"zsh", joinPosix, bourneFunction},
	{"fish", joinPosix, `function %s; command %s $argv; end`},
	// Piping $input when there is none would take the terminal away from the agent.
	{"powershell", joinPowerShell, `function global:%s { if ($MyInvocation.ExpectingInput) { $input | %[2]s @args } else { %[2]s @args } }`},
}

// Shells returns the names that Init knows.
func Shells() []string {
	names := make([]string, len(shells))
	for i, s := range shells {
		names[i] = s.name
	}
	return names
}

// Init returns shell functions that send each agent's name through "yesman launch".
func Init(shellName string) (string, error) {
	for _, s := range shells {
		if strings.EqualFold(s.name, shellName) {
			return s.functions(ownCommand()), nil
		}
	}
	return "", fmt.Errorf("unknown shell %q; the known ones are %s", shellName, strings.Join(Shells(), ", "))
}

func (s shell) functions(yesman string) string {
	var script strings.Builder
	for _, a := range agents {
		fmt.Fprintf(&script, s.function+"\n", a.name, s.join([]string{yesman, "launch", a.name}))
	}
	return script.String()
}

// ownCommand is "yesman" where PATH has it, which outlasts an upgrade, and else this program's path.
func ownCommand() string {
	if _, err := exec.LookPath("yesman"); err != nil {
		if path, err := os.Executable(); err == nil {
			return path
		}
	}
	return "yesman"
}

// Line returns the command line, quoted for PowerShell on Windows and for sh,
// bash, zsh and fish elsewhere.
func (c Command) Line() string {
	if runtime.GOOS == "windows" {
		return joinPowerShell(c.Argv)
	}
	return joinPosix(c.Argv)
}

var (
	plainPosixWord      = regexp.MustCompile(`^([\w./:@+,-]+|--[\w=-]+)$`)
	plainPowerShellWord = regexp.MustCompile(`^([\w./\\][\w./\\:-]*|--?[A-Za-z][\w=-]*)$`)
	// A backslash goes outside the quotes too, because fish reads escapes inside them.
	escapePosix = strings.NewReplacer(`'`, `'\''`, `\`, `'\\'`)
	// PowerShell takes curly quotes for straight ones.
	escapePowerShell = strings.NewReplacer(`'`, `''`, "‘", "‘‘", "’", "’’", "‚", "‚‚", "‛", "‛‛")
)

func joinPosix(argv []string) string { return join(argv, plainPosixWord, escapePosix) }

func joinPowerShell(argv []string) string {
	line := join(argv, plainPowerShellWord, escapePowerShell)
	if strings.HasPrefix(line, "'") {
		return "& " + line
	}
	return line
}

func join(argv []string, plain *regexp.Regexp, escape *strings.Replacer) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		if !plain.MatchString(word) {
			word = "'" + escape.Replace(word) + "'"
		}
		words[i] = word
	}
	return strings.Join(words, " ")
}
