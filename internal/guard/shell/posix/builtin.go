package posix

import (
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
)

var jumps = sync.OnceValue(func() map[string]shell.Jump {
	return map[string]shell.Jump{"exit": shell.Exit, "return": shell.Return, "break": shell.Break, "continue": shell.Continue}
})

// builtin applies what a command does to the shell's state, and sets its status where that is known.
func (sh session) builtin(c *shell.Command, call *syntax.CallExpr) {
	switch c.Name {
	case "read":
		o := shell.Parse(c.Args, "-d -p -n -N -t -u")
		if len(o.Operands) == 0 {
			o.Operands = shell.Words("REPLY")
		}
		line := atLeastOne(shell.Items(c.Stdin))[:1]
		if len(o.Operands) > 1 {
			line = shell.Roughly(line)
		}
		for _, name := range o.Operands {
			sh.Set(name.Text, line)
		}
	case "mapfile", "readarray":
		for _, name := range shell.Parse(c.Args, "-d -n").Last() {
			sh.Set(name.Text, shell.Items(sh.Load(c.Stdin)))
		}
	case "printf":
		for _, name := range shell.ParseLeading(c.Args, "-v").Values("-v") {
			sh.Set(name.Text, shell.Unknown(c.Args))
		}
	case "unset":
		for _, name := range c.Args {
			sh.Set(name.Text, shell.Words(""))
		}
	case "set":
		sh.setOptions(c.Args)
	case "shift":
		count, err := strconv.Atoi(shell.Join(c.Args, "").Text)
		if err != nil {
			count = 1
		}
		positional := sh.Get("@")
		sh.Set("@", positional[min(max(count, 0), len(positional)):])
	case "getopts":
		c.Status = sh.getopts(c.Args)
	case "[", "test":
		for _, arg := range call.Args {
			if name := loneVariable(arg); name != "" {
				sh.Tested(name, c.HasArg("= == !=") && !shell.TestsOnlyGit(c.Source))
			}
		}
		c.Status = sh.testCommand(slices.DeleteFunc(slices.Clone(c.Args), func(w word) bool { return w.Text == "]" }))
	default:
		c.Status = sh.status(c)
	}
}

func (sh session) status(c *shell.Command) shell.Truth {
	if !c.Program.Exact() {
		return shell.Unsure
	}
	switch c.Name {
	case "true", ":":
		return shell.Yes
	case "echo", "mkdir":
		if sh.InScript {
			return shell.Yes
		}
	case "false":
		return shell.No
	case "exit", "return":
		if len(c.Args) == 0 {
			return sh.Status
		}
		return shell.Equal(c.Args[0], word{Text: "0"})
	case "command", "which", "type", "hash":
		// A script's fallback for a missing tool seldom runs.
		if sh.InScript && (c.Name != "command" || c.HasArg("-v")) {
			return shell.LikelyYes
		}
	}
	return shell.Unsure
}

func (sh session) setOptions(args []word) {
	for i, arg := range args {
		on := strings.HasPrefix(arg.Text, "-")
		flags := on || strings.HasPrefix(arg.Text, "+")
		switch {
		case arg.Text == "--":
			sh.Set("@", args[i+1:])
			return
		case flags && strings.Contains(arg.Text, "e"), arg.Text == "errexit":
			sh.StopOnError = on || !flags && i > 0 && args[i-1].Text[:min(1, len(args[i-1].Text))] == "-"
		case !flags && i == 0:
			sh.Set("@", args)
			return
		}
		if on && strings.Contains(arg.Text, "u") || arg.Text == "nounset" {
			sh.StopOnUnset = true
		}
	}
}

// number returns the value of a variable that holds a count, or 0.
func (sh session) number(name string) int {
	n, _ := strconv.Atoi(shell.Join(sh.Get(name), "").Text)
	return max(n, 0)
}

// optionOffset is the variable in which getopts keeps its place in a cluster such as -abc.
const optionOffset = "getopts offset"

func (sh session) getopts(args []word) shell.Truth {
	if len(args) < 2 {
		return shell.Unsure
	}
	positional, index, offset := sh.Get("@"), max(sh.number("OPTIND"), 1), sh.number(optionOffset)
	defer func() {
		sh.Set("OPTIND", shell.Words(strconv.Itoa(index)))
		sh.Set(optionOffset, shell.Words(strconv.Itoa(offset)))
	}()
	if !sh.InScript {
		sh.Set(args[1].Text, shell.Words(machine.Some))
		return shell.Unsure
	}
	if index > len(positional) || !strings.HasPrefix(positional[index-1].Text, "-") || len(positional[index-1].Text) < offset+2 {
		return shell.No
	}
	letter, rest := positional[index-1].Text[offset+1:][:1], positional[index-1].Text[offset+2:]
	sh.Set(args[1].Text, shell.Words(letter))
	switch valued := strings.Contains(args[0].Text, letter+":"); {
	case valued && rest == "" && index < len(positional):
		sh.Set("OPTARG", positional[index:index+1])
		index += 2
		offset = 0
	case valued || rest == "":
		sh.Set("OPTARG", shell.Words(rest))
		index++
		offset = 0
	default:
		offset++
	}
	return shell.Yes
}
