package code

import (
	"cmp"
	"strconv"
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
)

// chain evaluates an operand with the members, calls and subscripts that follow it.
func (p *program) chain(list []token) value {
	if p.grow(list) {
		return unknown()
	}
	v := p.operand(list)
	receiver, method := value{}, v.name
	for list = list[width(list):]; len(list) > 0 && p.Spend(len(v.word().Text)); list = list[width(list):] {
		switch t := list[0]; {
		case t.is(".") && len(list) > 1 && list[1].kind == name:
			list = list[1:]
			receiver, v = v, p.member(v, list[0].text)
			method = cmp.Or(v.name, list[0].text)
			continue
		case t.is("("):
			c := p.arguments(inner(list))
			c.receiver = receiver
			c.name = method
			p.line = t.line
			v = p.call(v, c)
		case t.is("[") || t.is("{") && v.name != "":
			v = p.subscript(v, inner(list))
		case t.is("as !"): // a type
			return v
		case t.kind == template && v.name != "":
			v = p.call(v, call{receiver: receiver, name: method, args: []value{p.operand(list)}})
		case t.kind != symbol && v.name != "": // a call without parentheses, or a keyword such as assert
			return p.call(v, call{receiver: receiver, name: method, args: p.evaluateAll(split(list, ","))})
		case t.kind == name:
			return unknown(v, p.evaluate(list))
		case t.kind >= literal:
			v = add(v, p.operand(list))
		default:
			return unknown(v, p.evaluate(list[1:]))
		}
		receiver = value{}
		method = v.name
	}
	return v
}

// grow follows "list.append(x)" and its kin, if that is what stands here.
func (p *program) grow(list []token) bool {
	if len(list) < 5 || !list[1].is(".") || !list[2].is("append push extend") || !list[3].is("(") || !p.operand(list).list {
		return false
	}
	grown := add(p.operand(list), value{words: p.evaluate(inner(list[3:])).paths()})
	grown.words = p.Afford(grown.words)
	if values := p.variables.holding(list[0].text); values != nil {
		values[list[0].text] = grown
	}
	return true
}

func (p *program) operand(list []token) value {
	switch t := list[0]; {
	case t.kind == literal:
		return text(t.text)
	case t.kind == template:
		return p.interpolate(t.text)
	case t.is("{"):
		return value{fields: p.arguments(inner(list)).named}
	case t.is("[") || t.is("(") && index(inner(list), ",") >= 0:
		return listOf(p.evaluateAll(split(inner(list), ",")))
	case t.is("("):
		return p.evaluate(inner(list))
	case t.kind != name:
		return unknown()
	}
	if values := p.variables.holding(list[0].text); values != nil {
		return values[list[0].text]
	}
	return p.builtin(list[0].text)
}

func (p *program) interpolate(rest string) value {
	opener := "{"
	if p.language != Python {
		opener = "${"
	}
	var pieces []word
	for p.Spend(0) {
		before, after, opened := strings.Cut(rest, opener)
		pieces = append(pieces, word{Text: before})
		if !opened {
			break
		}
		var expression string
		expression, rest, _ = strings.Cut(after, "}")
		line := p.line
		piece := p.evaluate(scan(expression, p.language)).word()
		p.line = line
		if strings.HasPrefix(piece.Text, machine.Some) && strings.HasPrefix(rest, "/") {
			piece.Text = "./" + piece.Text
		}
		pieces = append(pieces, p.Afford([]word{piece})...)
	}
	return one(shell.Join(pieces, ""))
}

// arguments evaluates the arguments of a call, or the fields of an object. An object that is passed last names arguments too.
func (p *program) arguments(list []token) call {
	c := call{named: map[string]value{}}
	for _, part := range split(list, ",") {
		if len(part) > 2 && part[1].is("= :") {
			c.named[part[0].text] = p.evaluate(part[2:])
			continue
		}
		v := p.evaluate(part)
		if v.list && len(v.words) > 0 && v.words[0].Text == spread {
			v.words = v.words[1:]
			if part[0].is("* ...") {
				c.args = append(c.args, v.items()...)
				continue
			}
		}
		c.args = append(c.args, v)
		if len(part) == 1 && part[0].is("cwd recursive") { // the short form of a field
			c.named[part[0].text] = v
		}
	}
	return c
}

func (p *program) subscript(v value, list []token) value {
	if colon := index(list, ":"); colon >= 0 {
		return from(v, p.evaluate(list[:colon]), colon == len(list)-1)
	}
	key := p.evaluate(list)
	number, err := strconv.Atoi(key.word().Text)
	switch {
	case v.name == "parents" && err == nil && number < maxNesting:
		return p.join([]value{one(v.word()), text(strings.Repeat("../", max(number, 0)+1))}, false)
	case v.list && err == nil:
		return v.element(number)
	case key.name != "" && len(list) == 1: // a bare word, as in Perl
		return p.member(v, key.name)
	case key.word().Exact() && !v.list:
		return p.member(v, key.word().Text)
	}
	return unknown(v)
}

// from returns a list without its first elements, if the slice is open at its end.
func from(v, start value, open bool) value {
	if n, err := strconv.Atoi(start.word().Text); err == nil && n >= 0 && v.list && open {
		v.words = v.words[min(n, len(v.words)):]
		if len(v.words) == 0 || !strings.Contains(v.words[0].Text, "*") {
			return v
		}
	}
	if v.list {
		return value{words: shell.Narrow(v.words), list: true}
	}
	return unknown(v)
}
