package code

import (
	"slices"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// handlers follows what comes after a try or a loop. A script's handling of errors seldom runs.
func (p *program) handlers(list []statement) {
	for _, s := range list {
		jump := p.Jump
		p.Jump = shell.NoJump
		if s.keyword == "finally" || !p.InScript {
			p.branch(shell.Unsure, func() { p.statements(s.body) }, nil)
		} else if s.keyword == "else" && jump == shell.NoJump {
			p.statements(s.body)
		}
		p.Jump = jump
	}
}

func (p *program) ifChain(list []statement) {
	if len(list) == 0 || !p.Spend(0) {
		return
	}
	truth := shell.Yes
	if list[0].keyword != "else" {
		truth = p.condition(list[0].head)
	}
	p.branch(truth, func() { p.statements(list[0].body) }, func() { p.ifChain(list[1:]) })
}

// condition evaluates a test. One that cannot be told may pick among the entries of a listing.
func (p *program) condition(test []token) shell.Truth {
	truth := p.evaluate(test).truth()
	byKind := index(test, "and && ==") < 0 && slices.ContainsFunc(test, func(t token) bool { return t.is(kindTests) })
	pattern := ""
	if n := len(test); n == 6 && test[2].is("endswith endsWith") && test[4].kind == literal {
		pattern = "*" + test[4].text
	} else if n == 6 && test[2].is("startswith startsWith") && test[4].kind == literal {
		pattern = test[4].text + "*"
	}
	onlyGit := index(test, "and or && ||") < 0 && len(test) > 2 && test[len(test)-1].text == ".git"
	if truth == shell.Unsure && !byKind && !onlyGit && p.Spend(len(p.variables.values)) {
		for name, v := range p.variables.values {
			if !v.list && len(v.words) == 1 {
				v.words = shell.Pick(v.words, pattern)
				p.variables.values[name] = v
			}
		}
	}
	return truth
}

const kindTests wordlist.List = "isdir isfile is_dir is_file isDirectory isFile exists existsSync"

func (p *program) branch(truth shell.Truth, then, otherwise func()) {
	if truth != shell.Unsure || !p.InScript {
		p.Branch(truth, then, otherwise)
		return
	}
	outer := p.doubted
	var forget []func()
	p.doubted = &forget
	p.Branch(truth, then, otherwise)
	p.doubted = outer
	for _, f := range forget {
		f()
	}
}

func (p *program) cases(subject value, list []statement) {
	at := slices.IndexFunc(list, func(s statement) bool { return s.keyword == "label" || s.keyword == "case" })
	if at < 0 || !p.Spend(0) {
		return
	}
	truth, body := shell.Yes, list[at].body
	if head := list[at].head; len(head) > 0 && !head[0].is("_") {
		truth = equal(subject, p.evaluate(head))
	}
	if list[at].keyword == "label" {
		body = list[at+1:]
	}
	p.branch(truth, func() { p.statements(body) }, func() { p.cases(subject, list[at+1:]) })
}

// loop runs body for each item that a head such as "x in list" names, or else once.
func (p *program) loop(head []token, body func()) {
	at := index(head, "in of")
	if at < 0 {
		p.Round(body)
		return
	}
	for _, item := range p.evaluate(head[at+1:]).items() {
		p.assign(head[:at], item)
		if !p.Round(body) {
			return
		}
	}
}
