package text

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// WriteJSON writes value as one line, in which no character can act on a terminal.
func WriteJSON[T any](out io.Writer, value T) error {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := out.Write(escapeJSON(line.Bytes()))
	return err
}

// escapeJSON writes each invisible character of a line of JSON as an escape. The
// value stays the same, and can no longer act on a terminal.
func escapeJSON(line []byte) []byte {
	if !slices.ContainsFunc(line, func(c byte) bool { return c > '~' || c < ' ' && c != '\n' }) {
		return line
	}
	escaped := make([]byte, 0, len(line))
	for _, r := range string(line) {
		if r == '\n' || !IsInvisible(r) {
			escaped = utf8.AppendRune(escaped, r)
		} else {
			escaped = appendEscape(escaped, r)
		}
	}
	return escaped
}

// appendEscape appends r as JSON's \u escape.
func appendEscape(line []byte, r rune) []byte {
	for _, unit := range utf16.AppendRune(nil, r) {
		line = fmt.Appendf(line, `\u%04x`, unit)
	}
	return line
}
