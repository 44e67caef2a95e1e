package tree

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// pattern is a line in the style of .gitignore.
type pattern struct {
	glob                           string
	negated, foldersOnly, anchored bool
}

var globEscaper = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`)

// parsePatterns anchors the patterns that have a slash at the folder base.
func parsePatterns(lines []string, base string) (patterns []pattern) {
	for _, line := range lines {
		line = strings.TrimSpace(line)
		if line == "" || line[0] == '#' {
			continue
		}
		var p pattern
		line, p.negated = strings.CutPrefix(line, "!")
		line, p.foldersOnly = strings.CutSuffix(line, "/")
		p.anchored = strings.Contains(line, "/")
		p.glob = fold(strings.TrimPrefix(strings.TrimPrefix(line, "./"), "/"))
		if strings.HasSuffix(p.glob, "/**") {
			p.glob += "/*" // To git it means what is inside the folder, and not the folder.
		}
		if p.anchored {
			p.glob = Join(globEscaper.Replace(fold(base)), p.glob)
		}
		patterns = append(patterns, p)
	}
	return patterns
}

// lastMatch returns the pattern that decides about a name in a folder, or nil.
func lastMatch(patterns []pattern, parent, name string, isFolder bool) *pattern {
	// This runs for every name, and an iterator would allocate in the release, which is built without inlining.
	for fromEnd := range patterns {
		p, subject := &patterns[len(patterns)-1-fromEnd], name
		if p.anchored {
			subject = Join(parent, name)
		}
		if (isFolder || !p.foldersOnly) && doublestar.MatchUnvalidated(p.glob, fold(subject)) {
			return p
		}
	}
	return nil
}

// selection is a set of paths, as a tree of their names. A nil selection holds everything.
type selection map[string]selection

func selectPaths(paths []string) selection {
	if len(paths) == 0 || slices.Contains(paths, "") {
		return nil
	}
	below := map[string][]string{}
	for _, path := range paths {
		name, rest, _ := strings.Cut(fold(path), "/")
		below[name] = append(below[name], rest)
	}
	chosen := selection{}
	for name, rests := range below {
		chosen[name] = selectPaths(rests)
	}
	return chosen
}

// pathSet holds some paths with all that lies under them. Unlike a selection, it may be empty.
type pathSet struct {
	chosen   selection
	hasPaths bool
}

func setOf(paths []string) pathSet { return pathSet{selectPaths(paths), len(paths) > 0} }

func (p pathSet) has(parent, name string) bool {
	if !p.hasPaths {
		return false
	}
	below := p.chosen
	for step := range strings.SplitSeq(fold(Join(parent, name)), "/") {
		if below == nil {
			return true
		}
		next, found := below[step]
		if !found {
			return false
		}
		below = next
	}
	return below == nil
}
