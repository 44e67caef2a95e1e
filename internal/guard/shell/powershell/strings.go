package powershell

import (
	"strings"

	"yesman/internal/guard/shell"
)

// template is a string being parsed: literal text with expressions in between.
type template struct {
	pieces  []expr
	literal strings.Builder
}

func (t *template) add(piece expr) {
	if t.literal.Len() > 0 {
		t.pieces = append(t.pieces, constant(text(t.literal.String())))
		t.literal.Reset()
	}
	t.pieces = append(t.pieces, piece)
}

func (t *template) finish() expr {
	if len(t.pieces) == 0 {
		return constant(text(t.literal.String()))
	}
	t.add(constant(text("")))
	return func(sh *session) value {
		parts := make([]word, len(t.pieces))
		for i, piece := range t.pieces {
			parts[i] = piece(sh).joined()
			if !sh.Spend(len(parts[i].Text)) {
				return value{}
			}
		}
		return value{words: []word{shell.Join(parts, "")}}
	}
}

// takeQuote passes a quote of either kind, straight or curly, and returns the straight one.
func (p *parser) takeQuote(kinds string) byte {
	switch {
	case strings.Contains(kinds, "'") && (p.take("'") || p.take("‘") || p.take("’")):
		return '\''
	case strings.Contains(kinds, `"`) && (p.take(`"`) || p.take("“") || p.take("”")):
		return '"'
	}
	return 0
}

// quoted adds to t the rest of a string that was opened with quote.
func (p *parser) quoted(t *template, quote byte) {
	kind := string(quote)
	for !p.done() {
		switch {
		case p.takeQuote(kind) != 0:
			if p.takeQuote(kind) == 0 {
				return
			}
			t.literal.WriteByte(quote)
		case quote == '"':
			p.expandable(t)
		default:
			t.literal.WriteByte(p.src[p.pos])
			p.pos++
		}
	}
	p.expect(kind)
}

// expandable adds the next character, escape, variable or $(…) to t.
func (p *parser) expandable(t *template) {
	switch c := p.src[p.pos]; {
	case c == '`' && p.pos+1 < len(p.src):
		c = p.peek(1)
		if i := strings.IndexByte("nrt", c); i >= 0 {
			c = "\n\r\t"[i]
		}
		t.literal.WriteByte(c)
		p.pos += 2
	case p.take("$("):
		p.reading.Involved = true
		t.add(p.group(')'))
	case p.atVariable():
		key := p.variable()
		t.add(func(sh *session) value { return sh.get(key) })
	default:
		t.literal.WriteByte(c)
		p.pos++
	}
}

func (p *parser) atVariable() bool {
	return p.peek(0) == '$' && (isNameByte(p.peek(1)) || p.peek(1) == '{' || p.peek(1) == '?')
}

// variable passes $name, $drive:name or ${name}, and returns its key.
func (p *parser) variable() string {
	p.pos++
	if p.take("{") {
		name := p.takeWhile(func(c byte) bool { return c != '}' })
		p.expect("}")
		return variableKey(name)
	}
	start := p.pos
	if !p.take("?") {
		p.takeWhile(isNameByte)
	}
	if p.peek(0) == ':' && isNameByte(p.peek(1)) {
		p.pos++
		p.takeWhile(isNameByte)
	}
	return variableKey(p.src[start:p.pos])
}

// stringLiteral parses a quoted string or a here-string, if one comes next.
func (p *parser) stringLiteral() expr {
	var t template
	if p.take("@'") || p.take(`@"`) {
		p.hereString(&t, p.src[p.pos-1])
	} else if quote := p.takeQuote(`'"`); quote != 0 {
		p.quoted(&t, quote)
	} else {
		return nil
	}
	return t.finish()
}

func (p *parser) hereString(t *template, quote byte) {
	closer := "\n" + string(quote) + "@"
	p.takeWhile(func(c byte) bool { return c == ' ' || c == '\r' })
	if !strings.HasPrefix(p.rest(), closer) {
		p.take("\n")
	}
	for !p.done() && !strings.HasPrefix(p.rest(), closer) {
		if quote == '"' && !strings.HasPrefix(p.rest(), "`"+closer) {
			p.expandable(t)
		} else {
			t.literal.WriteByte(p.src[p.pos])
			p.pos++
		}
	}
	if !p.take(closer) {
		p.fail("a here-string is not closed")
	}
}

// bareword parses the rest of an argument that did not start with a quote.
func (p *parser) bareword(t *template) expr {
	for !p.done() && !endsWord(p.peek(0)) && !strings.HasPrefix(p.rest(), "`\n") && !strings.HasPrefix(p.rest(), "`\r") {
		if quote := p.takeQuote(`'"`); quote != 0 {
			p.quoted(t, quote)
		} else {
			p.expandable(t)
		}
	}
	return t.finish()
}
