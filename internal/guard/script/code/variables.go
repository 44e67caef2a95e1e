package code

import (
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
)

// assign gives a value to a name, a field of the object at hand, or the names of a pattern.
func (p *program) assign(target []token, v value) {
	declares := len(target) > 1 && target[0].is("const let var my")
	if declares {
		target = target[1:]
	}
	if colon := index(target, ":"); colon > 0 { // a type
		target = target[:colon]
	}
	switch {
	case len(target) == 0:
	case len(target) == 1:
		p.set(p.holder(target[0].text, declares), target[0].text, v)
	case len(target) == 3 && target[0].is("self this"):
		p.set(p.self.fields, target[2].text, v)
	case target[0].is("module exports"):
		p.set(p.variables.values, target[len(target)-1].text, v)
	case target[0].is("{"):
		for _, field := range split(inner(target), ",") {
			if len(field) > 0 {
				p.setOrDefault(field, p.member(v, field[0].text))
			}
		}
	case target[0].is("[ (") && width(target) == len(target):
		p.unpack(inner(target), v)
	case index(target, ",") > 0:
		p.unpack(target, v)
	}
}

func (p *program) unpack(names []token, v value) {
	for i, part := range split(names, ",") {
		if len(part) == 1 || index(part, "=") == 1 {
			p.setOrDefault(part, v.element(i))
		}
	}
}

// setOrDefault sets one name of a pattern, which may have a default after it.
func (p *program) setOrDefault(part []token, v value) {
	if at := index(part, "="); at > 0 {
		if v.word().Unset {
			v = p.evaluate(part[at+1:])
		}
		part = part[:at]
	}
	p.set(p.variables.values, part[len(part)-1].text, v)
}

// holder returns the variables among which an assignment sets a name.
func (p *program) holder(name string, declares bool) map[string]value {
	if values := p.variables.holding(name); values != nil && !declares && p.language != Python {
		return values
	}
	return p.variables.values
}

// holding returns the innermost variables that have a name, or nil.
func (v *variables) holding(name string) map[string]value {
	for ; v != nil; v = v.outer {
		if _, set := v.values[name]; set {
			return v.values
		}
	}
	return nil
}

func (p *program) set(holder map[string]value, name string, v value) {
	if old, set := holder[name]; set && p.doubted != nil && old.word().Text != v.word().Text {
		*p.doubted = append(*p.doubted, func() { holder[name] = text(machine.Some) })
	}
	holder[name] = v
}

func (p *program) invoke(f *function, c call) value {
	if f.running { // One pass through a recursive function shows what it does.
		return unknown()
	}
	outer, script, line, doubted, forks := p.variables, p.script, p.line, p.doubted, p.Forks
	p.script = f.script
	f.running, p.variables, p.result = true, &variables{values: map[string]value{}, outer: f.outer}, unknown()
	parameters := f.parameters
	if len(parameters) > 0 && index(parameters[0], "self cls") == 0 {
		parameters = parameters[1:]
	}
	for i, parameter := range parameters {
		p.bind(parameter, c, i)
	}
	p.doubted = nil
	p.statements(f.body)
	result := p.result
	if !p.Land(shell.Return) || p.Forks != forks && p.InScript {
		result = unknown()
	}
	f.running = false
	p.variables = outer
	p.script = script
	p.line = line
	p.doubted = doubted
	return result
}

func (p *program) bind(parameter []token, c call, position int) {
	parts := append(split(parameter, "="), nil, nil)
	if len(parts[0]) == 0 {
		return
	}
	v, given := c.named[parts[0][0].text]
	switch {
	case parts[0][0].is("* ..."):
		parts[0], v = parts[0][len(parts[0])-1:], listOf(c.args[min(position, len(c.args)):])
	case given:
	case position < len(c.args):
		v = c.args[position]
	case parts[1] != nil:
		v = p.evaluate(parts[1])
	default:
		v = unset()
	}
	p.assign(append([]token{{kind: name, text: "let"}}, parts[0]...), v)
}
