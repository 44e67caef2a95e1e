package shell

import (
	"cmp"
	"strings"

	"yesman/internal/guard/machine"
)

// Word is an argument, a variable's value, or one item of a command's output.
type Word struct {
	Text string
	Origin
}

// Origin is what is known of where a word's text came from.
type Origin struct {
	Secret     string // the credential file that it was read from
	Downloaded bool

	Deep   bool    // it stands for the entries of a recursive listing
	Picked bool    // it stands for the entries that a filter picks
	Search *Search // the listing that it stands for
	File   string  // the file whose whole content it stands for
	Read   string  // a file whose content went into it
	Object Object  // what it stands for in a shell whose values are more than text

	Unset    bool // it rests on a variable that nothing has set
	Doubtful bool // it rests on a variable that is empty, or on a guess
	Rough    bool // it went through a step that is followed only roughly
}

// Object is a value such as a table or a block of code. Only the reader that made it looks inside.
type Object interface{ IsObject() }

// With returns what is true of text made from both origins.
func (o Origin) With(other Origin) Origin {
	return Origin{
		Secret: cmp.Or(o.Secret, other.Secret), Downloaded: o.Downloaded || other.Downloaded,
		Deep: o.Deep || other.Deep, Picked: o.Picked || other.Picked, Search: cmp.Or(o.Search, other.Search),
		Read: cmp.Or(o.Read, other.Read), Unset: o.Unset || other.Unset, Doubtful: o.Doubtful || other.Doubtful, Rough: o.Rough || other.Rough,
	}
}

// As returns a word of w's origin with other text.
func (w Word) As(text string) Word { return Word{text, w.Origin} }

// Words returns texts as words of no special origin.
func Words(texts ...string) []Word {
	list := make([]Word, len(texts))
	for i, text := range texts {
		list[i].Text = text
	}
	return list
}

// Join returns the words as one, with sep between them.
func Join(list []Word, sep string) Word {
	if len(list) == 1 {
		return list[0]
	}
	var text strings.Builder
	var origin Origin
	for i, w := range list {
		if i > 0 {
			text.WriteString(sep)
		}
		text.WriteString(w.Text)
		origin = origin.With(w.Origin)
	}
	return Word{text.String(), origin}
}

// Unknown returns output of which nothing is known but what it was made from.
func Unknown(from ...[]Word) []Word {
	var origin Origin
	for _, list := range from {
		for _, w := range list {
			origin = origin.With(w.Origin)
		}
	}
	origin.Search = nil
	origin.Picked = false
	return []Word{{machine.Some, origin}}
}

// Narrow returns what a filter leaves of list: some entries in place of all.
func Narrow(list []Word) []Word {
	narrowed := make([]Word, len(list))
	for i, w := range list {
		if parent, all := strings.CutSuffix(strings.TrimRight(w.Text, `/\`), "*"); all {
			w.Text = cmp.Or(parent, "./") + machine.Some
			w.Picked = true
		}
		w.Search = nil
		w.File = ""
		narrowed[i] = w
	}
	return narrowed
}

// Pick is Narrow for a filter that picks the names which match a pattern, if it is not empty.
func Pick(list []Word, pattern string) []Word {
	picked := Narrow(list)
	for i, w := range list {
		if pattern != "" && strings.HasSuffix(w.Text, "*") && Base(w.Text) == "*" {
			picked[i].Text = strings.TrimSuffix(w.Text, "*") + pattern
		}
	}
	return picked
}

// Roughly returns list as the result of a step that may have changed its text. A listing stays one.
func Roughly(list []Word) []Word {
	rough := make([]Word, len(list))
	for i, w := range list {
		w.Rough = w.Rough || !w.Picked && !strings.Contains(w.Text, "*")
		w.File = ""
		rough[i] = w
	}
	return rough
}

// Map returns the words with change applied to the text of each.
func Map(list []Word, change func(string) string) []Word {
	changed := make([]Word, len(list))
	for i, w := range list {
		changed[i] = w.As(change(w.Text))
	}
	return changed
}

// Items splits list into lines, to be taken one at a time. An unknown item is
// taken to lie under the working directory, and an empty word is an item too.
func Items(list []Word) []Word {
	count := len(list)
	for _, w := range list {
		count += strings.Count(w.Text, "\n")
	}
	items := make([]Word, 0, count)
	for _, w := range list {
		if w.Text == "" || w.Object != nil {
			items = append(items, w)
			continue
		}
		for line := range strings.SplitSeq(w.Text, "\n") {
			if line == machine.Some {
				line = Somewhere
			}
			if line != "" {
				items = append(items, w.As(line))
			}
		}
	}
	return items
}

// Somewhere is an unknown path under the working directory.
const Somewhere = "./" + machine.Some

// IsUnknown reports whether nothing at all is known of text.
func IsUnknown(text string) bool { return text == machine.Some || text == Somewhere }
