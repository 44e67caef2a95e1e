package cmd

import (
	"maps"
	"slices"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

type word = shell.Word

// Read runs script in scope, in thought only, and returns its output.
func Read(script shell.Script, scope *shell.Scope) []shell.Word {
	if scope.Literal {
		script.Text = runnable(script.Text)
	}
	p := parser{rest: script.Text, lines: shell.Lines{Text: script.Text}, reading: scope.Reading}
	sh := session{Scope: scope, file: &file{Location: script.Location, nodes: p.sequence(false)}}
	return sh.from(0, scope.Stdin)
}

// runnable cuts text off after a line that opens another shell's string or heredoc, whose body is data.
func runnable(text string) string {
	end := 0
	for line := range strings.Lines(text) {
		if strings.Contains(line, "<<") {
			break
		}
		end += len(line)
		if strings.Count(line, `"`)%2 == 1 || strings.Count(line, "'")%2 == 1 {
			break
		}
	}
	return text[:end]
}

type session struct {
	*shell.Scope
	file  *file
	loops map[byte]word // the variables of the loops around
}

func (sh session) sequence(list []node, in []word) []word {
	if !sh.Enter() {
		return nil
	}
	defer sh.Leave()
	var out, last []word
	before := sh.Dir
	for _, n := range list {
		if sh.Jump != shell.NoJump {
			break
		}
		input, moved := in, sh.Dir != before
		if n.piped {
			input = last
			out = out[:len(out)-len(last)]
		}
		before = sh.Dir
		last = nil
		if run := func() { last = sh.node(n, input) }; n.andThen || n.orElse {
			sh.Chain(n.andThen, moved, run)
		} else {
			run()
		}
		out = append(out, last...)
	}
	return out
}

func (sh session) node(n node, in []word) []word {
	switch {
	case !sh.Spend(len(n.text)):
		return nil
	case !n.composite:
		return sh.command(n, in)
	}
	sh.Involved = true
	switch {
	case n.loop != nil:
		return sh.forLoop(n)
	case n.test != nil:
		return sh.ifStatement(n, in)
	}
	out := sh.sequence(n.body, in)
	if n.text != "" {
		return sh.command(n, out)
	}
	return out
}

func (sh session) forLoop(n node) []word {
	items := sh.loopItems(n.loop)
	loops := make(map[byte]word, len(sh.loops)+1)
	maps.Copy(loops, sh.loops)
	sh.loops = loops
	var out []word
	for _, item := range items {
		loops[n.loop.variable[0]] = item
		out = append(out, sh.sequence(n.body, nil)...)
	}
	return out
}

func (sh session) loopItems(l *loop) []word {
	sh.Spend(len(l.set) + len(l.root))
	set := sh.expand(strings.TrimSpace(l.set)).Text
	parsed := func(items []word) []word { // Options such as tokens=2 take a part of each line.
		if options := strings.ReplaceAll(l.root, "tokens=*", ""); strings.Contains(options, "tokens=") {
			return shell.Roughly(items)
		}
		return items
	}
	switch {
	case strings.Contains(l.kind, "/l"):
		return shell.Words(machine.Some)
	case strings.Contains(l.kind, "/f"):
		if len(set) > 1 && (set[0] == '\'' || set[0] == '`') {
			return parsed(shell.Items(Read(shell.Script{Text: withoutCarets(set[1 : len(set)-1])}, sh.Child())))
		}
		if strings.HasPrefix(set, `"`) && !strings.Contains(l.root, "usebackq") {
			return parsed(splitBuiltin(set))
		}
		return shell.Words(shell.Somewhere)
	case strings.Contains(l.kind, "/r"):
		root := "."
		if l.root != "" {
			root = strings.Trim(sh.expand(l.root).Text, `"`)
		}
		names := splitBuiltin(set)
		if !sh.Spend(len(root) * len(names)) {
			return nil
		}
		items := shell.Map(names, func(name string) string { return root + `\` + name })
		for i := range items {
			items[i].Deep = true
		}
		return items
	}
	return splitBuiltin(set)
}

// builtins are the commands that cmd.exe splits by its own rules, not a program's.
const builtins wordlist.List = "rd rmdir del erase copy move ren rename type dir md mkdir cd chdir pushd popd echo set start call goto exit"

// IsBuiltin reports whether cmd.exe has a command of that name, and so looks for no file.
func IsBuiltin(name string) bool {
	return builtins.Has(name) || name == "setlocal" || name == "endlocal"
}

func (sh session) command(n node, in []word) []word {
	source := n.text
	expanded := sh.expand(source)
	text, writes, input := redirections(expanded.Text)
	sh.Involved = sh.Involved || input != "" || slices.ContainsFunc(writes, func(w shell.Write) bool { return !strings.EqualFold(w.Target.Text, "nul") })
	for i := range writes {
		writes[i].Target.Origin = expanded.Origin
	}
	if input != "" {
		in = sh.Run(shell.New(shell.Words("type", input), shell.Batch, source))
	}
	program, line := cutProgram(text)
	c := shell.New(shell.Words(program), shell.Batch, source)
	c.Line, c.Stdin, c.Writes, c.At = line, in, writes, sh.file.Below(n.line)
	switch {
	case program == "":
		c.Name = ""
	case wordlist.List("goto exit shift").Has(c.Name), c.Name == "call" && strings.HasPrefix(line, ":"):
		sh.Involved = true
		return sh.transfer(c.Name, expanded.As(line))
	case c.Name == "set":
		sh.set(expanded.As(line), in)
	case c.Name == "echo":
		c.Args = shell.Words(line)
	case wordlist.List("cd chdir pushd").Has(c.Name): // their path may hold spaces without quotes
		if strings.HasPrefix(strings.ToLower(line), "/d") {
			line = line[len("/d"):]
		}
		c.Args = shell.Words(strings.TrimSpace(strings.ReplaceAll(line, `"`, "")))
	case builtins.Has(c.Name):
		c.Args = splitBuiltin(line)
	default:
		c.Args = shell.SplitLine(line)
	}
	for i := range c.Args {
		c.Args[i].Origin = expanded.Origin
	}
	return sh.Run(c)
}

// set assigns at once. cmd.exe expands a whole line before it runs any of it,
// but a variable that is set and used on one line was meant to have that value.
func (sh session) set(line word, in []word) {
	text, flag := line.Text, ""
	if len(text) > 2 && text[0] == '/' {
		text, flag = strings.TrimSpace(text[2:]), text[:2]
	}
	if quoted, ok := strings.CutPrefix(text, `"`); ok {
		text = quoted[:max(strings.LastIndexByte(quoted, '"'), 0)]
	}
	name, value, ok := strings.Cut(text, "=")
	switch {
	case ok && flag != "":
		sh.Set(strings.ToUpper(strings.Trim(name, `"+-*/ `)), shell.Items(shell.Unknown(in)))
	case ok:
		sh.Set(strings.ToUpper(name), []word{line.As(value)})
	}
}
