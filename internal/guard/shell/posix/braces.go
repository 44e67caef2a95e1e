package posix

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"yesman/internal/guard/shell"
)

// maxBraces bounds the opening braces in one word, whose expansion is exponential.
const maxBraces = 32

// braces returns the parts of each word that brace expansion makes of w.
func (sh session) braces(w *syntax.Word) [][]syntax.WordPart {
	count := 0
	for _, part := range w.Parts {
		if literal, ok := part.(*syntax.Lit); ok {
			count += strings.Count(literal.Value, "{")
		}
	}
	if count > maxBraces {
		sh.Fail(shell.ErrTooDeep)
	}
	split := syntax.Word{Parts: w.Parts}
	if count == 0 || count > maxBraces || !syntax.SplitBraces(&split) {
		return [][]syntax.WordPart{w.Parts}
	}
	return sh.alternatives(split.Parts)
}

// alternatives multiplies out the braces in parts. A range stands for its ends.
func (sh session) alternatives(parts []syntax.WordPart) [][]syntax.WordPart {
	made := [][]syntax.WordPart{nil}
	for _, part := range parts {
		endings := [][]syntax.WordPart{{part}}
		if brace, ok := part.(*syntax.BraceExp); ok {
			endings = nil
			for _, element := range brace.Elems {
				endings = append(endings, sh.alternatives(element.Parts)...)
			}
		}
		var longer [][]syntax.WordPart
		for _, start := range made {
			for _, ending := range endings {
				if !sh.Spend(partWork * (len(start) + len(ending))) {
					return nil
				}
				longer = append(longer, slices.Concat(start, ending))
			}
		}
		made = longer
	}
	return made
}
