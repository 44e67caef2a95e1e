package wordlist_test

import (
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"yesman/internal/guard/wordlist"
)

func TestListHasWholeWordsOnly(t *testing.T) {
	const list wordlist.List = "rmdir -rf\n\trm"
	for word, want := range map[string]bool{"rm": true, "rmdir": true, "-rf": true, "-r": false, "dir": false, "": false, "rmdir -rf": false} {
		if got := list.Has(word); got != want {
			t.Errorf("Has(%q) = %v", word, got)
		}
	}
}

func TestMatchAgreesWithARegularExpression(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringMatching(`[ab*]{0,6}`).Draw(t, "pattern")
		text := rapid.StringMatching(`[ab]{0,6}`).Draw(t, "text")
		want := regexp.MustCompile("^" + strings.ReplaceAll(pattern, "*", ".*") + "$").MatchString(text)
		if got := wordlist.Match(pattern, text); got != want {
			t.Errorf("Match(%q, %q) = %v", pattern, text, got)
		}
	})
}
