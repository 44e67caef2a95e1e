package checkpoint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"yesman/internal/checkpoint/disk"
	"yesman/internal/platform/files"
)

const (
	// lossesDir is beside the archives, since a loss outlives its checkpoint.
	lossesDir = "losses"
	// Each loss has a small file, and one that lists what is still missing.
	entryEnding = ".json"
	filesEnding = ".files"
)

var errLedgerUnread = errors.New("the losses cannot be read")

// ledger is the losses of all workspaces. Its folder is the truth for every process, but what
// cannot be written stays in memory: a full disk is just when losses matter most.
type ledger struct {
	// changing is held from reading the folder to writing it. It guards dir and gate.
	changing sync.Mutex
	dir      string
	gate     disk.Gate

	mu      sync.Mutex
	entries map[string]lossEntry
}

// withLedger runs change on the losses as the disk has them, and writes what it has put.
func (s *Store) withLedger(change func(*ledger) error) error {
	l := &s.keeper.ledger
	l.changing.Lock()
	defer l.changing.Unlock()
	l.dir = filepath.Join(s.dir, lossesDir)
	l.gate = s.gate
	summaries := func() string { return fmt.Sprint(s.OpenLosses()) }
	before := summaries()
	err := errors.Join(l.read(), change(l), l.write())
	if summaries() != before {
		s.keeper.changed()
	}
	s.watchOpen()
	return err
}

// updateLosses drops the files that are back from the losses that pass a test.
func (s *Store) updateLosses(worthLooking func(*lossEntry) bool) error {
	return s.withLedger(func(l *ledger) (failed error) {
		for _, e := range l.all() {
			if e.Missing == 0 || !worthLooking(e) {
				continue
			}
			seen := e.look()
			missing, err := l.files(e)
			if err != nil {
				failed = errors.Join(failed, err)
				continue
			}
			missing = slices.DeleteFunc(missing, lostFile.isBack)
			if len(missing) == e.Missing && seen == e.Seen {
				continue
			}
			e.Seen = seen // If other paths are watched now, the next look may be one too many, which is safe.
			e.setFiles(missing)
			l.put(e)
		}
		return failed
	})
}

// all returns a copy of each entry, oldest first.
func (l *ledger) all() (all []*lossEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, e := range l.entries {
		all = append(all, &e)
	}
	slices.SortFunc(all, func(a, b *lossEntry) int { return cmp.Or(a.Time.Compare(b.Time), cmp.Compare(a.ID, b.ID)) })
	return all
}

func (l *ledger) list(matches func(Loss) bool) []Loss {
	list := []Loss{}
	for _, e := range l.all() {
		if matches(e.Loss) {
			list = append(list, e.Loss)
		}
	}
	return list
}

// put replaces an entry, but keeps a dismissal that came meanwhile unless more was lost.
func (l *ledger) put(e *lossEntry) {
	l.mu.Lock()
	defer l.mu.Unlock()
	known := l.entries[e.ID]
	e.Dismissed = known.Dismissed && known.Files() == e.Files()
	e.unwritten = true
	if l.entries == nil {
		l.entries = map[string]lossEntry{}
	}
	l.entries[e.ID] = *e
}

func (l *ledger) dismiss(id string) (found bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	e, found := l.entries[id]
	if found {
		e.Dismissed = true
		e.unwritten = true
		l.entries[id] = e
	}
	return found
}

// read takes the entries from the disk, but for those that are unwritten or cannot be read now.
func (l *ledger) read() (failed error) {
	names, err := os.ReadDir(l.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: %w", errLedgerUnread, err)
	}
	entries, listed := map[string]lossEntry{}, map[string]bool{}
	for _, name := range names {
		id, isEntry := strings.CutSuffix(name.Name(), entryEnding)
		if !isEntry {
			continue
		}
		listed[id] = true
		var e lossEntry
		if err := readJSON(filepath.Join(l.dir, name.Name()), &e); err != nil {
			failed = errors.Join(failed, err)
		} else if e.ID == id {
			entries[id] = e
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	for id, e := range l.entries {
		if _, read := entries[id]; e.unwritten || listed[id] && !read {
			entries[id] = e
		}
	}
	l.entries = entries
	return failed
}

func (l *ledger) files(e *lossEntry) (missing []lostFile, err error) {
	if e.pending != nil {
		return slices.Clone(e.pending), nil
	}
	err = readJSON(filepath.Join(l.dir, e.ID+filesEnding), &missing)
	return missing, err
}

func (l *ledger) write() (failed error) {
	for _, e := range l.all() {
		if !e.unwritten {
			continue
		}
		var err error
		if e.pending != nil {
			err = writeJSON(l.gate, filepath.Join(l.dir, e.ID+filesEnding), e.pending)
		}
		if err == nil {
			err = writeJSON(l.gate, filepath.Join(l.dir, e.ID+entryEnding), e)
		}
		failed = errors.Join(failed, err)
		l.mu.Lock()
		if err == nil && l.entries[e.ID].Dismissed == e.Dismissed {
			e.unwritten = false
			e.pending = nil
			l.entries[e.ID] = *e
		}
		l.mu.Unlock()
	}
	return failed
}

// remove deletes the entries that match.
func (l *ledger) remove(matches func(*lossEntry) bool) error {
	for _, e := range l.all() {
		if !matches(e) {
			continue
		}
		for _, ending := range []string{entryEnding, filesEnding} {
			if err := l.gate.Do(func() error { return os.RemoveAll(filepath.Join(l.dir, e.ID+ending)) }); err != nil {
				return err
			}
		}
		l.mu.Lock()
		delete(l.entries, e.ID)
		l.mu.Unlock()
	}
	return nil
}

func readJSON[T any](path string, into *T) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

func writeJSON[T any](gate disk.Gate, path string, value T) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return gate.Do(func() error { return files.WriteAtomic(path, text, 0o600) })
}
