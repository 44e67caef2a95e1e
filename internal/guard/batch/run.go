package batch

import (
	"maps"
	"strings"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/site"
	"yesman/internal/guard/words"
)

type word = simple.Word

// Read runs script in scope, in thought only, and returns its output.
func Read(script string, scope *simple.Scope) []simple.Word {
	p := parser{rest: script, reading: scope.Reading}
	return shell{Scope: scope}.sequence(p.sequence(false), scope.Stdin)
}

type shell struct {
	*simple.Scope
	loops map[byte]word // the variables of the loops around
}

func (sh shell) sequence(list []node, in []word) []word {
	if !sh.Enter() {
		return nil
	}
	defer sh.Leave()
	var out, last []word
	before := sh.Dir
	for _, n := range list {
		input, next := in, sh
		if n.piped {
			input, out = last, out[:len(out)-len(last)]
		}
		if n.orElse && sh.Dir != before {
			next.Scope = sh.Child() // a cd is taken to succeed, so its fallback moves nothing
		}
		before = sh.Dir
		last = next.node(n, input)
		out = append(out, last...)
	}
	return out
}

func (sh shell) node(n node, in []word) []word {
	switch {
	case !sh.Spend(len(n.text)):
		return nil
	case !n.composite:
		return sh.command(n.text, in)
	case n.loop != nil:
		return sh.forLoop(n)
	case n.defined != "":
		sh.Tested(strings.ToUpper(n.defined), false)
	case n.compares:
		sh.loops = maps.Clone(sh.loops)
		for name, item := range sh.loops {
			sh.loops[name] = simple.Narrow([]word{item})[0]
		}
	}
	out := sh.sequence(n.body, in)
	if n.text != "" {
		return sh.command(n.text, out)
	}
	return out
}

func (sh shell) forLoop(n node) []word {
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

func (sh shell) loopItems(l *loop) []word {
	sh.Spend(len(l.set) + len(l.root))
	set := sh.expand(strings.TrimSpace(l.set)).Text
	switch {
	case strings.Contains(l.kind, "/l"):
		return simple.Words(site.Some)
	case strings.Contains(l.kind, "/f"):
		if len(set) > 1 && (set[0] == '\'' || set[0] == '`') {
			return simple.Items(Read(withoutCarets(set[1:len(set)-1]), sh.Child()))
		}
		if strings.HasPrefix(set, `"`) && !strings.Contains(l.root, "usebackq") {
			return splitBuiltin(set)
		}
		return simple.Words(simple.Somewhere)
	case strings.Contains(l.kind, "/r"):
		root := "."
		if l.root != "" {
			root = strings.Trim(sh.expand(l.root).Text, `"`)
		}
		names := splitBuiltin(set)
		if !sh.Spend(len(root) * len(names)) {
			return nil
		}
		items := simple.Map(names, func(name string) string { return root + `\` + name })
		for i := range items {
			items[i].Deep = true
		}
		return items
	}
	return splitBuiltin(set)
}

// builtins are the commands that cmd.exe splits by its own rules, not a program's.
const builtins words.List = "rd rmdir del erase copy move ren rename type dir md mkdir cd chdir pushd popd echo set start call"

func (sh shell) command(source string, in []word) []word {
	expanded := sh.expand(source)
	text, writes, input := redirections(expanded.Text)
	if input != "" {
		in = sh.Run(simple.New(simple.Words("type", input), simple.Batch, source))
	}
	program, line := cutProgram(text)
	c := simple.New(simple.Words(program), simple.Batch, source)
	c.Line, c.Stdin, c.Writes = line, in, writes
	switch {
	case program == "":
		c.Name = ""
	case c.Name == "set":
		sh.set(expanded.As(line), in)
	case c.Name == "echo":
		c.Args = simple.Words(line)
	case words.List("cd chdir pushd").Has(c.Name): // their path may hold spaces without quotes
		if strings.HasPrefix(strings.ToLower(line), "/d") {
			line = line[len("/d"):]
		}
		c.Args = simple.Words(strings.TrimSpace(strings.ReplaceAll(line, `"`, "")))
	case builtins.Has(c.Name):
		c.Args = splitBuiltin(line)
	default:
		c.Args = simple.SplitLine(line)
	}
	for i := range c.Args {
		c.Args[i].Origin = expanded.Origin
	}
	return sh.Run(c)
}

// set assigns at once. cmd.exe expands a whole line before it runs any of it,
// but a variable that is set and used on one line was meant to have that value.
func (sh shell) set(line word, in []word) {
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
		sh.Set(strings.ToUpper(name), simple.Items(simple.Unknown(in)))
	case ok:
		sh.Set(strings.ToUpper(name), []word{line.As(value)})
	}
}
