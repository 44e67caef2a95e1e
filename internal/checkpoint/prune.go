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

	"yesman/internal/checkpoint/tree"
	"yesman/internal/history"
	"yesman/internal/platform/files"
)

const (
	// headID stands for an archive's latest state among the ids to prune.
	headID = "head"
	// pruneWait is how long pruning waits for those who save or read in an archive.
	pruneWait = 2 * time.Second
	// mergeAt is the number of small packs that are worth merging.
	mergeAt = 32
)

// Prune deletes the checkpoints that are past their time, in every workspace.
func (s *Store) Prune(ctx context.Context) error {
	archives, err := s.archives()
	if err != nil {
		return err
	}
	oldest := time.Now().Add(-newestLimits(archives).Keep)
	for _, a := range archives {
		err = errors.Join(err, a.expire(ctx, oldest))
	}
	return err
}

// newestLimits returns those of the latest save in any workspace, since undo.keep holds for the whole store.
func newestLimits(archives []archive) Limits {
	newest := head{Limits: Limits{}.withDefaults()}
	for _, a := range archives {
		if h := a.head(); h.LimitsRead.After(newest.LimitsRead) {
			newest = h
		}
	}
	return newest.Limits
}

func (a archive) expire(ctx context.Context, oldest time.Time) error {
	records, _, err := a.records("")
	if err != nil {
		return err
	}
	h := a.head()
	drop := map[string]bool{}
	for _, r := range records {
		if r.Time.Before(oldest) && !a.isOwned(r) {
			drop[r.ID] = true
		}
	}
	if len(h.Roots) > 0 && !slices.ContainsFunc(h.Roots, func(r root) bool { return r.Looked.After(oldest) }) && !a.isInUse() {
		drop[headID] = true
	}
	if len(drop) == 0 && len(records)+len(h.Roots) > 0 && a.objects().SmallPacks(h.Limits.packSize()) < mergeAt {
		return nil
	}
	return a.prune(ctx, drop)
}

func (a archive) lockAlone(ctx context.Context, wait time.Duration) (unlock func(), err error) {
	ctx, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	return a.store.lock(ctx, a.key, exclusive)
}

// prune drops checkpoints, and then deletes the objects that none of the others needs.
func (a archive) prune(ctx context.Context, drop map[string]bool) error {
	unlock, err := a.lockAlone(ctx, pruneWait)
	if err != nil {
		return err
	}
	defer unlock()
	defer a.store.usage.forget()
	records, _, err := a.records("")
	if err != nil {
		return err
	}
	records, h := without(records, drop), a.head()
	if drop[headID] {
		h.Roots = nil
	}
	if len(records)+len(h.Roots) == 0 {
		return a.remove()
	}
	if len(drop) > 0 {
		if err := errors.Join(a.setRecords(records), a.setHead(h)); err != nil {
			return err
		}
	}
	store, err := a.loadedObjects()
	if err != nil {
		return err
	}
	defer store.Close()
	store.PackSize = h.Limits.packSize()
	marker := tree.NewMarker(store)
	for _, r := range append(records, &record{Before: h.Roots}) {
		if err := r.mark(marker); err != nil {
			return err
		}
	}
	a.removeLeftovers()
	return store.Sweep(ctx, marker.Live)
}

func (r *record) mark(marker *tree.Marker) (err error) {
	for _, saved := range slices.Concat(r.Before, r.After) {
		err = errors.Join(err, marker.Mark(saved.top()))
	}
	return err
}

// without also notes in the remaining checkpoints of a run that it can no longer be undone whole.
func without(records []*record, drop map[string]bool) []*record {
	thinned := map[string]bool{}
	records = slices.DeleteFunc(records, func(r *record) bool {
		thinned[r.Run] = thinned[r.Run] || drop[r.ID] && !r.IsEmpty()
		return drop[r.ID]
	})
	for _, r := range records {
		r.Thinned = r.Thinned || r.Run != "" && thinned[r.Run]
	}
	return records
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
	files, _ := os.ReadDir(a.dir)
	for _, file := range files {
		if name := file.Name(); !file.IsDir() && name != recordsFile && name != headFile {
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

// Forget deletes all copies of one workspace, named as in Filter. It returns its path, and how many checkpoints it had.
func (s *Store) Forget(ctx context.Context, workspace string) (path string, count int, err error) {
	archives, err := s.archives()
	if err != nil {
		return "", 0, err
	}
	var paths []string
	archives = slices.DeleteFunc(archives, func(a archive) bool {
		path = a.head().Workspace
		records, _, _ := a.records("")
		if len(records) > 0 {
			path = records[0].Workspace
		}
		if !history.IsWorkspace(path, workspace) {
			return true
		}
		paths, count = append(paths, path), len(records)
		return false
	})
	switch len(archives) {
	case 0:
		return "", 0, fmt.Errorf("no workspace %q has checkpoints", workspace)
	case 1:
	default:
		return "", 0, fmt.Errorf("%q names several workspaces; give one of %s", workspace, strings.Join(paths, ", "))
	}
	unlock, err := archives[0].lockAlone(ctx, time.Minute)
	if err != nil {
		return "", 0, fmt.Errorf("its checkpoints are in use: %w", err)
	}
	defer unlock()
	defer s.usage.forget()
	return paths[0], count, archives[0].remove()
}
