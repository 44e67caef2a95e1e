package display

import "strings"

// hidden stands for a secret. Asterisks would read as a glob.
const hidden = "•••"

// Mask replaces the secrets in a command of any shell with •••, in time linear
// in its length. Masking twice changes nothing more.
//
// Where text could be either the rest of a secret or another command, it is
// shown: the person must be able to see everything that ran.
func Mask(text string) string {
	// In badly quoted text, hiding one value can change how its neighbours read.
	const mostPasses = 8
	for range mostPasses {
		masked := maskOnce(text)
		if masked == text {
			break
		}
		text = masked
	}
	return text
}

func maskOnce(text string) string {
	m := masker{text: text}
	for m.at < len(text) {
		m.step()
	}
	if m.copied == 0 {
		return text
	}
	return m.out.String() + text[m.copied:]
}

// span is a part of the text. The zero span means that nothing was found.
type span struct{ start, end int }

func (s span) found() bool { return s.end > s.start }

// masker reads the text once, word by word.
type masker struct {
	text   string
	at     int
	out    strings.Builder
	copied int // how much of text is in out

	quote    byte   // the quote that is open on this line, or 0
	previous string // the word before this one
	// passwordFlag is the short flag by which the current program takes a password.
	passwordFlag string
	// bare is the last unquoted value read. Without it, key=key=key=… is quadratic.
	bare span
}

func (m *masker) step() {
	c := m.text[m.at]
	if !isWordByte(c) {
		m.punctuation(c)
		return
	}
	start := m.at
	m.at = skip(m.text, start, isWordByte)
	word := m.text[start:m.at]
	if secret := m.secretAt(word, start); secret.found() {
		m.hide(secret)
	}
	if flag := passwordFlagOf(word, m.previous); flag != "" {
		m.passwordFlag = flag
	}
	m.previous = word
}

func (m *masker) punctuation(c byte) {
	m.at++
	switch {
	case c == '\n':
		if !strings.HasSuffix(m.text[:m.at], "\\\n") {
			m.quote, m.passwordFlag, m.previous = 0, "", ""
		}
	case c == '\\' && m.quote != '\'' && m.byteAt(m.at) == '"':
		m.at++
	case c == m.quote:
		m.quote = 0
	case m.quote != 0:
	case isQuote(c):
		m.quote = c
	case isSeparator(c):
		m.passwordFlag, m.previous = "", ""
	}
}

// hide replaces secret, and reads on from its end.
func (m *masker) hide(secret span) {
	for m.at < secret.start {
		m.punctuation(m.text[m.at])
	}
	m.out.WriteString(m.text[m.copied:secret.start])
	m.out.WriteString(hidden)
	m.at, m.copied = secret.end, secret.end
}

// secretAt finds the secret that word is, or that it announces. The word has just been read.
func (m *masker) secretAt(word string, start int) span {
	if token := knownToken(m.text, start, m.at); token.found() {
		return token
	}
	switch {
	case word == "-----BEGIN":
		return privateKey(m.text, m.at)
	case strings.HasPrefix(m.text[m.at:], "://"):
		return m.urlPassword(m.at + len("://"))
	case m.passwordFlag != "" && word[0] == '-':
		if password := m.programPassword(word, start); password.found() {
			return password
		}
	}
	if assigned := m.assigned(word, start); assigned.found() {
		return assigned
	}
	return m.argument(word)
}

// assigned reads NAME=value, $name = "value", "name": "value" and Header: value.
func (m *masker) assigned(name string, start int) span {
	afterName := m.pastClosingQuote(m.at, start)
	sign := skip(m.text, afterName, isBlank)
	operator := m.byteAt(sign)
	isPair := operator == ',' && strings.EqualFold(m.previous, "SetEnvironmentVariable")
	if operator != '=' && operator != ':' && !isPair {
		return span{}
	}
	secrecy := secrecyOf(name)
	if secrecy == public || m.byteAt(sign+1) == '=' || m.byteAt(sign+1) == ':' {
		return span{}
	}
	from := skip(m.text, sign+1, isBlank)
	if strings.EqualFold(name, "cookie") && operator == ':' && afterName == m.at {
		return m.cookies(from)
	}
	if operator == '=' && sign == afterName && from > sign+1 {
		return span{} // "TOKEN= make" runs make
	}
	value, quoted := m.value(from, afterName > m.at)
	isShellForm := from == m.at+1 && (operator == '=' || m.byteAt(start-1) == '/') && !m.isPowerShellVariable(start)
	if secrecy == secret && (quoted || isShellForm || operator == ':' && m.isWholeField(start, value)) {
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
	value, _ := m.value(from, false)
	if secrecy == secret {
		return value
	}
	return m.ifRandom(value)
}

func (m *masker) secrecyAfter(word string) secrecy {
	switch {
	case isAny(word, "bearer", "basic", "token") && isAny(m.previous, "authorization", "proxy-authorization"):
		return secret
	case isAny(word, "bearer"):
		return doubtful
	case isAny(word, "ConvertTo-SecureString"), word == "-String" && isAny(m.previous, "ConvertTo-SecureString"):
		return secret
	case word[0] == '-', isAny(m.previous, "setx", "setenv"), word == "_authToken", word == "aws_secret_access_key":
		return secrecyOf(word)
	case m.previous == "set":
		return min(secrecyOf(word), doubtful)
	}
	return public
}

// programPassword reads a flag that means a password only to the current program.
func (m *masker) programPassword(flag string, start int) span {
	if m.passwordFlag == "-u" && (flag == "-u" || flag == "--user" || flag == "--proxy-user") {
		return m.afterUser(m.at + 1)
	}
	if m.passwordFlag == "-u" || !strings.HasPrefix(flag, m.passwordFlag[:2]) {
		return span{}
	}
	from := start + 2
	if m.passwordFlag != attachedP {
		from = skip(m.text, from, isBlank)
		m.passwordFlag = "" // in "sshpass -p x ssh -p 22" the second is a port
	}
	value, _ := m.value(from, false)
	return value
}

func (m *masker) byteAt(i int) byte {
	if i < 0 || i >= len(m.text) {
		return 0
	}
	return m.text[i]
}

// skip returns the first position from at whose byte does not match.
func skip(text string, at int, matches func(byte) bool) int {
	for at < len(text) && matches(text[at]) {
		at++
	}
	return at
}

func isAny(word string, candidates ...string) bool {
	for _, candidate := range candidates {
		if len(word) == len(candidate) && strings.EqualFold(word, candidate) {
			return true
		}
	}
	return false
}

func isUpper(c byte) bool     { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool     { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool     { return '0' <= c && c <= '9' }
func isAlnum(c byte) bool     { return isLower(c) || isUpper(c) || isDigit(c) }
func isWordByte(c byte) bool  { return isAlnum(c) || c == '_' || c == '-' }
func isBlank(c byte) bool     { return c == ' ' || c == '\t' }
func isQuote(c byte) bool     { return c == '"' || c == '\'' }
func isSeparator(c byte) bool { return c == ';' || c == '&' || c == '|' }
