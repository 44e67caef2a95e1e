package posix

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"yesman/internal/guard/simple"
)

type word = simple.Word

// source is a script and what it has declared so far.
type source struct {
	text      string
	functions map[string]*syntax.Stmt
	nounset   bool // after set -u an unset variable stops the script, so an unknown one is not empty
}

type shell struct {
	*simple.Scope
	script *source
}

func (sh shell) subshell() shell { return shell{sh.Child(), sh.script} }

func (sh shell) textOf(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(sh.script.text))
	return sh.script.text[min(int(from.Offset()), end):end]
}

func (sh shell) statements(list []*syntax.Stmt, in []word) []word {
	var out []word
	for _, statement := range list {
		out = append(out, sh.statement(statement, in)...)
	}
	return out
}

func (sh shell) statement(s *syntax.Stmt, in []word) []word {
	if s == nil || !sh.Spend(len(sh.textOf(s.Pos(), s.End()))) || !sh.Enter() {
		return nil
	}
	defer sh.Leave()
	if s.Background {
		sh = sh.subshell()
	}
	in, writes := sh.redirections(s.Redirs, in)
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		return sh.call(call, in, writes, sh.sourceOf(s))
	}
	out := sh.compound(s.Cmd, in)
	if len(writes) == 0 {
		return out
	}
	return sh.Run(&simple.Command{Stdin: out, Writes: writes, Source: sh.sourceOf(s)})
}

// sourceOf returns a statement's text without its terminator or the body of a heredoc.
func (sh shell) sourceOf(s *syntax.Stmt) string {
	end := s.Pos()
	if s.Cmd != nil {
		end = s.Cmd.End()
	}
	for _, r := range s.Redirs {
		if r.Word != nil && r.Word.End().After(end) {
			end = r.Word.End()
		}
	}
	return sh.textOf(s.Pos(), end)
}

func (sh shell) redirections(list []*syntax.Redirect, in []word) ([]word, []simple.Write) {
	var writes []simple.Write
	for _, r := range list {
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			in = []word{sh.heredoc(r)}
		case syntax.WordHdoc:
			in = []word{sh.single(r.Word)}
		case syntax.RdrIn:
			in = sh.Run(simple.New([]word{{Text: "cat"}, sh.single(r.Word)}, simple.Posix, sh.textOf(r.Pos(), r.End())))
		case syntax.DplIn, syntax.DplOut:
		default:
			writes = append(writes, simple.Write{Target: sh.single(r.Word), Append: strings.Contains(r.Op.String(), ">>")})
		}
	}
	return in, writes
}

// compound follows every branch, since any may be the one that runs.
func (sh shell) compound(command syntax.Command, in []word) []word {
	switch c := command.(type) {
	case nil:
	case *syntax.BinaryCmd:
		return sh.chain(c, in)
	case *syntax.Block:
		return sh.statements(c.Stmts, in)
	case *syntax.Subshell:
		return sh.subshell().statements(c.Stmts, in)
	case *syntax.IfClause:
		var out []word
		for ; c != nil; c = c.Else {
			sh.statements(c.Cond, in)
			out = append(out, sh.statements(c.Then, in)...)
		}
		return out
	case *syntax.WhileClause:
		return sh.while(c, in)
	case *syntax.ForClause:
		return sh.forLoop(c, in)
	case *syntax.CaseClause:
		sh.test(c.Word, true)
		var out []word
		for _, item := range c.Items {
			out = append(out, sh.statements(item.Stmts, in)...)
		}
		return out
	case *syntax.FuncDecl:
		sh.declareFunction(c)
	case *syntax.DeclClause:
		sh.assign(c.Args)
	case *syntax.TimeClause:
		return sh.statement(c.Stmt, in)
	case *syntax.CoprocClause:
		return sh.subshell().statement(c.Stmt, in)
	case *syntax.TestClause:
		sh.test(c, strings.Contains(sh.textOf(c.Pos(), c.End()), "="))
	default:
		sh.substitutionsIn(c)
	}
	return nil
}

func isPipe(c *syntax.BinaryCmd) bool { return c.Op == syntax.Pipe || c.Op == syntax.PipeAll }

// chain runs a pipeline or a list of && and ||. Its tree leans left and is as
// deep as the chain is long, so it is walked without recursion.
func (sh shell) chain(last *syntax.BinaryCmd, in []word) []word {
	links := []*syntax.BinaryCmd{last}
	for {
		left := links[len(links)-1].X
		next, ok := left.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(next) != isPipe(last) || len(left.Redirs) > 0 {
			break
		}
		links = append(links, next)
	}
	slices.Reverse(links)
	if isPipe(last) {
		out := sh.subshell().statement(links[0].X, in)
		for _, link := range links {
			out = sh.subshell().statement(link.Y, out)
		}
		return out
	}
	before := sh.Dir
	out := sh.statement(links[0].X, in)
	for _, link := range links {
		next := sh
		if link.Op == syntax.OrStmt && sh.Dir != before {
			next = sh.subshell() // a cd is taken to succeed, so its fallback moves nothing
		}
		before = sh.Dir
		out = append(out, next.statement(link.Y, in)...)
	}
	return out
}

func (sh shell) forLoop(c *syntax.ForClause, in []word) []word {
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		sh.substitutionsIn(c.Loop)
		return sh.statements(c.Do, in)
	}
	items := simple.Items(sh.fields(loop.Items))
	if !loop.InPos.IsValid() {
		items = sh.Get("@")
	}
	var out []word
	for _, item := range atLeastOne(items) {
		sh.Set(loop.Name.Value, []word{item})
		out = append(out, sh.statements(c.Do, in)...)
	}
	return out
}

// while runs the loop once for each line of input, which is what read takes.
func (sh shell) while(c *syntax.WhileClause, in []word) []word {
	var out []word
	for _, line := range atLeastOne(simple.Items(in)) {
		sh.statements(c.Cond, []word{line})
		out = append(out, sh.statements(c.Do, nil)...)
	}
	return out
}

func atLeastOne(items []word) []word {
	if len(items) == 0 {
		return simple.Words(simple.Somewhere)
	}
	return items
}

func (sh shell) declareFunction(c *syntax.FuncDecl) {
	if c.Name == nil { // zsh runs a function without a name at once
		sh.statement(c.Body, nil)
		return
	}
	if sh.script.functions == nil {
		sh.script.functions = make(map[string]*syntax.Stmt)
	}
	sh.script.functions[c.Name.Value] = c.Body
}
