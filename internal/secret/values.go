package secret

import (
	"strings"
	"unicode/utf8"

	"yesman/internal/platform/lazy"
)

// value reads the literal that starts at from. afterQuotedName says that the
// quote which is open belongs to the name, and has closed by then.
func (m *masker) value(from int, afterQuotedName bool) (value span, quoted bool) {
	open := m.quote
	if afterQuotedName && m.byteAt(m.at) == open {
		open = 0
	}
	switch c := m.byteAt(from); {
	case c == '\\' && m.byteAt(from+1) == '"':
		value, quoted = m.quoted(from+2, `\"`), true
	case isQuote(c) && c != open:
		value, quoted = m.quoted(from+1, string(c)), true
	default:
		value = m.unquoted(from)
	}
	literal := m.text[value.start:value.end]
	if isReference(literal) || isAny(literal, "true", "false", "null", "none", "0", "1") {
		return span{}, false
	}
	return value, quoted
}

// quoted reads up to closer. The quote may be no quote to the shell that runs
// the command, so whatever reads like another command is left out.
func (m *masker) quoted(from int, closer string) span {
	end, closed := closingQuote(m.text, from, closer)
	content := m.text[from:end]
	if strings.Contains(content, hidden) {
		return span{}
	}
	if !closed || mayHoldCommand(content) {
		return m.unquoted(from)
	}
	return span{from, end}
}

// closingQuote looks for closer up to the end of the line.
func closingQuote(text string, from int, closer string) (at int, closed bool) {
	for at = from; at < len(text) && text[at] != '\n' && text[at] != '\r'; at++ {
		if strings.HasPrefix(text[at:], closer) {
			return at, true
		}
		if closer == `"` && strings.HasPrefix(text[at:], `\"`) {
			at++
		}
	}
	return at, false
}

func mayHoldCommand(quoted string) bool {
	separator := strings.IndexAny(quoted, ";&|<>")
	return strings.Contains(quoted, "$(") || strings.Contains(quoted, "`") ||
		separator == 0 || separator > 0 && strings.ContainsAny(quoted, " \t")
}

// unquoted reads up to the first byte that could end a word in any shell.
func (m *masker) unquoted(from int) span {
	if from < m.bare.start || from >= m.bare.end {
		m.bare = span{from, from}
		for m.bare.end < len(m.text) && !m.endsWord(m.bare.end) {
			m.bare.end++
		}
	}
	if c := m.byteAt(from); c == '{' || c == '[' || c == 0 || strings.HasPrefix(m.text[m.bare.end:], hidden) {
		return span{}
	}
	return span{from, m.bare.end}
}

func (m *masker) endsWord(at int) bool {
	switch c := m.text[at]; c {
	case ';', '&', '|', '<', '>', '(', ')', '`', '"', '\'':
		return true
	case '$':
		return m.byteAt(at+1) == '('
	case '\\':
		next := m.byteAt(at + 1)
		return next <= ' ' || next == '"' || next == 'n' && m.quote != 0
	case ',', '}':
		next := m.byteAt(at + 1)
		return next <= ' ' || isQuote(next)
	default:
		return c <= ' ' || strings.HasPrefix(m.text[at:], hidden)
	}
}

var reference = lazy.Regexp(`^(\$(\{.*|(?i:env:)?[A-Za-z_][\w.]*|\d)|%\w+%|\{\{.*)$`)

// isReference reports whether a value only names a variable.
func isReference(value string) bool {
	const longest = 100
	return value != "" && len(value) <= longest && strings.IndexByte("$%{", value[0]) >= 0 && reference().MatchString(value)
}

// ifRandom keeps a value only if it looks generated: long, with letters and digits, and no path.
func (m *masker) ifRandom(value span) span {
	const shortest = 8
	head := m.head(value)
	letters, digits := 0, 0
	for i := range len(head) {
		if isDigit(head[i]) {
			digits++
		} else if isAlnum(head[i]) {
			letters++
		}
	}
	if len(head) < shortest || letters == 0 || digits < 2 || !isAlnum(head[0]) || strings.ContainsAny(head, ` \:[`) {
		return span{}
	}
	return value
}

// ifNotTrivial drops what PASS=3, PASS=✓ and PWD=/srv hold.
func (m *masker) ifNotTrivial(value span) span {
	const shortest = 4
	head := m.head(value)
	isPath := strings.IndexAny(head, `/\.~`) == 0 || strings.Index(head, `:\`) == 1
	if len(head) < shortest || isPath || strings.IndexFunc(head, isAlnumRune) < 0 || strings.Contains(head, "[") ||
		isAny(firstWord(head), schemes...) || isAny(head, "pass", "passed", "enabled", "disabled", "required", "trust") {
		return span{}
	}
	return value
}

// schemes stand before the secret of an Authorization header.
var schemes = strings.Fields("basic bearer token oauth oauth2 bot key apikey api-key ssws splunk client-id digest negotiate ntlm")

func firstWord(text string) string { return text[:skip(text, 0, isWordByte)] }

func isAlnumRune(r rune) bool { return r < utf8.RuneSelf && isAlnum(byte(r)) }

// ifNotWords keeps a value that does not read as a name: it has a digit, or a capital after its start, or is very long.
func (m *masker) ifNotWords(value span) span {
	const shortest = 6
	head := m.head(value)
	if len(head) < shortest || readsAsWords(head) && head[1:] == strings.ToLower(head[1:]) {
		return span{}
	}
	return value
}

// head is as much of a value as is needed to judge it.
func (m *masker) head(value span) string {
	const sample = 64
	return m.text[value.start:min(value.end, value.start+sample)]
}

func (m *masker) ifLiteral(value span) span {
	if literal := m.text[value.start:value.end]; isReference(literal) || strings.Contains(literal, hidden) {
		return span{}
	}
	return value
}

// urlPassword reads the password, or the lone token, before the @ of a URL's authority.
func (m *masker) urlPassword(from int) span {
	end := skip(m.text, from, func(c byte) bool {
		return c > ' ' && strings.IndexByte("/\"'`(<>", c) < 0 && (m.quote != 0 || !isSeparator(c))
	})
	userInfo := m.text[from : from+max(strings.LastIndexByte(m.text[from:end], '@'), 0)]
	if colon := strings.IndexByte(userInfo, ':'); colon >= 0 {
		return m.ifLiteral(span{from + colon + 1, from + len(userInfo)})
	}
	return m.ifRandom(m.ifLiteral(span{from, from + len(userInfo)}))
}

const cookie = `[\w.-]+=(?:"[\w.%+/=:~-]+"|[\w.%+/=:~|{}!*,@-]*)`

var cookieList = lazy.Regexp(`^` + cookie + `(?:; ?` + cookie + `)*;?`)

// cookiesAfter reads the pairs of a Cookie header or a --cookie option.
func (m *masker) cookiesAfter(name string, from int) span {
	if !hasAnySuffix(name, "cookie", "cookies") {
		return span{}
	}
	return m.cookies(from)
}

// cookies reads name=value pairs. Without quotes around them a semicolon may start a command.
func (m *masker) cookies(from int) span {
	const longest = 8 << 10
	closer := m.quote
	if isQuote(m.byteAt(from)) {
		closer, from = m.byteAt(from), from+1
	}
	end := from + len(cookieList().FindString(m.text[from:min(from+longest, len(m.text))]))
	switch {
	case end == from:
		return span{}
	case closer == 0 || m.byteAt(end) != closer:
		value := m.unquoted(from)
		if _, content, _ := strings.Cut(m.head(value), "="); isReference(content) {
			return span{}
		}
		return value
	}
	return span{from, end}
}
