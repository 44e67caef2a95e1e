package gitdir

import (
	"cmp"
	"slices"
	"strings"

	"yesman/internal/checkpoint/tree"
)

// Describe lists in words how a git folder changed. It lists nothing if no work can have been lost or made.
func Describe(reader *tree.Reader, from, to tree.Meta) ([]string, error) {
	before, err := Read(reader, from)
	after, afterErr := Read(reader, to)
	if err := cmp.Or(err, afterErr); err != nil {
		return nil, err
	}
	phrases := describeRefs(before, after)
	// That the index follows a commit or a switch goes without saying, and reading it takes long.
	files, err := before.changedFiles(after, checkedOut(before.refs, "") == checkedOut(after.refs, ""))
	if err != nil {
		return nil, err
	}
	for _, path := range files {
		phrases = append(phrases, describeState(path))
	}
	explained := len(phrases) > 0
	err = reader.Compare("", from, to, func(path string, from, to tree.Meta) (bool, error) {
		switch role, isFile := RoleOf(path), from.Kind != tree.Folder && to.Kind != tree.Folder; {
		case role == Object && isFile && from.Kind != tree.Absent:
			phrases = append(phrases, "objects were removed or repacked")
		case role == Trace && isFile && to.Size < from.Size && strings.HasPrefix(path, "logs/") && !explained:
			phrases = append(phrases, "the reflog was cut")
		case role == Ordinary && isFile:
			phrases = append(phrases, path+" changed")
		}
		return path != "modules", nil
	})
	seen := map[string]bool{}
	return slices.DeleteFunc(phrases, func(phrase string) bool {
		repeated := seen[phrase]
		seen[phrase] = true
		return repeated
	}), err
}

func describeRefs(before, after *Repository) (phrases []string) {
	if slices.ContainsFunc(before.stashes, func(s stash) bool { return !slices.Contains(after.stashes, s) }) {
		phrases = append(phrases, "a stash was dropped")
	}
	if slices.ContainsFunc(after.stashes, func(s stash) bool { return !slices.Contains(before.stashes, s) }) {
		phrases = append(phrases, "a stash was made")
	}
	for _, name := range differences(before.refs, after.refs) {
		switch {
		case isRemote(name):
			phrases = append(phrases, "remote branches changed")
		case name == "HEAD":
			phrases = append(phrases, "HEAD moved to "+shortValue(after.refs[name]))
		case !strings.HasPrefix(name, "refs/"):
			phrases = append(phrases, describeState(name))
		case before.refs[name] == "":
			phrases = append(phrases, label(name)+" was made")
		case after.refs[name] == "":
			phrases = append(phrases, label(name)+" was deleted")
		default:
			phrases = append(phrases, label(name)+" moved")
		}
	}
	return phrases
}

func describeState(path string) string {
	switch prefix, name := splitWorktree(path); {
	case name == "index":
		return "the index changed"
	case prefix != "":
		return "a worktree changed"
	}
	return "a merge or rebase moved on"
}

// shortValue gives a ref's value as git would show it.
func shortValue(value string) string {
	const shortHash = 7
	if ref, found := strings.CutPrefix(value, symbolicPrefix); found {
		return strings.TrimPrefix(ref, branchPrefix)
	}
	return cmp.Or(value[:min(len(value), shortHash)], "nothing")
}
