package code

import (
	"slices"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// option is an argument that a program declares to argparse.
type option struct {
	field    string
	flags    wordlist.List // none for an operand
	action   string
	fallback value
}

func (p *program) declareOption(c call) {
	o := option{action: c.named["action"].word().Text, fallback: text("")}
	for _, arg := range c.args {
		if name := arg.word().Text; strings.HasPrefix(name, "-") {
			o.flags += wordlist.List(" " + name)
		}
		if name := arg.word().Text; o.field == "" || strings.HasPrefix(name, "--") {
			o.field = strings.ReplaceAll(strings.TrimLeft(name, "-"), "-", "_")
		}
	}
	if dest, given := c.named["dest"]; given {
		o.field = dest.word().Text
	}
	if o.action == "store_false" {
		o.fallback = text("true")
	}
	if fallback, given := c.named["default"]; given {
		o.fallback = fallback
	}
	if nargs := c.named["nargs"].word().Text; nargs == "+" || nargs == "*" {
		o.action = "many"
	}
	p.options = append(p.options, o)
}

func (p *program) parseOptions() value {
	var valued wordlist.List
	for _, o := range p.options {
		if !strings.HasPrefix(o.action, "store_") && o.action != "count" {
			valued += o.flags
		}
	}
	parsed := value{fields: map[string]value{}, options: true}
	if !p.Spend(len(valued) * (len(p.args) + len(p.options))) {
		return parsed
	}
	given := shell.Parse(p.args, valued)
	for _, o := range p.options {
		v := o.fallback
		switch values := given.Values(o.flags); {
		case o.flags == "" && len(given.Operands) > 0 && o.action == "many":
			v, given.Operands = value{words: given.Operands, list: true}, nil
		case o.flags == "" && len(given.Operands) > 0:
			v, given.Operands = one(given.Operands[0]), given.Operands[1:]
		case o.flags == "" && v.word().Text == "": // The program stops without it.
			v = unknown()
		case values == nil:
		case strings.HasPrefix(o.action, "store_"):
			v = boolean(shell.TruthOf(o.action != "store_false"))
		default:
			v = one(values[len(values)-1])
		}
		parsed.fields[o.field] = v
	}
	return parsed
}

// option returns a field of the options that some library has parsed: what the flag of that name was given, if it was.
func (p *program) option(field string) value {
	if wordlist.List("values argv opts").Has(field) {
		return value{options: true}
	}
	plain := strings.NewReplacer("-", "", "_", "")
	at := slices.IndexFunc(p.args, func(w word) bool {
		flag, _, _ := strings.Cut(w.Text, "=")
		return strings.HasPrefix(flag, "--") && strings.EqualFold(plain.Replace(flag), plain.Replace(field))
	})
	if at < 0 {
		return unset()
	}
	if _, attached, ok := strings.Cut(p.args[at].Text, "="); ok {
		return text(attached)
	}
	if at+1 < len(p.args) && !strings.HasPrefix(p.args[at+1].Text, "-") {
		return one(p.args[at+1])
	}
	return text("true")
}
