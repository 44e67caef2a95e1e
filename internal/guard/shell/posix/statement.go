package posix

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"yesman/internal/guard/shell"
)

type word = shell.Word

type session struct {
	*shell.Scope
	script *shell.Script
	hidden map[string][]word // in a function, the values that its local variables hide
}

func (sh session) subshell() session { return session{Scope: sh.Child(), script: sh.script} }

func (sh session) inSubshell(list []*syntax.Stmt, in []word) []word {
	inner, forks := sh.subshell(), sh.Forks
	out := inner.statements(list, in)
	inner.Finish()
	if sh.Forks != forks {
		sh.Status = shell.Unsure
	}
	return out
}

func (sh session) locate(node syntax.Node) shell.Location {
	return sh.script.Below(int(node.Pos().Line()) - 1)
}

func (sh session) textOf(from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(sh.script.Text))
	return sh.script.Text[min(int(from.Offset()), end):end]
}

func (sh session) statements(list []*syntax.Stmt, in []word) []word {
	var out []word
	for _, statement := range list {
		out = append(out, sh.statement(statement, in)...)
		if sh.StopOnError && sh.Status == shell.No && changesDirectory(statement) {
			sh.Jump = shell.Exit
		}
	}
	return out
}

func changesDirectory(s *syntax.Stmt) bool {
	call, ok := s.Cmd.(*syntax.CallExpr)
	return ok && len(call.Args) > 0 && (call.Args[0].Lit() == "cd" || call.Args[0].Lit() == "pushd")
}

func (sh session) statement(s *syntax.Stmt, in []word) (out []word) {
	if s == nil || sh.Jump != shell.NoJump || !sh.Spend(len(sh.textOf(s.Pos(), s.End()))) || !sh.Enter() {
		return nil
	}
	defer sh.Leave()
	if s.Background {
		sh = sh.subshell()
	}
	in, writes := sh.redirections(s.Redirs, in)
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		out = sh.call(call, &shell.Command{Stdin: in, Writes: writes, Source: sh.sourceOf(s), At: sh.locate(s)})
	} else if out = sh.compound(s.Cmd, in); len(writes) > 0 {
		out = sh.Run(&shell.Command{Stdin: out, Writes: writes, Source: sh.sourceOf(s), At: sh.locate(s), Status: sh.Status})
	}
	if s.Negated {
		sh.Status = sh.Status.Not()
	}
	if slices.ContainsFunc(s.Redirs, leavesOutput) {
		return nil
	}
	return out
}

// leavesOutput reports whether a redirection takes standard output away from the pipe or the substitution.
func leavesOutput(r *syntax.Redirect) bool {
	return (r.N == nil || r.N.Value == "1") && (r.Op == syntax.DplOut || r.Op == syntax.RdrOut || r.Op == syntax.AppOut || r.Op == syntax.RdrAll) &&
		r.Word.Lit() != "/dev/stdout" && r.Word.Lit() != "1"
}

// writesNoFile reports whether a redirection only joins two outputs or drops one.
func writesNoFile(r *syntax.Redirect) bool {
	if r.Op == syntax.DplOut {
		return r.Word.Lit() == "1" || r.Word.Lit() == "2"
	}
	return (r.Op == syntax.RdrOut || r.Op == syntax.AppOut || r.Op == syntax.RdrAll) && r.Word.Lit() == "/dev/null"
}

// sourceOf returns a statement's text without its terminator or the body of a heredoc.
func (sh session) sourceOf(s *syntax.Stmt) string {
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

func (sh session) redirections(list []*syntax.Redirect, in []word) ([]word, []shell.Write) {
	var writes []shell.Write
	for _, r := range list {
		sh.Involved = sh.Involved || !writesNoFile(r)
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			in = []word{sh.heredoc(r)}
		case syntax.WordHdoc:
			in = []word{sh.single(r.Word)}
		case syntax.RdrIn:
			in = sh.Run(shell.New([]word{{Text: "cat"}, sh.single(r.Word)}, shell.Posix, sh.textOf(r.Pos(), r.End())))
		case syntax.DplIn, syntax.DplOut:
		default:
			writes = append(writes, shell.Write{Target: sh.single(r.Word), Append: strings.Contains(r.Op.String(), ">>")})
		}
	}
	return in, writes
}

func (sh session) compound(command syntax.Command, in []word) []word {
	if c, ok := command.(*syntax.BinaryCmd); ok {
		return sh.chain(c, in)
	}
	sh.Involved = true
	sh.Status = shell.Unsure
	switch c := command.(type) {
	case nil:
	case *syntax.Block:
		return sh.statements(c.Stmts, in)
	case *syntax.Subshell:
		return sh.inSubshell(c.Stmts, in)
	case *syntax.IfClause:
		return sh.ifClause(c, in)
	case *syntax.WhileClause:
		return sh.while(c, in)
	case *syntax.ForClause:
		return sh.forLoop(c, in)
	case *syntax.CaseClause:
		return sh.caseItems(sh.tested(c.Word, true), c.Items, in)
	case *syntax.FuncDecl:
		sh.declareFunction(c)
	case *syntax.DeclClause:
		sh.declare(c)
	case *syntax.TimeClause:
		return sh.statement(c.Stmt, in)
	case *syntax.CoprocClause:
		return sh.subshell().statement(c.Stmt, in)
	case *syntax.TestClause:
		source := sh.textOf(c.Pos(), c.End())
		sh.Status = sh.testClause(c.X, strings.Contains(source, "=") && !shell.TestsOnlyGit(source))
	case *syntax.ArithmCmd:
		sh.Status = sh.arithmeticTest(c)
	default:
		sh.arithmetic(c)
	}
	return nil
}
