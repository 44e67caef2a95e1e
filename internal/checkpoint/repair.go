package checkpoint

import (
	"context"
	"errors"
	"slices"
	"time"
)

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
			workspaces = append(workspaces, a.workspace())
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
	_, causes, err := checkAll(ctx, store, records)
	if err != nil {
		return false, err
	}
	marker, err := markAll(store, records, a.head())
	if err != nil {
		return false, err
	}
	notes, damaged := a.upkeep(), slices.Concat(causes, marker.Damaged, store.Rotten())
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
