package checkpoint

import (
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

// saver saves folders into one archive, for one goroutine at a time.
type saver struct {
	archive
	objects  *objects.Store
	limits   Limits
	progress Progress
	// lastResort is the need with which a lenient save writes its listings.
	lastResort need
	// latest holds the whole folders that were saved last, so that the next save need not load them.
	latest map[exactText]tree.Snapshot
	// wanted estimates the room that the last save needed, if it found too little.
	wanted int64
}

// saved is a root with its tree in memory.
type saved struct {
	root
	entry *tree.Entry
}

func rootsOf(all []saved) (roots []root) {
	for _, one := range all {
		roots = append(roots, one.root)
	}
	return roots
}

func (a archive) newSaver(limits Limits) *saver {
	return &saver{archive: a, objects: a.objects(), limits: limits, lastResort: urgent, latest: map[exactText]tree.Snapshot{}}
}

// locked runs work while nothing can be pruned, so that what it saves stays until a record names it.
func (s *saver) locked(ctx context.Context, work func() error) error {
	unlock, err := s.store.lock(ctx, s.key, shared)
	if err != nil {
		return err
	}
	// The sync runs in the background, so that no prompt waits for it. If it fails, the next refresh checks the objects by hash.
	defer s.store.working.start(func() {
		s.store.logFailure("syncing a checkpoint", s.sync())
		unlock()
	})
	if err := s.store.gate.Do(func() error { return os.MkdirAll(s.dir, 0o700) }); err != nil {
		return err
	}
	defer s.objects.Close()
	if err := s.refresh(); err != nil {
		return err
	}
	s.objects.PackSize = s.limits.packSize()
	defer s.objects.Flush() // Work that needs its objects has flushed them already. The rest must count in the store's size.
	return work()
}

func (s *saver) refresh() error {
	reloaded, err := s.objects.Refresh()
	if reloaded {
		clear(s.latest)
	}
	return err
}

// sync makes the objects and the records survive a power cut.
func (s *saver) sync() error {
	if err := s.objects.Sync(); err != nil {
		return err
	}
	if err := s.store.gate.Sync(filepath.Join(s.dir, recordsFile)); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	return nil
}

// makingRoom is locked, but prunes and tries again if the store is full.
func (s *saver) makingRoom(ctx context.Context, work func() error) error {
	const tries = 3
	for try := 1; ; try++ {
		s.wanted = 0
		err := s.locked(ctx, work)
		if !errors.Is(err, errNoRoom) {
			return err
		}
		if try == tries || !s.store.makeRoom(ctx, s.limits, ordinary, s.wanted) {
			_ = s.prune(ctx, nil) // What was written in vain must not fill the store.
			return err
		}
	}
}

// effort says what a save does when it meets a limit.
type effort struct {
	need need
	// lenient lists a file that does not fit as unsaved, and goes on.
	lenient bool
	// knownOnly looks only at the names that the root already has.
	knownOnly bool
	anyNumber bool // of files
}

// scan looks at a root's folder. The state that the root names, if any, spares it reading what has not changed.
func (s *saver) scan(ctx context.Context, r root, how effort) (*tree.Scan, error) {
	previous, cached := s.latest[r.Folder]
	if !cached || !r.isWhole() || how.knownOnly {
		previous = tree.Snapshot{Top: tree.NewReader(s.objects).Load(r.top()), Looked: r.Looked, Complete: r.isWhole()}
	}
	if path := string(r.Folder); !isReal(path) {
		return &tree.Scan{Snapshot: tree.Snapshot{Top: &tree.Entry{}}}, nil
	}
	maxFiles := s.limits.MaxFiles
	if how.anyNumber {
		maxFiles = math.MaxInt
	}
	return tree.NewScan(ctx, string(r.Folder), tree.Options{
		Only: convert[string](r.Only), Skip: convert[string](r.Skip), Previous: previous, KnownOnly: how.knownOnly,
		Exclude: s.limits.Exclude, MaxFile: s.limits.MaxFile, MaxFiles: maxFiles,
	})
}

// isReal reports whether no folder on the way to path has become a link, which would lead somewhere else.
func isReal(path string) bool { return paths.Key(paths.Resolve(path)) == paths.Key(path) }

// save saves a root's folder as it is now.
func (s *saver) save(ctx context.Context, r root, how effort) (saved, error) {
	scan, err := s.scan(ctx, r, how)
	if err != nil {
		return saved{}, err
	}
	var read, written atomic.Int64
	s.objects.Reserve = func(bytes int64) error {
		written.Add(bytes)
		return s.store.reserve(s.limits, how.need, bytes)
	}
	var tolerated error
	if how.lenient {
		tolerated = errNoRoom
	}
	err = scan.Read(ctx, s.objects, tolerated, func(bytes int64) {
		if done := read.Add(bytes); s.progress != nil {
			s.progress("Saving", done, scan.Bytes)
		}
	})
	if err == nil {
		if how.lenient {
			how.need = s.lastResort // Without its listings, nothing that was saved could be found.
		}
		err = errors.Join(scan.Seal(s.objects), s.objects.Flush())
	}
	// The rest is taken to shrink as much as what was read, but not below a quarter.
	ratio := min(max(float64(written.Load())/float64(read.Load()+1), 0.25), 1)
	s.wanted += written.Load()
	if err != nil {
		s.wanted += int64(ratio * float64(max(scan.Bytes-read.Load(), 0)))
		return saved{}, err
	}
	r.Tree, r.Mode, r.Looked = scan.Top.Hash, scan.Top.Mode, scan.Looked
	if r.isWhole() && !how.knownOnly && !r.Tree.IsZero() {
		s.latest[r.Folder] = scan.Snapshot
	}
	return saved{r, scan.Top}, nil
}

// saveAgain saves a root that was saved before, as far as the limits allow. It may not fail for
// their sake, since without it the earlier state could not be compared or put back.
func (s *saver) saveAgain(ctx context.Context, r root) (root, error) {
	now, err := s.save(ctx, r, effort{need: urgent, lenient: true})
	if errors.Is(err, tree.ErrTooManyFiles) || errors.Is(err, errNoRoom) {
		now, err = s.save(ctx, r, effort{need: urgent, lenient: true, knownOnly: true, anyNumber: true})
	}
	return now.root, err
}

// latestOf gives each root the state that the head names, with its tree if that is in memory.
func (s *saver) latestOf(roots []root) []saved {
	known, latest := s.head().Roots, make([]saved, len(roots))
	for i, r := range roots {
		if at := slices.IndexFunc(known, r.hasFolder); at >= 0 {
			r.Tree, r.Mode, r.Looked = known[at].Tree, known[at].Mode, known[at].Looked
		}
		latest[i].root = r
		if top := s.latest[r.Folder].Top; top != nil && top.Hash == r.Tree {
			latest[i].entry = top
		}
	}
	return latest
}

// remember records the limits in force, and makes whole roots the archive's latest state.
func (s *saver) remember(workspace string, roots []root) {
	h := s.head()
	h.Workspace, h.Limits, h.LimitsRead = workspace, s.limits, time.Now()
	_ = s.setHead(h.with(roots)) // An older head only makes the next save slower.
}
