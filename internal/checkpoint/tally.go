package checkpoint

import (
	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/ui/text"
)

// A loss is large at this many files, or at half of a workspace but no fewer than smallestLargeLoss.
const (
	largeLoss         = 20
	smallestLargeLoss = 3
)

// survey counts the saved files and lists the unsaved ones.
func (r *record) survey(all []saved) {
	base, unsaved := r.base(), 0
	var visit func(root root, path string, folder *tree.Entry, inGit bool)
	visit = func(root root, path string, folder *tree.Entry, inGit bool) {
		for i := range folder.Children {
			switch entry := &folder.Children[i]; {
			case entry.Kind == tree.Folder:
				visit(root, tree.Join(path, entry.Name), entry, inGit || entry.Name == ".git")
			case entry.Kind.Unsaved():
				if unsaved++; unsaved <= maxUnsaved {
					r.Unsaved = append(r.Unsaved, shown(base, root, tree.Join(path, entry.Name)))
				}
			case entry.Kind.HasContent() && !inGit:
				r.Files++
			}
		}
	}
	for _, one := range all {
		visit(one.root, "", one.entry, false)
	}
	if unsaved > 0 {
		r.Uncovered = text.Count(unsaved, "file") + " with no copy, such as " + r.Unsaved[0]
	}
}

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
