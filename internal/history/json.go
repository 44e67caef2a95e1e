package history

import (
	"bufio"
	"encoding/json"
	"io"

	"yesman/internal/ui/text"
)

// WriteJSON prints one object a line. It escapes every invisible character,
// since the lines may reach a terminal.
func WriteJSON(w io.Writer, records []Record) error {
	out := bufio.NewWriterSize(w, blockSize)
	for i := range records {
		if err := text.WriteJSON(out, &records[i]); err != nil {
			return err
		}
	}
	return out.Flush()
}

// decode reads one line into r, and reports whether it is a record.
func decode(line []byte, r *Record) bool {
	*r = Record{}
	return json.Unmarshal(line, r) == nil && r.V > 0 && !r.Time.IsZero()
}
