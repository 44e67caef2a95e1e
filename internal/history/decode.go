package history

import (
	"encoding/json"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// decode reads one line into r, and reports whether it is a record.
func decode(line []byte, r *Record) bool {
	if *r = (Record{}); !decodeAsWritten(string(line), r) {
		if *r = (Record{}); json.Unmarshal(line, r) != nil {
			return false
		}
	}
	return r.V > 0 && !r.Time.IsZero()
}

// decodeAsWritten reads a prompt's record whose keys stand as Writer puts
// them. That is nearly every line, and several times faster than encoding/json.
func decodeAsWritten(line string, r *Record) bool {
	if !utf8.ValidString(line) {
		return false
	}
	fields := fieldReader{rest: line}
	var when string
	matched := fields.read(`{"v":1,"time":`, &when) &&
		fields.read(`,"workspace":`, &r.Workspace) &&
		fields.read(`,"conversation":`, &r.Conversation) &&
		fields.read(`,"kind":`, &r.Kind) &&
		fields.read(`,"text":`, &r.Text) &&
		fields.read(`,"cwd":`, &r.Cwd) &&
		fields.read(`,"outcome":`, (*string)(&r.Outcome)) &&
		fields.read(`,"by":`, &r.By) &&
		fields.read(`,"rule":`, &r.Rule) &&
		fields.read(`,"reason":`, &r.Reason)
	if !matched {
		return false
	}
	fields.read(`,"title":`, &r.Title)
	fields.read(`,"error":`, &r.Error)
	var err error
	r.V = 1
	r.Time, err = time.Parse(time.RFC3339, when)
	return err == nil && fields.rest == "}"
}

type fieldReader struct{ rest string }

// read consumes key and the string after it, or nothing.
func (f *fieldReader) read(key string, value *string) bool {
	quoted, found := strings.CutPrefix(f.rest, key)
	if !found || !strings.HasPrefix(quoted, `"`) {
		return false
	}
	escaped := false
	for i := 1; i < len(quoted); i++ {
		switch c := quoted[i]; {
		case isPlain[c]:
		case c < ' ':
			return false
		case c == '\\':
			escaped = true
			i++
		case c == '"':
			text, ok := quoted[1:i], true
			if escaped {
				text, ok = unescape(text)
			}
			if ok {
				*value, f.rest = text, quoted[i+1:]
			}
			return ok
		}
	}
	return false
}

// unescape undoes the escapes that JSON shares with Go, and fails on the others.
func unescape(text string) (string, bool) {
	var out strings.Builder
	out.Grow(len(text))
	for {
		i := strings.IndexByte(text, '\\')
		if i < 0 {
			out.WriteString(text)
			return out.String(), true
		}
		r, _, rest, err := strconv.UnquoteChar(text[i:], '"')
		if err != nil || strings.IndexByte(`"\bfnrtu`, text[i+1]) < 0 {
			return "", false
		}
		out.WriteString(text[:i])
		out.WriteRune(r)
		text = rest
	}
}
