package checkpoint

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/tree"
)

// Health is what Check found.
type Health struct {
	Workspaces, Checkpoints int
	Size                    int64
	// Damaged are the ids of the checkpoints that cannot be restored whole.
	Damaged []string
	// UnreadableLines counts the records that were overwritten. While there is one, its workspace is not pruned.
	UnreadableLines int
	// Problems say in whole sentences that the store cannot be written, or that a workspace's disk is nearly full.
	Problems []string
}

// Check reads every object that a checkpoint needs, and compares it with its hash.
// If ctx ends first, it returns what it has found so far with the error.
func (s *Store) Check(ctx context.Context) (health Health, err error) {
	archives, err := s.archives()
	if err != nil {
		return health, err
	}
	if health.Size, err = s.Size(); err != nil {
		return health, err
	}
	health.Workspaces = len(archives)
	if exists(s.dir) {
		health.Problems = append(health.Problems, s.storeProblem())
	}
	for _, a := range archives {
		health.Problems = append(health.Problems, s.workspaceDiskProblem(a.workspace()))
	}
	health.Problems = slices.DeleteFunc(health.Problems, func(text string) bool { return text == "" })
	for _, a := range archives {
		err = errors.Join(err, a.check(ctx, &health))
	}
	return health, err
}

func (a archive) check(ctx context.Context, health *Health) error {
	records, unreadable, err := a.soundRecords()
	if err != nil && !isDamage(err) {
		return err
	}
	health.Checkpoints += countSteps(records)
	health.UnreadableLines += unreadable
	unlock, err := a.store.lock(ctx, a.key, shared)
	if err != nil {
		return err
	}
	defer unlock()
	if records, _, err = a.records(""); err != nil { // Some may have been pruned before the lock was taken.
		return err
	}
	store, err := a.loadedObjects()
	if err != nil {
		return err
	}
	defer store.Close()
	c := checker{store, map[objects.Hash]error{}}
	for _, r := range records {
		var err error
		for _, saved := range slices.Concat(r.Before, r.After) {
			err = errors.Join(err, c.check(ctx, saved.top()))
		}
		if err != nil && !isDamage(err) {
			return err
		}
		if err != nil && !slices.Contains(health.Damaged, r.stepID()) {
			health.Damaged = append(health.Damaged, r.stepID())
		}
	}
	return nil
}

// countSteps counts the checkpoints that are listed by default.
func countSteps(records []*record) (count int) {
	for _, r := range records {
		if r.stepID() == r.ID && r.Kind != KindOther {
			count++
		}
	}
	return count
}

// Repair gives up the records and the copies that are damaged, so that pruning can go on. All that can be
// read stays. It returns the workspaces that had damage.
func (s *Store) Repair(ctx context.Context) (workspaces []string, err error) {
	archives, err := s.archives()
	if err != nil {
		return nil, err
	}
	for _, a := range archives {
		repaired, failed := a.repair(ctx)
		if repaired {
			workspaces = append(workspaces, nameOf(a.workspace()))
		}
		err = errors.Join(err, failed)
	}
	return workspaces, err
}

func (a archive) repair(ctx context.Context) (repaired bool, err error) {
	unlock, err := a.lockAlone(ctx, time.Minute)
	if err != nil {
		return false, err
	}
	defer unlock()
	records, unreadable, err := a.soundRecords()
	if err != nil && !isDamage(err) {
		return false, err
	}
	store, err := a.loadedObjects()
	if err != nil {
		return false, err
	}
	defer store.Close()
	marker, err := markAll(store, records, a.head())
	if err != nil {
		return false, err
	}
	notes, damaged := a.upkeep(), slices.Concat(marker.Damaged, store.Rotten())
	if unreadable == 0 && notes.accepts(damaged) {
		return false, nil
	}
	notes.GivenUp = damaged
	notes.Repaired = time.Now()
	if unreadable == 0 {
		return true, a.setUpkeep(notes)
	}
	records = slices.DeleteFunc(records, (*record).lacksTree)
	// The damaged line may have been any run's.
	notes.PrunedUntil = notes.Repaired
	for _, r := range records {
		r.Thinned = r.Run != ""
	}
	if err := a.setUpkeep(notes); err != nil {
		return false, err
	}
	if err := a.setRecords(records); err != nil {
		return false, err
	}
	return true, a.loseCopies("its checkpoint was damaged", func(e *lossEntry, _ lostFile) bool {
		return !slices.ContainsFunc(records, func(r *record) bool { return r.stepID() == e.ID })
	})
}

// checker reads each file and folder once, however many checkpoints share it.
type checker struct {
	store *objects.Store
	found map[objects.Hash]error
}

func (c checker) check(ctx context.Context, entry tree.Meta) error {
	err, known := c.found[entry.Hash]
	if known || entry.Hash.IsZero() || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	reader := tree.NewReader(c.store)
	if entry.Kind.HasContent() {
		err = reader.Copy(io.Discard, entry)
	} else {
		var children []tree.Entry
		children, err = reader.List(entry)
		for _, child := range children {
			if failed := c.check(ctx, child.Meta); failed != nil { // It goes on, so that all damage is marked.
				err = failed
			}
		}
	}
	c.found[entry.Hash] = err
	return err
}
