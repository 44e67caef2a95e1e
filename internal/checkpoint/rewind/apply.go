package rewind

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"yesman/internal/checkpoint/disk"
	"yesman/internal/checkpoint/gitdir"
	"yesman/internal/checkpoint/tree"
)

// task is a step with the unit that it belongs to.
type task struct {
	*Step
	unit *Unit
}

func tasksOf(unit *Unit) (tasks []task) {
	for i := range unit.Steps {
		tasks = append(tasks, task{&unit.Steps[i], unit})
	}
	return tasks
}

// Means are what a plan is carried out with.
type Means struct {
	Reader *tree.Reader
	Gate   disk.Gate
	// Advance is called with the size of each file that has been written.
	Advance func(bytes int64)
}

// Apply carries out a plan. A unit that meets trouble stops and records why, and the others go on.
// Refs move first: if git refuses, no file has changed, and so none is on the wrong branch.
func Apply(ctx context.Context, folders []*Folder, means Means) (err error) {
	for _, folder := range folders {
		if !slices.ContainsFunc(folder.Units, func(u *Unit) bool { return u.Git != nil && u.Acts() }) {
			continue
		}
		if err := folder.writing(means, func(w *writer) error { return w.setRepositories(ctx, folder.Units) }); err != nil {
			failAll(folders, "the undo stopped before it came to this")
			return err
		}
	}
	for _, folder := range folders {
		if slices.ContainsFunc(folder.Units, func(u *Unit) bool { return u.Git == nil && u.Acts() }) {
			err = errors.Join(err, folder.writing(means, func(w *writer) error { return w.writeFiles(ctx, folder.Units) }))
		}
	}
	if Any(folders, (*Unit).IsLeft) {
		keepStashes(folders)
	}
	for _, folder := range folders {
		for _, unit := range folder.Units {
			if unit.Git != nil && err == nil {
				unit.fail(means.Gate.Do(func() error { return unit.Git.SetStashes(ctx) }))
			}
		}
	}
	return cmp.Or(ctx.Err(), err)
}

func failAll(folders []*Folder, reason string) {
	for _, folder := range folders {
		for _, unit := range folder.Units {
			if unit.Acts() {
				unit.Outcome, unit.Reason = Failed, reason
			}
		}
	}
}

func (u *Unit) fail(err error) {
	if err == nil {
		return
	}
	u.Outcome, u.Reason = Failed, err.Error()
	if errors.Is(err, errChanged) && len(u.Steps) == 1 && u.Git == nil {
		u.Outcome = Conflict
	}
}

// writing makes the folder again if it is gone, and gives work a writer for it.
func (f *Folder) writing(means Means, work func(*writer) error) (err error) {
	if f.Now.Kind == tree.Absent {
		// Its parents are not made again: they were not saved, and may be a drive that is not plugged in.
		err = means.Gate.Do(func() error { return os.Mkdir(f.Path, FileMode(cmp.Or(f.Before.Mode, 0o755)|0o700)) })
	}
	var root *os.Root
	if err == nil {
		root, err = os.OpenRoot(f.Path)
	}
	if err != nil {
		failAll([]*Folder{f}, "its folder cannot be opened")
		return fmt.Errorf("%w; 'yesman restore' can write the files to another folder", err)
	}
	defer root.Close()
	w := &writer{root: root, Means: means}
	defer w.leave()
	return work(w)
}

// setRepositories writes a repository's settings first, since git may not run without them.
func (w *writer) setRepositories(ctx context.Context, units []*Unit) error {
	for _, unit := range units {
		if unit.Git == nil || !unit.Acts() {
			continue
		}
		dir := unit.Changes[0].Path
		if at := slices.IndexFunc(units, func(u *Unit) bool { return u.isConfigOf(dir) }); at >= 0 {
			w.perform(ctx, tasksOf(units[at]))
			units[at].written = true
		}
		w.perform(ctx, tasksOf(unit))
		if unit.Outcome == Goes {
			unit.fail(w.Gate.Do(func() error { return unit.Git.SetRefs(ctx) }))
		}
		var late []task
		for _, file := range unit.Git.Late {
			late = append(late, task{&Step{tree.Join(dir, file.Path), file.Now, file.Want}, unit})
		}
		w.perform(ctx, late)
		if unit.Outcome != Goes {
			return fmt.Errorf("the files were left alone, since %s could not go back: %s", dir, unit.Reason)
		}
	}
	return ctx.Err()
}

func (u *Unit) isConfigOf(gitFolder string) bool {
	return u.Acts() && len(u.Steps) == 1 && u.Steps[0].Path == gitFolder+"/config"
}

func (w *writer) writeFiles(ctx context.Context, units []*Unit) error {
	// A repository's objects go in before the refs that name them.
	files := make([]task, 0, len(units))
	var objects, state []task
	var databases []*Unit
	for _, unit := range units {
		switch {
		case unit.Git != nil || unit.written:
		case len(unit.Changes) > 0 && len(unit.Steps) > 1 && !w.isUntouched(unit):
			unit.stop(Conflict, changedSince)
		case unit.needsStaging():
			databases = append(databases, unit)
		case !unit.IsRepository():
			files = append(files, tasksOf(unit)...)
		default:
			for _, t := range tasksOf(unit) {
				if gitdir.RoleOf(t.Path[len(unit.Changes[0].Path)+1:]) == gitdir.Object {
					objects = append(objects, t)
				} else {
					state = append(state, t)
				}
			}
		}
	}
	for _, tasks := range [][]task{files, objects, state} {
		w.clearAndCreate(ctx, tasks)
	}
	for _, unit := range databases {
		if ctx.Err() == nil {
			unit.fail(w.replaceTogether(unit))
		}
	}
	for _, tasks := range [][]task{state, objects, files} {
		w.finishFolders(ctx, tasks)
	}
	return ctx.Err()
}

func (w *writer) perform(ctx context.Context, tasks []task) {
	w.clearAndCreate(ctx, tasks)
	w.finishFolders(ctx, tasks)
}

func (w *writer) clearAndCreate(ctx context.Context, tasks []task) {
	slices.SortFunc(tasks, func(a, b task) int { return cmp.Compare(b.Path, a.Path) })
	run(ctx, tasks, w.clear) // All removals come first, which also suits a rename that changed only case.
	slices.SortFunc(tasks, func(a, b task) int {
		return cmp.Or(cmp.Compare(rank(a.Step), rank(b.Step)), cmp.Compare(a.Path, b.Path))
	})
	run(ctx, tasks, func(t task) error {
		defer w.Advance(t.Want.Size)
		return w.create(t)
	})
}

// finishFolders takes the tasks in the order in which they were made.
func (w *writer) finishFolders(ctx context.Context, tasks []task) {
	slices.Reverse(tasks)
	run(ctx, tasks, w.finishFolder)
}

// rank orders what is made: a pack before the index that announces it, and links once their targets exist.
func rank(step *Step) int {
	switch {
	case step.Want.Kind == tree.Folder:
		return 0
	case step.Want.Kind == tree.File && !strings.HasSuffix(step.Path, ".idx"):
		return 1
	}
	return 2
}

func run(ctx context.Context, tasks []task, do func(task) error) {
	for _, t := range tasks {
		if t.unit.Outcome == Goes && ctx.Err() == nil {
			t.unit.fail(do(t))
		}
	}
}

// isUntouched reports whether none of a unit's steps would find later work.
func (w *writer) isUntouched(unit *Unit) bool {
	return !slices.ContainsFunc(unit.Steps, func(step Step) bool {
		if !step.Now.Kind.HasContent() {
			return false
		}
		dir, name, err := w.enter(step.Path)
		return err == nil && errors.Is(expect(dir, name, step.Now), errChanged)
	})
}

// Copying returns the unit that writes a saved entry, but not what is in it, where nothing is.
func Copying(path string, entry tree.Meta) *Unit {
	unit := &Unit{Steps: []Step{{Path: path, Want: entry}}}
	if entry.Kind.HasNoCopy() {
		unit.Outcome, unit.Reason = Lost, notSaved+entry.Kind.Why()
	}
	return unit
}

// Copy carries out units from Copying in a folder, with the saved times.
func Copy(ctx context.Context, dir string, units []*Unit, means Means) error {
	folder := &Folder{Path: dir, Now: tree.Meta{Kind: tree.Folder}, Units: units}
	return folder.writing(means, func(w *writer) error {
		w.keepTimes = true
		return w.writeFiles(ctx, units)
	})
}
