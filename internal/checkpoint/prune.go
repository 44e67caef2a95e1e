package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/history"
	"yesman/internal/platform/files"
)

const (
	// headID stands for an archive's latest state among the ids to prune.
	headID = "head"
	// pruneWait is how long pruning waits for those who save or read in an archive.
	pruneWait = 2 * time.Second
)

func isDamage(err error) bool { return errors.Is(err, objects.ErrDamaged) }

func (a archive) lockAlone(ctx context.Context, wait time.Duration) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	unlock, err = a.store.lock(ctx, a.key, exclusive)
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("the checkpoints of %s are in use: %w", nameOf(a.workspace()), err)
	}
	return unlock, err
}

// prune drops steps to make room.
func (a archive) prune(ctx context.Context, steps map[string]bool) error {
	return a.drop(ctx, steps, "the copy was dropped to stay within undo.max_size")
}

// drop drops steps, and then deletes the objects that nothing else needs. It does nothing while a
// record or a listing is damaged, since what that names is not known. why is told if a lost file's copy goes.
func (a archive) drop(ctx context.Context, drop map[string]bool, why string) (err error) {
	unlock, err := a.lockAlone(ctx, pruneWait)
	if err != nil {
		return err
	}
	defer unlock()
	defer a.store.usage.forget()
	defer func() { a.notePruning(err) }()
	records, _, err := a.soundRecords()
	if err != nil {
		return err
	}
	notes, h := a.upkeep(), a.head()
	kept := without(records, drop, &notes)
	if drop[headID] && !a.isInUse() {
		h.Roots = nil
	}
	tell := func() {
		a.store.logFailure("noting that copies went", a.loseCopies(why, func(e *lossEntry, _ lostFile) bool { return drop[e.ID] }))
	}
	if len(kept)+len(h.Roots) == 0 {
		tell()
		return a.remove()
	}
	store, err := a.loadedObjects()
	if err != nil {
		return err
	}
	defer store.Close()
	marker, err := markAll(store, kept, h)
	if err != nil {
		return err
	}
	if !notes.accepts(marker.Damaged) {
		return fmt.Errorf("a listing cannot be read: %w", objects.ErrDamaged)
	}
	if len(drop) > 0 {
		// The gap is noted before it is made.
		if err := a.setUpkeep(notes); err != nil {
			return err
		}
		if err := a.setRecords(kept); err != nil {
			return err
		}
		tell()
		if err := a.setHead(h); err != nil {
			return err
		}
	}
	a.removeLeftovers()
	store.PackSize = h.Limits.packSize()
	return store.Sweep(ctx, marker.Live)
}

func markAll(store *objects.Store, records []*record, h head) (*tree.Marker, error) {
	marker := tree.NewMarker(store)
	for _, r := range slices.Concat(records, []*record{{Before: h.Roots}}) {
		if err := r.mark(marker); err != nil {
			return nil, err
		}
	}
	return marker, nil
}

func (r *record) mark(marker *tree.Marker) (err error) {
	for _, saved := range slices.Concat(r.Before, r.After) {
		err = errors.Join(err, marker.Mark(saved.top()))
	}
	return err
}

// without notes each gap that it makes, in the rest of its run and for the whole line, so that no undo takes a part for the whole.
func without(records []*record, drop map[string]bool, notes *upkeep) (kept []*record) {
	thinned := map[string]bool{}
	for _, r := range records {
		if !drop[r.stepID()] {
			kept = append(kept, r)
		} else if !r.IsEmpty() && r.Kind != KindOther && r.Undoes == "" {
			thinned[r.Run] = true
			notes.PrunedUntil = slices.MaxFunc([]time.Time{notes.PrunedUntil, r.Time}, time.Time.Compare)
		}
	}
	for _, r := range kept {
		r.Thinned = r.Thinned || r.Run != "" && thinned[r.Run]
	}
	return kept
}

func (a archive) setRecords(records []*record) error {
	var lines bytes.Buffer
	for _, r := range records {
		lines.Write(r.line()[1:])
	}
	return a.store.gate.Do(func() error { return files.WriteAtomic(filepath.Join(a.dir, recordsFile), lines.Bytes(), 0o600) })
}

// removeLeftovers deletes the temporary files and the locks of processes that were killed.
func (a archive) removeLeftovers() {
	names, _ := os.ReadDir(a.dir)
	for _, file := range names {
		if name := file.Name(); !file.IsDir() && name != recordsFile && name != headFile && name != upkeepFile {
			_ = os.Remove(filepath.Join(a.dir, name))
		}
	}
	locks, _ := os.ReadDir(filepath.Join(a.store.dir, locksDir))
	for _, lock := range locks {
		// A new lock's file exists for a moment before it is held.
		if info, err := lock.Info(); err == nil && strings.HasPrefix(lock.Name(), a.key+".") && time.Since(info.ModTime()) > time.Minute && !a.store.isLocked(lock.Name()) {
			_ = os.Remove(a.store.lockFile(lock.Name()).Path())
		}
	}
}

// remove deletes the records first, so that none outlives its objects.
func (a archive) remove() error {
	a.removeLeftovers()
	for _, name := range []string{recordsFile, headFile, ""} {
		if err := a.store.gate.Do(func() error { return os.RemoveAll(filepath.Join(a.dir, name)) }); err != nil {
			return err
		}
	}
	return nil
}

// Forget deletes all copies of one workspace, named as in Filter, and its losses. It returns its path, and how many checkpoints it had.
func (s *Store) Forget(ctx context.Context, workspace string) (path string, count int, err error) {
	archives, err := s.archives()
	if err != nil {
		return "", 0, err
	}
	archives = slices.DeleteFunc(archives, func(a archive) bool { return !history.IsWorkspace(a.workspace(), workspace) })
	var paths []string
	for _, a := range archives {
		paths = append(paths, a.workspace())
	}
	switch len(archives) {
	case 0:
		return "", 0, fmt.Errorf("no workspace %q has checkpoints", workspace)
	case 1:
	default:
		return "", 0, fmt.Errorf("%q names several workspaces; give one of %s", workspace, strings.Join(paths, ", "))
	}
	a := archives[0]
	unlock, err := a.lockAlone(ctx, time.Minute)
	if err != nil {
		return "", 0, err
	}
	defer unlock()
	defer s.usage.forget()
	records, _, _ := a.records("") // They go even if they cannot be counted.
	if err := a.remove(); err != nil {
		return "", 0, err
	}
	return paths[0], countSteps(records), s.withLedger(func(l *ledger) error {
		return l.remove(func(e *lossEntry) bool { return e.Archive == a.key })
	})
}
