package checkpoint

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"syscall"
	"time"

	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR)
}

// atRisk lists the files within targets that have no copy: the unsaved ones in
// the roots that were saved, and all in the roots that were missed.
func (s *session) atRisk(ctx context.Context, saver *saver, run string, targets []string, all []saved, missed []root) (risks []string) {
	add := func(path string) {
		if len(risks) < maxUnsaved && !s.wasCreated(run, path) {
			risks = append(risks, path)
		}
	}
	for _, one := range all {
		one.eachLacking(targets, tree.Kind.Unsaved, add)
	}
	for _, r := range missed {
		unread := saved{r, &tree.Entry{}}
		if scan, err := saver.scan(ctx, r, effort{}); err == nil {
			unread.entry = scan.Top
		}
		unread.eachLacking(targets, func(kind tree.Kind) bool { return kind.HasContent() || kind.Unsaved() }, add)
	}
	slices.Sort(risks)
	return slices.Compact(risks)
}

// eachLacking calls found for each path within targets whose kind lacks a copy.
func (s saved) eachLacking(targets []string, lacksCopy func(tree.Kind) bool, found func(path string)) {
	for _, target := range targets {
		within, isUnder := relative(string(s.Folder), target)
		if !isUnder && !paths.Holds(target, string(s.Folder)) {
			continue
		}
		met := within == "" && s.entry.Kind == tree.Folder
		s.entry.EachAround(within, func(path string, entry *tree.Entry) {
			if met = true; lacksCopy(entry.Kind) {
				found(s.path(path))
			}
		})
		// The scan may have failed, or the disk may spell the name differently, as macOS does with accents.
		if !met && !s.isWhole() && isUnder && s.chose(within) && holdsData(target) {
			found(target)
		}
	}
}

func (r root) chose(path string) bool {
	return slices.ContainsFunc(r.Only, func(only exactText) bool { return tree.Within(string(only), path) })
}

func holdsData(path string) bool {
	info, err := os.Lstat(path)
	return err != nil && exists(path) || err == nil && (info.IsDir() || info.Mode().IsRegular())
}

func (s *session) wasCreated(run, path string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.created[runPath{run, path}]
}

// noteCreated remembers the files that a command made. One that is older than the command was only moved there.
func (s *session) noteCreated(run string, before root, changes []rewind.Change) {
	type identity struct {
		inode    uint64
		modified int64
	}
	existed := map[identity]bool{}
	for _, c := range changes {
		existed[identity{c.From.Inode, c.From.Modified}] = true
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range changes {
		isOld := time.Unix(0, c.To.Modified).Add(tree.Tick(c.To.Modified)).Before(before.Looked)
		switch key := (runPath{run, before.path(c.Path)}); {
		case c.IsNone():
		case c.To.Kind == tree.Absent, isOld, existed[identity{c.To.Inode, c.To.Modified}]:
			delete(s.created, key)
		case c.From.Kind == tree.Absent && c.To.Kind != tree.Folder:
			s.created[key] = true
		}
	}
}
