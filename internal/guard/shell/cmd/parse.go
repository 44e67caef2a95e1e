// Package cmd reads the command lines of cmd.exe into simple commands.
package cmd

import (
	"regexp"
	"strings"

	"yesman/internal/guard/shell"
	"yesman/internal/platform/lazy"
)

// node is a simple command, a group in parentheses, an if or a for.
type node struct {
	text      string // a simple command, or the redirections after a group
	body      []node
	loop      *loop
	test      *test
	label     string // in lower case, with its colon
	line      int    // counted from 0
	piped     bool   // its input is the output of the node before
	andThen   bool   // it follows &&
	orElse    bool   // it follows ||
	isElse    bool   // the nodes after it are the other branch of an if
	composite bool
}

// test is the condition of an if.
type test struct {
	ignoreCase, negated bool
	defined, exists     string
	left, relation      string
	right               string
}

type loop struct {
	kind     string // "", /d, /r, /f or /l
	root     string // of /r
	variable string
	set      string
}

type parser struct {
	rest    string
	lines   shell.Lines
	depth   int
	groups  int
	reading *shell.Reading
}

const operand = `(?:"[^"\n]*"|[^\s"=])+`

var (
	ifHead = lazy.Regexp(`^(?i)if\s+(/i\s+)?(not\s+)?(?:/i\s+)?(?:defined\s+(\S+)|exist\s+(` + operand + `)|errorlevel\s+` + operand +
		`|(` + operand + `)(\s*==\s*|\s+(?:equ|neq|lss|leq|gtr|geq)\s+)(` + operand + `))\s*`)
	forHead = lazy.Regexp(`^(?i)for\s+((?:/[drfl]\s+)*)((?:"[^"\n]*"|[^\s"])+\s+)??%%?(\S)\s+in\s*\(((?:"[^"\n]*"|[^\n])*?)\)\s*do\b\s*`)
)

// maxHead is as long as cmd.exe lets a line be.
const maxHead = 8191

// sequence parses up to the end of the group, or with oneLine of the line.
func (p *parser) sequence(oneLine bool) []node {
	p.depth++
	if p.depth > shell.MaxDepth {
		p.reading.Fail(shell.ErrTooDeep)
		p.rest = ""
	}
	defer func() { p.depth-- }()
	var list []node
	for p.reading.Spend(0) {
		rest := strings.TrimLeft(p.rest, " \t\r@,;&|")
		joint := p.rest[:len(p.rest)-len(rest)]
		p.rest = rest
		switch {
		case rest == "", rest[0] == ')' && p.groups > 0, rest[0] == '\n' && oneLine:
			return list
		case rest[0] == '\n' || rest[0] == ')':
			p.rest = rest[1:]
		default:
			line := p.lines.At(len(p.lines.Text) - len(rest))
			n := p.command()
			n.line, n.piped = line, strings.Count(joint, "|") == 1
			n.andThen, n.orElse = strings.Contains(joint, "&&"), strings.Contains(joint, "||")
			list = append(list, n)
		}
	}
	p.rest = ""
	return list
}

func (p *parser) keyword(name string) bool {
	n := len(name)
	return len(p.rest) >= n && strings.EqualFold(p.rest[:n], name) && (len(p.rest) == n || strings.IndexByte(" \t\r\n(", p.rest[n]) >= 0)
}

func (p *parser) head(pattern *regexp.Regexp) []string {
	line, _, _ := strings.Cut(p.rest[:min(len(p.rest), maxHead)], "\n")
	if !p.reading.Spend(8 * len(line)) {
		return nil
	}
	match := pattern.FindStringSubmatch(line)
	if match != nil {
		p.rest = p.rest[len(match[0]):]
	}
	return match
}

func (p *parser) command() node {
	switch {
	case p.rest[0] == '(':
		return p.group()
	case p.rest[0] == ':' || p.keyword("rem"):
		var line string
		line, p.rest, _ = strings.Cut(p.rest, "\n")
		label, _ := cutWord(strings.ToLower(line), " \t\r")
		return node{composite: true, label: label}
	case p.keyword("else"):
		p.rest = p.rest[len("else"):]
		return node{composite: true, isElse: true}
	case p.keyword("if"):
		if m := p.head(ifHead()); m != nil {
			t := &test{m[1] != "", m[2] != "", strings.ToUpper(m[3]), m[4], m[5], strings.ToLower(strings.TrimSpace(m[6])), m[7]}
			return node{composite: true, test: t, body: p.sequence(true)}
		}
	case p.keyword("for"):
		if m := p.head(forHead()); m != nil {
			l := &loop{kind: strings.ToLower(m[1]), root: strings.TrimSpace(m[2]), variable: m[3], set: m[4]}
			return node{composite: true, loop: l, body: p.sequence(true)}
		}
	}
	return node{text: p.simpleText()}
}

func (p *parser) group() node {
	p.rest = p.rest[1:]
	p.groups++
	n := node{composite: true, body: p.sequence(false)}
	p.groups--
	p.rest = strings.TrimLeft(strings.TrimPrefix(p.rest, ")"), " \t")
	if strings.HasPrefix(strings.TrimLeft(p.rest, "12"), ">") {
		n.text = p.simpleText()
	}
	return n
}

// simpleText takes the text up to the next operator. A quote left open runs to the end of the line.
func (p *parser) simpleText() string {
	quoted, end := false, 0
	for ; end < len(p.rest); end++ {
		c := p.rest[end]
		operator := c == '|' || c == '&' && (end == 0 || p.rest[end-1] != '>') || c == ')' && p.groups > 0
		if c == '\n' || operator && !quoted {
			break
		}
		if c == '"' {
			quoted = !quoted
		} else if c == '^' && !quoted && end+1 < len(p.rest) {
			end += len(escaped(p.rest[end+1:]))
		}
	}
	text := p.rest[:end]
	p.rest = p.rest[end:]
	return strings.TrimSpace(text)
}

// escaped returns the start of text that a caret before it takes.
func escaped(text string) string {
	if strings.HasPrefix(text, "\r\n") {
		return text[:2]
	}
	return text[:min(1, len(text))]
}
