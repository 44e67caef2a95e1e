// Package task reads the files that name tasks: package.json, Makefiles and
// justfiles. Each reader hands the shell text of a task to a Host, in the order in which it would run.
package task

import (
	"strings"

	"yesman/internal/guard/shell"
)

// Host reads files and follows shell text for a task runner.
type Host struct {
	*shell.Scope // of the runner, in its working directory
	// Read returns a file, if it can be read.
	Read func(path string) (shell.Script, bool)
	// Run follows text in a new shell below scope, and returns its output and whether it succeeds.
	Run func(text shell.Script, scope *shell.Scope) (output string, status shell.Truth)
}

// line is a logical line of a file.
type line struct {
	text string
	at   shell.Location
}

// lines returns the lines of a file, where one that ends in a backslash goes on in the next.
func lines(script shell.Script) []line {
	var list []line
	start, first, number := 0, 0, 0
	for end := 0; end < len(script.Text); {
		text, _, _ := strings.Cut(script.Text[end:], "\n")
		end = end + len(text) + 1
		number++
		if !strings.HasSuffix(text, `\`) || end >= len(script.Text) {
			list = append(list, line{script.Text[start : end-1], script.Below(first)})
			start = end
			first = number
		}
	}
	return list
}

// runLines follows the lines of a recipe, each in a shell of its own, and reports whether the runner goes on.
func (h Host) runLines(recipe []line, scope *shell.Scope, expand func(string) string) bool {
	for _, l := range recipe {
		expanded := expand(l.text)
		text := strings.TrimLeft(expanded, "@-+ \t")
		tolerant := strings.Contains(expanded[:len(expanded)-len(text)], "-")
		text = strings.NewReplacer("\n\t@", "\n", "\n@", "\n").Replace(text)
		if _, status := h.Run(shell.Script{Text: text, Location: l.at}, scope); status == shell.No && !tolerant || !h.Spend(0) {
			return false
		}
	}
	return true
}

// asOne returns a recipe as one script, with each line where it is in the file.
func asOne(recipe []line) []line {
	if len(recipe) == 0 {
		return nil
	}
	var text strings.Builder
	at := recipe[0].at.Line
	for _, l := range recipe {
		text.WriteString(strings.Repeat("\n", max(l.at.Line-at, 0)) + strings.TrimLeft(l.text, "@\t"))
		at = l.at.Line + strings.Count(l.text, "\n")
	}
	return []line{{text.String(), recipe[0].at}}
}
