package shell

import (
	"strings"
)

// SplitLine splits a Windows command line as a program's runtime does.
func SplitLine(line string) []Word {
	var list []Word
	var word strings.Builder
	quoted, started := false, false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			run := len(line[i:]) - len(strings.TrimLeft(line[i:], `\`))
			i += run - 1
			if !strings.HasPrefix(line[i+1:], `"`) {
				word.WriteString(strings.Repeat(`\`, run))
			} else {
				word.WriteString(strings.Repeat(`\`, run/2) + strings.Repeat(`"`, run%2))
				i += run % 2
			}
			started = true
		case c == '"':
			quoted = !quoted
			started = true
		case quoted || c != ' ' && c != '\t':
			word.WriteByte(c)
			started = true
		case started:
			list = append(list, Word{Text: word.String()})
			started = false
			word.Reset()
		}
	}
	if started {
		list = append(list, Word{Text: word.String()})
	}
	return list
}

// CommandLine returns the arguments as a Windows program receives them. Like
// Windows PowerShell, it quotes a word that has a space and escapes nothing.
func (c *Command) CommandLine() string {
	if c.Line != "" {
		return c.Line
	}
	return Join(Map(c.Args, func(text string) string {
		if strings.ContainsAny(text, " \t") && (!strings.HasPrefix(text, `"`) || !strings.HasSuffix(text, `"`)) {
			return `"` + text + `"`
		}
		return text
	}), " ").Text
}
