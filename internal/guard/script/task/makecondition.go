package task

import (
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/platform/lazy"
)

// condition is an open ifeq or one of its kin.
type condition struct {
	truth, taken shell.Truth // of the present branch, and of any so far
}

// live returns whether the line being read counts.
func (m *makefile) live() shell.Truth {
	truth := shell.Yes
	for _, c := range m.conditions {
		truth = truth.And(c.truth)
	}
	return truth
}

var conditionHead = lazy.Regexp(`^(else\s*)?(?:if(n?)(eq|def)\b\s*(.*))?$`)

// conditional follows ifeq, else, endif and their kin, and reports whether text is one of them.
func (m *makefile) conditional(text string) bool {
	head, last := conditionHead().FindStringSubmatch(text), len(m.conditions)-1
	switch {
	case text == "endif":
		m.conditions = m.conditions[:max(last, 0)]
		return true
	case head == nil:
		return false
	}
	truth := shell.Yes
	if head[3] != "" {
		truth = m.test(head[3], head[4])
		if head[2] == "n" {
			truth = truth.Not()
		}
	}
	if head[1] == "" || last < 0 {
		m.conditions = append(m.conditions, condition{truth, truth})
	} else {
		taken := m.conditions[last].taken
		m.conditions[last] = condition{truth.And(taken.Not()), truth.Or(taken)}
	}
	return true
}

func (m *makefile) test(kind, operands string) shell.Truth {
	if kind == "def" {
		return filled(m.value(strings.TrimSpace(operands)))
	}
	sides := strings.Fields(strings.NewReplacer(`"`, "", "'", "").Replace(operands))
	if strings.HasPrefix(operands, "(") {
		sides = splitArguments(strings.TrimSuffix(operands[1:], ")"))
	}
	sides = append(sides, "", "")
	left, right := withoutUnset(m.expand(sides[0])), withoutUnset(m.expand(sides[1]))
	return shell.Equal(shell.Word{Text: strings.TrimSpace(left)}, shell.Word{Text: strings.TrimSpace(right)})
}
