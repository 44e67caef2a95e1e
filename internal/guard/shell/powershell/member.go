package powershell

import (
	"strconv"
	"strings"

	"yesman/internal/guard/shell"
)

// step is a member, a call or an index applied to a value.
type step func(*session, value) value

// postfix parses the steps that follow an operand, which began at start.
func (p *parser) postfix(operand expr, start int) expr {
	var steps []step
	for p.more() && (p.at("[") || p.at(".") && isLetter(p.peek(1))) {
		if p.take(".") {
			steps = append(steps, p.member(start))
		} else {
			p.pos++
			constant := isDigit(p.peek(0))
			steps = append(steps, index(p.group(']'), constant))
		}
	}
	if len(steps) == 0 {
		return operand
	}
	return func(sh *session) value {
		v := operand(sh)
		for _, s := range steps {
			v = s(sh, v.unpacked())
			v.words = sh.Afford(v.words)
		}
		return v
	}
}

// index picks an element. A subscript that is not constant may pick any.
func index(subscript expr, constant bool) step {
	return func(sh *session, v value) value {
		key := strings.ToLower(subscript(sh).joined().Text)
		picked := value{words: v.words}
		i, err := strconv.Atoi(key)
		switch {
		case v.table != nil:
			picked = v.table[key]
		case constant && err == nil && 0 <= i && i < len(v.words):
			picked.words = shell.Narrow(v.words[i : i+1])
		case constant:
			picked.words = shell.Narrow(v.words)
		}
		picked.store = storeIn(v, key)
		return picked.unpacked()
	}
}

func (p *parser) member(start int) step {
	name := strings.ToLower(p.takeWhile(isNameByte))
	if takesBlock := name == "foreach" || name == "where"; !p.at("(") && (!takesBlock || !p.at("{")) {
		return func(_ *session, v value) value {
			member := property(v, name)
			member.store = storeIn(v, name)
			return member
		}
	}
	args := p.callArguments()
	source := p.src[start:p.pos]
	return func(sh *session, v value) value { return sh.method(v, call{name, evaluate(sh, args), source}) }
}

func (p *parser) static(typeName string, start int) expr {
	name := typeName + "::" + strings.ToLower(p.takeWhile(isNameByte))
	var args []expr
	if p.at("(") {
		args = p.callArguments()
	}
	source := p.src[start:p.pos]
	return func(sh *session) value { return sh.static(call{name, evaluate(sh, args), source}) }
}

func (p *parser) callArguments() []expr {
	p.reading.Involved = true
	if !p.take("(") {
		return []expr{p.primary()}
	}
	if !p.enter() {
		return nil
	}
	defer p.reading.Leave()
	var args []expr
	for p.skipLines(); p.more() && !p.at(")}"); p.skipLines() {
		if start := p.pos; !p.take(",") {
			args = append(args, p.expression(false))
			p.pos = max(p.pos, start+1)
		}
	}
	p.expect(")")
	return args
}

func evaluate(sh *session, list []expr) []value {
	var values []value
	for i := 0; i < len(list) && sh.Spend(0); i++ {
		values = append(values, list[i](sh))
	}
	return values
}
