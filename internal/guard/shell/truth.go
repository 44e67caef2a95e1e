package shell

import (
	"cmp"
	"strconv"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/wordlist"
)

// Truth is what is known of a condition, or of whether a command succeeds.
type Truth int

// The degrees of truth, in order. A likely one rests on a guess about the environment.
const (
	No Truth = iota - 2
	LikelyNo
	Unsure
	LikelyYes
	Yes
)

// TruthOf returns Yes or No.
func TruthOf(b bool) Truth {
	if b {
		return Yes
	}
	return No
}

// Not returns the opposite of t.
func (t Truth) Not() Truth { return -t }

// And returns the truth of both.
func (t Truth) And(other Truth) Truth { return min(t, other) }

// Or returns the truth of either.
func (t Truth) Or(other Truth) Truth { return max(t, other) }

// Exact reports whether w's text is all known, and stands for one value.
func (w Word) Exact() bool {
	return !w.Unset && !w.Rough && !strings.Contains(w.Text, machine.Some) && !strings.Contains(w.Text, "*")
}

// guessed reports whether w is a script's reading of an environment variable
// that nothing has set, and returns the text that w has if the variable is empty.
func (w Word) guessed() (string, bool) {
	text := strings.ReplaceAll(w.Text, Somewhere, "")
	return text, w.Unset && text != w.Text && !strings.Contains(text, machine.Some)
}

// Filled returns whether w is not empty.
func (w Word) Filled() Truth {
	if text, guessed := w.guessed(); guessed && text == "" {
		return LikelyNo
	}
	if !w.Exact() {
		return Unsure
	}
	return TruthOf(w.Text != "")
}

// Equal returns whether two words are the same.
func Equal(a, b Word) Truth {
	if _, guessed := b.guessed(); guessed {
		a, b = b, a
	}
	if !b.Exact() {
		return Unsure
	}
	return a.passes(func(text string) bool { return text == b.Text })
}

// Like returns whether w matches a shell pattern.
func (w Word) Like(pattern Word) Truth {
	if pattern.Text == "*" {
		return Yes
	}
	if !pattern.As(strings.ReplaceAll(pattern.Text, "*", "")).Exact() {
		return Unsure
	}
	return w.passes(func(text string) bool { return wordlist.Like(pattern.Text, text) })
}

// passes puts w to a test. An environment variable that nothing has set is
// likely to be empty, and is taken never to hold the one value that a script asks for.
func (w Word) passes(test func(string) bool) Truth {
	text, guessed := w.guessed()
	switch {
	case guessed && test(text):
		return LikelyYes
	case guessed:
		return No
	case !w.Exact():
		return Unsure
	}
	return TruthOf(test(w.Text))
}

// Compare returns whether two numbers stand in the relation eq, ne, lt, le, gt or ge.
func Compare(a Word, relation string, b Word) Truth {
	switch relation {
	case "eq":
		return Equal(a, b)
	case "ne":
		return Equal(a, b).Not()
	}
	x, errA := strconv.Atoi(a.Text)
	y, errB := strconv.Atoi(b.Text)
	if errA != nil || errB != nil || !a.Exact() || !b.Exact() {
		return Unsure
	}
	return TruthOf([]wordlist.List{"lt le", "le ge", "gt ge"}[cmp.Compare(x, y)+1].Has(relation))
}

// Word returns t as the value of an expression: true, false or unknown.
func (t Truth) Word() Word {
	if t == Unsure {
		return Word{Text: machine.Some}
	}
	return Word{strconv.FormatBool(t > Unsure), Origin{Doubtful: t == LikelyYes || t == LikelyNo}}
}

// Truth returns what w counts as in the condition of a language that has such values.
func (w Word) Truth() Truth {
	switch {
	case w.Text == "true" && w.Doubtful:
		return LikelyYes
	case w.Text == "false" && w.Doubtful:
		return LikelyNo
	case w.Exact() && (w.Text == "false" || w.Text == "0"):
		return No
	}
	return w.Filled()
}
