package checkpoint

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"time"

	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
)

// Selection names the changes to show or to take back.
type Selection struct {
	// ID is a checkpoint's or a run's, or the start of one. A run's stands for the whole run.
	ID  string
	Run bool // all of the checkpoint's run
	// Since, in the place of ID, selects all that agents did in Workspace from then on.
	Since time.Time
	// Workspace is as Checkpoint.Workspace gives it. With a run's ID it chooses among the workspaces of that run.
	Workspace string
	// Paths keeps only what lies within them. They are absolute, or as Change.Path gives them.
	Paths []string
}

// Verb says what happened to a path.
type Verb string

// The verbs.
const (
	Added   Verb = "added"
	Changed Verb = "changed"
	Deleted Verb = "deleted"
)

// Change is what happened to one path. It has the keys of "yesman diff --json".
type Change struct {
	Path   string `json:"path"` // relative to the workspace, with "/"
	Change Verb   `json:"change"`
	Folder bool   `json:"folder,omitempty"` // listed only if nothing in it is
	// Git says how a repository's state changed, as in "branch main moved; a stash was dropped".
	Git string `json:"git,omitempty"`
	// Unsaved says why there is no copy of what was there before.
	Unsaved string `json:"unsaved,omitempty"`
	// Merged is set in an undo's result if other edits of the file stay.
	Merged bool `json:"merged,omitempty"`
	// Forced is set in an undo's result if other work in the file may go with it.
	Forced bool `json:"forced,omitempty"`
}

func verbOf(c rewind.Change) Verb {
	switch {
	case c.From.Kind == tree.Absent, c.From.Kind == tree.Folder && c.To.Kind.HasContent() && c.Git == "":
		return Added
	case c.To.Kind == tree.Absent, c.To.Kind == tree.Folder && c.From.Kind.HasContent():
		return Deleted
	}
	return Changed
}

func onlyFolders(c rewind.Change) bool {
	isFolder := func(m tree.Meta) bool { return m.Kind == tree.Folder || m.Kind == tree.Absent }
	return c.Git == "" && isFolder(c.From) && isFolder(c.To)
}

// eachListed leaves out the changes that others imply. It goes through the changes twice.
func eachListed(changes iter.Seq[rewind.Change]) iter.Seq[rewind.Change] {
	return func(yield func(rewind.Change) bool) {
		parents := map[string]bool{}
		for c := range changes {
			parent, _ := tree.Split(c.Path)
			parents[parent] = true
		}
		for c := range changes {
			isImplied := c.IsNone() || c.InGit && c.Git == "" || onlyFolders(c) && parents[c.Path] && verbOf(c) != Changed
			if !isImplied && !yield(c) {
				return
			}
		}
	}
}

// Changes lists what the selected steps changed, by path.
func (s *Store) Changes(ctx context.Context, selection Selection) ([]Change, error) {
	changes := []Change{}
	err := s.eachChange(ctx, selection, func(v *review, f *folderChanges, c rewind.Change) error {
		changes = append(changes, v.change(f.first, c))
		return nil
	})
	return changes, err
}

func (s *Store) eachChange(ctx context.Context, selection Selection, visit func(*review, *folderChanges, rewind.Change) error) error {
	return s.reviewing(ctx, selection, func(v *review) error {
		if err := v.compareSteps(ctx, false); err != nil {
			return err
		}
		for _, f := range v.folders {
			for c := range eachListed(slices.Values(f.changes)) {
				if err := cmp.Or(ctx.Err(), visit(v, f, c)); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

// Back reports, for each path that Changes gives, whether the change is gone: the path is
// as it was before, or an undo has taken the change out of it.
func (s *Store) Back(ctx context.Context, selection Selection) (map[string]bool, error) {
	back := map[string]bool{}
	err := s.reviewing(ctx, selection, func(v *review) error {
		if err := v.compareSteps(ctx, true); err != nil {
			return err
		}
		for _, f := range v.folders {
			present, err := v.savePresent(ctx, f)
			if err != nil {
				return err
			}
			for c := range eachListed(slices.Values(f.changes)) {
				if back[shown(v.base, f.first, c.Path)], err = rewind.IsBack(v.reader, c, present.top()); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return back, err
}
