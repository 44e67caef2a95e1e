// Package secret masks tokens, passwords and keys in text. Mask first, then cut:
// a secret that was cut short is no longer recognised.
package secret

import (
	"cmp"
	"slices"
	"strings"
)

// hidden stands for a secret. Asterisks would read as a glob.
const hidden = "•••"

// Mask replaces the secrets in a command of any shell with •••, in time linear
// in its length. Masking twice changes nothing more.
//
// Where text could be either the rest of a secret or another command, it is
// shown: the person must be able to see everything that ran.
func Mask(text string) string { return mask(text, func(string) {}) }

// MaskWith masks text that was derived from a command, such as the reason for a
// hold. It also hides the command's own secrets, which a variable may have
// carried into a path or an address.
func MaskWith(text, command string) string {
	// A shorter value would be found inside ordinary words.
	const shortest, most = 4, 100
	var secrets []string
	if text != "" {
		mask(command, func(secret string) {
			if len(secret) >= shortest && len(secret) <= len(text) && len(secrets) < most {
				secrets = append(secrets, secret)
			}
		})
	}
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	return Mask(text)
}

// mask reads the text in two ways: by the word that announces a secret, and by
// the program that takes one. It passes what it hides to found.
func mask(text string, found func(secret string)) string {
	// In badly quoted text, hiding one value can change how its neighbours read.
	const mostPasses = 8
	for range mostPasses {
		masked := hide(text, announcedSecrets(text), found)
		masked = hide(masked, programSecrets(masked), found)
		if masked == text {
			break
		}
		text = masked
	}
	return text
}

func hide(text string, secrets []span, found func(string)) string {
	if len(secrets) == 0 {
		return text
	}
	slices.SortFunc(secrets, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	copied := 0
	for _, secret := range secrets {
		if secret.start >= copied {
			out.WriteString(text[copied:secret.start] + hidden)
			found(text[secret.start:secret.end])
			copied = secret.end
		}
	}
	return out.String() + text[copied:]
}

// span is a part of the text. The zero span means that nothing was found.
type span struct{ start, end int }

func (s span) found() bool { return s.end > s.start }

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
