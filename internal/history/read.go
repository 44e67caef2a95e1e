package history

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
)

const (
	// sortWindow is how many bytes of records Each puts in order at a time. Records
	// are written almost in order, so only a clock that was set far back outruns it.
	sortWindow = 2 << 20
	// recordSize is about what a Record takes beside its texts.
	recordSize = 256
)

// Read returns the records in dir that match f, oldest first, and the number
// of damaged lines that it met. No history at all is no error. It holds every
// match in memory, so set f.Last or use Each where there may be many.
func Read(dir string, f Filter) (records []Record, skipped int, err error) {
	s, err := newScan(dir, f)
	if err == nil {
		_, _, err = s.backward(func(r *Record) { records = append(records, *r) })
	}
	if err != nil {
		return nil, 0, err
	}
	slices.Reverse(records)
	sortByTime(records)
	return records, s.skipped, nil
}

// Each is Read in bounded memory. It passes the matches to take in batches,
// oldest first, and stops at take's first error. A batch is valid during the call.
func Each(dir string, f Filter, take func([]Record) error) (skipped int, err error) {
	s, err := newScan(dir, f)
	var first int
	var offset int64
	if err == nil && f.Last > 0 {
		first, offset, err = s.backward(func(*Record) {})
		s.skipped = 0
	}
	if err != nil {
		return 0, err
	}
	ordered, count := sorter{take: take}, 0
	for _, file := range s.files[first:] {
		err := linesFrom(file.path, offset, func(line []byte) error {
			// The app may have appended since the newest matches were counted.
			if !s.match(line) || f.Last > 0 && count == f.Last {
				return nil
			}
			count++
			return ordered.add(&s.record, len(line))
		})
		err = cmp.Or(ordered.err, readError(err))
		if err != nil {
			return s.skipped, err
		}
		offset = 0
	}
	return s.skipped, ordered.pass(len(ordered.records))
}

// scan is one search through the files.
type scan struct {
	files   []monthFile
	sieve   func(line []byte) bool
	matches func(*Record) bool
	last    int
	record  Record // the line that match read last
	skipped int
}

func newScan(dir string, f Filter) (*scan, error) {
	files, err := monthFiles(dir)
	files = slices.DeleteFunc(files, func(file monthFile) bool { return file.end.Before(f.Since) })
	return &scan{files: files, sieve: f.sieve(), matches: f.matcher(), last: f.Last}, readError(err)
}

func (s *scan) match(line []byte) bool {
	// An editor may have put a byte order mark before the first line.
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\uFEFF")))
	if len(line) == 0 {
		return false
	}
	if !s.sieve(line) && json.Valid(line) {
		return false
	}
	if !decode(line, &s.record) {
		s.skipped++
		return false
	}
	return s.matches(&s.record)
}

// backward passes the newest matches to found, and returns the file and offset of the oldest one.
func (s *scan) backward(found func(*Record)) (file int, offset int64, err error) {
	count := 0
	wantsMore := func() bool { return s.last <= 0 || count < s.last }
	for i := len(s.files) - 1; i >= 0 && wantsMore() && err == nil; i-- {
		err = readError(linesFromEnd(s.files[i].path, func(line []byte, at int64) bool {
			if s.match(line) {
				count, file, offset = count+1, i, at
				found(&s.record)
			}
			return wantsMore()
		}))
	}
	return file, offset, err
}

// readError passes over a file that is gone: it was dropped for its age a moment ago.
func readError(err error) error {
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return fmt.Errorf("cannot read the history: %w", err)
}

// sorter orders a stream of records within sortWindow.
type sorter struct {
	take    func([]Record) error
	err     error // from take
	records []Record
	added   int // bytes since the last batch
	kept    int // records that were held back from the last batch
}

func (s *sorter) add(r *Record, size int) error {
	s.records = append(s.records, *r)
	s.added += size + recordSize
	if s.added < sortWindow {
		return nil
	}
	err := s.pass(s.kept)
	s.added, s.kept = 0, len(s.records)
	return err
}

// pass hands on the oldest n records.
func (s *sorter) pass(n int) error {
	if n == 0 {
		return nil
	}
	sortByTime(s.records)
	s.err = s.take(s.records[:n])
	s.records = slices.Delete(s.records, 0, n)
	return s.err
}

func sortByTime(records []Record) {
	byTime := func(a, b Record) int { return a.Time.Compare(b.Time) }
	if !slices.IsSortedFunc(records, byTime) {
		slices.SortStableFunc(records, byTime)
	}
}
