package posix

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// maxTest is the most words of a test command that are evaluated.
const maxTest = 32

// testCommand evaluates the arguments of test or [.
func (sh session) testCommand(args []word) shell.Truth {
	if len(args) > maxTest {
		return shell.Unsure
	}
	for _, joint := range []string{"-o", "-a"} {
		if at := slices.IndexFunc(args, func(w word) bool { return w.Text == joint }); at > 0 && len(args) > 3 {
			left, right := sh.testCommand(args[:at]), sh.testCommand(args[at+1:])
			if joint == "-o" {
				return left.Or(right)
			}
			return left.And(right)
		}
	}
	switch {
	case len(args) == 0:
	case args[0].Text == "!":
		return sh.testCommand(args[1:]).Not()
	case len(args) == 1 && !strings.HasPrefix(args[0].Text, "-"):
		return args[0].Filled()
	case len(args) == 1 && args[0].Text == "-z" && sh.InScript: // Its operand was empty and not quoted.
		return shell.Yes
	case len(args) == 2:
		return sh.unary(args[0].Text, args[1])
	case len(args) == 3:
		return binary(args[0], args[1].Text, args[2])
	}
	return shell.Unsure
}

var kindTests = sync.OnceValue(func() map[string]disk.Kind {
	return map[string]disk.Kind{"-e": disk.Unknown, "-d": disk.Folder, "-f": disk.File, "-L": disk.Link, "-h": disk.Link}
})

func (sh session) unary(test string, operand word) shell.Truth {
	kind, ofKind := kindTests()[test]
	switch {
	case test == "-n":
		return operand.Filled()
	case test == "-z":
		return operand.Filled().Not()
	case (ofKind || test == "-x") && operand.Filled() < shell.Unsure && sh.InScript:
		return operand.Filled()
	case ofKind:
		return sh.Exists(operand, shell.Posix, kind)
	case wordlist.List("-r -w -x -s").Has(test):
		return sh.Exists(operand, shell.Posix, disk.Unknown).And(shell.Unsure)
	}
	return shell.Unsure
}

func binary(left word, test string, right word) shell.Truth {
	switch test {
	case "=", "==":
		return shell.Equal(left, right)
	case "!=":
		return shell.Equal(left, right).Not()
	case "-eq", "-ne", "-lt", "-le", "-gt", "-ge":
		return shell.Compare(left, test[1:], right)
	}
	return shell.Unsure
}

// testClause evaluates what stands in [[ ]].
func (sh session) testClause(expression syntax.TestExpr, compared bool) shell.Truth {
	if !sh.Enter() {
		return shell.Unsure
	}
	defer sh.Leave()
	switch x := expression.(type) {
	case *syntax.Word:
		return sh.tested(x, compared).Filled()
	case *syntax.ParenTest:
		return sh.testClause(x.X, compared)
	case *syntax.UnaryTest:
		if operand, ok := x.X.(*syntax.Word); ok && x.Op != syntax.TsNot {
			return sh.unary(x.Op.String(), sh.tested(operand, compared))
		}
		return sh.testClause(x.X, compared).Not()
	case *syntax.BinaryTest:
		return sh.binaryTest(x, compared)
	}
	return shell.Unsure
}

func (sh session) binaryTest(x *syntax.BinaryTest, compared bool) shell.Truth {
	switch x.Op {
	case syntax.AndTest:
		return sh.testClause(x.X, compared).And(sh.testClause(x.Y, compared))
	case syntax.OrTest:
		return sh.testClause(x.X, compared).Or(sh.testClause(x.Y, compared))
	}
	leftWord, _ := x.X.(*syntax.Word)
	rightWord, _ := x.Y.(*syntax.Word)
	left, right := sh.tested(leftWord, compared), sh.tested(rightWord, compared)
	switch test := x.Op.String(); test {
	case "=", "==":
		return left.Like(right)
	case "!=":
		return left.Like(right).Not()
	case "=~":
		return left.Filled().And(shell.Unsure)
	default:
		return binary(left, test, right)
	}
}

// tested expands a word of a condition, and notes that the variable in it is checked.
func (sh session) tested(w *syntax.Word, compared bool) word {
	if w != nil && loneVariable(w) != "" {
		sh.Tested(loneVariable(w), compared)
	}
	return sh.single(w)
}

// loneVariable returns x for the words $x and "$x".
func loneVariable(w *syntax.Word) string {
	parts := w.Parts
	if len(parts) == 1 {
		if quoted, ok := parts[0].(*syntax.DblQuoted); ok {
			parts = quoted.Parts
		}
	}
	if len(parts) == 1 {
		if p, ok := parts[0].(*syntax.ParamExp); ok && p.Param != nil && (p.Exp == nil || p.Exp.Word == nil) {
			return p.Param.Value
		}
	}
	return ""
}

var relations = sync.OnceValue(func() map[string]string {
	return map[string]string{"==": "eq", "!=": "ne", "<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
})

// arithmeticTest evaluates (( )) where it only compares.
func (sh session) arithmeticTest(c *syntax.ArithmCmd) shell.Truth {
	if comparison, ok := c.X.(*syntax.BinaryArithm); ok && relations()[comparison.Op.String()] != "" {
		return shell.Compare(sh.operand(comparison.X), relations()[comparison.Op.String()], sh.operand(comparison.Y))
	}
	return shell.Compare(sh.operand(c.X), "gt", word{Text: "0"})
}

// operand evaluates a number, a variable, or the difference of two.
func (sh session) operand(expression syntax.ArithmExpr) word {
	switch x := expression.(type) {
	case nil:
		return word{Text: "0"}
	case *syntax.Word:
		if syntax.ValidName(x.Lit()) {
			return shell.Join(sh.Environment(x.Lit()), " ")
		}
		return sh.single(x)
	case *syntax.BinaryArithm:
		if _, flat := x.X.(*syntax.Word); flat && x.Op == syntax.Sub && sh.Enter() {
			defer sh.Leave()
			left, errLeft := strconv.Atoi(sh.operand(x.X).Text)
			right, errRight := strconv.Atoi(sh.operand(x.Y).Text)
			if errLeft != nil || errRight != nil {
				return word{Text: machine.Some}
			}
			return word{Text: strconv.Itoa(left - right), Origin: shell.Origin{Rough: true}}
		}
	}
	sh.arithmetic(expression)
	return word{Text: machine.Some}
}

// arithmetic runs the substitutions in a calculation, and forgets the variables that it may assign.
func (sh session) arithmetic(node syntax.Node) {
	sh.walk(node, func(n syntax.Node) {
		var assigned syntax.ArithmExpr
		switch x := n.(type) {
		case *syntax.UnaryArithm:
			assigned = x.X
		case *syntax.BinaryArithm:
			if op := x.Op.String(); strings.HasSuffix(op, "=") && relations()[op] == "" {
				assigned = x.X
			}
		}
		if w, ok := assigned.(*syntax.Word); ok && syntax.ValidName(w.Lit()) {
			sh.Set(w.Lit(), shell.Words(machine.Some))
		}
	})
}
