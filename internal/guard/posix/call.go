package posix

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"yesman/internal/guard/simple"
)

func (sh shell) call(call *syntax.CallExpr, in []word, writes []simple.Write, source string) []word {
	argv := sh.fields(call.Args)
	if len(call.Assigns) > 0 && len(argv) > 0 {
		sh = sh.withAssignments(call.Assigns, argv[0].Text)
	} else {
		sh.assign(call.Assigns)
	}
	if len(argv) == 0 && len(writes) == 0 {
		return nil
	}
	c := simple.New(argv, simple.Posix, source)
	c.Stdin, c.Writes = in, writes
	if body := sh.script.functions[c.Program.Text]; body != nil {
		return sh.callFunction(c, body)
	}
	sh.builtin(c, call)
	return sh.Run(c)
}

// withAssignments returns the shell for a command with variables set in front of it.
func (sh shell) withAssignments(list []*syntax.Assign, program string) shell {
	if program != "read" && program != "cd" { // their effect must outlast the command
		sh = sh.subshell()
	}
	sh.assign(list)
	return sh
}

func (sh shell) callFunction(c *simple.Command, body *syntax.Stmt) []word {
	name, outer := c.Program.Text, sh.Get("@")
	delete(sh.script.functions, name) // one pass through a recursive function shows what it does
	sh.Set("@", c.Args)
	out := sh.statement(body, c.Stdin)
	sh.Set("@", outer)
	sh.script.functions[name] = body
	if len(c.Writes) > 0 {
		return sh.Run(&simple.Command{Stdin: out, Writes: c.Writes, Source: c.Source})
	}
	return out
}

// builtin applies what a command does to the shell's variables.
func (sh shell) builtin(c *simple.Command, call *syntax.CallExpr) {
	switch c.Name {
	case "read":
		for _, name := range simple.Parse(c.Args, "-d -p -n -t -u").Operands {
			sh.Set(name.Text, atLeastOne(simple.Items(c.Stdin))[:1])
		}
	case "mapfile", "readarray":
		for _, name := range simple.Parse(c.Args, "-d -n").Last() {
			sh.Set(name.Text, simple.Items(c.Stdin))
		}
	case "unset":
		for _, name := range c.Args {
			sh.Set(name.Text, simple.Words(""))
		}
	case "set":
		if len(c.Args) > 0 && c.Args[0].Text == "--" {
			sh.Set("@", c.Args[1:])
		} else if c.HasArg("nounset") || simple.Parse(c.Args, "").Has("-u") {
			sh.script.nounset = true
		}
	case "shift":
		if positional := sh.Get("@"); len(positional) > 0 {
			sh.Set("@", positional[1:])
		}
	case "[", "test":
		for _, arg := range call.Args {
			if name := loneVariable(arg); name != "" {
				sh.Tested(name, c.HasArg("= == !="))
			}
		}
	}
}

// test notes the variables that a condition checks, and runs what it substitutes.
func (sh shell) test(node syntax.Node, compared bool) {
	sh.walk(node, func(n syntax.Node) {
		if w, ok := n.(*syntax.Word); ok && loneVariable(w) != "" {
			sh.Tested(loneVariable(w), compared)
		}
	})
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
		if p, ok := parts[0].(*syntax.ParamExp); ok && p.Param != nil {
			return p.Param.Value
		}
	}
	return ""
}

// substitutionsIn runs the commands inside a node whose own value does not matter.
func (sh shell) substitutionsIn(node syntax.Node) { sh.walk(node, func(syntax.Node) {}) }

func (sh shell) walk(root syntax.Node, visit func(syntax.Node)) {
	syntax.Walk(root, func(node syntax.Node) bool {
		switch n := node.(type) {
		case nil:
			sh.Leave()
			return false
		case *syntax.Stmt:
			sh.subshell().statement(n, nil)
			return false
		}
		visit(node)
		return sh.Enter()
	})
}

func (sh shell) assign(list []*syntax.Assign) {
	for _, a := range list {
		switch {
		case a.Name == nil:
			if name, value, ok := strings.Cut(sh.single(a.Value).Text, "="); ok {
				sh.Set(name, simple.Words(value))
			}
		case a.Array != nil:
			sh.assignArray(a)
		case a.Append:
			sh.Set(a.Name.Value, []word{simple.Join(slices.Concat(sh.Get(a.Name.Value), []word{sh.single(a.Value)}), "")})
		case !a.Naked:
			sh.Set(a.Name.Value, []word{sh.single(a.Value)})
		}
	}
}

func (sh shell) assignArray(a *syntax.Assign) {
	var values []word
	if a.Append {
		values = slices.Clone(sh.Get(a.Name.Value))
	}
	for _, element := range a.Array.Elems {
		if element.Value != nil {
			values = append(values, sh.fields([]*syntax.Word{element.Value})...)
		}
	}
	sh.Set(a.Name.Value, values)
}
