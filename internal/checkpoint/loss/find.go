package loss

import (
	"context"
	"errors"
	"slices"
	"time"

	"yesman/internal/checkpoint/gitdir"
	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/secret"
)

// suspect is a file whose content has left its path.
type suspect struct {
	name     string // within the folder
	from, to tree.Meta
	// original is the file as the run found it.
	original tree.Meta
	how      How
	kind     Kind
	commits  []string
	unasked  bool
}

// content tells files apart by what they hold: by the hash or, with no copy, by what a rename keeps.
type content struct {
	hash           objects.Hash
	size, modified int64
}

func contentOf(m tree.Meta) content {
	if m.Hash.IsZero() {
		return content{size: m.Size, modified: m.Modified}
	}
	return content{hash: m.Hash}
}

// stampOf stands for the content where one of two states has no copy of it.
func stampOf(m tree.Meta) content { return content{size: m.Size, modified: m.Modified} }

// keysOf returns what a file may be known by in another state. Files that were
// unpacked together share their times, so a small one with a copy has no stamp.
func keysOf(m tree.Meta) []content {
	if m.Size > tree.PieceSize {
		return []content{contentOf(m), stampOf(m)}
	}
	return []content{contentOf(m)}
}

// finder narrows one step's suspects down, the cheapest test first.
type finder struct {
	Step
	reader *tree.Reader
}

// IsPossible reports whether Find could find anything. It costs one comparison of the two states.
func IsPossible(reader *tree.Reader, before, after tree.Meta) bool {
	suspects, err := finder{Step{Before: before, After: after}, reader}.suspects()
	return len(suspects) > 0 || err != nil
}

// Find returns what a step lost. Git is asked about each commit that has been checked out since the step began.
func Find(ctx context.Context, reader *tree.Reader, step Step, began time.Time) ([]File, error) {
	f := finder{step, reader}
	suspects, err := f.suspects()
	for _, narrow := range []func([]suspect) ([]suspect, error){f.notMoved, f.olderThanRun, f.reallyLost} {
		if err != nil || len(suspects) == 0 {
			return nil, err
		}
		suspects, err = narrow(suspects)
	}
	if err != nil {
		return nil, err
	}
	var files []File
	for _, s := range f.notInGit(ctx, suspects, began) {
		files = append(files, File{
			Path: f.path(s.name), How: s.how, Kind: s.kind, NoCopy: s.from.Kind.Unsaved(),
			Size: s.from.Size, Modified: s.from.Modified, Hash: s.from.Hash, Commits: s.commits, Unasked: s.unasked,
		})
	}
	return files, ctx.Err()
}

func (f finder) suspects() (suspects []suspect, err error) {
	var changed []suspect
	deleted := map[content]bool{}
	err = f.reader.Compare("", f.Before, f.After, func(name string, from, to tree.Meta) (bool, error) {
		s := suspect{name: name, from: from, to: to, how: howOf(name, from, to)}
		switch {
		case to.Kind == tree.Omitted || f.comesAndGoes(name, from):
		case from.Kind == tree.Folder:
			isGit, err := gitdir.Is(f.reader, from)
			if isGit && f.isRemade(from, to) {
				s.how, s.kind = Deleted, Repository
				suspects = append(suspects, s)
			}
			return !isGit && !to.Kind.Unsaved(), err
		case s.how != "":
			suspects = append(suspects, s)
			deleted[contentOf(from)] = s.how == Deleted && from.Size > 0
		case from.Kind == tree.File && isFile(to) && from.Hash != to.Hash:
			changed = append(changed, s)
		}
		return false, nil
	})
	for _, s := range changed {
		if deleted[contentOf(s.to)] { // Another file was moved onto it.
			s.how = Overwritten
			suspects = append(suspects, s)
		}
	}
	return suspects, err
}

// howOf judges by the two entries alone, and returns "" for an ordinary change.
func howOf(name string, from, to tree.Meta) How {
	switch {
	case !isFile(from):
		return ""
	case !isFile(to):
		return Deleted
	case from.Kind.IsLink(), stampOf(from) == stampOf(to) && (from.Hash.IsZero() || to.Hash.IsZero()):
		return ""
	case from.Size == 0, to.Kind == tree.Unreadable:
		return ""
	case to.Size == 0:
		return Emptied
	case from.Kind == tree.Changing && to.Size >= from.Size: // A program keeps adding to it.
		return ""
	case from.Kind.Unsaved():
		return Overwritten
	case from.Hash == to.Hash:
		return ""
	case secret.IsFileOfSecrets(name), hasDatabaseName(name) && 2*to.Size <= from.Size:
		return Overwritten
	}
	return ""
}

// isRemade reports whether a git folder is gone, or may be another one: "git init" writes the settings anew.
func (f finder) isRemade(from, to tree.Meta) bool {
	if to.Kind.Unsaved() {
		return false
	}
	before, errBefore := f.reader.Lookup(from, "config")
	after, errAfter := f.reader.Lookup(to, "config")
	isGit, err := gitdir.Is(f.reader, to)
	return errors.Join(errBefore, errAfter, err) != nil || !isGit || before.Modified != after.Modified
}

// notMoved drops the files whose content the run has put at another path.
func (f finder) notMoved(suspects []suspect) ([]suspect, error) {
	arrived := map[content]int{}
	err := f.reader.Compare("", f.Start, f.After, func(name string, from, to tree.Meta) (bool, error) {
		if isFile(to) && contentOf(from) != contentOf(to) {
			arrived[contentOf(to)]++
			if !to.Hash.IsZero() {
				arrived[stampOf(to)]++
			}
		}
		if to.Kind == tree.Folder {
			arrived[contentOf(to)]++ // A repository moves as a whole.
		}
		_, base := tree.Split(name)
		return to.Kind == tree.Folder && base != ".git", nil
	})
	return slices.DeleteFunc(suspects, func(s suspect) bool {
		for _, key := range keysOf(s.from) {
			if arrived[key] > 0 {
				arrived[key]--
				return true
			}
		}
		return false
	}), err
}

// olderThanRun keeps the files that the run found, at that path or at one from which it moved them.
func (f finder) olderThanRun(suspects []suspect) (kept []suspect, err error) {
	departed := map[content]bool{}
	err = f.reader.Compare("", f.Start, f.Before, func(_ string, from, to tree.Meta) (bool, error) {
		if from.Size > 0 && contentOf(from) != contentOf(to) {
			departed[contentOf(from)] = true
			departed[stampOf(from)] = true
		}
		return from.Kind == tree.Folder, nil
	})
	if err != nil {
		return nil, err
	}
	for _, s := range suspects {
		if s.original, err = f.reader.Lookup(f.Start, s.name); err != nil {
			return nil, err
		}
		if s.original.Kind == tree.Absent && slices.ContainsFunc(keysOf(s.from), func(key content) bool { return departed[key] }) {
			s.original = s.from
		}
		if s.original.Kind != tree.Absent {
			kept = append(kept, s)
		}
	}
	return kept, nil
}

// reallyLost gives each suspect its kind, and drops a file of secrets that was only edited and a repository that is the same one.
func (f finder) reallyLost(suspects []suspect) (kept []suspect, err error) {
	for _, s := range suspects {
		switch {
		case s.kind == Repository:
			if s.commits, err = branchTips(f.reader, s.from); err != nil {
				return nil, err
			}
			if isGit, _ := gitdir.Is(f.reader, s.to); isGit && !lacksAll(f.path(s.name), s.commits) {
				continue
			}
		case secret.IsFileOfSecrets(s.name):
			s.kind = Secrets
			if s.how == Overwritten && keepsItsSecrets(f.reader, s.from, s.to) {
				continue
			}
		case hasDatabaseName(s.name) || isSQLite(f.reader, s.from):
			s.kind = Database
		}
		kept = append(kept, s)
	}
	return kept, nil
}
