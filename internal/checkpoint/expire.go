package checkpoint

import (
	"context"
	"errors"
	"slices"
	"time"
)

const (
	// lastRuns is how many of a workspace's runs outlast undo.keep, unless that was shortened.
	lastRuns = 3
	// mergeAt is the number of small packs that are worth merging.
	mergeAt = 32
)

// Prune deletes the checkpoints that are past their time in every workspace, and
// those that a lowered undo.max_size has no room for. It does nothing before SetLimits.
func (s *Store) Prune(ctx context.Context) error {
	limits := s.keeper.limitsInForce()
	if limits == nil {
		return nil
	}
	archives, err := s.archives()
	if err != nil || len(archives) == 0 {
		return err
	}
	var due time.Time
	for _, a := range archives {
		oldest, failed := a.expire(ctx, *limits)
		err = errors.Join(err, failed)
		if next := oldest.Add(limits.Keep); limits.isStrict() && !oldest.IsZero() && (due.IsZero() || next.Before(due)) {
			due = next
		}
	}
	s.pruneAt(due, min(max(limits.Keep, time.Second), time.Minute)) // Checkpoints that expire close together go together.
	if size, _ := s.Size(); size > limits.MaxSize {
		s.makeRoom(ctx, *limits, ordinary, 0)
	}
	return errors.Join(err, s.forgetClosedLosses(time.Now().Add(-limits.Keep)))
}

// isStrict reports whether the person has asked for copies to go sooner than by default.
func (l Limits) isStrict() bool { return l.Keep < Limits{}.withDefaults().Keep }

// expire drops what is past its time, and returns the time of the oldest thing that the archive may still hold.
func (a archive) expire(ctx context.Context, limits Limits) (oldest time.Time, err error) {
	records, _, err := a.soundRecords()
	if err != nil {
		a.notePruning(err)
		return oldest, err
	}
	cut := time.Now().Add(-limits.Keep)
	drop := a.expired(records, cut, limits.isStrict())
	h := a.head()
	var times []time.Time
	for _, r := range records {
		if !drop[r.stepID()] {
			times = append(times, r.Time)
		}
	}
	isOld := !slices.ContainsFunc(h.Roots, func(r root) bool { return r.Looked.After(cut) })
	if len(h.Roots) > 0 && isOld && (limits.isStrict() || len(times) == 0) && !a.isInUse() {
		drop[headID] = true
	} else if len(h.Roots) > 0 {
		times = append(times, h.Roots[0].Looked)
	}
	if len(drop) > 0 || len(records)+len(h.Roots) == 0 || a.objects().SmallPacks(limits.packSize()) >= mergeAt {
		err = a.drop(ctx, drop, "the copy was older than undo.keep")
	}
	if err != nil && !isDamage(err) {
		return cut, err
	}
	if len(times) > 0 {
		oldest = slices.MinFunc(times, time.Time.Compare)
	}
	return oldest, err
}

// expired returns the steps from before cut. Unless it is strict, it drops a run
// only whole, and spares the last runs, all since them, and each run with an open loss.
func (a archive) expired(records []*record, cut time.Time, strict bool) map[string]bool {
	spared := map[string]bool{}
	if !strict {
		for _, l := range a.losses() {
			spared[l.Run] = spared[l.Run] || l.IsOpen() && l.NoCopy < l.Missing
		}
		cut = slices.MinFunc([]time.Time{cut, startOfLastRuns(records, cut)}, time.Time.Compare)
		for _, r := range records {
			spared[r.Run] = spared[r.Run] || !r.Time.Before(cut)
		}
	}
	drop := map[string]bool{}
	for _, r := range records {
		if r.Time.Before(cut) && (r.Run == "" || !spared[r.Run]) {
			drop[r.stepID()] = true
		}
	}
	for _, r := range records {
		if a.isOwned(r) {
			delete(drop, r.stepID())
		}
	}
	return drop
}

// startOfLastRuns returns when the oldest of the last runs began, or otherwise if there is none. A run that changed nothing does not count.
func startOfLastRuns(records []*record, otherwise time.Time) time.Time {
	last, start := map[string]bool{}, otherwise
	for _, r := range slices.Backward(records) {
		if r.Run != "" && r.Undoes == "" && !r.IsEmpty() && len(last) < lastRuns {
			last[r.Run] = true
		}
	}
	for _, r := range records {
		if last[r.Run] && r.Time.Before(start) {
			start = r.Time
		}
	}
	return start
}

// losses returns the archive's, as the disk has them.
func (a archive) losses() (found []*lossEntry) {
	a.store.logFailure("reading the losses", a.store.withLedger(func(l *ledger) error {
		found = slices.DeleteFunc(l.all(), func(e *lossEntry) bool { return e.Archive != a.key })
		return nil
	}))
	return found
}

// forgetClosedLosses deletes the old losses that no longer need the person.
func (s *Store) forgetClosedLosses(cut time.Time) error {
	return s.withLedger(func(l *ledger) error {
		return l.remove(func(e *lossEntry) bool { return !e.IsOpen() && e.Time.Before(cut) })
	})
}
