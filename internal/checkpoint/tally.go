package checkpoint

import (
	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
)

// A loss is large at this many files, or at half of a workspace but no fewer than smallestLargeLoss.
const (
	largeLoss         = 20
	smallestLargeLoss = 3
)

// closedWith returns the record with its state after, and the changes in each root.
func (r *record) closedWith(reader *tree.Reader, after []root) (*record, [][]rewind.Change, error) {
	closed := *r
	closed.After, closed.Open, closed.Owner = after, false, ""
	changes := make([][]rewind.Change, len(after))
	lost := 0
	for i := range after {
		var err error
		if changes[i], err = rewind.Changes(reader, r.Before[i].top(), after[i].top(), nil); err != nil {
			return nil, nil, err
		}
		for _, c := range listed(changes[i]) {
			switch verbOf(c) {
			case Added:
				closed.Added++
			case Changed:
				closed.Changed++
			case Deleted:
				closed.Deleted++
			}
			if c.From.Kind.HasContent() {
				lost++
			}
			closed.LargeLoss = closed.LargeLoss || c.Git == rewind.DeletedRepository
		}
	}
	closed.LargeLoss = !r.Held && (closed.LargeLoss || lost >= largeLoss || lost >= smallestLargeLoss && r.Files > 0 && 2*lost >= r.Files)
	return &closed, changes, nil
}
