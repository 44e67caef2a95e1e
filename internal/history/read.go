package history

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
)

const (
	blockSize = 64 << 10
	// maxLine is past the longest line that Writer makes. Beyond it a line is damage, and is not held in memory.
	maxLine = 2 << 20
)

// Read returns the records in dir that match f, oldest first, and the number
// of damaged lines that it met. No history at all is no error.
func Read(dir string, f Filter) (records []Record, skipped int, err error) {
	files, err := monthFiles(dir)
	if err != nil {
		return nil, 0, fmt.Errorf("cannot read the history: %w", err)
	}
	search := search{matches: f.matcher(), limit: f.Last}
	for _, file := range slices.Backward(files) {
		if search.isDone() || file.end.Before(f.Since) {
			break
		}
		// A file that is gone was dropped for its age a moment ago.
		if err := linesFromEnd(file.path, search.take); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, 0, fmt.Errorf("cannot read the history: %w", err)
		}
	}
	return search.oldestFirst(), search.skipped, nil
}

// search collects matches, newest first.
type search struct {
	matches func(*Record) bool
	limit   int
	found   []*Record
	next    *Record // used again until it matches
	skipped int
}

func (s *search) isDone() bool { return s.limit > 0 && len(s.found) >= s.limit }

func (s *search) take(line []byte) (more bool) {
	if s.next == nil {
		s.next = new(Record)
	}
	switch line = bytes.TrimSpace(line); {
	case len(line) == 0:
	case !decode(line, s.next):
		s.skipped++
	case s.matches(s.next):
		s.found, s.next = append(s.found, s.next), nil
	}
	return !s.isDone()
}

func (s *search) oldestFirst() []Record {
	slices.Reverse(s.found)
	slices.SortStableFunc(s.found, func(a, b *Record) int { return a.Time.Compare(b.Time) })
	records := make([]Record, len(s.found))
	for i, record := range s.found {
		records[i] = *record
	}
	return records
}

// linesFromEnd passes each line of a file to take, last first, while take wants more.
func linesFromEnd(path string, take func(line []byte) bool) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	var buffer, unfinished []byte // unfinished is the end of a line that starts in an earlier block
	for offset := info.Size(); offset > 0; {
		size := min(offset, blockSize)
		offset -= size
		buffer = slices.Grow(buffer[:0], int(size))[:size]
		if _, err := file.ReadAt(buffer, offset); err != nil {
			return err
		}
		buffer = append(buffer, unfinished...)
		rest := buffer
		for i := bytes.LastIndexByte(rest, '\n'); i >= 0; i = bytes.LastIndexByte(rest, '\n') {
			if !take(rest[i+1:]) {
				return nil
			}
			rest = rest[:i]
		}
		if len(rest) > maxLine {
			rest = []byte{0} // no JSON, so that the line still counts as damaged
		}
		unfinished = append(unfinished[:0], rest...)
	}
	take(bytes.TrimPrefix(unfinished, []byte("\uFEFF")))
	return nil
}
