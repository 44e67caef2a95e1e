package checkpoint

import (
	"slices"

	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
)

// closedWith returns the record with its state after, and the changes in each root.
func (r *record) closedWith(reader *tree.Reader, after []root) (*record, [][]rewind.Change, error) {
	closed := *r
	closed.After = after
	closed.Open = false
	closed.Owner = ""
	changes := make([][]rewind.Change, len(after))
	lost := 0
	for i := range after {
		var err error
		changes[i], err = rewind.Changes(reader, r.Before[i].top(), after[i].top(), nil)
		if err != nil {
			return nil, nil, err
		}
		for c := range eachListed(slices.Values(changes[i])) {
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
	closed.LargeLoss = !r.Held && (closed.LargeLoss || isMany(lost, r.Files))
	return &closed, changes, nil
}
