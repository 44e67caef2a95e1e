// Package code reads programs in Python, JavaScript and their kin, as far as it
// takes to find their plain deletes, writes and shell calls. It runs each as
// the simple command that does the same. It is lenient: what it does not
// understand is an unknown value.
package code

import (
	"slices"
	"sync"

	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

type word = shell.Word

// Language is a family of languages that share a syntax.
type Language int

// The languages that are told apart.
const (
	Python Language = iota
	JavaScript
	Other // Ruby, Perl and PHP, of which only plain calls are understood
)

// program is one program being run.
type program struct {
	*shell.Scope
	language Language
	script   shell.Script
	command  *shell.Command // what started it
	args     []word

	open    func(path string) (shell.Script, bool)
	modules map[string]value // by path

	line      int
	variables *variables
	doubted   *[]func() // in a branch that may not run, how to forget what it assigns
	result    value     // of the last return
	methods   map[string]*function
	self      value
	options   []option
	classes   []string
	server    bool // it names a library for a database server
	sqlite    bool // it names an SQLite database
}

type variables struct {
	values map[string]value
	outer  *variables
}

type function struct {
	parameters [][]token
	body       []statement
	outer      *variables
	script     shell.Script
	running    bool
}

// tokenWork is what scanning and parsing a byte of a program costs.
const tokenWork = 4

// Start is how a program is started.
type Start struct {
	Language Language
	Args     []word
	Command  *shell.Command
	// Open returns a file that the program imports. Without it, imports are not read.
	Open func(path string) (shell.Script, bool)
}

// Read runs a program in scope, in thought only.
func Read(script shell.Script, start Start, scope *shell.Scope) {
	if !scope.Spend(tokenWork * len(script.Text)) {
		return
	}
	p := &program{
		Scope: scope, language: start.Language, script: script, command: start.Command, args: start.Args, open: start.Open, modules: map[string]value{},
		variables: &variables{values: map[string]value{}}, methods: map[string]*function{}, self: value{fields: map[string]value{}},
	}
	p.statements(p.parse(script.Text))
}

func (p *program) parse(text string) []statement {
	list := scan(text, p.language)
	p.sqlite = p.sqlite || slices.ContainsFunc(list, namesSQLite)
	p.server = p.server || usesServer(list)
	if p.language != Python {
		return braced(list, 0)
	}
	statements, _ := python(list, -1, 0)
	return statements
}

func (p *program) statements(list []statement) {
	if !p.Enter() {
		return
	}
	defer p.Leave()
	for _, s := range list {
		if s.keyword == "def" && p.language != Python { // It may be called from further up.
			p.statement(s)
		}
	}
	for len(list) > 0 && p.Jump == shell.NoJump && p.Spend(0) {
		count := 1
		for count < len(list) && wordlist.List("elif else except catch finally").Has(list[count].keyword) {
			count++
		}
		if list[0].keyword == "if" {
			p.ifChain(list[:count])
		} else {
			p.statement(list[0])
			p.handlers(list[1:count])
		}
		list = list[count:]
	}
}

func (p *program) statement(s statement) {
	if len(s.head) > 0 {
		p.line = s.head[0].line
	}
	switch s.keyword {
	case "def":
		if name, f := p.declare(s); f != nil {
			p.variables.values[name] = value{function: f}
		}
	case "class":
		if len(s.head) > 0 {
			p.classes = append(p.classes, s.head[0].text)
			p.variables.values[s.head[0].text] = value{fields: p.self.fields, name: s.head[0].text}
		}
		for _, member := range s.body {
			if name, f := p.declare(member); f != nil && member.keyword == "def" {
				p.methods[name] = f
			} else if at := index(member.head, "="); at > 0 && member.keyword == "" {
				p.self.fields[member.head[0].text] = p.evaluate(member.head[at+1:])
			}
		}
	case "for", "foreach":
		p.loop(s.head, func() { p.statements(s.body) })
	case "while":
		p.Round(func() { p.branch(p.condition(s.head), func() { p.statements(s.body) }, nil) })
	case "with":
		for _, item := range split(s.head, ",") {
			parts := append(split(item, "as"), nil, nil)
			p.assign(parts[1], p.evaluate(parts[0]))
		}
		p.statements(s.body)
	case "switch", "match":
		p.cases(p.evaluate(s.head), s.body)
		p.Land(shell.Break)
	default:
		p.simpleStatement(s.head)
		p.statements(s.body)
	}
}

func (p *program) declare(s statement) (string, *function) {
	open := index(s.head, "(")
	if open < 1 {
		return "", nil
	}
	return s.head[0].text, &function{parameters: split(inner(s.head[open:]), ","), body: s.body, outer: p.variables, script: p.script}
}

var jumps = sync.OnceValue(func() map[string]shell.Jump {
	return map[string]shell.Jump{"return": shell.Return, "raise": shell.Exit, "throw": shell.Exit, "break": shell.Break, "continue": shell.Continue}
})

func (p *program) simpleStatement(list []token) {
	at := index(list, "= +=")
	switch {
	case len(list) == 0 || list[0].is("@"):
	case list[0].is("const let var") && index(list, ",") > at && at > 0 && p.Spend(len(list)):
		for _, declarator := range split(list[1:], ",") {
			p.simpleStatement(append([]token{list[0]}, declarator...))
		}
	case list[0].is("import from") && at < 0 && index(list, "(") != 1:
		p.importStatement(list)
	case list[0].kind == name && jumps()[list[0].text] != shell.NoJump:
		result := p.evaluate(list[1:])
		if p.doubted != nil {
			result = unknown()
		}
		p.result, p.Jump = result, max(p.Jump, jumps()[list[0].text])
	case at < 0 || index(list[:at], "=> lambda") >= 0:
		p.evaluate(list)
	case list[at].is("+="):
		p.assign(list[:at], add(p.evaluate(list[:at]), p.evaluate(list[at+1:])))
	default:
		p.assign(list[:at], p.evaluate(list[at+1:]))
	}
}
