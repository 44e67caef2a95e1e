package posix

import (
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"yesman/internal/guard/shell"
)

// branch follows what a condition picks. The output of a branch that may not run is rough.
func (sh session) branch(condition shell.Truth, then, otherwise func() []word) []word {
	var out []word
	collect := func(branch func() []word) func() {
		return func() {
			if branch != nil {
				out = append(out, branch()...)
			}
		}
	}
	sh.Branch(condition, collect(then), collect(otherwise))
	if condition == shell.Unsure {
		return shell.Roughly(out)
	}
	return out
}

// condition runs the statements that an if or a while tests, which set -e leaves alone.
func (sh session) condition(list []*syntax.Stmt, in []word) shell.Truth {
	sh.Status = shell.Yes
	for _, statement := range list {
		sh.statement(statement, in)
	}
	return sh.Status
}

func (sh session) ifClause(c *syntax.IfClause, in []word) []word {
	if c == nil {
		sh.Status = shell.Yes
		return nil
	}
	return sh.branch(sh.condition(c.Cond, in),
		func() []word { return sh.statements(c.Then, in) },
		func() []word { return sh.ifClause(c.Else, in) })
}

func (sh session) caseItems(subject word, items []*syntax.CaseItem, in []word) []word {
	if len(items) == 0 || !sh.Spend(len(subject.Text)) {
		return nil
	}
	matches := shell.No
	for _, pattern := range items[0].Patterns {
		matches = matches.Or(subject.Like(sh.single(pattern)))
	}
	rest := func() []word { return sh.caseItems(subject, items[1:], in) }
	return sh.branch(matches, func() []word {
		out := sh.statements(items[0].Stmts, in)
		if len(items) > 1 && items[0].Op == syntax.Fallthrough {
			out = append(out, sh.statements(items[1].Stmts, in)...)
		}
		return out
	}, rest)
}

func isPipe(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }

// chain runs a pipeline or a list of && and ||. Its tree leans left and is as
// deep as the chain is long, so it is walked without recursion.
func (sh session) chain(last *syntax.BinaryCmd, in []word) []word {
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		next, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(next) != isPipe(last) || len(left.Redirs) > 0 || left.Negated {
			break
		}
		links = append(links, next)
	}
	slices.Reverse(links)
	if isPipe(last) {
		out := sh.inSubshell([]*syntax.Stmt{links[0].X}, in)
		for _, link := range links {
			out = sh.inSubshell([]*syntax.Stmt{link.Y}, out)
		}
		return out
	}
	before := sh.Dir
	out := sh.statement(links[0].X, in)
	for _, link := range links {
		moved := sh.Dir != before
		before = sh.Dir
		sh.Chain(link.Op == syntax.AndStmt, moved, func() { out = append(out, sh.statement(link.Y, in)...) })
	}
	return out
}

func (sh session) forLoop(c *syntax.ForClause, in []word) []word {
	var out []word
	body := func() { out = append(out, sh.statements(c.Do, in)...) }
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		sh.arithmetic(c.Loop)
		sh.Round(body)
		return out
	}
	items := shell.Items(sh.fields(loop.Items))
	if !loop.InPos.IsValid() {
		items = sh.Get("@")
	}
	if !sh.InScript {
		items = atLeastOne(items)
	}
	for _, item := range items {
		sh.Set(loop.Name.Value, []word{item})
		if !sh.Round(body) {
			break
		}
	}
	return out
}

// maxRounds bounds a loop that works through a script's arguments.
const maxRounds = 64

// while runs the loop once for each line of input, which is what read takes, and
// again for as long as it is sure to go on and is working through the arguments.
func (sh session) while(c *syntax.WhileClause, in []word) []word {
	var out []word
	lines := atLeastOne(shell.Items(sh.Load(in)))
	for round := range max(len(lines), maxRounds) {
		arguments, option := len(sh.Get("@")), sh.number("OPTIND")
		condition := sh.condition(c.Cond, lines[min(round, len(lines)-1):][:1])
		if c.Until {
			condition = condition.Not()
		}
		goesOn := sh.Round(func() {
			out = append(out, sh.branch(condition, func() []word { return sh.statements(c.Do, nil) }, nil)...)
		})
		advanced := condition == shell.Yes && (arguments != len(sh.Get("@")) || option != sh.number("OPTIND") || sh.number(optionOffset) > 0)
		if !goesOn || condition < shell.Unsure || round+1 >= len(lines) && !advanced {
			break
		}
	}
	sh.Status = shell.Unsure
	return out
}

func atLeastOne(items []word) []word {
	if len(items) == 0 {
		return shell.Words(shell.Somewhere)
	}
	return items
}

func (sh session) declareFunction(c *syntax.FuncDecl) {
	if c.Name == nil { // zsh runs a function without a name at once
		sh.statement(c.Body, nil)
		return
	}
	inScript := sh.InScript
	sh.Define(shell.Posix, c.Name.Value, func(call *shell.Command, caller *shell.Scope) []word {
		inner := session{Scope: caller, script: sh.script, hidden: map[string][]word{"@": caller.Get("@")}}
		wasInScript, forks := caller.InScript, caller.Forks
		caller.InScript = wasInScript || inScript
		caller.Set("@", call.Args)
		out := inner.statement(c.Body, call.Stdin)
		caller.Land(shell.Return)
		if caller.Forks != forks {
			caller.Status = shell.Unsure
		}
		for name, value := range inner.hidden {
			caller.Set(name, value)
		}
		caller.InScript = wasInScript
		if len(call.Writes) > 0 {
			return caller.Run(&shell.Command{Stdin: out, Writes: call.Writes, Source: call.Source, At: call.At, Status: caller.Status})
		}
		return out
	})
}
