package powershell

import (
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

func boolean(t shell.Truth) value { return value{words: []word{t.Word()}} }

// truth returns what v counts as in a condition.
func (v value) truth() shell.Truth {
	switch {
	case v.null:
		return shell.No
	case len(v.words) != 1:
		return shell.Unsure
	}
	return v.words[0].Truth()
}

const comparisons wordlist.List = "eq ne lt le gt ge like notlike in notin contains notcontains"

// comparisonNamed returns the operator without the i or c that says whether case counts.
func comparisonNamed(operator string) (string, bool) {
	if !comparisons.Has(operator) && (operator[0] == 'i' || operator[0] == 'c') {
		operator = operator[1:]
	}
	return operator, comparisons.Has(operator)
}

func compare(operator string, left, right value) shell.Truth {
	if positive, negated := strings.CutPrefix(operator, "not"); negated {
		return compare(positive, left, right).Not()
	}
	folded := func(w word) word { return w.As(strings.ToLower(w.Text)) }
	switch {
	case operator == "in":
		return compare("contains", right, left)
	case left.words == nil && !left.null, right.words == nil && !right.null, len(right.words) > 1:
		return shell.Unsure
	case operator == "contains":
		found := shell.No
		for _, item := range left.words {
			found = found.Or(shell.Equal(folded(right.joined()), folded(item)))
		}
		return found
	case len(left.words) > 1:
		return shell.Unsure
	case operator == "like":
		return folded(left.joined()).Like(folded(right.joined()))
	}
	return shell.Compare(folded(left.joined()), operator, folded(right.joined()))
}
