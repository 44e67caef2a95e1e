package posix

import (
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"yesman/internal/guard/simple"
	"yesman/internal/guard/site"
)

func (sh shell) parameter(p *syntax.ParamExp) []word {
	if p.Param == nil || p.Length || p.Excl || p.Slice != nil {
		sh.substitutionsIn(p)
		return simple.Words(site.Some)
	}
	values := sh.variable(p)
	switch {
	case p.Repl != nil:
		from, to := sh.single(p.Repl.Orig).Text, sh.single(p.Repl.With).Text
		return simple.Map(values, func(text string) string { return strings.Replace(text, from, to, 1) })
	case p.Exp != nil:
		return sh.operate(p, values)
	case values == nil && sh.script.nounset && syntax.ValidName(p.Param.Value):
		return simple.Words(simple.Somewhere)
	}
	return values
}

func (sh shell) variable(p *syntax.ParamExp) []word {
	name := p.Param.Value
	values := sh.Get(name)
	index, err := strconv.Atoi(name)
	switch {
	case name == "*":
		return sh.Get("@")
	case name == "$" || name == "!" || name == "?":
		return simple.Words(site.Some)
	case err == nil && index > 0:
		values, index = sh.Get("@"), index-1
	case p.Index == nil:
		return values
	default:
		sh.substitutionsIn(p.Index)
		if index, err = strconv.Atoi(sh.textOf(p.Index.Pos(), p.Index.End())); err != nil || index < 0 {
			return values
		}
	}
	if index >= len(values) {
		return nil
	}
	return values[index : index+1]
}

// operate applies ${x:-y}, ${x%y} and their kin.
func (sh shell) operate(p *syntax.ParamExp, values []word) []word {
	operand, empty := sh.single(p.Exp.Word), simple.Join(values, "").Text == ""
	switch op := strings.TrimPrefix(p.Exp.Op.String(), ":"); {
	case op == "=" && empty:
		sh.Set(p.Param.Value, []word{operand})
		return []word{operand}
	case op == "-" && empty, op == "+" && !empty:
		return []word{operand}
	case op == "?" && empty: // the shell stops here rather than go on with nothing
		sh.Set(p.Param.Value, simple.Words(simple.Somewhere))
		return sh.Get(p.Param.Value)
	case op == "%" && operand.Text == "/*":
		return simple.Map(values, simple.Parent)
	case op == "##" && operand.Text == "*/":
		return simple.Map(values, simple.Base)
	case op == "%" || op == "%%":
		return simple.Map(values, func(text string) string { return trimEnd(text, operand.Text) })
	case op == "#" || op == "##":
		return simple.Map(values, func(text string) string { return strings.TrimPrefix(text, operand.Text) })
	}
	return values
}

// trimEnd removes a literal suffix. What is left of a wildcard is no longer everything.
func trimEnd(text, suffix string) string {
	trimmed, found := strings.CutSuffix(text, suffix)
	if found && suffix != "/" {
		return simple.Narrow(simple.Words(trimmed))[0].Text
	}
	return trimmed
}
