package checkpoint

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"yesman/internal/history"
	"yesman/internal/platform/paths"
)

// Last stands for the newest checkpoint in which an agent or an undo changed something.
const Last = "last"

// WorkspaceOf returns the innermost workspace with checkpoints that holds a path or, failing that, the one
// that last saved it. One with no whole checkpoints, such as the home folder, does not claim the projects below it.
func (s *Store) WorkspaceOf(path string) (workspace string, found bool, err error) {
	archives, err := s.archives()
	if err != nil {
		return "", false, err
	}
	path = paths.Resolve(path)
	var innermost string
	for _, a := range archives {
		name := a.workspace()
		if !filepath.IsAbs(name) {
			continue
		}
		base := paths.Resolve(name)
		if len(base) > len(innermost) && paths.Holds(base, path) && a.logSize() > 0 && (paths.Holds(path, base) || a.hasWholeState()) {
			workspace, innermost = name, base
		}
	}
	if innermost != "" {
		return workspace, true, nil
	}
	records, err := s.all()
	for _, r := range records {
		if slices.ContainsFunc(r.Before, func(saved root) bool { return !saved.Git && saved.holds(path) }) {
			return r.Workspace, true, err
		}
	}
	return "", false, err
}

// hasWholeState reads the records only if the latest state does not tell.
func (a archive) hasWholeState() bool {
	if slices.ContainsFunc(a.head().Roots, root.isWhole) {
		return true
	}
	records, _, _ := a.records("") // Whatever is done with the workspace will report a failure.
	return slices.ContainsFunc(records, func(r *record) bool { return slices.ContainsFunc(r.Before, root.isWhole) })
}

// WorkspaceNamed returns the one workspace with checkpoints that has a name or a path.
func (s *Store) WorkspaceNamed(name string) (string, error) {
	archives, err := s.archives()
	if err != nil {
		return "", err
	}
	var found []string
	for _, a := range archives {
		workspace := a.workspace()
		isNamed := history.IsWorkspace(workspace, name) || workspace != "" && history.IsWorkspace(paths.Resolve(workspace), name)
		if isNamed && s.archive(workspace).key == a.key {
			found = append(found, workspace)
		}
	}
	switch len(found) {
	case 0:
		return "", fmt.Errorf("no workspace %q has checkpoints", name)
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("%q may be %s; give its path", name, strings.Join(found, " or "))
}

// Search says where to look for the latest checkpoint.
type Search struct {
	Workspace string // as Checkpoint.Workspace gives it
	Anywhere  bool   // in every workspace
	// Paths, as in a Selection, keeps to the checkpoints that changed something within them.
	Paths []string
	// Force is set if the undo that follows is forced.
	Force bool
}

// Latest returns the id that Last stands for. An undo that did not finish stands for the
// checkpoint that it was taking back, and with force so does one that met conflicts.
func (s *Store) Latest(ctx context.Context, search Search) (string, error) {
	archives, err := s.archives()
	if err != nil {
		return "", err
	}
	if !search.Anywhere {
		archives = []archive{s.archive(search.Workspace)}
	}
	records, err := stepsOf(archives)
	if err != nil {
		return "", err
	}
	changed := map[string]bool{}
	if len(search.Paths) > 0 {
		hits, err := s.History(ctx, search.Workspace, search.Paths)
		if err != nil {
			return "", err
		}
		for _, hit := range hits {
			changed[hit.ID] = true
		}
	}
	for _, r := range records {
		switch {
		case r.Kind == KindOther || r.Held:
		case r.Undoes != "" && (r.Open || r.Unfinished || search.Force && r.Conflicts) && (len(search.Paths) == 0 || changed[r.Undoes]):
			return r.Undoes, nil
		case len(search.Paths) > 0 && !changed[r.ID]:
		case r.Open:
			if changes, err := s.Changes(ctx, Selection{ID: r.ID}); len(changes) > 0 || err != nil {
				return r.ID, nil //nolint:nilerr // Whatever is done with it will report the error.
			}
		case !r.IsEmpty():
			return r.ID, nil
		}
	}
	if len(search.Paths) > 0 {
		return "", fmt.Errorf("%w: no agent has changed %s", ErrNotFound, strings.Join(search.Paths, " or "))
	}
	return "", fmt.Errorf("%w: no agent has changed anything", ErrNotFound)
}
