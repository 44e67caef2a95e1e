package powershell

import (
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/platform/paths"
)

// argument is an evaluated argument: a value, a -Name, or a -Name:value.
type argument struct {
	name     string // without its dash
	value    value
	hasValue bool
}

type parsedArgument struct {
	name  string
	value expr
	splat bool
}

type redirection struct {
	target expr
	append bool
}

func (p *parser) command() stage {
	start := p.pos
	p.commands++
	sourced := p.at(".") && strings.IndexByte(" \t({$'\"", p.peek(1)) >= 0
	if p.at("&") || sourced {
		p.pos++
		p.skipBlanks()
	}
	program := p.operandArgument()
	var args []parsedArgument
	var redirections []redirection
	end := p.pos
	for p.skipBlanks(); p.more() && !p.at("\n;|&)}"); p.skipBlanks() {
		if p.at("<") && p.reading.Literal {
			p.fail("< is reserved")
		} else if before := p.pos; !p.redirection(&redirections) {
			args = append(args, p.arguments()...)
			p.pos = max(p.pos, before+1)
		}
		end = p.pos
	}
	source := strings.TrimSpace(p.src[start:end])
	return func(sh *session, in []word) value {
		c := &shell.Command{Syntax: shell.PowerShell, Source: source, Stdin: in, Writes: sh.writes(redirections), At: sh.at}
		name := program(sh)
		if sourced && name.block == nil && strings.HasSuffix(strings.ToLower(name.joined().Text), ".ps1") {
			return sh.command(c, text("."), append([]argument{{value: sh.withHome(name), hasValue: true}}, sh.arguments(args)...))
		}
		return sh.command(c, name, sh.arguments(args))
	}
}

// redirection parses >, >>, 2>&1 and the like into list, if one comes next.
func (p *parser) redirection(list *[]redirection) bool {
	if p.at("123456*") && p.peek(1) == '>' {
		p.pos++
	}
	if !p.take(">") {
		return false
	}
	if !p.take("&1") && !p.take("&2") {
		r := redirection{append: p.take(">")}
		p.skipBlanks()
		start := p.pos
		r.target = p.operandArgument()
		p.reading.Involved = p.reading.Involved || !strings.EqualFold(p.src[start:p.pos], "$null")
		*list = append(*list, r)
	}
	return true
}

func (sh *session) writes(list []redirection) []shell.Write {
	var writes []shell.Write
	for _, r := range list {
		if target := r.target(sh); sh.Spend(0) && target.words != nil {
			writes = append(writes, shell.Write{Target: sh.withHome(target).joined(), Append: r.append})
		}
	}
	return writes
}

// arguments parses one argument, or after --% all that are left.
func (p *parser) arguments() []parsedArgument {
	start := p.pos
	switch {
	case p.take("--% "):
		line := p.takeWhile(func(c byte) bool { return c != '\n' && c != '|' })
		return []parsedArgument{{value: constant(value{words: shell.SplitLine(line)})}}
	case p.peek(0) == '@' && isLetter(p.peek(1)):
		if key := p.variable(); endsWord(p.peek(0)) {
			return []parsedArgument{{splat: true, value: func(sh *session) value { return sh.get(key) }}}
		}
	case p.takeDash() && isLetter(p.peek(0)):
		name := p.takeWhile(isNameByte)
		if endsWord(p.peek(0)) {
			return []parsedArgument{{name: name}}
		}
		if p.take(":") {
			p.skipBlanks()
			return []parsedArgument{{name: name, value: p.listArgument()}}
		}
	}
	p.pos = start
	return []parsedArgument{{value: p.listArgument()}}
}

func (p *parser) listArgument() expr {
	elements := []expr{p.operandArgument()}
	for p.skipBlanks(); p.more() && p.take(","); p.skipBlanks() {
		p.skipLines()
		elements = append(elements, p.operandArgument())
	}
	return arrayOf(elements)
}

// operandArgument parses one value in a command. A string ends at its closing
// quote whatever follows, which is why "a\"b" is two arguments.
func (p *parser) operandArgument() expr {
	start := p.pos
	if literal := p.stringLiteral(); literal != nil {
		return p.postfix(literal, start)
	}
	var t template
	bracket := p.at("({") || p.at("@$") && p.peek(1) == '(' || p.at("@") && p.peek(1) == '{'
	if bracket || p.atVariable() {
		operand := p.postfix(p.primary(), start)
		if endsWord(p.peek(0)) || p.at(">") {
			return operand
		}
		t.add(operand)
	}
	return p.bareword(&t)
}

func (sh *session) arguments(parsed []parsedArgument) []argument {
	var args []argument
	for _, a := range parsed {
		if !sh.Spend(len(a.name)) {
			return nil
		}
		if a.value == nil {
			args = append(args, argument{name: a.name})
			continue
		}
		v := a.value(sh)
		sh.Involved = sh.Involved || v.words == nil // It may hold any flag.
		if a.splat && v.table == nil {
			args = append(args, argumentsOf(sh.withHome(v).words)...)
			continue
		}
		if !a.splat {
			args = append(args, argument{a.name, sh.withHome(v), true})
			continue
		}
		for _, name := range v.keys() {
			sh.Spend(len(name))
			args = append(args, argument{name, sh.withHome(v.table[name]), true})
		}
	}
	return args
}

// withHome expands a leading ~, which cmdlets do even inside quotes, and drops the name of the file provider.
func (sh *session) withHome(v value) value {
	if v.words == nil {
		return v
	}
	v.words = shell.Map(sh.Afford(v.words), func(text string) string {
		if rest, atHome := paths.CutHome(text); atHome {
			return sh.Machine.Home + rest
		}
		if provider, path, ok := strings.Cut(text, "::"); ok && strings.EqualFold(shell.Base(provider), "filesystem") {
			return path
		}
		return text
	})
	return v
}

// flatten returns the arguments as a program that is not a cmdlet receives them.
func flatten(args []argument) []word {
	var list []word
	for _, a := range args {
		switch {
		case a.name == "":
			list = append(list, a.value.words...)
		case a.hasValue:
			joined := a.value.joined()
			list = append(list, joined.As("-"+a.name+":"+joined.Text))
		default:
			list = append(list, word{Text: "-" + a.name})
		}
	}
	return list
}
