package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/history"
	"yesman/internal/platform/deadline"
)

const (
	// nearlyFull is the free space under which a workspace's disk is a problem.
	nearlyFull = 500e6
	// diskTime bounds the wait for a disk's free space, since a workspace may be on a server that is gone.
	diskTime = 5 * time.Second
	// checkBudget is how many bytes are checked after each run.
	checkBudget = 64 << 20

	storeSubject = "checkpoints"
	repairStep   = "run 'yesman checkpoints --repair'"
)

// noteSave raises or ends the problems that a save shows. err is the save's, or errNoRoom if it left files out for want of room.
func (a archive) noteSave(workspace string, err error) {
	s := a.store
	if text := s.workspaceDiskProblem(workspace); text != "" {
		// The margin keeps a disk that hovers at the mark from being told of again and again.
		s.raise("disk of "+a.key, text, func() bool { return !s.hasLess(workspace, 2*nearlyFull) })
	}
	if err == nil {
		s.resolve("room for " + a.key)
		if s.hasLess(s.dir, leastFree) { // A save that found nothing new does not notice.
			s.raiseStoreProblem()
		}
		return
	}
	if _, calm := errors.AsType[*UnavailableError](err); calm || errors.Is(err, context.Canceled) {
		return
	}
	s.logFailure("saving a workspace", fmt.Errorf("%s: %w", nameOf(workspace), err))
	isOfStore := s.raiseStoreProblem()
	if !isOfStore && errors.Is(err, errNoRoom) {
		s.raise("room for "+a.key, fmt.Sprintf("Some files in %s have no copy: %v.", nameOf(workspace), err), nil)
	}
}

// raiseStoreProblem reports whether there is one.
func (s *Store) raiseStoreProblem() bool {
	text := s.storeProblem()
	if text != "" {
		s.raise(storeSubject, text, func() bool { return s.storeProblem() == "" })
	}
	return text != ""
}

func nameOf(workspace string) string {
	if workspace == "" {
		return history.GlobalName
	}
	return workspace
}

func (s *Store) hasLess(path string, bytes int64) bool {
	free, err := deadline.Within(context.Background(), diskTime, func(context.Context) (int64, error) { return s.freeSpace(path) })
	return err == nil && free < bytes
}

func (s *Store) workspaceDiskProblem(workspace string) string {
	if workspace == "" || !s.hasLess(workspace, nearlyFull) {
		return ""
	}
	return fmt.Sprintf("The disk that holds %s has less than %s free, so an agent's writes or an undo may fail. Free some space.",
		workspace, humanize.Bytes(nearlyFull))
}

// storeProblem tries a write, and says why nothing can be saved if that is so.
func (s *Store) storeProblem() string {
	if s.hasLess(s.dir, leastFree) {
		return fmt.Sprintf("Nothing new can be saved for undo: the disk that holds %s has less than %s free. Free some space.",
			s.dir, humanize.Bytes(leastFree))
	}
	probe := filepath.Join(s.dir, "probe."+newID())
	defer os.Remove(probe)
	err := s.create()
	if err == nil {
		err = s.gate.Append(probe, make([]byte, 4096))
	}
	if err == nil {
		return ""
	}
	if failed, is := errors.AsType[*fs.PathError](err); is {
		err = failed.Err
	}
	return fmt.Sprintf("Nothing can be saved for undo, since %s cannot be written: %v.", s.dir, err)
}

// checkSome reads the next part of the archive's objects. What is damaged is marked, so that the next save stores it afresh.
func (a archive) checkSome(ctx context.Context) error {
	if !exists(a.dir) {
		return nil
	}
	unlock, err := a.store.lock(ctx, a.key, shared)
	if err != nil {
		return err
	}
	defer unlock()
	store, err := a.loadedObjects()
	if err != nil {
		return err
	}
	defer store.Close()
	notes := a.upkeep()
	next, err := store.Verify(ctx, notes.Checked, checkBudget)
	if next != notes.Checked {
		notes.Checked = next
		err = errors.Join(err, a.setUpkeep(notes))
	}
	rotten := store.Rotten()
	if notes.accepts(rotten) {
		a.store.resolve("copies in " + a.key)
		return err
	}
	a.raiseDamage("copies in ", fmt.Sprintf("Some saved copies of %s are damaged, which may mean that the disk is failing. "+
		"Files that still exist are saved afresh at the next run. 'yesman doctor' names the checkpoints; to give up the damaged copies, %s.",
		nameOf(a.workspace()), repairStep))
	return errors.Join(err, a.loseCopies("the saved copy is damaged", func(_ *lossEntry, f lostFile) bool { return slices.Contains(rotten, f.Hash) }))
}

// raiseDamage lists a problem until the archive has been repaired or forgotten, which another process may do.
func (a archive) raiseDamage(subject, text string) {
	repaired := a.upkeep().Repaired
	a.store.raise(subject+a.key, text, func() bool { return !exists(a.dir) || !a.upkeep().Repaired.Equal(repaired) })
}

// notePruning raises or ends the problem of an archive that damage keeps from being pruned.
func (a archive) notePruning(err error) {
	if errors.Is(err, objects.ErrDamaged) {
		a.raiseDamage("records of ", fmt.Sprintf("A checkpoint of %s is damaged, so none of its checkpoints is dropped and the store may fill up. "+
			"To give up what is damaged and keep the rest, %s.", nameOf(a.workspace()), repairStep))
	} else if err == nil {
		a.store.resolve("records of " + a.key)
	}
}
