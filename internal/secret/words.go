package secret

import "strings"

// masker reads the text once, word by word.
type masker struct {
	text    string
	at      int
	secrets []span

	quote    byte   // the quote that is open on this line, or 0
	previous string // the word before this one
	// bare is the last unquoted value read. Without it, key=key=key=… is quadratic.
	bare span
}

// announcedSecrets finds the secrets that a name, a prefix or a phrase gives away.
func announcedSecrets(text string) []span {
	m := masker{text: text}
	for m.at < len(text) {
		m.step()
	}
	return m.secrets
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
	m.previous = word
}

func (m *masker) punctuation(c byte) {
	m.at++
	switch {
	case c == '\n':
		if !strings.HasSuffix(m.text[:m.at], "\\\n") {
			m.quote, m.previous = 0, ""
		}
	case c == '\\' && m.quote != '\'' && m.byteAt(m.at) == '"':
		m.at++
	case c == m.quote:
		m.quote = 0
	case m.quote != 0:
	case isQuote(c):
		m.quote = c
	case isSeparator(c):
		m.previous = ""
	}
}

// hide notes secret, and reads on from its end.
func (m *masker) hide(secret span) {
	for m.at < secret.start {
		m.punctuation(m.text[m.at])
	}
	m.secrets, m.at = append(m.secrets, secret), secret.end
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
		if password := m.urlPassword(m.at + len("://")); password.found() {
			return password
		}
		return m.urlPath(m.at + len("://"))
	}
	if phrased := m.phrase(word, start); phrased.found() {
		return phrased
	}
	if assigned := m.assigned(word, start); assigned.found() {
		return assigned
	}
	return m.argument(word)
}

func (m *masker) byteAt(i int) byte {
	if i < 0 || i >= len(m.text) {
		return 0
	}
	return m.text[i]
}
