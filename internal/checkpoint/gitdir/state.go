package gitdir

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"yesman/internal/checkpoint/tree"
)

const (
	symbolicPrefix = "ref: "
	branchPrefix   = "refs/heads/"
	stashRef       = "refs/stash"
	stashLog       = "logs/refs/stash" // All stashes but the newest exist only as lines of this log.
)

type stash struct{ commit, message string }

// Repository is a saved repository's state by meaning, so that packing the refs changes nothing.
// Names that belong to a linked worktree start with its prefix, "worktrees/NAME/".
type Repository struct {
	reader  *tree.Reader
	refs    map[string]string // a hash, or symbolicPrefix and a ref
	stashes []stash           // oldest first
	// files are the index and the rest of the state, with the folders of a rebase under way.
	files    map[string]tree.Meta
	reftable bool
	// broken is set if some refs could not be read, so that a missing one means nothing.
	broken bool
}

// splitWorktree parts a name into its worktree's prefix, which is "" for the main one, and the rest.
func splitWorktree(name string) (prefix, rest string) {
	if parts := strings.SplitN(name, "/", 3); len(parts) == 3 && parts[0] == "worktrees" {
		return "worktrees/" + parts[1] + "/", parts[2]
	}
	return "", name
}

// Read returns the state in a saved git folder, which is empty if there is no folder.
func Read(reader *tree.Reader, folder tree.Meta) (*Repository, error) {
	r := &Repository{reader: reader, refs: map[string]string{}, files: map[string]tree.Meta{}}
	err := reader.Compare("", folder, tree.Meta{}, func(path string, entry, _ tree.Meta) (bool, error) {
		if RoleOf(path) != State && !tree.Within(path, stashLog) {
			return false, nil
		}
		return r.add(path, entry)
	})
	delete(r.refs, stashRef)
	return r, err
}

// add relies on the order of names: HEAD and packed-refs come before the refs and the reftable that override them.
func (r *Repository) add(path string, entry tree.Meta) (enter bool, err error) {
	prefix, name := splitWorktree(path)
	first, _, _ := strings.Cut(name, "/")
	switch {
	case name == "reftable":
		return false, r.addStack(prefix, entry)
	case !slices.Contains([]string{"HEAD", "refs", "packed-refs", "logs", "worktrees"}, first):
		r.files[path] = entry
		return true, nil
	case entry.Kind == tree.Folder:
		return true, nil
	}
	r.broken = r.broken || entry.Kind.Unsaved()
	content, err := r.reader.Content(entry)
	switch text := strings.TrimSpace(string(content)); path {
	case "packed-refs":
		for line := range strings.Lines(text) {
			if hash, ref, found := strings.Cut(strings.TrimSpace(line), " "); found && hash != "#" {
				r.refs[ref] = hash
			}
		}
	case stashLog:
		for line := range strings.Lines(text) {
			head, message, _ := strings.Cut(line, "\t")
			if fields := strings.Fields(head); len(fields) > 1 {
				r.stashes = append(r.stashes, stash{fields[1], strings.TrimSpace(message)})
			}
		}
	default:
		r.refs[path] = text
	}
	return false, err
}

func (r *Repository) addStack(prefix string, folder tree.Meta) error {
	tables, err := readStack(r.reader, folder)
	if err != nil {
		return err
	}
	delete(r.refs, prefix+"refs/heads") // This file is there to stop an older git.
	for name, value := range tables.refs {
		if !matches(traceNames, name) {
			r.refs[prefix+name] = value
		}
	}
	r.reftable = true
	r.broken = r.broken || tables.broken
	if prefix == "" {
		r.stashes = tables.stashes()
	}
	return nil
}

// branch returns the ref that a worktree has checked out, also while a rebase has detached it, or "".
func (r *Repository) branch(prefix string) string {
	if ref, found := strings.CutPrefix(r.refs[prefix+"HEAD"], symbolicPrefix); found {
		return ref
	}
	return cmp.Or(r.text(prefix+"rebase-merge/head-name"), r.text(prefix+"rebase-apply/head-name"))
}

// text returns a state file's content. One that cannot be read counts as missing, as it would for git.
func (r *Repository) text(path string) string {
	content, _ := r.reader.Content(r.files[path])
	return strings.TrimSpace(string(content))
}

// checkedOut sums up a worktree's HEAD and the commit that it leads to.
func checkedOut(refs map[string]string, prefix string) string {
	head := refs[prefix+"HEAD"]
	return head + " " + refs[strings.TrimPrefix(head, symbolicPrefix)]
}

// splitCheckedOut parts what checkedOut gave into the branch, which is "" if HEAD was detached, and the commit.
func splitCheckedOut(value string) (branch, commit string) {
	at := strings.LastIndexByte(value, ' ')
	if branch, isAttached := strings.CutPrefix(value[:at], symbolicPrefix); isAttached {
		return branch, value[at+1:]
	}
	return "", value[:at]
}

// worktrees returns the prefix of each worktree.
func (r *Repository) worktrees() []string {
	prefixes := []string{""}
	for path := range r.files {
		if prefix, name := splitWorktree(path); prefix != "" && name == "gitdir" {
			prefixes = append(prefixes, prefix)
		}
	}
	slices.Sort(prefixes)
	return prefixes
}

// BranchTips returns in order the commits of the local branches.
func (r *Repository) BranchTips() (commits []string) {
	for ref, value := range r.refs {
		if strings.HasPrefix(ref, branchPrefix) && isHash(value) {
			commits = append(commits, value)
		}
	}
	slices.Sort(commits)
	return commits
}

// SameFormat reports whether two states keep their refs in the same way.
func (r *Repository) SameFormat(other *Repository) bool { return r.reftable == other.reftable }

// SameWork reports whether two states are equal but for remote branches, which an editor fetches by itself.
func (r *Repository) SameWork(other *Repository) (bool, error) {
	if slices.ContainsFunc(differences(r.refs, other.refs), func(name string) bool { return !isRemote(name) }) || !slices.Equal(r.stashes, other.stashes) {
		return false, nil
	}
	files, err := r.changedFiles(other, true)
	return len(files) == 0, err
}

// changedFiles lists the state files that differ. An index is listed only if it is to be read, and stages something else.
func (r *Repository) changedFiles(other *Repository, readIndexes bool) (changed []string, err error) {
	for _, path := range differences(r.files, other.files) {
		same := r.files[path].Same(other.files[path])
		if _, name := splitWorktree(path); name == "index" && !same {
			if !readIndexes {
				continue
			}
			ours, err := readIndex(r.reader, r.files[path])
			theirs, otherErr := readIndex(r.reader, other.files[path])
			if err := cmp.Or(err, otherErr); err != nil {
				return nil, err
			}
			same = ours.equal(theirs)
		}
		if !same {
			changed = append(changed, path)
		}
	}
	return changed, nil
}

// isRemote reports whether a ref only mirrors another repository.
func isRemote(name string) bool {
	return strings.HasPrefix(name, "refs/remotes/") || strings.HasPrefix(name, "refs/prefetch/")
}

// differences returns in order the keys whose values differ.
func differences[V comparable](a, b map[string]V) []string {
	keys := map[string]bool{}
	for _, side := range []map[string]V{a, b} {
		for key := range side {
			if a[key] != b[key] {
				keys[key] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// label names a ref for the person, as in "branch main".
func label(ref string) string {
	for prefix, noun := range map[string]string{branchPrefix: "branch", "refs/tags/": "tag"} {
		if name, found := strings.CutPrefix(ref, prefix); found {
			return fmt.Sprint(noun, " ", name)
		}
	}
	return ref
}
