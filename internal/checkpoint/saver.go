package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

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
	// latest holds the states of the line's roots that were saved last, so that the next save need not load them.
	latest map[string]saved
	// wanted estimates the room that the last save needed, if it found too little.
	wanted int64
	// refusal and largeRefusal say why a lenient save left small or large files out, if it did.
	refusal, largeRefusal error

	name string // of the workspace, once that is known
	line line
}

// saved is a root with its tree in memory.
type saved struct {
	root
	entry *tree.Entry
}

// omits reports whether a real path in the root is left out on purpose.
func (s saved) omits(path string) bool {
	rest, _ := relative(string(s.Folder), path)
	entry := s.entry
	for name := range strings.SplitSeq(rest, "/") {
		entry = entry.At(name)
		if entry.Kind == tree.Omitted {
			return true
		}
	}
	return false
}

func rootsOf(all []saved) (roots []root) {
	for _, one := range all {
		roots = append(roots, one.root)
	}
	return roots
}

func (a archive) newSaver(limits Limits) *saver {
	return &saver{archive: a, objects: a.objects(), limits: limits, lastResort: urgent, latest: map[string]saved{}}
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
	// Work that needs its objects has flushed them already. The rest must count in the store's size.
	defer func() { s.store.logFailure("writing copies", s.objects.Flush()) }()
	return work()
}

func (s *saver) refresh() error {
	reloaded, err := s.objects.Refresh()
	if reloaded {
		clear(s.latest)
		s.line.loaded = false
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

// effort says what a save looks at, and what it does when it meets a limit.
type effort struct {
	need need
	// lenient lists a file that does not fit as unsaved, and goes on.
	lenient bool
	// knownOnly looks only at the names that the root already has.
	knownOnly bool
	anyNumber bool // of files
	// hurry and keepNoRoom are as in tree.Options, and so are reread and needed, but with real paths.
	hurry, keepNoRoom bool
	reread, needed    []string
	// namesOnly looks only at the real paths in names, and needs no walk.
	namesOnly bool
	names     []string
}

// scan looks at a root's folder. The state that the root names, if any, spares it reading what has not changed.
func (s *saver) scan(ctx context.Context, r root, how effort) (*tree.Scan, error) {
	previous, cached := s.latest[r.key()]
	if !cached || how.knownOnly && previous.Tree != r.Tree {
		previous = saved{r, tree.NewReader(s.objects).Load(r.top())}
	}
	return s.scanAfter(ctx, r, previous, how)
}

func (s *saver) scanAfter(ctx context.Context, r root, previous saved, how effort) (*tree.Scan, error) {
	if path := string(r.Folder); !isReal(path) {
		return &tree.Scan{Snapshot: tree.Snapshot{Top: &tree.Entry{}}}, nil
	}
	maxFiles := s.limits.MaxFiles
	if how.anyNumber {
		maxFiles = math.MaxInt
	}
	return tree.NewScan(ctx, string(r.Folder), tree.Options{
		Only: convert[string](r.Only), Skip: convert[string](r.Skip), Workspace: string(r.Workspace),
		Previous:  tree.Snapshot{Top: previous.entry, Looked: previous.Looked, Complete: previous.isWhole()},
		KnownOnly: how.knownOnly, Exclude: s.limits.Exclude, MaxFile: s.limits.MaxFile, MaxFiles: maxFiles,
		Hurry: how.hurry, KeepNoRoom: how.keepNoRoom, Reread: r.within(how.reread), Needed: r.within(how.needed),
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
	if err := s.storeFiles(ctx, scan, how); err != nil {
		return saved{}, err
	}
	if err := errors.Join(scan.Seal(s.objects), s.objects.Flush()); err != nil {
		return saved{}, err
	}
	r.Tree = scan.Top.Hash
	r.Mode = scan.Top.Mode
	r.Looked = scan.Looked
	if r.isOnLine() {
		s.latest[r.key()] = saved{r, scan.Top}
	}
	return saved{r, scan.Top}, nil
}

// saveNames saves a state that differs from an earlier one only in the paths that an effort names.
func (s *saver) saveNames(ctx context.Context, from saved, how effort) (saved, []tree.Difference, error) {
	names := from.within(how.names)
	if len(names) == 0 {
		return from, nil, nil
	}
	chosen := from.root
	chosen.Only = convert[exactText](names)
	how.knownOnly = false
	scan, err := s.scanAfter(ctx, chosen, from, how)
	if err != nil {
		return saved{}, nil, err
	}
	if err := s.storeFiles(ctx, scan, how); err != nil {
		return saved{}, nil, err
	}
	differences := tree.Differences(from.entry, scan.Top, names)
	to, err := s.graft(from, saved{entry: scan.Top}, differences)
	return to, differences, err
}

// storeFiles stores the files that a scan has found changed, and leaves the objects ready for its listings.
func (s *saver) storeFiles(ctx context.Context, scan *tree.Scan, how effort) error {
	var read, written atomic.Int64
	reserve := func(need need, refusal *error) func(int64) error {
		return func(bytes int64) error { // The objects call it one at a time.
			written.Add(bytes)
			err := s.store.reserve(s.limits, need, bytes)
			*refusal = cmp.Or(*refusal, err)
			return err
		}
	}
	advance := func(bytes int64) {
		if done := read.Add(bytes); s.progress != nil {
			s.progress("Saving", done, scan.Bytes)
		}
	}
	var tolerated error
	if how.lenient {
		tolerated = errNoRoom
	}
	s.objects.Reserve = reserve(how.need, &s.refusal)
	err := scan.Read(ctx, s.objects, tolerated, advance)
	// What was refused is taken to shrink as much as what was read, but not below a quarter.
	ratio := min(max(float64(written.Load())/float64(read.Load()+1), 0.25), 1)
	s.wanted += written.Load() + int64(ratio*float64(scan.Refused))
	if err != nil {
		return err
	}
	largeNeed := bulky
	if s.lastResort == requested { // An undo must save what it replaces.
		largeNeed = how.need
	}
	s.objects.Reserve = reserve(largeNeed, &s.largeRefusal)
	err = scan.ReadLarge(ctx, s.objects, tolerated, advance)
	s.objects.Reserve = reserve(how.need, &s.refusal)
	if how.lenient {
		s.objects.Reserve = s.reserveForListings
	}
	return err
}

// reserveForListings lets listings use half of the last margin too, since nothing that was saved could be found without them.
func (s *saver) reserveForListings(bytes int64) error {
	if s.store.room(s.limits, urgent)+s.limits.packSize()/2 >= bytes {
		return s.store.reserve(s.limits, requested, bytes)
	}
	return s.store.reserve(s.limits, s.lastResort, bytes)
}

// saveEach saves the roots that it can, as far as they fit, and returns the others with their errors.
func (s *saver) saveEach(ctx context.Context, roots []root) (all []saved, missed []root, err error) {
	if len(roots) > 0 {
		s.refusal = nil
	}
	for _, r := range roots {
		now, failed := s.save(ctx, r, effort{lenient: true})
		if failed != nil {
			missed = append(missed, r)
			err = errors.Join(err, failed)
			continue
		}
		all = append(all, now)
	}
	return all, missed, err
}

// saveAgain saves a root that was saved before, as far as the limits allow. It may not fail for
// their sake, since without it the earlier state could not be compared or put back.
func (s *saver) saveAgain(ctx context.Context, r root) (root, error) {
	if !r.Tree.IsZero() && !s.objects.Has(r.Tree) { // Another saver may have written it since this one last looked.
		if err := cmp.Or(s.objects.Flush(), s.refresh()); err != nil {
			return r, err
		}
	}
	now, err := s.save(ctx, r, effort{need: urgent, lenient: true})
	if errors.Is(err, tree.ErrTooManyFiles) || errors.Is(err, errNoRoom) {
		now, err = s.save(ctx, r, effort{need: urgent, lenient: true, knownOnly: true, anyNumber: true})
	}
	return now.root, err
}
