package history

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
	"time"

	"yesman/internal/platform/files"
	"yesman/internal/ui/text"
)

// Retention is for how many months after its end a month is kept.
const Retention = 6

// Writer appends to the history. It is safe for concurrent use, and other
// processes may append beside it.
//
// It opens the file for each batch, so no failure outlasts its cause, and
// Windows lets the person delete the file.
type Writer struct {
	dir string

	mu        sync.Mutex
	lastPath  string
	prunedDay string
}

// NewWriter returns a writer for dir, which is not touched until the first Append.
func NewWriter(dir string) *Writer { return &Writer{dir: dir} }

// Append masks records and stores them in one write. A record without a time
// gets the present. The first call of each day, with records or none, also
// drops the months past Retention.
func (w *Writer) Append(records ...Record) error {
	now := time.Now()
	var lines bytes.Buffer
	for _, record := range records {
		if record.Time.IsZero() {
			record.Time = now
		}
		if err := text.WriteJSON(&lines, record.Masked()); err != nil {
			return fmt.Errorf("cannot encode a history record: %w", err)
		}
		if record.mayHaveRun() && record.ExitCode == nil {
			lines.Truncate(lines.Len() - 1)
			lines.WriteString(roomForExitCode + "\n")
		}
	}

	w.mu.Lock()
	defer w.mu.Unlock()
	w.prune(now)
	if len(records) == 0 {
		return nil
	}
	path := filepath.Join(w.dir, now.UTC().Format(fileLayout))
	if stored, err := appendLines(path, lines.Bytes()); err != nil {
		return &WriteError{Stored: stored, cause: err}
	}
	w.lastPath = path
	return nil
}

// WriteError is a failure of [Writer.Append], after which the records from Stored on may be tried again.
type WriteError struct {
	Stored int
	cause  error
}

func (e *WriteError) Error() string {
	return fmt.Sprintf("cannot write the history: %v; check the folder and the disk's free space", e.cause)
}

func (e *WriteError) Unwrap() error { return e.cause }

// Close waits until what was appended last is on the disk.
func (w *Writer) Close() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lastPath == "" {
		return nil
	}
	file, err := os.OpenFile(w.lastPath, os.O_WRONLY, 0)
	if err == nil {
		err = errors.Join(file.Sync(), file.Close())
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot save the history: %w", err)
	}
	return nil
}

// appendLines returns how many whole lines it wrote.
func appendLines(path string, lines []byte) (int, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return 0, err
	}
	file, err := os.OpenFile(path, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return 0, err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.Size() == 0 && info.Mode().IsRegular():
		err = files.Restrict(path)
	case info.Size() > 0 && endsMidLine(file, info.Size()):
		lines = append([]byte{'\n'}, lines...)
	}
	written := 0
	if err == nil {
		written, err = file.Write(lines)
	}
	return bytes.Count(bytes.TrimPrefix(lines[:written], []byte("\n")), []byte("\n")), errors.Join(err, file.Close())
}

// endsMidLine says yes when in doubt: a blank line costs nothing.
func endsMidLine(file *os.File, size int64) bool {
	var last [1]byte
	_, err := file.ReadAt(last[:], size-1)
	return err != nil || last[0] != '\n'
}

// prune only logs a failure, which loses no record.
func (w *Writer) prune(now time.Time) {
	day := now.UTC().Format(time.DateOnly)
	if day == w.prunedDay {
		return
	}
	w.prunedDay = day
	files, err := monthFiles(w.dir)
	for _, file := range files {
		if !file.end.AddDate(0, Retention, 0).After(now) {
			err = errors.Join(err, os.Remove(file.path))
		}
	}
	if err != nil {
		slog.Warn("cannot drop old history", "error", err)
	}
}
