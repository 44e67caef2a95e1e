package display

import (
	"regexp"
	"strings"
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
	end := from
	for end < len(m.text) && m.text[end] != '\n' && m.text[end] != '\r' && !strings.HasPrefix(m.text[end:], closer) {
		if closer == `"` && strings.HasPrefix(m.text[end:], `\"`) {
			end++
		}
		end++
	}
	content := m.text[from:end]
	if strings.Contains(content, hidden) {
		return span{}
	}
	if !strings.HasPrefix(m.text[end:], closer) || mayHoldCommand(content) {
		return m.unquoted(from)
	}
	return span{from, end}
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

var reference = regexp.MustCompile(`^(\$(\{.*|(?i:env:)?[A-Za-z_][\w.]*|\d)|%\w+%|\{\{.*)$`)

// isReference reports whether a value only names a variable.
func isReference(value string) bool {
	const longest = 100
	return value != "" && len(value) <= longest && strings.IndexByte("$%{", value[0]) >= 0 && reference.MatchString(value)
}

// ifRandom keeps a value only if it looks generated: long, with letters and digits, and no path.
func (m *masker) ifRandom(value span) span {
	const shortest, sample = 8, 64
	head := m.text[value.start:min(value.end, value.start+sample)]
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

// afterUser reads the password of user:password.
func (m *masker) afterUser(from int) span {
	if from > len(m.text) {
		return span{}
	}
	if isQuote(m.byteAt(from)) {
		from++
	}
	colon := skip(m.text, from, func(c byte) bool { return isWordByte(c) || c == '.' || c == '@' || c == '$' })
	switch {
	case m.byteAt(colon) != ':':
		return span{}
	case isQuote(m.byteAt(from-1)) && m.quote == 0:
		return m.ifLiteral(m.quoted(colon+1, m.text[from-1:from]))
	}
	password, _ := m.value(colon+1, false)
	return password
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

var cookieList = regexp.MustCompile(`^[\w.-]+=[\w.%+/=:~-]*(; ?[\w.-]+=[\w.%+/=:~-]*)*`)

// cookies reads the pairs of a Cookie header.
func (m *masker) cookies(from int) span {
	end := from + len(cookieList.FindString(m.text[from:]))
	if m.quote == 0 || m.byteAt(end) != m.quote {
		return m.unquoted(from)
	}
	return span{from, end}
}

var keyHeader = regexp.MustCompile(`^[A-Z ]{1,20}PRIVATE KEY( BLOCK)?-----(\r?\n(Proc-Type|DEK-Info): [\w,-]+)*`)

// privateKey reads the base64 lines that follow "-----BEGIN". It stops at the
// first other line, since the block need not have an end.
func privateKey(text string, from int) span {
	const fullLine = 40
	header := keyHeader.FindString(text[from:])
	if header == "" {
		return span{}
	}
	start := pastLineBreaks(text, from+len(header))
	body := span{start, start}
	for at := start; ; at = pastLineBreaks(text, body.end) {
		end := skip(text, at, func(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' })
		line, rest := text[at:end], text[pastLineBreaks(text, end):]
		isLast := strings.HasPrefix(rest, "-----END")
		endsLine := end == len(text) || strings.IndexByte("\r\n\\", text[end]) >= 0
		if line == strings.ToLower(line) || !isLast && !endsLine && len(line) < fullLine {
			return body
		}
		body.end = end
	}
}

// pastLineBreaks skips white space, and line breaks as JSON spells them.
func pastLineBreaks(text string, at int) int {
	for {
		at = skip(text, at, func(c byte) bool { return c <= ' ' })
		if !strings.HasPrefix(text[at:], `\n`) && !strings.HasPrefix(text[at:], `\r`) {
			return at
		}
		at += 2
	}
}
