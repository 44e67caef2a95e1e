// Package text prepares text for a person: it shows characters that would hide
// or reorder what an agent wrote, and words numbers.
package text

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"yesman/internal/secret"
)

// Visible spells out control characters, bidirectional and zero-width marks
// and invalid UTF-8, as in ␛, <U+202E> and <0xFF>. It keeps \n and \t.
func Visible(text string) string {
	if isPlain(text) {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for text != "" {
		shown, size := spell(text)
		out.WriteString(shown)
		text = text[size:]
	}
	return out.String()
}

// MaskedLine is Line with secrets masked. Masking comes first, as a secret that
// has been cut short may no longer be recognised.
func MaskedLine(text string, maxRunes int) string { return Line(secret.Mask(text), maxRunes) }

// Line is Visible on one line: a line break becomes ⏎ and a tab a space. Past
// maxRunes it is cut, and ends in …. A maxRunes of 0 is no limit.
func Line(text string, maxRunes int) string {
	if (maxRunes <= 0 || len(text) <= maxRunes) && isPlain(text) {
		return text
	}
	var out strings.Builder
	out.Grow(min(len(text), 256))
	runes, cut := 0, 0
	for text != "" {
		shown, size := spellOnOneLine(text)
		runes += utf8.RuneCountInString(shown)
		if maxRunes > 0 && runes > maxRunes {
			return out.String()[:cut] + "…"
		}
		out.WriteString(shown)
		if runes < maxRunes {
			cut = out.Len()
		}
		text = text[size:]
	}
	return out.String()
}

func isPlain(text string) bool {
	for i := range len(text) {
		if text[i] < ' ' || text[i] > '~' {
			return false
		}
	}
	return true
}

func spellOnOneLine(text string) (shown string, size int) {
	switch {
	case text[0] == '\t':
		return " ", 1
	case text[0] == '\n':
		return "⏎", 1
	case strings.HasPrefix(text, "\r\n"):
		return "⏎", 2
	}
	return spell(text)
}

// spell returns the first character of text as it is shown, and its size in text.
func spell(text string) (shown string, size int) {
	r, size := utf8.DecodeRuneInString(text)
	switch {
	case ' ' <= r && r <= '~', r == '\n', r == '\t':
		return text[:1], 1
	case r < ' ':
		return string('␀' + r), 1
	case r == utf8.RuneError && size == 1:
		return fmt.Sprintf("<0x%02X>", text[0]), 1
	case IsInvisible(r):
		return fmt.Sprintf("<U+%04X>", r), size
	}
	return text[:size], size
}

var invisible = []*unicode.RangeTable{
	unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp, unicode.Variation_Selector,
	unicode.Other_Default_Ignorable_Code_Point, unicode.Noncharacter_Code_Point,
}

// IsInvisible reports whether r is a control character or a mark that is not
// drawn. It spares the two variation selectors that ordinary emoji carry.
func IsInvisible(r rune) bool {
	return r != '\uFE0E' && r != '\uFE0F' && unicode.In(r, invisible...)
}
