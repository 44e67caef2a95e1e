package code

import (
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
)

// value is the result of an expression.
type value struct {
	words    []word // a string, a path, a number or a truth; for a list, its elements
	list     bool
	name     string // of something that the program did not define, such as os.path
	fields   map[string]value
	function *function
	tuple    []value // the parts of a pair or a triple
	rows     []value // the items of a list of those
	options  bool    // the command line as some library has parsed it
}

func text(s string) value { return value{words: shell.Words(s)} }

func one(w word) value { return value{words: []word{w}} }

func unknown(from ...value) value {
	var all []word
	for _, v := range from {
		all = append(all, v.word())
	}
	return value{words: shell.Unknown(all)}
}

// unset is an option or a parameter that is likely not to have been given.
func unset() value { return one(word{Text: shell.Somewhere, Origin: shell.Origin{Unset: true}}) }

func listOf(elements []value) value {
	v := value{list: true}
	for _, element := range elements {
		if element.list && len(element.words) > 0 && element.words[0].Text == spread {
			v.words = append(v.words, element.words[1:]...)
		} else {
			v.words = append(v.words, element.word())
		}
	}
	return v
}

// spread is the first element of a list that is written into another with * or ....
const spread = "\x00"

// word returns v as a string.
func (v value) word() word {
	switch {
	case v.list:
		return shell.Unknown(v.words)[0]
	case len(v.words) == 0:
		return word{Text: machine.Some}
	}
	return v.words[0]
}

// paths returns the paths that v names. Unknown text at the start of one is some folder, and not nothing.
func (v value) paths() []word {
	list := v.words
	if !v.list {
		list = []word{v.word()}
	}
	return shell.Map(list, func(path string) string {
		if strings.HasPrefix(path, machine.Some) {
			return "./" + path
		}
		return path
	})
}

func (v value) items() []value {
	if v.rows != nil {
		return v.rows
	}
	if !v.list {
		return []value{unknown()}
	}
	items := make([]value, len(v.words))
	for i, w := range v.words {
		items[i] = one(w)
	}
	return items
}

func (v value) element(i int) value {
	switch {
	case 0 <= i && i < len(v.tuple):
		return v.tuple[i]
	case !v.list || i < 0:
		return unknown(v)
	case i >= len(v.words):
		return unset()
	}
	return value{words: shell.Narrow(v.words[i : i+1])}
}

func boolean(t shell.Truth) value { return one(t.Word()) }

func (v value) truth() shell.Truth {
	if v.list {
		return shell.Unsure
	}
	return v.word().Truth()
}

func equal(a, b value) shell.Truth { return shell.Equal(a.word(), b.word()) }

func (v value) contains(item value) shell.Truth {
	if !v.list {
		if v.word().Exact() && item.word().Exact() {
			return shell.TruthOf(strings.Contains(v.word().Text, item.word().Text))
		}
		return shell.Unsure
	}
	found := shell.No
	for _, w := range v.words {
		found = found.Or(shell.Equal(item.word(), w))
	}
	return found
}

func add(left, right value) value {
	if left.list {
		return value{words: slices.Concat(left.words, right.words), list: true}
	}
	if strings.Trim(left.word().Text, "0123456789") == "" && left.word().Text != "" { // a sum
		return unknown()
	}
	return one(shell.Join([]word{left.word(), right.word()}, ""))
}
