package powershell

import (
	"strings"
	"sync"

	"yesman/internal/guard/shell"
)

// statements parses up to closer, which is 0 for the end of the script.
func (p *parser) statements(closer byte) expr {
	if !p.enter() {
		return constant(value{})
	}
	defer p.reading.Leave()
	var list []expr
	for p.skipLines(); p.more() && (closer == 0 || p.peek(0) != closer); p.skipLines() {
		start := p.pos
		switch {
		case p.at(")}"):
			p.fail("a " + p.rest()[:1] + " closes nothing")
		case p.take(";"):
		case p.take("&&"), p.take("||"):
			and := p.src[start] == '&'
			p.skipLines()
			list = append(list, chained(and, p.statement()))
		default:
			list = append(list, p.statement())
			p.pos = max(p.pos, start+1)
		}
	}
	return sequence(list)
}

// chained is the statement after && or ||.
func chained(and bool, statement expr) expr {
	return func(sh *session) (out value) {
		sh.Chain(and, sh.moved, func() { out = statement(sh) })
		return out
	}
}

func sequence(list []expr) expr {
	return func(sh *session) value {
		if !sh.Enter() {
			return value{}
		}
		defer sh.Leave()
		if len(list) == 1 {
			return list[0](sh)
		}
		var out []word
		for i := 0; i < len(list) && sh.Jump == shell.NoJump && sh.Spend(0); i++ {
			out = append(out, sh.Afford(list[i](sh).words)...)
		}
		return value{words: out}
	}
}

// group parses statements whose opening bracket has been passed.
func (p *parser) group(closer byte) expr {
	start := p.pos
	body := p.statements(closer)
	size := p.pos - start
	p.expect(string(closer))
	return func(sh *session) value {
		if !sh.Spend(size) { // a loop handles the same text many times
			return value{}
		}
		return body(sh)
	}
}

// scriptBlock parses a block whose { has been passed.
func (p *parser) scriptBlock() *block {
	outer := p.declared
	p.declared = nil
	commands := p.commands
	b := &block{body: p.group('}')}
	p.reading.Involved = p.reading.Involved || p.commands != commands // Whether they run is not always seen.
	b.parameters = p.declared
	p.declared = outer
	return b
}

func (p *parser) statement() expr {
	if !p.enter() {
		return constant(value{})
	}
	defer p.reading.Leave()
	at := p.script.Below(p.lines.At(p.pos))
	body := p.keywordStatement()
	if body == nil {
		body = p.pipeline()
	} else {
		p.reading.Involved = true
	}
	return func(sh *session) value {
		outer, dir := sh.at, sh.Dir
		sh.at = at
		out := body(sh)
		sh.at = outer
		sh.moved = sh.Dir != dir
		return out
	}
}

var jumps = sync.OnceValue(func() map[string]shell.Jump {
	return map[string]shell.Jump{"exit": shell.Exit, "throw": shell.Exit, "return": shell.Return, "break": shell.Break, "continue": shell.Continue}
})

// keywordStatement parses a statement that starts with a keyword, if one comes next.
func (p *parser) keywordStatement() expr {
	switch keyword := p.nextKeyword(); keyword {
	case "if", "while", "for", "do", "try", "trap", "begin", "process", "end", "elseif", "else", "catch", "finally", "until":
		return p.clauses()
	case "foreach":
		return p.foreach()
	case "switch":
		return p.switchStatement()
	case "function", "filter", "class", "enum":
		return p.function()
	case "param":
		p.pos += len(keyword)
		p.declared = p.parameters()
		return constant(value{})
	case "return", "throw", "exit", "break", "continue":
		p.pos += len(keyword)
		result := constant(value{})
		p.skipBlanks()
		if !p.at("\n;})") {
			result = p.pipeline()
		}
		return func(sh *session) value {
			out := result(sh)
			sh.Jump = jumps()[keyword]
			sh.thrown = keyword == "throw"
			return out
		}
	}
	return nil
}

// function parses a declaration. An enum is read like a function that nobody calls.
func (p *parser) function() expr {
	keyword := p.nextKeyword()
	p.pos += len(keyword)
	if keyword == "class" {
		p.skipBlanks()
		name := strings.ToLower(p.takeWhile(isNameByte))
		p.takeWhile(func(c byte) bool { return c != '{' })
		p.expect("{")
		return p.class(name)
	}
	p.skipBlanks()
	name := strings.ToLower(p.takeWhile(func(c byte) bool { return !endsWord(c) }))
	name = name[strings.IndexByte(name, ':')+1:] // as in global:Clean
	parameters := p.parameters()
	p.skipLines()
	if !p.take("{") {
		return constant(value{})
	}
	b := p.scriptBlock()
	b.parameters = append(parameters, b.parameters...)
	return func(sh *session) value {
		sh.functions[name] = b
		// A script that is dot-sourced leaves its functions to the caller, which has a reader of its own.
		inScript := sh.InScript
		sh.Define(shell.PowerShell, name, func(c *shell.Command, caller *shell.Scope) []word {
			inner, wasInScript := *sh, caller.InScript
			inner.Scope = caller
			caller.InScript = wasInScript || inScript
			defer func() { caller.InScript = wasInScript }()
			return inner.call(b, argumentsOf(c.Args), c.Stdin).words
		})
		return value{}
	}
}

// parameters parses a list such as ([string]$Path = 'dist', $Force), if one comes next.
func (p *parser) parameters() []parameter {
	p.skipLines()
	if !p.take("(") {
		return nil
	}
	var list []parameter
	attributes := ""
	for p.skipLines(); p.more() && !p.at(")"); p.skipLines() {
		switch {
		case p.at("["):
			start := p.pos
			p.typeName()
			attributes += strings.ToLower(p.src[start:min(p.pos, start+maxCondition)])
		case p.atVariable():
			list = append(list, newParameter(strings.TrimPrefix(p.variable(), "$"), attributes))
			attributes = ""
		case p.at("=") && len(list) > 0:
			p.pos++
			list[len(list)-1].fallback = p.expression(false)
		default:
			p.pos++
		}
	}
	p.expect(")")
	return list
}
