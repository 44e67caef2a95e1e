package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
)

// UndoRequest asks for changes to be taken back.
type UndoRequest struct {
	Selection
	DryRun bool
	// Force also takes back what has changed again since. With Since it takes
	// back everybody's changes to files, so that they are as the first step found them.
	Force bool
	// Shown is the Fingerprint of the preview to which the person agreed, if there was one.
	Shown    string
	Progress Progress
}

// ErrChanged means that an undo would no longer do what was shown. Nothing was written, and the result is a new preview.
var ErrChanged = errors.New("the files have changed since the preview, so nothing was taken back")

// folderPlan is what an undo will do in one folder.
type folderPlan struct {
	*rewind.Folder
	first, now root
	// own are the steps' changes, which are all of Changes unless everybody's go back.
	own      []rewind.Change
	isForced bool
}

// ownAt returns what the steps did to a path.
func (p folderPlan) ownAt(path string) (rewind.Change, bool) {
	at, found := slices.BinarySearchFunc(p.own, path, func(c rewind.Change, path string) int { return cmp.Compare(c.Path, path) })
	if !found {
		return rewind.Change{}, false
	}
	return p.own[at], true
}

// overwritesOtherWork takes what the plan does to a path, from the wanted state to the present one.
func (p folderPlan) overwritesOtherWork(c rewind.Change) bool {
	if !p.isForced || c.Git != "" || !c.To.Kind.HasContent() {
		return false
	}
	own, isOwn := p.ownAt(c.Path)
	return !isOwn || own.HoldsOtherWork(c.To)
}

func foldersOf(plans []folderPlan) (folders []*rewind.Folder) {
	for _, plan := range plans {
		folders = append(folders, plan.Folder)
	}
	return folders
}

func hasOutcome(plans []folderPlan, outcome rewind.Outcome) bool {
	return rewind.Any(foldersOf(plans), func(u *rewind.Unit) bool { return u.Outcome == outcome })
}

// Undo takes back what the selected steps changed, and nothing else. It saves
// the present state first. After an error, the result still says what was done.
func (s *Store) Undo(ctx context.Context, request UndoRequest) (result UndoResult, err error) {
	var home archive
	err = s.reviewing(ctx, request.Selection, func(v *review) error {
		home = v.archive
		v.progress = request.Progress
		if !request.DryRun {
			done, err := s.announceUndo(ctx, v.chosen)
			if err != nil {
				return v.notSavedFirst(err)
			}
			defer done()
		}
		leave, err := v.joinLine(ctx)
		if err != nil {
			return v.notSavedFirst(err)
		}
		defer leave()
		result, err = v.undo(ctx, request)
		if result.Checkpoint != "" {
			s.logFailure("looking for what a redo lost", v.listLossesAgain(context.WithoutCancel(ctx)))
		}
		return err
	})
	if result.Checkpoint != "" {
		home.lookAgain()
	}
	return result, err
}

func (v *review) undo(ctx context.Context, request UndoRequest) (UndoResult, error) {
	plans, err := v.prepare(ctx, request.Force)
	if err != nil {
		return UndoResult{}, err
	}
	preview := v.preview(plans, request.Force)
	acts := rewind.Any(foldersOf(plans), (*rewind.Unit).Acts) || slices.ContainsFunc(v.arrivals, func(a arrival) bool { return len(a.units) > 0 })
	switch {
	case request.DryRun:
	case request.Shown != "" && request.Shown != preview.Fingerprint:
		err = ErrChanged
	case acts:
		return v.carryOut(ctx, plans, preview)
	}
	return v.result(preview, plans), err
}

// prepare makes the plans, from the log as it is now that nobody else can add to it.
func (v *review) prepare(ctx context.Context, force bool) ([]folderPlan, error) {
	v.skipsDamage = v.named == "" || v.selection.Run
	err := v.readAgain()
	if err == nil {
		err = v.findTakenBack()
	}
	if err == nil {
		err = v.compare(ctx)
	}
	if err != nil {
		return nil, err
	}
	isExact := force && v.named == ""
	if isExact {
		v.startAtFirstStep()
	}
	if err := v.planArrivals(); err != nil {
		return nil, err
	}
	plans, err := v.plan(ctx, force, isExact)
	if err == nil && hasOutcome(plans, rewind.Damaged) {
		// The damaged copies are marked now, so those that the workspace still has are saved afresh.
		clear(v.latest)
		return v.plan(ctx, force, isExact)
	}
	return plans, err
}

// startAtFirstStep gives each folder that is saved whole the state in which the first step found it.
func (v *review) startAtFirstStep() {
	seen := map[exactText]bool{}
	for _, r := range v.chosen {
		for i, before := range r.Before[:len(r.After)] {
			if !before.isWhole() || seen[before.Folder] || len(v.selection.Paths) > 0 && len(v.within(before)) == 0 {
				continue
			}
			seen[before.Folder] = true
			if !slices.ContainsFunc(v.folders, func(f *folderChanges) bool { return f.first.hasFolder(before) }) {
				v.folderOf(before, r.After[i])
			}
			v.folders[slices.IndexFunc(v.folders, func(f *folderChanges) bool { return f.first.hasFolder(before) })].first = before
		}
	}
	v.sortFolders()
}

func (v *review) plan(ctx context.Context, force, isExact bool) (plans []folderPlan, err error) {
	options := rewind.Options{Workspace: v.base, Force: force, Since: v.named == "", Named: map[string]bool{}, Writers: v.store.writers}
	for _, path := range v.selection.Paths {
		options.Named[v.absolute(path)] = true
	}
	for _, f := range v.folders {
		plan, err := v.look(ctx, f)
		if err == nil && isExact && f.first.isWhole() && plan.now.isWhole() {
			plan.Changes, err = v.everyChange(f, plan.now)
		}
		if err != nil {
			return nil, err
		}
		if f.last.isWhole() {
			options.Saved = append(options.Saved, plan.Path)
		}
		plan.own = f.changes
		plan.isForced = force
		plans = append(plans, plan)
	}
	options.Advance = v.checking(plans)
	return plans, rewind.Plan(ctx, v.reader, foldersOf(plans), options)
}

// look saves a folder's present state, and begins its plan.
func (v *review) look(ctx context.Context, f *folderChanges) (plan folderPlan, err error) {
	path := string(f.last.Folder)
	if !isReal(path) {
		return plan, fmt.Errorf("%s now leads elsewhere through a link; %s", path, v.restoreAdvice())
	}
	if !f.deleted && !exists(path) {
		return plan, fmt.Errorf("%s is gone, perhaps renamed; %s", path, v.restoreAdvice())
	}
	plan.first = f.first
	if plan.now, err = v.savePresent(ctx, f); err != nil {
		return plan, v.notSavedFirst(err)
	}
	plan.Folder = &rewind.Folder{Path: path, Changes: f.changes, Before: f.first.top(), Now: plan.now.top()}
	for _, start := range v.interrupted(f.first) {
		plan.Interrupted = append(plan.Interrupted, start.top())
	}
	return plan, nil
}

// everyChange returns all that differs in a folder's files since the first step. In a repository it keeps to the steps' changes.
func (v *review) everyChange(f *folderChanges, now root) ([]rewind.Change, error) {
	changes, err := v.changesWithin(f.first, now)
	isOfRepository := func(c rewind.Change) bool { return c.InGit || c.Git != "" }
	own := map[string]bool{}
	for _, c := range f.changes {
		if isOfRepository(c) {
			own[c.Path] = true
		}
	}
	var deleted []string // A repository that is gone comes back with its settings, whoever deleted it.
	for _, c := range changes {
		if c.Git == rewind.DeletedRepository {
			deleted = append(deleted, c.Path)
		}
	}
	changes = slices.DeleteFunc(changes, func(c rewind.Change) bool {
		return own[c.Path] || isOfRepository(c) && !slices.ContainsFunc(deleted, func(dir string) bool { return tree.Within(dir, c.Path) })
	})
	for i, c := range changes {
		changes[i].From = v.copyOf(f.first, c.Path, c.From)
	}
	for _, c := range f.changes {
		if isOfRepository(c) {
			changes = append(changes, c)
		}
	}
	slices.SortFunc(changes, func(a, b rewind.Change) int { return cmp.Compare(a.Path, b.Path) })
	return changes, err
}

// checking counts the bytes that a plan reads.
func (v *review) checking(plans []folderPlan) func(int64) {
	var total int64
	for _, plan := range plans {
		for _, c := range plan.Changes {
			total += c.From.Size + c.To.Size
		}
	}
	return counting(v.progress, "Checking", total)
}

func counting(progress Progress, doing string, total int64) func(bytes int64) {
	var done int64
	return func(bytes int64) {
		done += bytes
		if progress != nil {
			progress(doing, done, total)
		}
	}
}

// savePresent saves a folder whole if that is within the limits, and otherwise just what the undo may touch.
func (v *review) savePresent(ctx context.Context, f *folderChanges) (root, error) {
	now, err := v.save(ctx, f.last, effort{})
	if !errors.Is(err, errNoRoom) && !errors.Is(err, tree.ErrTooManyFiles) {
		return now.root, err
	}
	touched, covered := f.last, map[string]bool{}
	touched.Only = nil
	for _, c := range f.changes {
		covered[c.Path] = true
		if parent, _ := tree.Split(c.Path); !covered[parent] {
			touched.Only = append(touched.Only, convert[exactText](append(rewind.Family(c.Path), c.Path))...)
		}
	}
	touched.Only = slices.Compact(slices.Sorted(slices.Values(touched.Only)))
	now, err = v.save(ctx, touched, effort{need: requested, lenient: true, anyNumber: true})
	return now.root, err
}
