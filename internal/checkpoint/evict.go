package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/tree"
)

// recent is for how long the start of a run is among the last to go.
const recent = 24 * time.Hour

// worth orders a workspace's checkpoints by how long they are kept when room is short.
type worth int

const (
	changedNothing worth = iota
	usual
	neededInTheMorning
	onlyCopy // of a lost file
	inUse
)

// candidate is a step's records, or an archive's latest state, with the room that dropping it frees.
type candidate struct {
	id      string
	records []*record
	worth   worth
	frees   int64
}

// payer is an archive that may give up room. It gives up its candidates in their order, since
// an object is freed only with the last one that needs it.
type payer struct {
	archive
	size       int64 // of what is left in it
	garbage    int64
	candidates []candidate
	chosen     int
}

func (p *payer) canPay(most worth) bool {
	return p.chosen < len(p.candidates) && p.candidates[p.chosen].worth <= most
}

func (p *payer) pay() (freed int64) {
	freed = p.candidates[p.chosen].frees
	p.chosen++
	p.size -= freed
	return freed
}

// eviction chooses what to drop. It touches no disk.
type eviction struct {
	payers []*payer
	freed  int64
	order  []*payer // one for each candidate chosen
}

// free chooses candidates up to a worth, always from the largest archive, until goal bytes are free.
func (e *eviction) free(goal int64, most worth) {
	for e.freed < goal {
		able := slices.DeleteFunc(slices.Clone(e.payers), func(p *payer) bool { return !p.canPay(most) })
		if len(able) == 0 {
			return
		}
		largest := slices.MaxFunc(able, func(a, b *payer) int { return cmp.Compare(a.size, b.size) })
		e.freed += largest.pay()
		e.order = append(e.order, largest)
	}
}

// spare gives back what was chosen in vain, because a later choice freed enough without it.
func (e *eviction) spare(goal int64) {
	for _, p := range slices.Backward(e.order) {
		if last := p.candidates[p.chosen-1]; e.freed-last.frees >= goal {
			p.chosen--
			p.size += last.frees
			e.freed -= last.frees
		}
	}
	e.order = nil
}

// choose frees goal bytes with candidates up to a worth, and reports whether it could.
func (e *eviction) choose(goal int64, most worth) bool {
	e.free(goal, min(most, neededInTheMorning))
	e.free(goal, most)
	e.spare(goal)
	return e.freed >= goal
}

// makeRoom drops checkpoints until wanted bytes fit. If they could never fit it
// returns false, and drops only as many as a limit that was lowered demands.
func (s *Store) makeRoom(ctx context.Context, limits Limits, how need, wanted int64) bool {
	wanted += min(limits.MaxSize/64, 1<<20) // The listings and the record come on top.
	s.usage.forget()
	inStore, onDisk := s.rooms(limits, how)
	// A file that still exists is not worth the only copy of one that does not, and others have filled the disk.
	most := onlyCopy
	switch {
	case wanted > onDisk && how == bulky:
		return false
	case wanted > onDisk:
		most = usual
	case how == bulky:
		most = neededInTheMorning
	}
	payers := s.payers(ctx)
	e := newEviction(payers)
	fits := e.choose(wanted-min(inStore, onDisk), most)
	if !fits {
		size, _ := s.Size()
		if size <= limits.MaxSize {
			return false
		}
		e = newEviction(payers)
		e.choose(size-limits.MaxSize, onlyCopy)
	}
	// Pruning is slow, so those who pay anyway add a margin, but only of what is least missed.
	e.payers = slices.DeleteFunc(slices.Clone(payers), func(p *payer) bool { return p.chosen == 0 })
	if wanted <= onDisk {
		e.free(e.freed+limits.MaxSize/10, usual)
		e.spare(e.freed)
	}
	for _, p := range payers {
		drop := map[string]bool{}
		for _, c := range p.candidates[:p.chosen] {
			drop[c.id] = true
		}
		if len(drop) > 0 || p.garbage > 0 { // The next try at saving tells whether there is room.
			s.logFailure("making room", p.prune(ctx, drop))
		}
	}
	return fits
}

func newEviction(payers []*payer) *eviction {
	e := &eviction{payers: payers}
	for _, p := range payers {
		for ; p.chosen > 0; p.chosen-- {
			p.size += p.candidates[p.chosen-1].frees
		}
		e.freed += p.garbage
	}
	return e
}

// payers leaves out the archives that cannot be pruned.
func (s *Store) payers(ctx context.Context) (payers []*payer) {
	archives, err := s.archives()
	if err != nil {
		s.logFailure("making room", err)
		return nil
	}
	for _, a := range archives {
		p, err := a.payer(ctx)
		if err != nil {
			a.notePruning(err)
			s.logFailure("making room", err)
			continue
		}
		payers = append(payers, p)
	}
	return payers
}

func (a archive) payer(ctx context.Context) (*payer, error) {
	unlock, err := a.store.lock(ctx, a.key, shared)
	if err != nil {
		return nil, err
	}
	defer unlock()
	records, _, err := a.soundRecords()
	if err != nil {
		return nil, err
	}
	candidates := a.rank(records)
	store, err := a.loadedObjects()
	if err != nil {
		return nil, err
	}
	defer store.Close()
	// Each counts only what the worthier ones lack.
	marker := tree.NewMarker(store)
	for i := range slices.Backward(candidates) {
		c, marked := &candidates[i], marker.Size
		for _, r := range c.records {
			if err := r.mark(marker); err != nil {
				return nil, err
			}
			c.frees += int64(len(r.line()))
		}
		c.frees += marker.Size - marked
	}
	if !a.upkeep().accepts(marker.Damaged) {
		return nil, fmt.Errorf("a listing cannot be read: %w", objects.ErrDamaged)
	}
	return &payer{archive: a, size: marker.Size, garbage: max(store.Total()-marker.Size, 0), candidates: candidates}, nil
}

// rank orders an archive's steps and its latest state, the first to go first.
func (a archive) rank(records []*record) (candidates []candidate) {
	lost := map[string]worth{}
	for _, l := range a.losses() {
		if l.NoCopy < l.Missing && l.IsOpen() {
			lost[l.ID] = onlyCopy
		} else if l.NoCopy < l.Missing {
			lost[l.ID] = neededInTheMorning
		}
	}
	started, places := map[string]bool{"": true}, map[string]int{}
	for _, r := range records {
		id := r.stepID()
		if _, known := places[id]; !known {
			places[id] = len(candidates)
			candidates = append(candidates, candidate{id: id, worth: lost[id]})
		}
		c := &candidates[places[id]]
		c.records = append(c.records, r)
		c.worth = max(c.worth, a.worthOf(r, !started[r.Run]))
		started[r.Run] = true
	}
	if roots := a.head().Roots; len(roots) > 0 {
		c := candidate{id: headID, records: []*record{{Before: roots}}, worth: usual}
		if a.isInUse() {
			c.worth = inUse
		}
		candidates = append(candidates, c)
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.worth, b.worth) })
	return candidates
}

func (a archive) worthOf(r *record, startsRun bool) worth {
	switch {
	case a.isOwned(r):
		return inUse
	case exists(a.unjudgedFile(r.ID)):
		return onlyCopy
	case r.LargeLoss && r.Deleted > 0, startsRun && time.Since(r.Time) < recent:
		return neededInTheMorning
	case r.IsEmpty():
		return changedNothing
	}
	return usual
}
