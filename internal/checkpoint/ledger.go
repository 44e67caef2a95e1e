package checkpoint

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"yesman/internal/checkpoint/disk"
	"yesman/internal/checkpoint/loss"
	"yesman/internal/platform/files"
)

const (
	// lossesDir is beside the archives, since a loss outlives its checkpoint.
	lossesDir = "losses"
	// Each loss has a small file, and one that lists what is still missing.
	entryEnding = ".json"
	filesEnding = ".files"
	mostNames   = 10
)

// lostFile is a file that is still missing.
type lostFile struct {
	loss.File
	Path exactText `json:"path"`
}

func (f lostFile) isBack() bool {
	f.File.Path = string(f.Path)
	return f.IsBack()
}

// weight orders the files by how much the person must hear of them.
func (f lostFile) weight() int {
	switch {
	case f.NoCopy:
		return 2
	case f.Kind != loss.Ordinary:
		return 1
	}
	return 0
}

// lossEntry is a loss as the ledger keeps it.
type lossEntry struct {
	Loss
	Archive      string    `json:"archive"`
	Base         exactText `json:"base"` // what Names are relative to
	Repositories int       `json:"repositories,omitempty"`
	// InRun is the run's sum, if that is what made this loss serious.
	InRun   int  `json:"in_run,omitempty"`
	Unasked bool `json:"unasked,omitempty"`
	// CopyWent says why copies that there were are gone.
	CopyWent string `json:"copy_went,omitempty"`
	// Watched are the paths of Names, and Seen is how they looked last.
	Watched []exactText `json:"watched"`
	Seen    string      `json:"seen"`

	// unwritten is set while the disk lacks this entry, and pending then holds its files if they are new too.
	unwritten bool
	pending   []lostFile
}

// setFiles takes the files that are missing now.
func (e *lossEntry) setFiles(missing []lostFile) {
	slices.SortFunc(missing, func(a, b lostFile) int { return cmp.Or(b.weight()-a.weight(), cmp.Compare(a.Path, b.Path)) })
	e.pending = append([]lostFile{}, missing...)
	e.Missing = len(missing)
	e.NoCopy = 0
	e.Names, e.Watched = []string{}, nil
	for _, f := range missing {
		if f.NoCopy {
			e.NoCopy++
		}
		if len(e.Names) < mostNames {
			e.Names = append(e.Names, e.nameOf(string(f.Path)))
			e.Watched = append(e.Watched, f.Path)
		}
	}
	e.Summary = e.summary()
}

func (e *lossEntry) nameOf(path string) string {
	if rest, err := filepath.Rel(string(e.Base), path); err == nil && e.Base != "" {
		path = rest
	}
	return filepath.ToSlash(path)
}

// look describes the watched paths as they are on the disk.
func (e *lossEntry) look() (seen string) {
	for _, path := range e.Watched {
		if info, err := os.Lstat(string(path)); err == nil {
			seen += fmt.Sprint(info.Size(), info.ModTime().UnixNano(), ";")
		}
	}
	return seen
}

// mayBeBack looks at a few files only, however many were lost.
func (e *lossEntry) mayBeBack() bool { return e.look() != e.Seen }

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
	l.dir, l.gate = filepath.Join(s.dir, lossesDir), s.gate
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

func (l *ledger) read() error {
	names, err := os.ReadDir(l.dir)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	entries := map[string]lossEntry{}
	for _, name := range names {
		if !strings.HasSuffix(name.Name(), entryEnding) {
			continue
		}
		var e lossEntry
		failed := readJSON(filepath.Join(l.dir, name.Name()), &e)
		if failed == nil {
			entries[e.ID] = e
		}
		err = errors.Join(err, failed)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	maps.DeleteFunc(l.entries, func(_ string, e lossEntry) bool { return !e.unwritten && err == nil })
	for id, e := range l.entries {
		if _, read := entries[id]; e.unwritten || !read {
			entries[id] = e
		}
	}
	l.entries = entries
	return err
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
