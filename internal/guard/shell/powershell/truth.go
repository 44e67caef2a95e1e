package powershell

import (
	"strings"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/words"
)

func boolean(t simple.Truth) value { return value{words: []word{t.Word()}} }

// truth returns what v counts as in a condition.
func (v value) truth() simple.Truth {
	switch {
	case v.null:
		return simple.No
	case len(v.words) != 1:
		return simple.Unsure
	}
	return v.words[0].Truth()
}

const comparisons words.List = "eq ne lt le gt ge like notlike in notin contains notcontains"

// comparisonNamed returns the operator without the i or c that says whether case counts.
func comparisonNamed(operator string) (string, bool) {
	if !comparisons.Has(operator) && (operator[0] == 'i' || operator[0] == 'c') {
		operator = operator[1:]
	}
	return operator, comparisons.Has(operator)
}

func compare(operator string, left, right value) simple.Truth {
	if positive, negated := strings.CutPrefix(operator, "not"); negated {
		return compare(positive, left, right).Not()
	}
	folded := func(w word) word { return w.As(strings.ToLower(w.Text)) }
	switch {
	case operator == "in":
		return compare("contains", right, left)
	case left.words == nil && !left.null, right.words == nil && !right.null, len(right.words) > 1:
		return simple.Unsure
	case operator == "contains":
		found := simple.No
		for _, item := range left.words {
			found = found.Or(simple.Equal(folded(right.joined()), folded(item)))
		}
		return found
	case len(left.words) > 1:
		return simple.Unsure
	case operator == "like":
		return folded(left.joined()).Like(folded(right.joined()))
	}
	return simple.Compare(folded(left.joined()), operator, folded(right.joined()))
}
