package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

// review is a selection opened for reading, while nothing of it can be pruned.
type review struct {
	*saver
	reader  *tree.Reader
	target  *record
	log     []*record // all of the workspace's
	chosen  []*record // oldest first
	base    string
	folders []*folderChanges // outer folders first
	// ended are the chosen checkpoints that were open, closed with the present state.
	ended []*record
}

// folderChanges is what the chosen commands did in one folder.
type folderChanges struct {
	first, last root // last has the paths of all the commands, and the newest state
	commands    [][]rewind.Change
	changes     []rewind.Change
}

func (v *review) change(f *folderChanges, c rewind.Change) Change {
	return Change{Path: shown(v.base, f.first, c.Path), Change: verbOf(c), Folder: onlyFolders(c), Git: c.Git, Unsaved: c.From.Kind.Why()}
}

// reviewing opens the checkpoints of a selection for the time of work.
func (s *Store) reviewing(ctx context.Context, selection Selection, progress Progress, work func(*review) error) error {
	a, found, err := s.find(selection.ID)
	if err != nil {
		return err
	}
	v := &review{saver: a.newSaver(a.head().Limits)}
	v.reader, v.progress, v.lastResort = tree.NewReader(v.objects), progress, requested
	return v.locked(ctx, func() (err error) {
		if v.log, _, err = a.records(""); err != nil {
			return err
		}
		for _, r := range v.log {
			if r.ID == found.ID {
				v.target = r
			}
			if r.ID == found.ID || selection.Run && found.Run != "" && r.Run == found.Run && !r.Held {
				v.chosen = append(v.chosen, r)
			}
		}
		if v.target == nil {
			return fmt.Errorf("%w: %q has just been pruned", ErrNotFound, found.ID)
		}
		v.base = v.target.base()
		if err := v.refresh(); err != nil { // The records just read may name objects that are newer than the lock.
			return err
		}
		return work(v)
	})
}

// compare finds what the chosen commands changed within paths.
func (v *review) compare(ctx context.Context, paths []string) (err error) {
	for _, r := range v.chosen {
		if r.Open {
			if r, err = v.end(ctx, r); err != nil {
				return err
			}
		}
		for i := range r.Before {
			if err := v.compareRoot(r, i, paths); err != nil {
				return fmt.Errorf("checkpoint %s: %w", r.ID, err)
			}
		}
	}
	for _, f := range v.folders {
		if f.changes, err = rewind.Merge(v.reader, f.commands); err != nil {
			return err
		}
	}
	slices.SortFunc(v.folders, func(a, b *folderChanges) int { return cmp.Compare(a.first.Folder, b.first.Folder) })
	return nil
}

// end supplies the state after a command that is still running, or whose end nobody saw.
func (v *review) end(ctx context.Context, r *record) (closed *record, err error) {
	owned := v.isOwned(r)
	after := make([]root, len(r.Before))
	for i, before := range r.Before {
		if next, found := v.nextState(r, before); found && !owned {
			after[i] = next
		} else if after[i], err = v.saveAgain(ctx, before); err != nil {
			return nil, err
		}
	}
	if closed, _, err = r.closedWith(v.reader, after); err != nil {
		return nil, err
	}
	if !owned {
		closed.Doubt, closed.Unfinished = neverEnded, r.Undoes != ""
	}
	v.ended = append(v.ended, closed)
	return closed, nil
}

// nextState returns the first whole state of a folder that was saved after the record's owner was gone.
func (v *review) nextState(r *record, of root) (root, bool) {
	for _, later := range v.log[slices.Index(v.log, r)+1:] {
		if at := slices.IndexFunc(later.Before, of.hasFolder); at >= 0 && of.isWhole() && later.Before[at].isWhole() && later.Run != r.Run {
			return later.Before[at], true
		}
	}
	return root{}, false
}

func (v *review) compareRoot(r *record, i int, paths []string) error {
	before, after := r.Before[i], r.After[i]
	within := v.within(before, paths)
	if len(paths) > 0 && len(within) == 0 {
		return nil
	}
	changes, err := rewind.Changes(v.reader, before.top(), after.top(), within)
	if len(changes) == 0 {
		return err
	}
	if err := v.markDoubts(r, before, changes); err != nil {
		return err
	}
	at := slices.IndexFunc(v.folders, func(f *folderChanges) bool { return f.first.hasFolder(before) })
	if at < 0 {
		at, v.folders = len(v.folders), append(v.folders, &folderChanges{first: before, last: before})
	}
	f := v.folders[at]
	switch {
	case after.isWhole() && !after.Tree.IsZero():
		f.last = after
	case after.isWhole():
		f.last = before
	case !f.last.isWhole():
		f.last.Only = slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.last.Only, after.Only))))
	}
	f.commands = append(f.commands, changes)
	return nil
}

// within turns the person's paths into paths in a root.
func (v *review) within(r root, list []string) (inside []string) {
	for _, path := range list {
		if os.PathSeparator == '\\' {
			path = strings.ReplaceAll(path, "/", `\`)
		}
		if !filepath.IsAbs(path) {
			path = filepath.Join(v.base, path)
		} else if rest, found := relative(v.target.Workspace, filepath.Clean(path)); found {
			path = filepath.Join(v.base, rest)
		}
		if rest, found := relative(string(r.Folder), filepath.Clean(path)); found || paths.Holds(path, string(r.Folder)) {
			inside = append(inside, rest)
		}
	}
	return inside
}
