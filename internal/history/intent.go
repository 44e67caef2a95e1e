package history

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"yesman/internal/platform/files"
	"yesman/internal/ui/text"
)

const (
	intentsFolder = "intents"
	cutOffReason  = "YesMan ended while this answer was on its way, so it may or may not have arrived."
)

// Intents are the answers that are on their way and have no record yet. Each is a
// file until then, so that a kill between an answer and its record loses nothing.
// Only the running app has them. They are safe for concurrent use.
type Intents struct {
	historyDir string

	mu   sync.Mutex
	open map[string]bool // by the prompt's id
}

// NewIntents returns the intents beside the history in dir. It touches no disk.
func NewIntents(dir string) *Intents { return &Intents{historyDir: dir, open: map[string]bool{}} }

func (i *Intents) folder() string { return filepath.Join(i.historyDir, intentsFolder) }

func (i *Intents) path(id string) string {
	sum := sha256.Sum256([]byte(id))
	return filepath.Join(i.folder(), hex.EncodeToString(sum[:8])+".json")
}

// Write stores the record of an answer that is about to be sent.
func (i *Intents) Write(record Record) error {
	record.Time = time.Now()
	var line bytes.Buffer
	if err := text.WriteJSON(&line, record.Masked()); err != nil {
		return err
	}
	i.mu.Lock()
	i.open[record.ID] = true
	i.mu.Unlock()
	err := os.WriteFile(i.path(record.ID), line.Bytes(), 0o600)
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.Join(os.MkdirAll(i.folder(), 0o700), files.Restrict(i.folder()), os.WriteFile(i.path(record.ID), line.Bytes(), 0o600))
	}
	return err
}

// Withdraw drops the intent of an answer that surely had no effect.
func (i *Intents) Withdraw(id string) {
	i.mu.Lock()
	wasOpen := i.open[id]
	delete(i.open, id)
	i.mu.Unlock()
	if wasOpen {
		_ = os.Remove(i.path(id)) // At worst the next start records an answer as unconfirmed.
	}
}

// Settle drops the intents of the answers that these stored records tell of.
func (i *Intents) Settle(records []Record) {
	for _, record := range records {
		if record.isAnswer() {
			i.Withdraw(record.ID)
		}
	}
}

func (r Record) isAnswer() bool {
	return slices.Contains([]Outcome{Accepted, Rejected, Sent, Unconfirmed}, r.Outcome)
}

// Recover records as unconfirmed the answers that an earlier process left without a record.
// It must be called before the first Write.
func (i *Intents) Recover(writer *Writer) error {
	left, err := i.read()
	if err == nil && len(left) > 0 {
		left, err = i.withoutRecorded(left)
	}
	if err == nil {
		err = writer.Append(left...)
	}
	if err == nil {
		err = os.RemoveAll(i.folder())
	}
	if err != nil {
		return fmt.Errorf("cannot record the answers that were under way when YesMan last ended: %w", err)
	}
	return nil
}

func (i *Intents) read() (left []Record, err error) {
	entries, err := os.ReadDir(i.folder())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		line, readErr := os.ReadFile(filepath.Join(i.folder(), entry.Name()))
		err = errors.Join(err, readErr)
		// An intent that was cut short was never followed by its answer.
		var record Record
		if decode(line, &record) {
			record.Outcome = Unconfirmed
			record.Reason = cutOffReason
			left = append(left, record)
		}
	}
	sortByTime(left)
	return left, err
}

// withoutRecorded allows for a kill between a record and the removal of its intent.
func (i *Intents) withoutRecorded(left []Record) ([]Record, error) {
	_, err := Each(i.historyDir, Filter{Since: left[0].Time}, func(records []Record) error {
		for _, record := range records {
			left = slices.DeleteFunc(left, func(intent Record) bool { return record.isAnswer() && record.ID == intent.ID })
		}
		return nil
	})
	return left, err
}
