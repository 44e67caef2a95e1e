package config

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// decode returns content as UTF-8, and the encoding that turns it back.
func decode(content []byte) ([]byte, encoding.Encoding, error) {
	enc := detectEncoding(content)
	isUTF8 := enc == unicode.UTF8 || enc == unicode.UTF8BOM
	// The decoder would put U+FFFD in place of a bad byte, and so change a path.
	if bad := firstInvalidUTF8(content); isUTF8 && bad >= 0 {
		return nil, nil, located(content, faultf(bad, "the text is not UTF-8; save the file with the encoding UTF-8"))
	}
	if !isUTF8 && len(content)%2 != 0 {
		return nil, nil, errors.New("the file starts as UTF-16 but is cut off or mixes encodings; save it with the encoding UTF-8")
	}
	text, err := enc.NewDecoder().Bytes(content)
	return text, enc, err
}

// detectEncoding knows what Notepad and Windows PowerShell write. UTF-16 without
// a byte order mark shows by the zero byte of its first character, which is ASCII.
func detectEncoding(content []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(content, []byte("\xEF\xBB\xBF")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(content, []byte("\xFF\xFE")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(content, []byte("\xFE\xFF")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	case len(content) >= 2 && content[1] == 0:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case len(content) >= 2 && content[0] == 0:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return unicode.UTF8
}

// firstInvalidUTF8 returns an offset, or -1.
func firstInvalidUTF8(content []byte) int {
	for offset := 0; offset < len(content); {
		r, size := utf8.DecodeRune(content[offset:])
		if r == utf8.RuneError && size == 1 {
			return offset
		}
		offset += size
	}
	return -1
}
