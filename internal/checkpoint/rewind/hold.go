package rewind

import (
	"path/filepath"
	"slices"

	"yesman/internal/checkpoint/gitdir"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

const staysWithBranch = "it stays with the checked-out branch"

// holds are the files that stay because a repository's state does.
type holds struct {
	tracked []gitdir.Hold
	// added are the folders of the worktrees that the steps made, and others those of the ones whose branch is not theirs to move.
	added, others []string
}

// learn notes what a unit holds.
func (h *holds) learn(p *planner, unit *Unit) {
	if unit.Git != nil {
		h.tracked = append(h.tracked, unit.Git.Holds...)
		h.others = append(h.others, unit.Git.Others...)
	}
	if len(unit.Changes) == 0 {
		return
	}
	c := unit.Changes[0]
	parent, name := tree.Split(c.Path)
	if name != ".git" || parent == "" || c.From.Kind != tree.Absent {
		return
	}
	folder, link := p.folder.absolute(parent), p.at(p.folder.Now, c.Path)
	if isMergeable(link) && gitdir.IsOfWorktree(gitdir.LinkedTo(folder, p.content(link))) {
		h.added = append(h.added, folder)
		unit.Tell = true
	}
}

func (h *holds) apply(p *planner, unit *Unit) {
	if len(h.tracked)+len(h.added)+len(h.others) == 0 || unit.Git != nil || !unit.Acts() && unit.Outcome != Conflict {
		return
	}
	c := unit.Changes[0]
	path := p.folder.absolute(c.Path)
	holdsPath := func(folder string) bool { return paths.Holds(folder, path) }
	if slices.ContainsFunc(h.added, holdsPath) {
		unit.Outcome, unit.Steps = Kept, nil
		unit.Reason = "its worktree is kept whole, and 'git worktree remove' removes it"
		return
	}
	if slices.ContainsFunc(h.others, holdsPath) {
		unit.stop(Lost, "it stays with the branch of its worktree; 'yesman restore' can write the old file to another folder")
		return
	}
	at := slices.IndexFunc(h.tracked, func(hold gitdir.Hold) bool {
		rest, err := filepath.Rel(hold.Folder, path)
		return err == nil && hold.Tracked[filepath.ToSlash(rest)]
	})
	switch {
	case at < 0 || p.Force && !h.tracked[at].IsFirm:
	case c.From.Kind == tree.Folder && c.To.Kind == tree.Absent, c.From.Kind == tree.Absent && c.To.Kind == tree.Folder:
		unit.stop(Kept, "its files stay")
	case h.tracked[at].IsFirm:
		unit.stop(Lost, staysWithBranch)
	default:
		unit.stop(Conflict, staysWithBranch)
	}
}
