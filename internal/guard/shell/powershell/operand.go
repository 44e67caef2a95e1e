package powershell

import (
	"strings"

	"yesman/internal/guard/shell"
)

// unary parses an operand with its prefix operators and casts, of which only a negation changes anything.
func (p *parser) unary() expr {
	negated := false
	operand := p.operand(&negated)
	if !negated {
		return operand
	}
	return func(sh *session) value { return boolean(operand(sh).truth().Not()) }
}

func (p *parser) operand(negated *bool) expr {
	for p.skipLines(); p.more(); p.skipBlanks() {
		start := p.pos
		switch {
		case p.takeDash():
			*negated = *negated != strings.EqualFold(p.takeWhile(isLetter), "not")
		case p.at("!+,"):
			*negated = *negated != p.at("!")
			p.pos++
		case p.at("["):
			if name := p.typeName(); p.take("::") {
				return p.postfix(p.static(name, start), start)
			}
		default:
			return p.postfix(p.primary(), start)
		}
	}
	return constant(value{})
}

// typeName passes [Name] and returns the last part of the name in lower case.
func (p *parser) typeName() string {
	depth := 0
	name := p.takeWhile(func(c byte) bool {
		switch c {
		case '[':
			depth++
		case ']':
			depth--
		}
		return depth > 0
	})
	p.expect("]")
	return strings.ToLower(name[strings.LastIndexAny(name, "[.")+1:])
}

func (p *parser) primary() expr {
	if literal := p.stringLiteral(); literal != nil {
		return literal
	}
	switch {
	case p.take("@("):
		return asList(p.group(')'))
	case p.take("$("):
		p.reading.Involved = true
		return p.group(')')
	case p.take("("):
		return p.group(')')
	case p.take("@{"):
		return p.hashtable()
	case p.take("{"):
		start := p.pos
		b := p.scriptBlock()
		source := word{Text: p.src[start-1 : p.pos], Origin: shell.Origin{Object: &object{block: b}}}
		return func(sh *session) value {
			sh.store(b)
			return value{words: []word{source}, block: b}
		}
	case p.atVariable():
		key := p.variable()
		return func(sh *session) value {
			v := sh.get(key)
			v.store = func(assigned value) { sh.set(key, assigned) }
			return v
		}
	case isDigit(p.peek(0)):
		return constant(text(p.takeWhile(isNameByte)))
	}
	return constant(value{})
}

func (p *parser) hashtable() expr {
	var keys, values []expr
	for p.skipLines(); p.more() && !p.at("})"); p.skipLines() {
		start := p.pos
		key := p.stringLiteral()
		if key == nil {
			key = constant(text(p.takeWhile(func(c byte) bool { return c != '=' && !endsWord(c) })))
		}
		p.skipBlanks()
		if p.take("=") {
			p.skipLines()
			keys, values = append(keys, key), append(values, p.statement())
		}
		p.pos = max(p.pos, start+1)
	}
	p.expect("}")
	return func(sh *session) value {
		table := make(map[string]value)
		for i := 0; i < len(keys) && sh.Spend(0); i++ {
			table[strings.ToLower(keys[i](sh).joined().Text)] = values[i](sh)
		}
		return tableOf(table)
	}
}
