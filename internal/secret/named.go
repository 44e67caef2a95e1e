package secret

import "strings"

// assigned reads NAME=value, $name = "value", "name": "value" and Header: value.
func (m *masker) assigned(name string, start int) span {
	afterName := m.pastClosingQuote(m.at, start)
	if m.byteAt(start-1) == '[' && m.byteAt(afterName) == ']' {
		afterName++ // user[password]=
	}
	sign := skip(m.text, afterName, isBlank)
	operator := m.byteAt(sign)
	isPair := operator == ',' && strings.EqualFold(m.previous, "SetEnvironmentVariable")
	if operator != '=' && operator != ':' && !isPair {
		return span{}
	}
	secrecy := secrecyOf(name)
	if operator == '=' && secrecy != secret && hasAnySuffix(m.text[:start], "?", "&") && isQueryKey(name) {
		value, _ := m.value(sign+1, false)
		return m.ifNotWords(value)
	}
	if secrecy == public || m.byteAt(sign+1) == '=' || m.byteAt(sign+1) == ':' {
		return span{}
	}
	from := skip(m.text, sign+1, isBlank)
	if cookies := m.cookiesAfter(name, from); cookies.found() {
		return cookies
	}
	if operator == '=' && sign == afterName && from > sign+1 {
		return span{} // "TOKEN= make" runs make
	}
	return m.assignedValue(secrecy, operator, span{start, afterName}, from)
}

// assignedValue reads the value at from, if it is a secret after such a name and operator.
func (m *masker) assignedValue(secrecy secrecy, operator byte, name span, from int) span {
	start := name.start
	value, quoted := m.value(from, name.end > m.at)
	isShellForm := from == name.end+1 && (operator == '=' || m.byteAt(start-1) == '/') && !m.isPowerShellVariable(start)
	isField := operator == ':' && m.isWholeField(start, value)
	switch {
	case secrecy == likely && operator == ':' && m.text[start:m.at] == "PASS":
		return span{} // It is a test's result.
	case secrecy == likely && (quoted || isShellForm || isField):
		return m.ifNotTrivial(value)
	case secrecy == secret && (quoted || isShellForm || isField):
		return value
	}
	return m.ifRandom(value)
}

// isPowerShellVariable finds $name and $env:name. An unquoted word assigned to one is a command.
func (m *masker) isPowerShellVariable(nameStart int) bool {
	return hasAnySuffix(m.text[:nameStart], "$", "$env:")
}

// pastClosingQuote steps over the end of a quoted name, as in "name", \"name\" and env["name"].
func (m *masker) pastClosingQuote(at, nameStart int) int {
	quote := m.byteAt(nameStart - 1)
	if !isQuote(quote) {
		return at
	}
	end := at
	if m.byteAt(end) == '\\' {
		end++
	}
	if m.byteAt(end) != quote {
		return at
	}
	if m.byteAt(end+1) == ']' {
		end++
	}
	return end + 1
}

// isWholeField tells a header or a line of YAML from a colon in a sentence.
func (m *masker) isWholeField(nameStart int, value span) bool {
	for isBlank(m.byteAt(nameStart - 1)) {
		nameStart--
	}
	isEdge := func(c byte) bool { return c == 0 || c == '\n' || c == '\r' || isQuote(c) }
	return isEdge(m.byteAt(nameStart-1)) && isEdge(m.byteAt(value.end))
}

// argument reads the word after one such as --password, Bearer or setx NAME.
func (m *masker) argument(word string) span {
	from := skip(m.text, m.at, isBlank)
	if from == m.at || m.byteAt(from) == '-' {
		return span{}
	}
	secrecy := m.secrecyAfter(word)
	if secrecy == public {
		return span{}
	}
	if cookies := m.cookiesAfter(word, from); cookies.found() {
		return cookies
	}
	value, _ := m.value(from, false)
	if secrecy == secret {
		return value
	}
	if secrecy == likely {
		return m.ifNotTrivial(value)
	}
	return m.ifRandom(value)
}

func (m *masker) secrecyAfter(word string) secrecy {
	switch {
	case isAny(word, schemes...) && isAny(m.previous, "authorization", "proxy-authorization"):
		return secret
	case isAny(word, "bearer"):
		return doubtful
	case isAny(word, "ConvertTo-SecureString"), word == "-String" && isAny(m.previous, "ConvertTo-SecureString"):
		return secret
	case word[0] == '-', isAny(m.previous, "setx", "setenv"), isAny(word, "_authToken", "_password", "aws_secret_access_key", "aws_session_token"):
		return secrecyOf(word)
	case m.previous == "set":
		return min(secrecyOf(word), doubtful)
	}
	return public
}
