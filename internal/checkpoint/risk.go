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

// atRisk lists the files within some paths that have no copy, and says why the first has none: the unsaved
// ones in the roots that were saved, and all in the roots that were missed. failure is why a save fell short.
func (s *session) atRisk(ctx context.Context, saver *saver, run *runState, lost []string, all []saved, missed []root, failure error) (risks []string, cause string) {
	add := func(path string, kind tree.Kind) {
		if len(risks) == maxUnsaved || s.wasMade(run, path) {
			return
		}
		risks = append(risks, path)
		switch {
		case cause != "":
		case kind.Unsaved():
			cause = whyUnsaved(kind, failure)
		case failure != nil:
			cause = causeOf(failure)
		}
	}
	for _, one := range all {
		one.eachLacking(lost, tree.Kind.Unsaved, add)
	}
	for _, r := range missed {
		unread := saved{r, &tree.Entry{}}
		if scan, err := saver.scan(ctx, r, effort{}); err == nil {
			unread.entry = scan.Top
		}
		unread.eachLacking(lost, func(kind tree.Kind) bool { return kind.HasContent() || kind.Unsaved() }, add)
	}
	slices.Sort(risks)
	return slices.Compact(risks), cause
}

// eachLacking calls found for each path within lost whose kind lacks a copy.
func (s saved) eachLacking(lost []string, lacksCopy func(tree.Kind) bool, found func(path string, kind tree.Kind)) {
	for _, top := range lost {
		within, isUnder := relative(string(s.Folder), top)
		if !isUnder && !paths.Holds(top, string(s.Folder)) {
			continue
		}
		met := within == "" && s.entry.Kind == tree.Folder
		s.entry.EachAround(within, func(path string, entry *tree.Entry) {
			met = true
			if lacksCopy(entry.Kind) {
				found(s.path(path), entry.Kind)
			}
		})
		// The scan may have failed, or the disk may spell the name differently, as macOS does with accents.
		if !met && !s.isWhole() && isUnder && s.chose(within) && holdsData(top) {
			found(top, tree.File)
		}
	}
}

func holdsData(path string) bool {
	info, err := os.Lstat(path)
	return err != nil && exists(path) || err == nil && (info.IsDir() || info.Mode().IsRegular())
}

func (s *session) wasMade(run *runState, path string) bool {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	return run.files[path] != nil && run.files[path].made
}

// madeAmong returns a function that tells whether a run has made a file, given its latest change and
// whether that was so before. A file that is older than the step was only moved there.
func madeAmong(before root, changes []rewind.Change) func(c rewind.Change, wasMade bool) bool {
	type identity struct {
		inode    uint64
		modified int64
	}
	existed := map[identity]bool{}
	for _, c := range changes {
		existed[identity{c.From.Inode, c.From.Modified}] = true
	}
	return func(c rewind.Change, wasMade bool) bool {
		isOld := time.Unix(0, c.To.Modified).Add(tree.Tick(c.To.Modified)).Before(before.Looked)
		if c.To.Kind == tree.Absent || isOld || existed[identity{c.To.Inode, c.To.Modified}] {
			return false
		}
		return wasMade || c.From.Kind == tree.Absent
	}
}
