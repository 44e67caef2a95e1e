package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
)

// interval is what lies between the line's latest state and a look, for each root.
type interval struct {
	from, to    []saved
	differences [][]tree.Difference
	// walked is set if every name was looked at, and isFirst if a root had no state before.
	walked, isFirst bool
}

// looked is when the oldest of the earlier states was last walked.
func (iv interval) looked() (oldest time.Time) {
	for i, state := range iv.from {
		if i == 0 || state.Looked.Before(oldest) {
			oldest = state.Looked
		}
	}
	return oldest
}

// lookAt saves the line's roots as they are now, and leaves the tip where it is.
func (s *saver) lookAt(ctx context.Context, roots []root, how effort) (interval, error) {
	iv := interval{walked: !how.namesOnly || !s.line.hasAll(roots)}
	s.refusal = nil
	s.largeRefusal = nil
	for _, r := range roots {
		from, known := s.tipOf(r)
		r.Tree, r.Mode, r.Looked = from.Tree, from.Mode, from.Looked
		var to saved
		var differences []tree.Difference
		var err error
		if iv.walked {
			to, err = s.save(ctx, r, how)
		} else {
			to, differences, err = s.saveNames(ctx, from, how)
		}
		if err != nil {
			return interval{}, err
		}
		if !known {
			from = to
			iv.isFirst = true
		}
		if iv.walked {
			differences = tree.Differences(from.entry, to.entry, nil)
		}
		iv.from = append(iv.from, from)
		iv.to = append(iv.to, to)
		iv.differences = append(iv.differences, differences)
	}
	return iv, nil
}

// graft returns a state with some of its differences from another made.
func (s *saver) graft(base, source saved, differences []tree.Difference) (saved, error) {
	top, err := tree.Graft(s.objects, base.entry, source.entry, differences)
	if err != nil {
		return saved{}, err
	}
	base.entry = top
	base.Tree = top.Hash
	base.Mode = top.Mode
	return base, nil
}

// record takes the line through an interval, with one record for each author's share, and closes the steps that are over.
func (s *saver) record(ctx context.Context, iv interval, authors []*author) error {
	s.objects.Reserve = s.reserveForListings
	for _, state := range iv.from {
		s.line.set(state.root)
	}
	roots := rootsOf(iv.to)
	if s.line.survey == nil || iv.isFirst {
		s.line.survey = surveyOf(iv.from)
	}
	shares := s.shareOut(iv, authors)
	state := iv.from
	for i, sh := range shares {
		next := iv.to
		if i < len(shares)-1 {
			var err error
			next, err = s.withShare(state, iv.to, sh)
			if err != nil {
				return err
			}
		}
		isLast := !slices.ContainsFunc(shares[i+1:], func(later *share) bool { return later.author == sh.author })
		if err := s.recordShare(ctx, sh, isLast, state, next); err != nil {
			return err
		}
		state = next
	}
	for _, now := range iv.to {
		s.moveTip(now)
	}
	if len(roots) > 0 {
		s.line.recent = roots
	}
	if iv.walked || slices.ContainsFunc(iv.differences, s.line.survey.isOutdatedBy) {
		s.line.survey = surveyOf(iv.to)
	}
	return s.closeRest(ctx, iv, authors)
}

func (s *saver) withShare(state, source []saved, sh *share) (next []saved, err error) {
	next = make([]saved, len(state))
	for i := range state {
		next[i], err = s.graft(state[i], source[i], sh.differences[i])
		if err != nil {
			return nil, err
		}
	}
	return next, nil
}

// recordShare records one share. The last of a step that is over closes its checkpoint.
func (s *saver) recordShare(ctx context.Context, sh *share, isLast bool, from, to []saved) error {
	a := sh.author
	if a == savedApart {
		return nil
	}
	r := *a.draft
	r.Doubt = sh.doubt
	r.Rivals = sh.rivals
	r.Held = false
	if a.closes && isLast && !r.Partial {
		return s.closeStep(ctx, a, &r, from, to)
	}
	if !a.optional {
		r.PartOf = r.ID
	}
	r.ID = newID()
	r.Partial = false
	r.Before = rootsOf(from)
	s.line.survey.describe(&r)
	closed, changes, err := s.closedOrDamaged(&r, rootsOf(to))
	if err != nil || closed.IsEmpty() {
		return err
	}
	a.hasParts = true
	return s.enter(closed, changes)
}

// closeRest closes the steps that are over and had no share, and forgets those of others that are closed.
func (s *saver) closeRest(ctx context.Context, iv interval, authors []*author) error {
	for _, a := range authors {
		if !a.closes || a.closed {
			continue
		}
		r := *a.draft
		state := iv.to
		if r.Partial {
			state = nil
		}
		var err error
		switch {
		case (a.neverRan || r.Held && len(r.Before) == 0) && !a.hasParts:
			err = s.write(&record{Checkpoint: Checkpoint{ID: r.ID}, Dropped: true})
			a.closed = err == nil
		case len(state)+len(r.Before) > 0:
			r.Doubt = a.doubt
			r.Held = false
			err = s.closeStep(ctx, a, &r, state, state)
		}
		if err != nil {
			return err
		}
	}
	if iv.walked {
		s.line.marks = slices.DeleteFunc(s.line.marks, func(m runMark) bool {
			return slices.ContainsFunc(s.line.others, func(a *author) bool { return a.optional && a.draft.Run == m.ID && a.draft.Owner == m.Owner })
		})
		s.line.others = slices.DeleteFunc(s.line.others, func(a *author) bool { return a.closes || a.optional })
	}
	return nil
}

// closeStep closes a step's own record, whose Before holds the paths that were saved apart from the line.
func (s *saver) closeStep(ctx context.Context, a *author, r *record, from, to []saved) error {
	after := rootsOf(to)
	for _, before := range r.Before {
		now, err := s.saveAgain(ctx, before)
		if err != nil {
			return err
		}
		after = append(after, now)
	}
	s.objects.Reserve = s.reserveForListings
	if len(to) > 0 {
		r.Uncovered = cmp.Or(r.Uncovered, a.unsavedEdit(to, r.Before))
	}
	r.Before = slices.Concat(rootsOf(from), r.Before)
	if !r.Partial {
		s.line.survey.describe(r)
	}
	closed, changes, err := s.closedOrDamaged(r, after)
	if err != nil {
		return err
	}
	err = s.enter(closed, changes)
	a.closed = err == nil
	return err
}

// closedOrDamaged is closedWith, but goes on past a damaged listing, which must not stop the line for good.
func (s *saver) closedOrDamaged(r *record, after []root) (*record, [][]rewind.Change, error) {
	closed, changes, err := r.closedWith(tree.NewReader(s.objects), after)
	if !errors.Is(err, objects.ErrDamaged) {
		return closed, changes, err
	}
	s.store.logFailure("comparing two states", err)
	clear(s.latest) // The damage is marked now, so the next save stores those listings afresh.
	damaged := *r
	damaged.Open = false
	damaged.Owner = ""
	damaged.After = after
	damaged.Uncovered = cmp.Or(r.Uncovered, "all files, because "+err.Error())
	return &damaged, nil, nil
}
