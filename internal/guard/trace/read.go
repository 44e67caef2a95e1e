package trace

import (
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// The limits on reading files.
const (
	maxScript      = 512 << 10 // how much of one file is read
	maxScriptDepth = 8         // files that run files
	maxFirstLine   = 256       // how much is read to tell a script from a program
	maxPathList    = 4096      // the size of a file that may be a list of paths
)

// readFile returns the text of a file on the disk, up to the last whole line within limit.
func (t *trace) readFile(path machine.Path, limit int) (shell.Script, bool) {
	if path.Dependency() || !t.scripts.Spend(0) {
		return shell.Script{}, false
	}
	located := path.Real()
	raw, ok := located.Content(limit)
	if !ok || located.Dependency() || !t.scripts.Spend(len(raw)) {
		return shell.Script{}, false
	}
	// Windows PowerShell writes UTF-16, and Notepad may add a mark.
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(raw))
	if len(raw) == limit {
		text = text[:strings.LastIndexByte(text, '\n')+1]
	}
	t.texts = append(t.texts, text)
	return shell.Script{Text: strings.ReplaceAll(text, "\r\n", "\n"), Location: shell.Location{File: path.Text, Line: 1}}, err == nil
}

// load puts the content of a file in the place of a word that stands for it, if it lists paths
// that may lie outside. Other content stays unknown: it may be a secret, and a reason could show it.
func (t *trace) load(list []word) []word {
	if len(list) != 1 || list[0].File == "" {
		return list
	}
	file, _ := t.readFile(t.machine.Resolve("", list[0].File, false), maxPathList)
	for line := range strings.Lines(file.Text) {
		if wordlist.List(`/* ~* ..* *:\*`).Matches(line) && len(file.Text) < maxPathList/2 {
			return shell.Words(strings.TrimSpace(file.Text))
		}
	}
	return list
}

// asScript runs follow as part of a file. A file has a budget of its own, and what cannot be read of it is accepted.
func (s step) asScript(identity string, scope *shell.Scope, follow func() []word) []word {
	t := s.trace
	if len(t.open) == maxScriptDepth || slices.Contains(t.open, identity) {
		return shell.Unknown()
	}
	s.Delegates = true
	reading, inScript, outer := scope.Reading, scope.InScript, scope.Outer
	scope.Reading = t.scripts
	scope.InScript = true
	scope.Outer = s.Command
	t.open = append(t.open, identity)
	defer func() {
		scope.Reading = reading
		scope.InScript = inScript
		scope.Outer = outer
		t.open = t.open[:len(t.open)-1]
	}()
	return follow()
}
