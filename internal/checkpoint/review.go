package checkpoint

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

// review is a selection opened for reading, while nothing of it can be pruned. One goroutine owns it.
type review struct {
	*saver
	reader    *tree.Reader
	selection Selection
	chooses   func(*record) bool
	named     string // the id of the checkpoint that the selection names, if it names one

	log      []*record // all of the workspace's
	sizeRead int64     // of the log
	damaged  int       // lines of the log
	chosen   []*record // oldest first
	target   *record   // the named checkpoint, or else the first, with the counts of all its parts
	base     string

	folders []*folderChanges // outer folders first
	// skipsDamage lets the other steps be compared although some cannot be read. Their ids are then in skipped.
	skipsDamage bool
	skipped     []string
	// touching are the chosen records that changed something within the selection's paths.
	touching map[string]bool
	// takenBack has by record the undos that have dealt with it.
	takenBack map[string][]*earlierUndo
	arrivals  []arrival
	arrived   map[objects.Hash]bool // the contents of the arrivals
}

// folderChanges is what the chosen steps did in one folder.
type folderChanges struct {
	first, last root // last has the paths of all the steps, and the newest state
	deleted     bool // by the steps
	steps       [][]rewind.Change
	changes     []rewind.Change
}

func (s *Store) newReview(a archive, selection Selection) *review {
	v := &review{saver: a.newSaver(a.head().Limits), selection: selection, arrived: map[objects.Hash]bool{}}
	v.reader = tree.NewReader(v.objects)
	v.lastResort = requested
	return v
}

func (v *review) change(in root, c rewind.Change) Change {
	return Change{Path: shown(v.base, in, c.Path), Change: verbOf(c), Folder: onlyFolders(c), Git: c.Git, Unsaved: c.From.Kind.Why()}
}

// read reads the log, and chooses from it. While nothing can be pruned the log only grows, so its size shows whether there is more.
func (v *review) read() (err error) {
	size := v.logSize()
	if v.log != nil && size == v.sizeRead {
		return nil
	}
	v.sizeRead = size
	if v.log, v.damaged, err = v.records(""); err != nil {
		return err
	}
	v.chosen = slices.DeleteFunc(slices.Clone(v.log), func(r *record) bool { return !v.chooses(r) })
	if len(v.chosen) == 0 {
		return nil
	}
	id := v.chosen[0].stepID()
	if slices.ContainsFunc(v.chosen, func(r *record) bool { return r.stepID() == v.named }) {
		id = v.named
	}
	v.target = folded(slices.DeleteFunc(slices.Clone(v.chosen), func(r *record) bool { return r.stepID() != id }))[0]
	v.base = v.target.base()
	return v.refresh() // The records may name objects that are newer than the lock.
}

// readAgain is read once the line has been joined, which withdraws a held step whose app has gone.
func (v *review) readAgain() error {
	if err := v.read(); err != nil || len(v.chosen) > 0 {
		return err
	}
	return fmt.Errorf("%w: the step %s never ran", ErrNotFound, v.target.ID)
}

// catchUp has what the chosen steps have done so far recorded, if one of them has not ended.
func (v *review) catchUp(ctx context.Context) error {
	if !slices.ContainsFunc(v.chosen, func(r *record) bool { return r.Open }) {
		return nil
	}
	leave, err := v.joinLine(ctx)
	if err != nil {
		return err
	}
	defer leave()
	return v.readAgain()
}

// compareSteps is compare for a reader who is not about to undo.
func (v *review) compareSteps(ctx context.Context, withUndos bool) error {
	err := v.catchUp(ctx)
	if err == nil && withUndos {
		err = v.findTakenBack()
	}
	if err != nil {
		return err
	}
	return v.compare(ctx)
}

// compare finds what the chosen steps changed within the selection's paths.
func (v *review) compare(ctx context.Context) (err error) {
	v.touching = map[string]bool{}
	for _, r := range v.chosen {
		v.reader.Trim()
		err := v.eachRoot(ctx, r, func(before, after root, changes []rewind.Change) error {
			v.touching[r.ID] = true
			v.markTakenBack(r, before, changes)
			if err := v.findArrivals(r, before, after, changes); err != nil {
				return err
			}
			f := v.folderOf(before, after)
			f.steps = append(f.steps, changes)
			return v.markDoubts(r, before, changes)
		})
		if isDamage(err) && v.skipsDamage {
			v.skipped = append(v.skipped, r.stepID())
		} else if err != nil {
			return err
		}
	}
	for _, f := range v.folders {
		if f.changes, err = rewind.Merge(v.reader, f.steps); err != nil {
			return err
		}
		f.steps = nil
	}
	v.sortFolders()
	return nil
}

func (v *review) sortFolders() {
	slices.SortFunc(v.folders, func(a, b *folderChanges) int { return cmp.Compare(a.first.Folder, b.first.Folder) })
}

// eachRoot calls visit for each of a record's folders in which it changed something within the selection's paths.
func (v *review) eachRoot(ctx context.Context, r *record, visit func(before, after root, changes []rewind.Change) error) error {
	for i, after := range r.After {
		changes, err := v.changesWithin(r.Before[i], after)
		if err == nil && len(changes) > 0 {
			err = visit(r.Before[i], after, changes)
		}
		if err != nil {
			return fmt.Errorf("checkpoint %s: %w", r.stepID(), err)
		}
	}
	return ctx.Err()
}

func (v *review) changesWithin(before, after root) ([]rewind.Change, error) {
	within := v.within(before)
	if len(v.selection.Paths) > 0 && len(within) == 0 {
		return nil, nil
	}
	return rewind.Changes(v.reader, before.top(), after.top(), within)
}

// folderOf returns the entry for a step's folder, brought up to that step.
func (v *review) folderOf(before, after root) *folderChanges {
	at := slices.IndexFunc(v.folders, func(f *folderChanges) bool { return f.first.hasFolder(before) })
	if at < 0 {
		at = len(v.folders)
		v.folders = append(v.folders, &folderChanges{first: before, last: before})
	}
	f := v.folders[at]
	f.deleted = after.Tree.IsZero()
	switch {
	case after.isWhole() && !f.deleted:
		f.last = after
	case after.isWhole():
		f.last = before
	case !f.last.isWhole():
		f.last.Only = slices.Compact(slices.Sorted(slices.Values(slices.Concat(f.last.Only, after.Only))))
	}
	return f
}

// within turns the selection's paths into paths in a root.
func (v *review) within(r root) (inside []string) {
	for _, path := range v.selection.Paths {
		if rest, found := relative(string(r.Folder), v.absolute(path)); found || paths.Holds(v.absolute(path), string(r.Folder)) {
			inside = append(inside, rest)
		}
	}
	return inside
}

// absolute takes one of the selection's paths.
func (v *review) absolute(path string) string {
	if os.PathSeparator == '\\' {
		path = strings.ReplaceAll(path, "/", `\`)
	}
	if !filepath.IsAbs(path) {
		return filepath.Join(v.base, path)
	}
	if rest, found := relative(v.target.Workspace, filepath.Clean(path)); found {
		return filepath.Join(v.base, rest)
	}
	return filepath.Clean(path)
}

// copyOf returns a later state's entry for a file that had no copy yet when it was listed, if the file was still the same then.
func (v *review) copyOf(in root, path string, file tree.Meta) tree.Meta {
	if !file.Kind.Unsaved() {
		return file
	}
	for _, r := range v.log {
		at := slices.IndexFunc(r.Before, in.hasFolder)
		if at < 0 || r.Before[at].Looked.Before(in.Looked) {
			continue
		}
		later, err := v.reader.Lookup(r.Before[at].top(), path)
		if err == nil && later.Kind == tree.File && later.Same(file) {
			return later
		}
	}
	return file
}
