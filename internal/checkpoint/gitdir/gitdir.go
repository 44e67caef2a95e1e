// Package gitdir takes a repository back ref by ref. It reads saved git folders
// itself, since they are on no disk and saving needs no git. NewPlan works from
// those states alone, and a Plan moves refs, stashes and the index through git's plumbing.
package gitdir

import (
	"path"
	"slices"
	"strings"

	"yesman/internal/checkpoint/tree"
)

// Is reports whether a saved folder is a git folder, by the same signs that git goes by.
func Is(reader *tree.Reader, folder tree.Meta) (bool, error) {
	if head, err := reader.Find(folder, "HEAD"); !head.Kind.HasContent() {
		return false, err
	}
	entries, err := reader.List(folder)
	return tree.Find(entries, "objects").Kind == tree.Folder && tree.Find(entries, "refs").Kind == tree.Folder, err
}

// Role is what a path in a git folder is for.
type Role uint8

// The roles.
const (
	Ordinary Role = iota // settings and hooks, which go back one by one like any file
	Object               // put back when missing, and never deleted
	State                // refs, the index, and a merge or rebase under way
	Trace                // such as a reflog; a change in it is nobody's work
	Scratch              // locks and caches, which are left as they are
)

var (
	scratchNames = []string{"*.lock", "gc.pid", "gc.log", "tmp_*", "fsmonitor--daemon*"}
	traceNames   = []string{"logs", "ORIG_HEAD", "FETCH_HEAD", "COMMIT_EDITMSG", "AUTO_MERGE"}
	stateNames   = []string{
		"HEAD", "index", "refs", "packed-refs", "reftable", "shallow", "worktrees",
		"*_HEAD", "MERGE_*", "SQUASH_MSG", "BISECT_*", "rebase-*", "sequencer",
	}
	// An old copy of one of these caches could name objects that are gone.
	objectCaches = []string{"objects/info/commit-graph", "objects/info/packs", "objects/pack/multi-pack-index", "info/refs"}
)

// RoleOf takes a path relative to the git folder.
func RoleOf(relative string) Role {
	parts := strings.Split(relative, "/")
	inWorktree := len(parts) > 2 && parts[0] == "worktrees"
	if inWorktree {
		parts = parts[2:]
	}
	switch first := parts[0]; {
	case first == "refs" || first == "logs": // A branch may be called tmp_x.
		if strings.HasSuffix(relative, ".lock") {
			return Scratch
		}
	case first == "modules" && !inWorktree:
		return Ordinary
	case matches(scratchNames, parts[len(parts)-1]), slices.ContainsFunc(objectCaches, func(cache string) bool { return strings.HasPrefix(relative, cache) }):
		return Scratch
	case first == "objects" || first == "lfs" || strings.HasPrefix(first, "sharedindex."):
		return Object
	}
	switch {
	case matches(traceNames, parts[0]):
		return Trace
	case matches(stateNames, parts[0]) || inWorktree:
		return State
	}
	return Ordinary
}

// ShowsWork reports whether a change of a file in a git folder means that something was committed, staged or
// checked out. An editor rewrites the index and the remote branches by itself.
func ShowsWork(relative string) bool {
	role := RoleOf(relative)
	return role == Object || role == State && relative != "index" && !isRemote(relative)
}

func matches(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matched, _ := path.Match(pattern, name)
		return matched
	})
}
