package powershell

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// atExpression tells an expression from a command by how it starts.
func (p *parser) atExpression() bool {
	start := p.pos
	defer func() { p.pos = start }()
	if p.takeWhile(isDigit) != "" {
		return !isLetter(p.peek(0)) // 7z is a program
	}
	return p.at("$(@[{!-+,") || p.takeQuote(`'"`) != 0
}

type operation struct {
	operator string
	right    expr
}

// precedence ranks the operators only as far as conditions need. Those that build paths apply from left to right.
func (o operation) precedence() int {
	switch _, compares := comparisonNamed(o.operator); {
	case wordlist.List("? : ??").Has(o.operator):
		return 0
	case wordlist.List("and or xor").Has(o.operator):
		return 1
	case compares, strings.HasSuffix(o.operator, "match"):
		return 2
	}
	return 3
}

// apply applies the leading operations of at least the given precedence to v, and returns the others.
func (sh *session) apply(v value, operations []operation, least int) (value, []operation) {
	for len(operations) > 0 && operations[0].precedence() >= least {
		o := operations[0]
		var right value
		right, operations = sh.apply(o.right(sh), operations[1:], o.precedence()+1)
		v = sh.operate(o.operator, v, right)
		v.words = sh.Afford(v.words)
	}
	return v, operations
}

// expression parses operands and operators. With commas, a comma makes an array.
func (p *parser) expression(commas bool) expr {
	first := p.array(commas)
	var operations []operation
	for p.skipBlanks(); p.more(); p.skipBlanks() {
		operator := p.operator()
		if operator == "" {
			break
		}
		operations = append(operations, operation{operator, p.array(commas || operator == "f")})
	}
	return func(sh *session) value {
		v, _ := sh.apply(first(sh), operations, 0)
		return v
	}
}

func (p *parser) operator() string {
	start := p.pos
	switch {
	case p.peek(1) == '=', p.take("++"), p.take("--"):
		return ""
	case p.take(".."), p.take("??"):
	case p.takeDash():
		if name := p.takeWhile(isLetter); name != "" {
			return strings.ToLower(name)
		}
	case p.at("+*/%?:") && p.peek(1) != '>':
		p.pos++
	}
	return p.src[start:p.pos]
}

func (sh *session) operate(operator string, left, right value) value {
	switch operator {
	case "+":
		return add(left, right)
	case "f":
		format := left.joined()
		for i, w := range right.words {
			if !sh.Spend(len(format.Text) * (1 + len(w.Text))) {
				break
			}
			format = word{Text: strings.ReplaceAll(format.Text, "{"+strconv.Itoa(i)+"}", w.Text), Origin: format.With(w.Origin)}
		}
		return value{words: []word{format}}
	case "join":
		if separator := right.joined().Text; sh.Spend(len(separator) * len(left.words)) {
			return value{words: []word{shell.Join(left.words, separator)}}
		}
	case "replace", "split":
		return left.roughly()
	case "as":
		return left
	case "and":
		return boolean(left.truth().And(right.truth()))
	case "or":
		return boolean(left.truth().Or(right.truth()))
	case "?":
		return right
	case ":": // either branch of a ? may be taken
		return value{words: slices.Concat(left.words, right.words)}.roughly()
	case "??":
		if left.words == nil || left.joined().Unset {
			return right
		}
		return left
	}
	if name, compares := comparisonNamed(operator); compares && compare(name, left, right) != shell.Unsure {
		return boolean(compare(name, left, right))
	}
	return unknown(left, right)
}

func add(left, right value) value {
	if left.table != nil && right.table != nil {
		table := maps.Clone(left.table)
		maps.Copy(table, right.table)
		return tableOf(table)
	}
	if left.list || len(left.words) > 1 || left.words == nil && (right.table != nil || right.list) {
		return value{words: slices.Concat(left.words, right.words), list: true}
	}
	if _, err := strconv.Atoi(left.joined().Text); err == nil { // a sum
		return unknown(left, right)
	}
	return value{words: []word{shell.Join([]word{left.joined(), right.joined()}, "")}}
}

func (p *parser) array(commas bool) expr {
	elements := []expr{p.unary()}
	for p.skipBlanks(); commas && p.more() && p.take(","); p.skipBlanks() {
		elements = append(elements, p.unary())
	}
	return arrayOf(elements)
}

func arrayOf(elements []expr) expr {
	if len(elements) == 1 {
		return elements[0]
	}
	for i, element := range elements {
		elements[i] = func(sh *session) value {
			v := element(sh)
			if v.words == nil && !v.list { // A variable that is empty is still an item.
				v.words = []word{v.joined()}
			}
			return v
		}
	}
	return asList(sequence(elements))
}

func asList(e expr) expr {
	return func(sh *session) value { return value{words: e(sh).words, list: true} }
}
