package powershell

import (
	"errors"
	"strings"

	"yesman/internal/guard/shell"
)

type parser struct {
	src     string
	pos     int
	reading *shell.Reading
	// declared is the param(…) list of the block being parsed.
	declared []parameter

	script   shell.Script
	lines    shell.Lines
	commands int // how many have been parsed
	failed   bool
}

func (p *parser) done() bool   { return p.pos >= len(p.src) }
func (p *parser) rest() string { return p.src[p.pos:] }

// peek returns the byte at an offset from the position, or a newline past the end.
func (p *parser) peek(offset int) byte {
	if p.pos+offset >= len(p.src) {
		return '\n'
	}
	return p.src[p.pos+offset]
}

func (p *parser) at(set string) bool { return strings.IndexByte(set, p.peek(0)) >= 0 }

func (p *parser) take(prefix string) bool {
	found := strings.HasPrefix(p.rest(), prefix)
	if found {
		p.pos += len(prefix)
	}
	return found
}

func (p *parser) takeWhile(wanted func(byte) bool) string {
	start := p.pos
	for !p.done() && wanted(p.src[p.pos]) {
		p.pos++
	}
	return p.src[start:p.pos]
}

func (p *parser) fail(what string) {
	p.reading.Fail(errors.New(what))
	p.pos = len(p.src)
	p.failed = true
}

func (p *parser) expect(closer string) {
	if !p.take(closer) {
		p.fail("a closing " + closer + " is missing")
	}
}

// enter guards a recursive step of the parser. The caller then calls reading.Leave.
func (p *parser) enter() bool {
	if p.reading.Enter() {
		return true
	}
	p.pos = len(p.src)
	return false
}

// more reports whether there is text left, and work left to read it with.
func (p *parser) more() bool {
	if !p.reading.Spend(0) {
		p.pos = len(p.src)
	}
	return !p.done()
}

// skipBlanks passes spaces, comments and continued lines.
func (p *parser) skipBlanks() {
	for !p.done() {
		switch {
		case p.at(" \t\r\x00"):
			p.pos++
		case p.take("`\n"), p.take("`\r\n"), p.take("\u00a0"), p.take("\ufeff"):
		case p.take("<#"):
			comment, _, _ := strings.Cut(p.rest(), "#>")
			p.pos += len(comment)
			p.expect("#>")
		case p.at("#"):
			p.takeWhile(func(c byte) bool { return c != '\n' })
		default:
			return
		}
	}
}

// skipLines is skipBlanks that passes the ends of lines too.
func (p *parser) skipLines() {
	for p.skipBlanks(); p.take("\n"); {
		p.skipBlanks()
	}
}

func isLetter(c byte) bool   { return 'a' <= c|0x20 && c|0x20 <= 'z' }
func isDigit(c byte) bool    { return '0' <= c && c <= '9' }
func isNameByte(c byte) bool { return isLetter(c) || isDigit(c) || c == '_' }

// endsWord reports whether c ends a word that has no quotes.
func endsWord(c byte) bool { return strings.IndexByte(" \t\r\n\x00;|&(){},", c) >= 0 }

// nextKeyword returns, in lower case, the word of letters that comes next.
func (p *parser) nextKeyword() string {
	const longest = len("dynamicparam")
	n := 0
	for n <= longest && isLetter(p.peek(n)) {
		n++
	}
	if !endsWord(p.peek(n)) {
		return ""
	}
	return strings.ToLower(p.src[p.pos : p.pos+n])
}

// takeDash passes a hyphen, or one of the dashes that PowerShell takes for one.
func (p *parser) takeDash() bool { return p.take("-") || p.take("–") || p.take("—") }
