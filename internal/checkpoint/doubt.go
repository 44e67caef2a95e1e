package checkpoint

import (
	"cmp"
	"path"
	"strings"
	"time"

	"yesman/internal/checkpoint/gitdir"
	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
)

// The doubts that make a change a conflict, although the path is as the command left it.
const (
	neverEnded   = "YesMan stopped before the command ended, so this may be later work"
	whileWaiting = "it changed while the command was still waiting"
	movedHere    = "it was moved or mounted here, and may be the only copy"
	remainsOf    = "it may be all that is left of "
)

// markDoubts notes in each of a command's changes why it may be other work, or the last copy of some.
func (v *review) markDoubts(r *record, before root, changes []rewind.Change) error {
	for i, c := range changes {
		waited, err := v.changedWhileWaiting(r, c)
		if err != nil {
			return err
		}
		changes[i].Doubt = r.Doubt
		if waited {
			changes[i].Doubt = whileWaiting
		}
	}
	if r.Undoes != "" || r.Kind == KindEdit { // An undo writes only what the store has, and an edit moves nothing.
		return nil
	}
	markRemains(changes)
	return v.markMovedHere(before, changes)
}

func lastChange(m tree.Meta) time.Time { return time.Unix(0, max(m.Changed, m.Modified)) }

func (v *review) changedWhileWaiting(r *record, c rewind.Change) (waited bool, err error) {
	isEarly := func(m tree.Meta) bool { return m.Kind.HasContent() && lastChange(m).Add(seenLate).Before(r.Began) }
	if r.Held || c.Git == "" || r.Began.IsZero() {
		return r.Held || isEarly(c.To), nil
	}
	err = v.reader.Compare("", c.From, c.To, func(path string, _, to tree.Meta) (bool, error) {
		waited = waited || gitdir.ShowsWork(path) && isEarly(to)
		return !waited, nil
	})
	return waited, err
}

// markMovedHere finds the files that came with a folder from a place that was not saved. The command
// cannot have written them, since their change times are older than the look before it.
func (v *review) markMovedHere(before root, changes []rewind.Change) error {
	older := map[objects.Hash][]int{}
	for i, c := range changes {
		isOlder := c.To.Kind == tree.File && !c.IsNone() && c.To.Changed != 0 && lastChange(c.To).Add(tree.Tick(c.To.Changed)).Before(before.Looked)
		if isOlder && !v.arrived[c.To.Hash] {
			older[c.To.Hash] = append(older[c.To.Hash], i)
		}
	}
	if len(older) == 0 {
		return nil
	}
	err := v.reader.Walk("", before.top(), func(_ string, saved tree.Meta) { delete(older, saved.Hash) })
	for _, indexes := range older {
		for _, i := range indexes {
			changes[i].Doubt = cmp.Or(changes[i].Doubt, movedHere)
		}
	}
	return err
}

// markRemains finds the new files that are named after a deleted one with no copy, as data.csv.gz is after data.csv.
func markRemains(changes []rewind.Change) {
	stem := func(c rewind.Change) string {
		name := path.Base(c.Path)
		first, _, _ := strings.Cut(name, ".")
		return cmp.Or(first, name)
	}
	lost := map[string]string{}
	for _, c := range changes {
		if c.From.Kind.Unsaved() && c.To.Kind == tree.Absent {
			lost[stem(c)] = c.Path
		}
	}
	for i, c := range changes {
		if original := lost[stem(c)]; original != "" && c.From.Kind == tree.Absent && c.To.Kind == tree.File {
			changes[i].Doubt = cmp.Or(c.Doubt, remainsOf+original)
		}
	}
}
