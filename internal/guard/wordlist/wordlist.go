// Package wordlist has the small kinds of matching that the guard's tables use.
package wordlist

import (
	"path"
	"strings"
	"sync"
)

// List is a set of words, written with white space between them.
type List string

// Has reports whether word is in the list.
func (l List) Has(word string) bool {
	if word == "" || len(word) > len(l) || strings.ContainsAny(word, " \t\n") {
		return false
	}
	for from := 0; ; {
		at := strings.Index(string(l[from:]), word)
		if at < 0 {
			return false
		}
		start, end := from+at, from+at+len(word)
		if (start == 0 || l[start-1] <= ' ') && (end == len(l) || l[end] <= ' ') {
			return true
		}
		from = start + 1
	}
}

// Matches reports whether text matches one of the list's words, taken as patterns.
func (l List) Matches(text string) bool {
	for pattern := range strings.FieldsSeq(string(l)) {
		if Match(pattern, text) {
			return true
		}
	}
	return false
}

// Index returns a table with a key for each word in the keys of rows. It is built on first
// use, because a process that only passes on a hook's call never needs it.
func Index[V any](rows func() map[List]V) func() map[string]V {
	return sync.OnceValue(func() map[string]V {
		index := make(map[string]V)
		for list, value := range rows() {
			for word := range strings.FieldsSeq(string(list)) {
				if _, taken := index[word]; taken {
					panic("wordlist: " + word + " is in one table twice")
				}
				index[word] = value
			}
		}
		return index
	})
}

// Match reports whether all of text matches pattern, in which * stands for any
// text and everything else for itself.
func Match(pattern, text string) bool {
	head, pattern, wild := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, head)
	if !ok || !wild {
		return ok && text == ""
	}
	for {
		head, pattern, wild = strings.Cut(pattern, "*")
		if !wild {
			return strings.HasSuffix(text, head)
		}
		_, text, ok = strings.Cut(text, head)
		if !ok {
			return false
		}
	}
}

// Like reports whether text matches a shell pattern with *, ? and […], all of which also match a slash.
func Like(pattern, text string) bool {
	if !strings.ContainsAny(pattern, "?[") {
		return Match(pattern, text)
	}
	pattern = strings.ReplaceAll(strings.ReplaceAll(pattern, "[!", "[^"), "/", "\x00")
	matched, err := path.Match(pattern, strings.ReplaceAll(text, "/", "\x00"))
	return matched && err == nil
}
