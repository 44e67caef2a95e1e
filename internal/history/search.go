package history

import (
	"slices"
	"strings"

	"yesman/internal/platform/lazy"
	"yesman/internal/platform/paths"
)

// textSearch is what a person typed into a search. Each term has the spellings that count as it.
type textSearch [][]string

// term is words in quotes, straight or curly, or else one word.
var term = lazy.Regexp(`["“]([^"“”]+)["”](?:\s|$)|\S+`)

func newTextSearch(query, home string) textSearch {
	var search textSearch
	home = fold(paths.Clean(home))
	for _, found := range term().FindAllStringSubmatch(singleSpaced(fold(query)), -1) {
		text := found[1]
		if text == "" {
			text = found[0]
		}
		search = append(search, spellings(text, home))
	}
	return search
}

// spellings returns text, and for a path also its forms with and without ~.
func spellings(text, home string) []string {
	if rest, atHome := paths.CutHome(text); atHome && home != "" {
		return []string{text, home + rest}
	}
	if rest, atHome := strings.CutPrefix(text, home+"/"); atHome && home != "" {
		return []string{text, "~/" + rest}
	}
	return []string{text}
}

// fold drops the differences that a person does not mean: letter case and the kind of slash.
func fold(text string) string { return strings.ReplaceAll(strings.ToLower(text), `\`, "/") }

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

func contains(text, wanted string) bool {
	return strings.Contains(text, wanted) || strings.Contains(wanted, " ") && strings.Contains(singleSpaced(text), wanted)
}

func (s textSearch) matches(r *Record) bool {
	if len(s) == 0 {
		return true
	}
	// The slashes let a folder be found as a shell completes it.
	fields := []string{r.Text, r.Title, r.Reason, r.Rule, r.Error, r.Checkpoint, r.Uncovered, asFolder(r.Cwd), asFolder(r.Workspace)}
	if r.Run != nil {
		fields = append(fields, r.Run.Asked, r.Run.Said)
	}
	text := fold(strings.Join(fields, "\x00"))
	for _, spellings := range s {
		if !slices.ContainsFunc(spellings, func(spelling string) bool { return contains(text, spelling) }) {
			return false
		}
	}
	return true
}

func asFolder(path string) string {
	if path == "" {
		return ""
	}
	return path + "/"
}
