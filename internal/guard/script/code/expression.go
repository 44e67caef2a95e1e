package code

import (
	"strings"
	"sync"

	"yesman/internal/guard/shell"
)

// evaluate runs an expression. It cuts it at its weakest operator first.
func (p *program) evaluate(list []token) value {
	for len(list) > 1 && list[0].is("await new async void") {
		list = list[1:]
	}
	if len(list) == 0 || p.Jump == shell.Exit || !p.Spend(8*len(list)) || !p.Enter() {
		return unknown()
	}
	defer p.Leave()
	if len(list) > 1 {
		for _, form := range []func([]token) (value, bool){p.lambda, p.choice, p.logic, p.comparison, p.arithmetic} {
			if v, ok := form(list); ok {
				v.words = p.Afford(v.words)
				return v
			}
		}
	}
	return p.chain(list)
}

// lambda evaluates a function without a name, and a comprehension.
func (p *program) lambda(list []token) (value, bool) {
	returning := func(parameters, result []token) (value, bool) {
		body := []statement{{head: append([]token{{kind: name, text: "return", line: list[0].line}}, result...)}}
		if len(result) > 0 && result[0].is("{") && p.language != Python {
			body = braced(inner(result), 0)
		}
		return value{function: &function{parameters: split(parameters, ","), body: body, outer: p.variables, script: p.script}}, true
	}
	switch arrow, open, loop := index(list, "=>"), index(list, "("), index(list, "for"); {
	case arrow > 0 && open == 0:
		return returning(inner(list), list[arrow+1:])
	case arrow > 0:
		return returning(list[:arrow], list[arrow+1:])
	case list[0].is("function") && open > 0 && index(list, "{") > 0:
		return returning(inner(list[open:]), list[index(list, "{"):])
	case list[0].is("lambda") && index(list, ":") > 0:
		return returning(list[1:index(list, ":")], list[index(list, ":")+1:])
	case loop > 0:
		parts := append(split(list[loop+1:], "if"), nil, nil)
		results := []value{{words: shell.Words(spread), list: true}}
		p.loop(parts[0], func() {
			if parts[1] == nil || p.condition(parts[1]) >= shell.Unsure {
				results[0].words = append(results[0].words, p.evaluate(list[:loop]).word())
			}
		})
		return results[0], true
	}
	return value{}, false
}

// choice evaluates "c ? a : b" and "a if c else b".
func (p *program) choice(list []token) (value, bool) {
	var test, then, otherwise []token
	if at, other := index(list, "?"), index(list, ":"); 0 < at && at < other {
		test = list[:at]
		then = list[at+1 : other]
		otherwise = list[other+1:]
	} else if at, other := index(list, "if"), index(list, "else"); 0 < at && at < other {
		then = list[:at]
		test = list[at+1 : other]
		otherwise = list[other+1:]
	} else {
		return value{}, false
	}
	var v value
	truth := p.condition(test)
	p.branch(truth, func() { v = p.evaluate(then) }, func() { v = p.evaluate(otherwise) })
	if truth == shell.Unsure {
		v.words = shell.Roughly(v.words)
	}
	return v, true
}

func (p *program) logic(list []token) (value, bool) {
	at, or := index(list, "or || ??"), true
	if at < 0 {
		at = index(list, "and &&")
		or = false
	}
	if at < 0 {
		if list[0].is("not") {
			return boolean(p.evaluate(list[1:]).truth().Not()), true
		}
		return value{}, false
	}
	left := p.evaluate(list[:at])
	goesOn := left.truth()
	if or {
		goesOn = goesOn.Not()
	}
	if goesOn < shell.Unsure {
		return left, true
	}
	right := p.evaluate(list[at+1:])
	switch {
	case goesOn > shell.Unsure:
		return right, true
	case or:
		return boolean(right.truth().Or(shell.Unsure)), true
	}
	return boolean(right.truth().And(shell.Unsure)), true
}

var relations = sync.OnceValue(func() map[string]string {
	return map[string]string{"<": "lt", "<=": "le", ">": "gt", ">=": "ge"}
})

func (p *program) comparison(list []token) (value, bool) {
	at := index(list, "== === != !== < <= > >= in is not")
	if at < 1 {
		return value{}, false
	}
	operator, rest := list[at], list[at+1:]
	negated := operator.is("!= !== not")
	if len(rest) > 0 && (operator.is("not") || operator.is("is") && rest[0].is("not")) {
		negated = true
		rest = rest[1:]
	}
	left, right := p.evaluate(list[:at]), p.evaluate(rest)
	truth := equal(left, right)
	if operator.is("in not") {
		truth = right.contains(left)
	} else if relation := relations()[operator.text]; relation != "" {
		truth = shell.Compare(left.word(), relation, right.word())
	}
	if negated {
		truth = truth.Not()
	}
	return boolean(truth), true
}

// arithmetic evaluates the operators that build text and paths.
func (p *program) arithmetic(list []token) (value, bool) {
	switch {
	case list[0].is("!"):
		return boolean(p.evaluate(list[1:]).truth().Not()), true
	case list[0].is("* ..."):
		return value{words: append(shell.Words(spread), p.evaluate(list[1:]).paths()...), list: true}, true
	case index(list, "+") > 0:
		parts := split(list, "+")
		sum := p.evaluate(parts[0])
		for _, part := range parts[1:] {
			sum = add(sum, p.evaluate(part))
			if !p.Spend(len(sum.word().Text) + len(sum.words)) {
				break
			}
		}
		return sum, true
	case index(list, "/") > 0:
		return p.join(p.evaluateAll(split(list, "/")), true), true
	case index(list, "%") > 0:
		at := index(list, "%")
		return p.format(p.evaluate(list[:at]), "%s", p.evaluate(list[at+1:]).paths()), true
	}
	return value{}, false
}

func (p *program) evaluateAll(parts [][]token) []value {
	values := make([]value, len(parts))
	for i, part := range parts {
		values[i] = p.evaluate(part)
	}
	return values
}

// format puts each argument in the place of the next placeholder.
func (p *program) format(pattern value, placeholder string, args []word) value {
	w := pattern.word()
	for _, arg := range args {
		if !p.Spend(len(w.Text) + len(arg.Text)) {
			break
		}
		w = word{Text: strings.Replace(w.Text, placeholder, arg.Text, 1), Origin: w.With(arg.Origin)}
	}
	w.Rough = w.Rough || strings.ContainsAny(w.Text, "{%")
	return one(w)
}
