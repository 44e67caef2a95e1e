package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"yesman/internal/checkpoint/gitdir"
	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

// RestoreRequest asks for a saved state in a new or empty folder. The selection's paths need not have changed.
type RestoreRequest struct {
	Selection
	To string
	// After asks for the state after the selected steps, and not the one before.
	After    bool
	Progress Progress
}

// Restored says what Restore wrote.
type Restored struct {
	Subject
	Files   int
	Unsaved []Left // what the checkpoint has no copy of
	Failed  []Left
	Notes   []string
}

// copyPlan is how one saved folder is written to another place.
type copyPlan struct {
	rewind.Folder
	of   root
	name string // of its subfolder, if there are several
	// repositories are the git folders in the copy.
	repositories []string
	// worktree is the name of the linked worktree that the folder is, and common its repository's saved git folder.
	worktree string
	common   tree.Meta
	notes    []string
}

// Restore writes the state before or after the selected steps. When several
// folders were saved, each gets a subfolder. No copy is tied to the real repository.
func (s *Store) Restore(ctx context.Context, request RestoreRequest) (restored Restored, err error) {
	if entries, err := os.ReadDir(request.To); len(entries) > 0 {
		return restored, fmt.Errorf("%s is not empty; name a new or empty folder", request.To)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return restored, err
	}
	err = s.reviewing(ctx, request.Selection, func(v *review) error {
		if err := v.catchUp(ctx); err != nil {
			return err
		}
		restored.Subject = v.subject()
		plans, err := v.planCopies(v.statesOf(request.After), request.To)
		if err != nil {
			return err
		}
		var folders []*rewind.Folder
		for _, plan := range plans {
			folders = append(folders, &plan.Folder)
		}
		means := rewind.Means{Reader: v.reader, Gate: s.gate, Advance: restoring(request.Progress, folders)}
		for _, plan := range plans {
			if err := plan.write(ctx, means); err != nil {
				return err
			}
			restored.count(plan)
		}
		return nil
	})
	return restored, err
}

// statesOf returns each folder's first state before the chosen steps, or its last after them. A whole state counts for more than a part.
func (v *review) statesOf(after bool) (states []root) {
	records := slices.Clone(v.chosen)
	if after {
		slices.Reverse(records)
	}
	for _, r := range records {
		roots := r.Before
		if after {
			roots = r.After
		}
		for _, state := range roots {
			if at := slices.IndexFunc(states, state.hasFolder); at < 0 {
				states = append(states, state)
			} else if state.isWhole() && !states[at].isWhole() {
				states[at] = state
			}
		}
	}
	return states
}

func (v *review) planCopies(states []root, to string) (plans []*copyPlan, err error) {
	if len(states) == 0 {
		return nil, fmt.Errorf("checkpoint %s has no such state yet", v.target.ID)
	}
	if err := v.checkPaths(states); err != nil {
		return nil, err
	}
	var folders []string
	for _, state := range states {
		if state.Git || len(v.selection.Paths) > 0 && len(v.within(state)) == 0 {
			continue
		}
		plan := &copyPlan{of: state}
		if err := v.planCopy(plan, "", state.top(), states); err != nil {
			return nil, fmt.Errorf("checkpoint %s: %w", v.target.ID, err)
		}
		plans = append(plans, plan)
		folders = append(folders, string(state.Folder))
	}
	for i, name := range restoredNames(folders) {
		plans[i].name = name
		plans[i].Path = filepath.Join(to, name)
	}
	return plans, nil
}

// checkPaths refuses a path that none of the states has.
func (v *review) checkPaths(states []root) error {
	for _, path := range v.selection.Paths {
		isThere := slices.ContainsFunc(states, func(state root) bool {
			rest, inside := relative(string(state.Folder), v.absolute(path))
			entry, err := v.reader.Lookup(state.top(), rest)
			return inside && (err != nil || entry.Kind != tree.Absent && entry.Kind != tree.Omitted) || paths.Holds(v.absolute(path), string(state.Folder))
		})
		if !isThere {
			return fmt.Errorf("%w: that state has no %s", ErrNoPath, path)
		}
	}
	return nil
}

// ErrNoPath means that a path to restore is not in the saved state.
var ErrNoPath = errors.New("nothing was written")

func (v *review) planCopy(plan *copyPlan, at string, folder tree.Meta, states []root) error {
	within := v.within(plan.of)
	return v.reader.Compare(at, folder, tree.Meta{}, func(path string, entry, _ tree.Meta) (bool, error) {
		isWanted := len(within) == 0 || slices.ContainsFunc(within, func(p string) bool { return tree.Within(p, path) || tree.Within(path, p) })
		if !isWanted || entry.Kind == tree.Omitted {
			return false, nil
		}
		if _, name := tree.Split(path); name == ".git" && entry.Kind.HasContent() {
			if isHandled, err := v.planLink(plan, path, entry, states); isHandled || err != nil {
				return false, err
			}
		}
		isGit, err := gitdir.Is(v.reader, entry)
		if isGit {
			plan.repositories = append(plan.repositories, path)
		}
		plan.Units = append(plan.Units, rewind.Copying(path, v.copyOf(plan.of, path, entry)))
		return true, err
	})
}

// planLink deals with a ".git" that names a git folder, unless that is a submodule's and lies within the copy.
// A linked worktree gets a repository of its own.
func (v *review) planLink(plan *copyPlan, path string, link tree.Meta, states []root) (isHandled bool, err error) {
	content, err := v.reader.Content(link)
	if err != nil {
		return true, err
	}
	folder := filepath.Dir(plan.of.path(path))
	linked := gitdir.LinkedTo(folder, content)
	isRelative := linked != gitdir.LinkedTo(filepath.Join(folder, "elsewhere"), content)
	if isRelative && !gitdir.IsOfWorktree(linked) && paths.Holds(string(plan.of.Folder), linked) {
		return false, nil
	}
	for _, state := range states {
		rest, inside := relative(string(state.Folder), paths.Resolve(filepath.Dir(filepath.Dir(linked))))
		common, _ := v.reader.Lookup(state.top(), rest) // One that cannot be read is left out.
		if inside && path == ".git" && gitdir.IsOfWorktree(linked) && common.Kind == tree.Folder {
			plan.worktree = filepath.Base(linked)
			plan.common = common
			plan.repositories = append(plan.repositories, path)
			plan.Units = append(plan.Units, rewind.Copying(path, common))
			return true, v.planCopy(plan, path, common, nil)
		}
	}
	plan.notes = append(plan.notes, path+" was left out, since it would tie the copy to the real repository.")
	return true, nil
}

func restoredNames(list []string) []string {
	if len(list) == 1 {
		return []string{""}
	}
	names := paths.Names(list, "")
	for i, name := range names {
		if !filepath.IsLocal(name) {
			names[i] = fmt.Sprint("folder-", i+1)
		}
	}
	return names
}

func (plan *copyPlan) write(ctx context.Context, means rewind.Means) error {
	err := means.Gate.Do(func() error { return os.MkdirAll(plan.Path, rewind.FileMode(plan.of.Mode|0o700)) })
	if err != nil {
		return err
	}
	err = rewind.Copy(ctx, plan.Path, plan.Units, means)
	if err == nil && plan.worktree != "" {
		err = gitdir.Promote(ctx, means.Reader, plan.common, filepath.Join(plan.Path, ".git"), plan.worktree)
	}
	for _, dir := range plan.repositories {
		err = errors.Join(err, gitdir.Untie(plan.Path, filepath.Join(plan.Path, filepath.FromSlash(dir))))
	}
	return err
}

func (r *Restored) count(plan *copyPlan) {
	r.Notes = append(r.Notes, plan.notes...)
	for _, unit := range plan.Units {
		step := unit.Steps[0]
		left := Left{Path: tree.Join(plan.name, step.Path), Reason: unit.Reason}
		switch {
		case unit.Outcome == rewind.Lost:
			r.Unsaved = append(r.Unsaved, left)
		case unit.Outcome != rewind.Goes:
			r.Failed = append(r.Failed, left)
		case step.Want.Kind != tree.Folder && !slices.ContainsFunc(plan.repositories, func(dir string) bool { return tree.Within(dir, step.Path) }):
			r.Files++
		}
	}
}
