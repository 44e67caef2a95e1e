package posix

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"yesman/internal/guard/shell"
)

// call runs a simple command. c has what is known of it apart from its words.
func (sh session) call(call *syntax.CallExpr, c *shell.Command) []word {
	argv := sh.fields(call.Args)
	for len(argv) > 1 && argv[0].Unset && argv[0].Text == shell.Somewhere { // an optional wrapper, such as $SUDO
		argv = argv[1:]
	}
	if len(call.Assigns) > 0 && len(argv) > 0 {
		sh = sh.withAssignments(call.Assigns, argv[0].Text)
	} else if len(call.Assigns) > 0 {
		sh.Status = shell.Yes
		sh.assign(call.Assigns)
	}
	if len(argv) == 0 && len(c.Writes) == 0 || sh.Jump != shell.NoJump {
		return nil
	}
	c.SetWords(argv)
	if function := sh.Function(shell.Posix, c.Program.Text); function != nil {
		return function(c, sh.Scope)
	}
	sh.builtin(c, call)
	out := sh.Run(c)
	sh.Jump = max(sh.Jump, jumps()[c.Program.Text])
	return out
}

// withAssignments returns the shell for a command with variables set in front of it.
func (sh session) withAssignments(list []*syntax.Assign, program string) session {
	if program != "read" && program != "cd" && program != "trap" { // their effect must outlast the command
		sh = sh.subshell()
	}
	sh.assign(list)
	return sh
}

// substitutionsIn runs the commands inside a node whose own value does not matter.
func (sh session) substitutionsIn(node syntax.Node) { sh.walk(node, func(syntax.Node) {}) }

func (sh session) walk(root syntax.Node, visit func(syntax.Node)) {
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

// declare follows local, export and their kin.
func (sh session) declare(c *syntax.DeclClause) {
	local := sh.hidden != nil && c.Variant.Value != "export" && c.Variant.Value != "readonly"
	for _, a := range c.Args {
		if a.Name == nil {
			local = local && a.Value.Lit() != "-g"
		} else if _, saved := sh.hidden[a.Name.Value]; local && !saved {
			sh.hidden[a.Name.Value] = sh.Get(a.Name.Value)
		}
	}
	sh.assign(c.Args)
	sh.Status = shell.Yes
}

func (sh session) assign(list []*syntax.Assign) {
	sh.Involved = true
	for _, a := range list {
		switch {
		case a.Name == nil:
			if name, value, ok := strings.Cut(sh.single(a.Value).Text, "="); ok {
				sh.Set(name, shell.Words(value))
			}
		case a.Array != nil:
			sh.assignArray(a)
		case a.Index != nil: // One element changes, and the others stay.
			sh.Set(a.Name.Value, append(slices.Clone(sh.Get(a.Name.Value)), sh.single(a.Value)))
		case a.Append:
			sh.Set(a.Name.Value, []word{shell.Join(slices.Concat(sh.Get(a.Name.Value), []word{sh.single(a.Value)}), "")})
		case !a.Naked:
			sh.Set(a.Name.Value, []word{sh.single(a.Value)})
		}
	}
}

// elementName is the variable in which an element of an associative array is kept.
func elementName(array, key string) string { return array + "[" + key + "]" }

func (sh session) assignArray(a *syntax.Assign) {
	values := []word{}
	if a.Append {
		values = append(values, sh.Get(a.Name.Value)...)
	}
	for _, element := range a.Array.Elems {
		if key, keyed := element.Index.(*syntax.Word); keyed && element.Value != nil {
			sh.Set(elementName(a.Name.Value, sh.single(key).Text), []word{sh.single(element.Value)})
		}
		if element.Value != nil {
			values = append(values, sh.fields([]*syntax.Word{element.Value})...)
		}
	}
	sh.Set(a.Name.Value, values)
}
