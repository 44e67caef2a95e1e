package checkpoint

import (
	"path/filepath"
	"slices"
	"strings"

	"yesman/internal/checkpoint/gitdir"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

// reach is how a command in another workspace stands to a path in this one.
type reach int

const (
	beyond reach = iota // it does not work there
	alike               // it works there as this workspace's commands do
	alone               // the path is in its own worktree
)

func hasLinkedWorktree(roots []root) bool {
	return slices.ContainsFunc(roots, func(r root) bool { return r.Git })
}

// innermost returns the deepest whole root's folder that holds a path, or "".
func innermost(roots []root, path string) (folder string) {
	for _, r := range roots {
		if r.isWhole() && r.holds(path) && len(r.Folder) > len(folder) {
			folder = string(r.Folder)
		}
	}
	return folder
}

// reachOf takes a linked worktree for a project of its own, also where it lies inside the main one.
func (j *judge) reachOf(foreign *author, path string) reach {
	roots := rootsOf(j.iv.to)
	theirs := innermost(foreign.elsewhere, path)
	ours := innermost(roots, path)
	switch {
	case theirs == "", len(theirs) < len(ours) && hasLinkedWorktree(roots):
		return beyond
	case len(theirs) > len(ours) && hasLinkedWorktree(foreign.elsewhere) && foreign.foreground:
		return alone
	}
	return alike
}

// gitFolderOf reports whether a path is a part of a repository's state or objects, and gives its git folder.
func gitFolderOf(r root, path string) (folder string, isState bool) {
	if before, _, found := strings.Cut("/"+path, "/.git/"); found {
		folder = strings.TrimPrefix(before+"/.git", "/")
	}
	if r.Git && strings.HasPrefix(path, string(r.Only[0])+"/") {
		folder = string(r.Only[0])
	}
	return folder, folder != "" && gitdir.RoleOf(path[len(folder)+1:]) != gitdir.Ordinary
}

// worktree is a working tree of a repository.
type worktree struct {
	name     string // under worktrees/ in the git folder, or "" for the main one
	path     string
	branches []string // that it had checked out before or after
	isOurs   bool
}

// owns reports whether a path in the git folder is this worktree's alone.
func (w worktree) owns(path string) bool {
	ref := strings.TrimPrefix(path, "logs/")
	first, _, _ := strings.Cut(ref, "/")
	switch {
	case slices.Contains(w.branches, ref):
		return true
	case w.name != "":
		return tree.Within("worktrees/"+w.name, path)
	}
	return gitdir.RoleOf(path) != gitdir.Object && !slices.Contains([]string{"refs", "packed-refs", "reftable", "shallow", "worktrees"}, first)
}

// worktrees returns those that a repository had throughout the interval. If none is this workspace's, it returns none.
func (j *judge) worktrees(at int, folder string) []worktree {
	from := j.iv.from[at].entry.At(folder)
	to := j.iv.to[at].entry.At(folder)
	text := func(file *tree.Entry) string {
		content, _ := j.reader.Content(file.Meta) // Without it, the worktree's changes count as shared.
		return strings.TrimSpace(string(content))
	}
	branches := func(path string) []string {
		return []string{strings.TrimPrefix(text(from.At(path)), "ref: "), strings.TrimPrefix(text(to.At(path)), "ref: ")}
	}
	gitFolder := j.iv.to[at].path(folder)
	var all []worktree
	for _, linked := range from.At("worktrees").Children {
		name := "worktrees/" + linked.Name
		if link := text(to.At(name + "/gitdir")); link != "" {
			path := paths.Resolve(filepath.Dir(absolute(filepath.Join(gitFolder, name), link)))
			all = append(all, worktree{name: linked.Name, path: path, branches: branches(name + "/HEAD")})
		}
	}
	if len(all) == 0 {
		return nil
	}
	all = append(all, worktree{path: filepath.Dir(gitFolder), branches: branches("HEAD")})
	for i, w := range all {
		all[i].isOurs = innermost(rootsOf(j.iv.to), w.path) != "" &&
			!slices.ContainsFunc(j.authors, func(a *author) bool { return a.isForeign() && j.reachOf(a, w.path) == alone })
	}
	if !slices.ContainsFunc(all, func(w worktree) bool { return w.isOurs }) {
		return nil
	}
	return all
}

// shareRepository gives the changes of a repository's state to one author, but for those of other worktrees.
func (j *judge) shareRepository(at int, folder string, differences []tree.Difference) {
	worktrees := j.worktrees(at, folder)
	gitFolder := j.iv.to[at].path(folder)
	home := filepath.Dir(gitFolder) // where the work was done, unless it may have been in any worktree
	var ours []tree.Difference
	var work []change
	isShared := false
	for _, d := range differences {
		path := d.Path[len(folder)+1:]
		own := slices.IndexFunc(worktrees, func(w worktree) bool { return w.isOurs && w.owns(path) })
		switch {
		case own >= 0:
			home = worktrees[own].path
		case slices.ContainsFunc(worktrees, func(w worktree) bool { return w.owns(path) }):
			j.give(j.other(inOtherWorktree), at, d)
			continue
		case gitdir.RoleOf(path) == gitdir.State:
			isShared = true
		}
		ours = append(ours, d)
		if gitdir.ShowsWork(path) && (gitdir.RoleOf(path) == gitdir.State || len(worktrees) == 0) { // Objects may be any worktree's.
			work = append(work, j.changeOf(at, d))
		}
	}
	if len(ours) == 0 {
		return
	}
	if len(work) == 0 {
		work = append(work, j.changeOf(at, ours[len(ours)-1]))
	}
	v := j.whoseWork(work, func(a *author) reach {
		if isShared && slices.ContainsFunc(a.elsewhere, func(r root) bool { return r.holds(gitFolder) }) {
			return alike
		}
		return j.reachOf(a, home)
	})
	isSure := v.author != savedApart && v.author.draft.Kind != KindOther && v.doubt == ""
	if from := j.iv.from[at].entry.At(folder); isSure && !v.author.accepted && from.Kind == tree.Folder &&
		gitdir.HasUntimedWork(j.reader, from.Meta, j.iv.to[at].entry.At(folder).Meta) {
		v.doubt = severalRefs
	}
	j.give(v, at, ours...)
}

// whoseWork finds the author of a repository's last change. If any other may have been somebody else's, that is a doubt.
func (j *judge) whoseWork(work []change, reaches func(*author) reach) verdict {
	last := slices.MaxFunc(work, func(a, b change) int { return a.at.Compare(b.at) })
	if slices.ContainsFunc(j.authors, func(a *author) bool { return a.hasSavedApart(last.path) }) {
		return verdict{author: savedApart}
	}
	v := j.byCommands(last, reaches)
	mayBeAnothers := func(c change) bool {
		earlier := j.byCommands(c, reaches)
		return earlier.doubt != "" || earlier.author.draft.Run != v.author.draft.Run
	}
	if v.doubt == "" && v.author.draft.Kind != KindOther && slices.ContainsFunc(work, mayBeAnothers) {
		v.doubt = sharedRepository
	}
	return v
}
