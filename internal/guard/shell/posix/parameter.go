package posix

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/lazy"
)

// zshPath is an expansion with the modifiers of zsh that make a path absolute or take its folder.
var zshPath = lazy.Regexp(`^\$\{\w+((?::[aAPh]){1,8})\}$`)

func (sh session) parameter(p *syntax.ParamExp) []word {
	if text := sh.textOf(p.Pos(), p.End()); p.Param != nil && strings.Contains(text, ":") && zshPath().MatchString(text) {
		return shell.Map(sh.orUnset(p, sh.Get(p.Param.Value)), func(path string) string {
			return sh.Machine.Resolve(sh.Dir, path+strings.Repeat("/..", strings.Count(text, ":h")), true).Text
		})
	}
	if p.Param == nil || p.Excl || p.Slice != nil || p.Length && !isList(p) {
		sh.substitutionsIn(p)
		return shell.Words(machine.Some)
	}
	values := sh.variable(p)
	switch {
	case p.Length:
		return sh.count(values)
	case p.Repl != nil:
		from, to := sh.single(p.Repl.Orig).Text, sh.single(p.Repl.With).Text
		return shell.Roughly(shell.Map(sh.orUnset(p, values), func(text string) string { return strings.Replace(text, from, to, 1) }))
	case p.Exp != nil:
		return sh.operate(p, values)
	}
	return sh.orUnset(p, values)
}

// isList reports whether p stands for all the arguments, or all of an array.
func isList(p *syntax.ParamExp) bool {
	index, _ := p.Index.(*syntax.Word)
	return p.Param != nil && (p.Param.Value == "@" || p.Param.Value == "*") || index != nil && (index.Lit() == "@" || index.Lit() == "*")
}

func (sh session) count(values []word) []word {
	if !sh.InScript || len(values) > 0 && !shell.Join(values, "").Exact() {
		return shell.Words(machine.Some)
	}
	return shell.Words(strconv.Itoa(len(values)))
}

// orUnset says what an expansion without a value comes to.
func (sh session) orUnset(p *syntax.ParamExp, values []word) []word {
	name := p.Param.Value
	switch {
	case isList(p), len(values) > 1, len(values) == 1 && values[0].Text != "":
		return values
	case len(values) == 1:
		return []word{{Origin: values[0].With(shell.Origin{Doubtful: true})}}
	case syntax.ValidName(name) && sh.Get(name) == nil:
		sh.Involved = true // It may hold a program or a flag.
		return sh.Environment(name)
	case sh.StopOnUnset && p.Exp == nil:
		return sh.abort()
	}
	sh.Involved = true
	return []word{{Origin: shell.Origin{Doubtful: true, Unset: !sh.InScript}}}
}

// abort is the value of an expansion at which the shell stops rather than go on with nothing.
func (sh session) abort() []word {
	if sh.InScript {
		sh.Jump = shell.Exit
	}
	return shell.Words(shell.Somewhere)
}

func (sh session) variable(p *syntax.ParamExp) []word {
	name := p.Param.Value
	values := sh.Get(name)
	index, err := strconv.Atoi(name)
	switch {
	case name == "*":
		return sh.Get("@")
	case name == "#":
		return sh.count(sh.Get("@"))
	case name == "$" || name == "!" || name == "?" || name == "-":
		return shell.Words(machine.Some)
	case err == nil && index > 0:
		values = sh.Get("@")
		index--
	case p.Index == nil:
		return values
	default:
		if key, keyed := p.Index.(*syntax.Word); !keyed {
			sh.substitutionsIn(p.Index)
		} else if element := sh.Get(elementName(name, sh.single(key).Text)); element != nil {
			return element
		}
		index, err = strconv.Atoi(sh.textOf(p.Index.Pos(), p.Index.End()))
		if err != nil || index < 0 {
			if !isList(p) && sh.InScript {
				return shell.Words(machine.Some)
			}
			return values
		}
	}
	if index >= len(values) {
		return nil
	}
	return values[index : index+1]
}

// operate applies ${x:-y}, ${x%y} and their kin.
func (sh session) operate(p *syntax.ParamExp, values []word) []word {
	name, empty := p.Param.Value, shell.Join(values, "").Text == ""
	op := strings.TrimPrefix(p.Exp.Op.String(), ":")
	switch {
	case op == "?" && empty && (values != nil || !syntax.ValidName(name)):
		return sh.abort()
	case op == "?" && empty:
		sh.Set(name, shell.Words(shell.Somewhere))
		return sh.Get(name)
	case (op == "=" || op == "-") && empty, op == "+" && !empty:
		operand := sh.single(p.Exp.Word)
		if operand.Text == "" {
			break
		}
		operand.Unset = operand.Unset || values == nil && !sh.InScript // The environment may know better.
		if op == "=" {
			sh.Set(name, []word{operand})
		}
		return []word{operand}
	case wordlist.List("% %% # ##").Has(op):
		return trim(sh.orUnset(p, values), op, sh.single(p.Exp.Word).Text)
	case op == ",,":
		return shell.Map(sh.orUnset(p, values), strings.ToLower)
	case !wordlist.List("- = + ?").Has(op):
		return shell.Roughly(sh.orUnset(p, values))
	}
	return sh.orUnset(p, values)
}

// maxTrimmed is the longest text from which a pattern is trimmed exactly.
const maxTrimmed = 256

func trim(values []word, op, pattern string) []word {
	trimmed := make([]word, len(values))
	for i, w := range values {
		switch {
		case op == "%" && pattern == "/*" && !w.Exact():
			w.Text = shell.Parent(w.Text)
		case op == "##" && pattern == "*/":
			w.Text = shell.Base(w.Text)
		case len(w.Text)+len(pattern) > maxTrimmed:
			w.Rough = true
		default:
			before := w.Text
			// What is left of a wildcard is no longer everything.
			w.Text = trimText(w.Text, op, pattern)
			if w.Text != before && pattern != "/" && op[0] == '%' {
				w = shell.Narrow([]word{w})[0]
			}
		}
		trimmed[i] = w
	}
	return trimmed
}

func trimText(text, op, pattern string) string {
	for n := range len(text) + 1 {
		if len(op) == 2 { // the longest match
			n = len(text) - n
		}
		if op[0] == '#' && wordlist.Like(pattern, text[:n]) {
			return text[n:]
		}
		if op[0] == '%' && wordlist.Like(pattern, text[len(text)-n:]) {
			return text[:len(text)-n]
		}
	}
	return text
}
