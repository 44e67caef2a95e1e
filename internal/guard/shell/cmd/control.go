package cmd

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/shell"
)

// file is a script being run.
type file struct {
	shell.Location
	nodes []node
	// pending has the nodes at which a goto goes on, and jumps counts how often each was reached.
	pending []int
	jumps   map[int]int
}

// maxJumps bounds how often one label is jumped to, as a loop over the arguments does.
const maxJumps = 16

// from runs the script from one of its nodes, and then from each label that it may have jumped to.
func (sh session) from(start int, in []word) []word {
	outer := sh.file.pending
	sh.file.pending = nil
	out := sh.sequence(sh.file.nodes[start:], in)
	for len(sh.file.pending) > 0 {
		start = sh.file.pending[0]
		sh.file.pending = sh.file.pending[1:]
		sh.Jump = shell.NoJump
		out = append(out, sh.sequence(sh.file.nodes[start:], in)...)
	}
	sh.file.pending = outer
	sh.Land(shell.Return)
	return out
}

// label returns the node of a label, unless it has been reached too often.
func (sh session) label(name string) (at int, found bool) {
	name = ":" + strings.ToLower(strings.TrimLeft(name, ": "))
	at = slices.IndexFunc(sh.file.nodes, func(n node) bool { return n.label == name })
	if sh.file.jumps == nil {
		sh.file.jumps = make(map[int]int)
	}
	sh.file.jumps[at]++
	return at, at >= 0 && sh.file.jumps[at] <= maxJumps && sh.Spend(len(sh.file.nodes))
}

// transfer follows goto, exit, shift and the call of a label.
func (sh session) transfer(command string, line word) []word {
	args := shell.Map(splitBuiltin(line.Text), strings.TrimSpace)
	first := shell.Options{Operands: args}.Operand(0)
	sh.Status = shell.Unsure
	switch command {
	case "shift":
		positional := sh.Get("@")
		sh.Set("@", positional[min(1, len(positional)):])
	case "exit":
		sh.Jump = shell.Exit
		if strings.EqualFold(first, "/b") {
			sh.Jump = shell.Return
		}
	case "goto":
		at, found := sh.label(first)
		if found && !slices.Contains(sh.file.pending, at) {
			sh.file.pending = append(sh.file.pending, at)
		}
		if found || sh.Get("0") != nil { // Typed at a prompt, a goto to nowhere does nothing.
			sh.Jump = shell.Return
		}
	case "call":
		if at, found := sh.label(first); found {
			name, outer := sh.Get("0"), sh.Get("@")
			if name == nil {
				sh.Set("0", shell.Words(sh.Dir+`\`+first))
			}
			for i := range args {
				args[i].Origin = line.Origin
			}
			sh.Set("@", args[1:])
			defer func() {
				sh.Set("0", name)
				sh.Set("@", outer)
			}()
			return sh.from(at, nil)
		}
	}
	return nil
}

func (sh session) ifStatement(n node, in []word) []word {
	truth := sh.evaluate(n.test)
	if n.test.negated {
		truth = truth.Not()
	}
	if n.test.relation != "" {
		sh.loops = maps.Clone(sh.loops)
		for name, item := range sh.loops {
			sh.loops[name] = shell.Narrow([]word{item})[0]
		}
	}
	then, otherwise := n.body, []node(nil)
	if at := slices.IndexFunc(n.body, func(n node) bool { return n.isElse }); at >= 0 {
		then = n.body[:at]
		otherwise = n.body[at+1:]
	}
	var out []word
	pending := len(sh.file.pending)
	sh.Branch(truth, func() { out = sh.sequence(then, in) }, func() { out = append(out, sh.sequence(otherwise, in)...) })
	// Branch takes a likely jump for the script giving up, and follows the other branch too. A goto to an
	// ordinary label is not that, so the script goes on at the label alone.
	if (truth == shell.LikelyYes || truth == shell.LikelyNo) && len(sh.file.pending) > pending && !sh.leadsToFailure(sh.file.pending[pending]) {
		sh.Jump = shell.Return
	}
	return out
}

// leadsToFailure reports whether a label is named like the place where a script gives up.
func (sh session) leadsToFailure(at int) bool {
	return slices.ContainsFunc([]string{"err", "fail", "usage", "missing"}, func(part string) bool { return strings.Contains(sh.file.nodes[at].label, part) })
}

var relations = sync.OnceValue(func() map[string]string {
	return map[string]string{"==": "eq", "equ": "eq", "neq": "ne", "lss": "lt", "leq": "le", "gtr": "gt", "geq": "ge"}
})

func (sh session) evaluate(t *test) shell.Truth {
	operand := func(text string) word {
		w := sh.expand(text)
		w.Text = strings.ReplaceAll(w.Text, `"`, "")
		if t.ignoreCase {
			w.Text = strings.ToLower(w.Text)
		}
		return w
	}
	switch {
	case t.defined != "":
		sh.Tested(t.defined, false)
		return shell.Join(sh.Environment(t.defined), "").Filled()
	case t.exists != "":
		return sh.Exists(operand(t.exists), shell.Batch, disk.Unknown)
	case t.relation != "" && (sh.InScript || !strings.ContainsAny(t.left+t.right, "%!")):
		return shell.Compare(operand(t.left), relations()[t.relation], operand(t.right))
	case t.relation != "" && strings.Trim(t.right, `"`) == "": // "%NAME%"=="" checks the variable before it is used
		sh.Tested(strings.ToUpper(strings.Trim(t.left, `"%!`)), false)
	}
	return shell.Unsure
}
