package history

import (
	"bufio"
	"encoding/json"
	"io"
	"strconv"
	"time"
	"unicode/utf8"

	"yesman/internal/display"
)

// WriteJSON prints one object a line. Unlike encoding/json it escapes every
// invisible character, since the lines may reach a terminal, and it is fast
// enough for a whole history.
func WriteJSON(w io.Writer, records []Record) error {
	out := bufio.NewWriterSize(w, blockSize)
	for i := range records {
		line, err := appendRecord(out.AvailableBuffer(), &records[i])
		if err == nil {
			_, err = out.Write(line)
		}
		if err != nil {
			return err
		}
	}
	return out.Flush()
}

func appendRecord(line []byte, r *Record) ([]byte, error) {
	line = strconv.AppendInt(append(line, `{"v":`...), int64(r.V), 10)
	line = append(r.Time.AppendFormat(append(line, `,"time":"`...), time.RFC3339Nano), '"')
	line = appendField(line, `,"workspace":`, r.Workspace)
	line = appendField(line, `,"conversation":`, r.Conversation)
	line = appendField(line, `,"kind":`, r.Kind)
	line = appendField(line, `,"text":`, r.Text)
	line = appendField(line, `,"cwd":`, r.Cwd)
	line = appendField(line, `,"outcome":`, string(r.Outcome))
	line = appendField(line, `,"by":`, r.By)
	line = appendField(line, `,"rule":`, r.Rule)
	line = appendField(line, `,"reason":`, r.Reason)
	if r.Title != "" {
		line = appendField(line, `,"title":`, r.Title)
	}
	if r.Error != "" {
		line = appendField(line, `,"error":`, r.Error)
	}
	if r.Run != nil {
		run, err := json.Marshal(r.Run)
		if err != nil {
			return nil, err
		}
		line = append(append(line, `,"run":`...), run...)
	}
	return append(line, "}\n"...), nil
}

// isPlain marks the bytes that stand for themselves in a JSON string.
var isPlain = func() (plain [256]bool) {
	for c := ' '; c <= '~'; c++ {
		plain[c] = c != '"' && c != '\\'
	}
	return plain
}()

func appendField(line []byte, key, text string) []byte {
	line = append(append(line, key...), '"')
	for {
		plain := 0
		for plain < len(text) && isPlain[text[plain]] {
			plain++
		}
		line = append(line, text[:plain]...)
		if plain == len(text) {
			return append(line, '"')
		}
		r, size := utf8.DecodeRuneInString(text[plain:])
		line, text = appendRune(line, r), text[plain+size:]
	}
}

func appendRune(line []byte, r rune) []byte {
	switch {
	case r == '"', r == '\\':
		return append(line, '\\', byte(r))
	case r == '\n':
		return append(line, `\n`...)
	case r == '\t':
		return append(line, `\t`...)
	case !display.IsInvisible(r):
		return utf8.AppendRune(line, r)
	}
	return display.AppendEscape(line, r)
}
