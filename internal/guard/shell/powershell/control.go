package powershell

import (
	"strings"

	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/platform/lazy"
)

// clause is a keyword with its condition and its block. Either may be missing.
type clause struct {
	keyword string
	test    *condition
	body    expr
}

// clauses parses a keyword with its condition and its block, and those that continue it.
func (p *parser) clauses() expr {
	var list []clause
	for {
		c := clause{keyword: p.nextKeyword(), body: constant(value{})}
		p.pos += len(c.keyword)
		for p.skipLines(); p.at("[,"); p.skipLines() { // the types of a catch
			if !p.take(",") {
				p.typeName()
			}
		}
		if p.take("(") {
			c.test = p.condition()
		}
		p.skipLines()
		if p.take("{") {
			c.body = p.group('}')
		} else if c.test == nil && p.reading.Literal {
			p.fail(c.keyword + " has no block")
		}
		list = append(list, c)
		end := p.pos
		p.skipLines()
		if next := p.nextKeyword(); next != "else" && next != "elseif" && next != "catch" && next != "finally" {
			p.pos = end
			return func(sh *session) value { return sh.clauses(list) }
		}
	}
}

func (sh *session) clauses(list []clause) (out value) {
	if len(list) == 0 || !sh.Spend(0) {
		return value{}
	}
	c := list[0]
	switch {
	case c.keyword == "try":
		return sh.try(list)
	case c.keyword == "trap" && sh.InScript:
	case c.keyword == "while" || c.keyword == "for" || c.keyword == "do" || c.keyword == "until":
		sh.Round(func() { out = sh.branch(c.test.run(sh).Or(shell.Unsure), c.body, nil) })
	default:
		truth := c.test.run(sh)
		return sh.branch(truth, c.test.knowing(c.body, truth), func(sh *session) value { return sh.clauses(list[1:]) })
	}
	return out
}

// branch follows what a condition picks. The value of a branch that may not run is rough.
func (sh *session) branch(truth shell.Truth, then, otherwise expr) (out value) {
	collect := func(branch expr) func() {
		return func() {
			if branch != nil {
				out.words = append(out.words, branch(sh).words...)
			}
		}
	}
	sh.Branch(truth, collect(then), collect(otherwise))
	if truth == shell.Unsure && out.words != nil {
		out.words = shell.Roughly(out.words)
	}
	return out
}

// try follows try, catch and finally. A script's catch runs only after an error that is seen coming.
func (sh *session) try(list []clause) (out value) {
	out = list[0].body(sh)
	for _, c := range list[1:] {
		jump := sh.Jump
		sh.Jump = shell.NoJump
		switch {
		case c.keyword == "catch" && sh.thrown && jump == shell.Exit:
			sh.thrown = false
			jump = shell.NoJump
			out = c.body(sh)
		case c.keyword == "finally":
			c.body(sh)
		case !sh.InScript:
			out.words = append(out.words, sh.branch(shell.Unsure, c.body, nil).words...)
		}
		sh.Jump = max(sh.Jump, jump)
	}
	return out
}

func (sh *session) throw() {
	sh.Jump = shell.Exit
	sh.thrown = true
}

var (
	variableName = lazy.Regexp(`\$(\w+:)?\w+`)
	comparison   = lazy.Regexp(`(?i)-[ci]?(not)?(eq|ne|like|match|in|contains|lt|le|gt|ge)\b|\.(Starts|Ends)With|\.Contains`)
	presence     = lazy.Regexp(`(?i)^\s*(-not|!)?[\s(]*(Test-Path\s+(-\w+\s+)?)?\$[\w:.]+[\s)]*($|-and|-or)`)
	absence      = lazy.Regexp(`(?i)^\s*(-not|!)[\s(]*Test-Path\s+(-\w+\s+)?\$profile\b`)
)

// maxCondition is how much of a condition is searched for what it tests.
const maxCondition = 256

type condition struct {
	test              expr
	variables         []string
	compared, present bool
	noProfile         bool // it holds only if there is no profile yet
}

// condition parses what follows the ( of an if.
func (p *parser) condition() *condition {
	start := p.pos
	test := p.group(')')
	source := p.src[start:min(p.pos, start+maxCondition)]
	p.reading.Spend(16 * len(source))
	if shell.TestsOnlyGit(source) {
		source = ""
	}
	return &condition{test, variableName().FindAllString(source, -1), comparison().MatchString(source), presence().MatchString(source), absence().MatchString(source)}
}

// run evaluates the condition, after which the variables in it count as tested.
func (c *condition) run(sh *session) shell.Truth {
	if c == nil {
		return shell.Yes
	}
	truth := c.test(sh).truth()
	for _, name := range c.variables {
		switch key := variableKey(name[1:]); {
		case sh.get(key).null:
		case (sh.get(key).words == nil || sh.get(key).joined().Unset && !sh.InScript) && (c.compared || c.present):
			sh.Tested(key, false)
		case c.compared || !c.present:
			sh.Filtered(key)
		}
	}
	return truth
}

// knowing returns body as it runs once the condition has held: a profile that is missing cannot be lost.
func (c *condition) knowing(body expr, truth shell.Truth) expr {
	if c == nil || !c.noProfile || truth != shell.Unsure {
		return body
	}
	return func(sh *session) value {
		defer sh.set("$profile", sh.get("$profile"))
		sh.set("$profile", text(sh.Machine.Temp+`\`+machine.Some))
		return body(sh)
	}
}

func (p *parser) foreach() expr {
	start := p.pos
	p.pos += len("foreach")
	p.skipBlanks()
	if !p.take("(") {
		p.pos = start
		return p.pipeline()
	}
	p.skipLines()
	if !p.atVariable() {
		return p.group(')')
	}
	key := p.variable()
	p.skipLines()
	p.takeWhile(isLetter) // in
	items := p.group(')')
	p.skipLines()
	if !p.take("{") {
		return items
	}
	body := p.group('}')
	return func(sh *session) value { return sh.each(key, items(sh).words, body) }
}

type switchCase struct {
	pattern, body expr
}

func (p *parser) switchStatement() expr {
	regex := strings.Contains(strings.ToLower(p.takeWhile(func(c byte) bool { return c != '(' && c != '{' })), "-r")
	subject := constant(value{})
	if p.take("(") {
		subject = p.group(')')
	}
	var cases []switchCase
	p.skipLines()
	if p.take("{") {
		for p.skipLines(); p.more() && !p.at("})"); p.skipLines() {
			start := p.pos
			c := switchCase{p.operandArgument(), constant(value{})}
			p.skipLines()
			if p.take("{") {
				c.body = p.group('}')
			}
			cases = append(cases, c)
			p.pos = max(p.pos, start+1)
		}
		p.expect("}")
	}
	body := func(sh *session) value { return sh.switchCases(cases, regex) }
	return func(sh *session) value {
		v := subject(sh)
		if v.null {
			return sh.round("$_", v, body)
		}
		return sh.each("$_", shell.Narrow(v.words), body)
	}
}

func (sh *session) switchCases(cases []switchCase, regex bool) (out value) {
	subject, matched := sh.get("$_"), shell.No
	for i := 0; i < len(cases) && sh.Spend(0); i++ {
		pattern, truth := cases[i].pattern(sh), shell.Unsure
		switch {
		case strings.EqualFold(pattern.joined().Text, "default"):
			truth = matched.Not()
		case !regex && pattern.block == nil:
			truth = compare("like", subject, pattern)
		}
		matched = matched.Or(truth)
		out.words = append(out.words, sh.branch(truth, cases[i].body, nil).words...)
	}
	return out
}
