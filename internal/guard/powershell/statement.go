package powershell

import (
	"regexp"
	"strings"

	"yesman/internal/guard/simple"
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
		if p.at(")}") {
			p.fail("a " + p.rest()[:1] + " closes nothing")
		} else if !p.take(";") && !p.take("&&") && !p.take("||") {
			list = append(list, p.statement())
			p.pos = max(p.pos, start+1)
		}
	}
	return sequence(list)
}

func sequence(list []expr) expr {
	return func(sh *shell) value {
		if !sh.Enter() {
			return value{}
		}
		defer sh.Leave()
		if len(list) == 1 {
			return list[0](sh)
		}
		var out []word
		for i := 0; i < len(list) && sh.Spend(0); i++ {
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
	return func(sh *shell) value {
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
	b := &block{body: p.group('}')}
	b.parameters, p.declared = p.declared, outer
	return b
}

func (p *parser) statement() expr {
	if !p.enter() {
		return constant(value{})
	}
	defer p.reading.Leave()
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
	case "return", "throw", "exit":
		p.pos += len(keyword)
		p.skipBlanks()
	}
	return p.pipeline()
}

// clauses parses a keyword with its condition and its block, and those that
// continue it. Every branch is followed, since any may be the one that runs.
func (p *parser) clauses() expr {
	var list []expr
	for {
		keyword := p.nextKeyword()
		p.pos += len(keyword)
		for p.skipLines(); p.at("[,"); p.skipLines() { // the types of a catch
			if !p.take(",") {
				p.typeName()
			}
		}
		if p.take("(") {
			list = append(list, p.condition())
		}
		if p.skipLines(); p.take("{") {
			list = append(list, p.group('}'))
		}
		p.skipLines()
		if next := p.nextKeyword(); next != "else" && next != "elseif" && next != "catch" && next != "finally" {
			return sequence(list)
		}
	}
}

var (
	variableName = regexp.MustCompile(`\$(\w+:)?\w+`)
	comparison   = regexp.MustCompile(`(?i)-[ci]?(not)?(eq|ne|like|match|in|contains|lt|le|gt|ge)\b|\.(Starts|Ends)With|\.Contains`)
	presence     = regexp.MustCompile(`(?i)^\s*(-not|!)?[\s(]*(Test-Path\s+(-\w+\s+)?)?\$[\w:.]+[\s)]*($|-and|-or)`)
)

// maxCondition is how much of a condition is searched for what it tests.
const maxCondition = 256

// condition parses what follows the ( of an if. Its value is dropped, but the variables in it count as tested.
func (p *parser) condition() expr {
	start := p.pos
	test := p.group(')')
	source := p.src[start:min(p.pos, start+maxCondition)]
	p.reading.Spend(16 * len(source))
	compared, present := comparison.MatchString(source), presence.MatchString(source)
	names := variableName.FindAllString(source, -1)
	return func(sh *shell) value {
		test(sh)
		for _, name := range names {
			switch key := variableKey(name[1:]); {
			case sh.get(key).words == nil && (compared || present):
				sh.Tested(key, false)
			case compared || !present:
				sh.Filtered(key)
			}
		}
		return value{}
	}
}

func (p *parser) foreach() expr {
	start := p.pos
	p.pos += len("foreach")
	if p.skipBlanks(); !p.take("(") {
		p.pos = start
		return p.pipeline()
	}
	if p.skipLines(); !p.atVariable() {
		return p.group(')')
	}
	key := p.variable()
	p.skipLines()
	p.takeWhile(isLetter) // in
	items := p.group(')')
	if p.skipLines(); !p.take("{") {
		return items
	}
	body := p.group('}')
	return func(sh *shell) value { return sh.each(key, items(sh).words, body) }
}

func (p *parser) switchStatement() expr {
	p.takeWhile(func(c byte) bool { return c != '(' && c != '{' })
	subject := constant(value{})
	if p.take("(") {
		subject = p.group(')')
	}
	var cases []expr
	if p.skipLines(); p.take("{") {
		for p.skipLines(); p.more() && !p.at("})"); p.skipLines() {
			start := p.pos
			if p.take("{") {
				cases = append(cases, p.group('}'))
			} else {
				cases = append(cases, p.operandArgument())
			}
			p.pos = max(p.pos, start+1)
		}
		p.expect("}")
	}
	body := sequence(cases)
	return func(sh *shell) value { return sh.each("$_", simple.Narrow(subject(sh).words), body) }
}

// function parses a declaration. A class is read like a function that nobody calls.
func (p *parser) function() expr {
	p.pos += len(p.nextKeyword())
	p.skipBlanks()
	name := strings.ToLower(p.takeWhile(func(c byte) bool { return !endsWord(c) }))
	parameters := p.parameters()
	if p.skipLines(); !p.take("{") {
		return constant(value{})
	}
	b := p.scriptBlock()
	b.parameters = append(parameters, b.parameters...)
	return func(sh *shell) value {
		sh.functions[name] = b
		return value{}
	}
}

// parameters parses a list such as ([string]$Path = 'dist', $Force), if one comes next.
func (p *parser) parameters() []parameter {
	if p.skipLines(); !p.take("(") {
		return nil
	}
	var list []parameter
	for p.skipLines(); p.more() && !p.at(")"); p.skipLines() {
		switch {
		case p.at("["):
			p.typeName()
		case p.atVariable():
			list = append(list, parameter{strings.TrimPrefix(p.variable(), "$"), constant(value{})})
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
