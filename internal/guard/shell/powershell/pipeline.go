package powershell

import (
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
)

// stage is one element of a pipeline.
type stage func(sh *session, in []word) value

func (p *parser) pipeline() expr {
	stages := []stage{p.stage()}
	for p.continuesPipeline() {
		p.skipLines()
		stages = append(stages, p.stage())
	}
	return func(sh *session) value {
		out := value{words: sh.Stdin}
		for i := 0; i < len(stages) && sh.Spend(0); i++ {
			out = stages[i](sh, out.words)
		}
		return out
	}
}

// continuesPipeline passes a |, which may also start the next line.
func (p *parser) continuesPipeline() bool {
	end := p.pos
	p.skipLines()
	if p.more() && p.peek(0) == '|' && p.peek(1) != '|' {
		p.pos++
		return true
	}
	p.pos = end
	return false
}

func (p *parser) stage() stage {
	if !p.atExpression() {
		return p.command()
	}
	start := p.pos
	if assignment := p.assignment(); assignment != nil {
		return func(sh *session, _ []word) value { return assignment(sh) }
	}
	e := p.expression(true)
	p.skipBlanks()
	if p.at("=") || strings.HasPrefix(p.rest(), "+=") { // to a property or an element
		adds := p.take("+")
		p.pos++
		p.skipLines()
		p.reading.Involved = true
		assigned := p.statement()
		return func(sh *session, _ []word) value {
			v, old := assigned(sh), e(sh)
			if adds {
				v = add(old, v)
			}
			if old.store != nil {
				old.store(v)
			}
			return value{}
		}
	}
	var redirections []redirection
	for p.redirection(&redirections) {
		p.skipBlanks()
	}
	source := strings.TrimSpace(p.src[start:p.pos])
	return func(sh *session, _ []word) value {
		if writes := sh.writes(redirections); writes != nil {
			return value{words: sh.Run(&shell.Command{Stdin: e(sh).words, Writes: writes, Syntax: shell.PowerShell, Source: source, At: sh.at})}
		}
		return e(sh)
	}
}

// assignment parses "$name = …" or "[type]$name += …", if that comes next.
func (p *parser) assignment() expr {
	start := p.pos
	if p.at("[") {
		p.typeName()
		p.skipBlanks()
	}
	if !p.atVariable() {
		p.pos = start
		return nil
	}
	key := p.variable()
	var others []string // as in $a, $b = 1, 2
	for p.skipBlanks(); p.more() && p.take(","); p.skipBlanks() {
		p.skipBlanks()
		if !p.atVariable() {
			p.pos = start
			return nil
		}
		others = append(others, p.variable())
	}
	if p.take("++") || p.take("--") {
		return func(sh *session) value {
			sh.set(key, text(machine.Some))
			return value{}
		}
	}
	adds := p.take("+=")
	if !adds && !p.take("=") && !p.take("??=") {
		p.pos = start
		return nil
	}
	p.skipLines()
	p.reading.Involved = true
	assigned := p.statement()
	return func(sh *session) value {
		v := assigned(sh)
		switch {
		case others != nil:
			sh.setEach(append([]string{key}, others...), v.words)
		case adds:
			sh.set(key, add(sh.get(key), v))
		case key != "$null":
			sh.set(key, v)
		}
		return value{}
	}
}

// setEach gives each variable one item, and the last all that are left. An item of a list that is not known is not known either.
func (sh *session) setEach(keys []string, items []word) {
	for i, key := range keys {
		switch {
		case len(items) < len(keys):
			sh.set(key, value{words: shell.Items(shell.Unknown(items))})
		case i == len(keys)-1:
			sh.set(key, value{words: items[i:]})
		default:
			sh.set(key, value{words: items[i : i+1]})
		}
	}
}
