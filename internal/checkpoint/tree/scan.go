package tree

import (
	"context"
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"yesman/internal/checkpoint/disk"
	"yesman/internal/platform/crash"
)

// TempPrefix starts the name of a file that an undo is writing. Such a file is never saved.
const TempPrefix = ".yesman-undo-"

// ErrTooManyFiles means that a folder passes Options.MaxFiles.
var ErrTooManyFiles = errors.New("too many files")

// Options says what to save of a folder.
type Options struct {
	Only    []string // these paths and nothing else; none means everything
	Skip    []string // these paths are omitted
	Exclude []string // patterns in the style of .gitignore
	// Workspace is the folder at which the patterns are anchored, if that is not the top.
	Workspace string
	MaxFile   int64 // does not apply inside .git
	MaxFiles  int
	// Previous is an earlier state of the folder. What has not changed since is not read again.
	Previous Snapshot
	// KnownOnly omits every name that Previous lacks.
	KnownOnly bool
	// Reread are the paths that are read whatever their times say, since a write through a memory map changes none.
	Reread []string
	// Hurry lists large files as Waiting if they are much to read, but none within the paths of Needed.
	Hurry  bool
	Needed []string
	// KeepNoRoom spares a second try at the files that did not fit before, but for those within Needed.
	KeepNoRoom bool
}

// Snapshot is a whole tree in memory. Top is Absent if the folder does not exist.
type Snapshot struct {
	Top    *Entry
	Looked time.Time // when the scan began
	// Complete is set when every name in each folder is listed, as it is unless Options.Only was used.
	Complete bool
}

// Scan is a folder whose names are known, and whose changed files are yet to be read.
type Scan struct {
	Snapshot
	Bytes int64 // how much there is to read
	// Refused is the size of the small files for which the store had no room.
	Refused int64

	path           string
	options        Options
	patterns       []pattern
	reread, needed pathSet
	// device is the disk whose folders have the same names while their times are the same, or 0.
	device       uint64
	small, large []batch
	files        atomic.Int64
	mu           sync.Mutex // guards the counts, the batches and panicked
	panicked     error
	spare        chan struct{}
	running      sync.WaitGroup
}

// visit is one folder to scan.
type visit struct {
	path           string
	entry, earlier *Entry
	only           selection
	device         uint64
	knownOnly      bool
	// keep turns off the search for tools' folders, and inGit the patterns too: a branch may have any name.
	keep, inGit bool
	environment bool // of Python
}

// keepsKnownOnly reports whether a name in the folder is left out unless it was saved before.
func (v *visit) keepsKnownOnly(name string) bool {
	return v.knownOnly || v.environment && isOfEnvironment(name)
}

// NewScan looks at every name under a folder, and reads no file.
func NewScan(ctx context.Context, path string, options Options) (*Scan, error) {
	s := &Scan{
		Snapshot: Snapshot{Top: &Entry{}, Looked: time.Now(), Complete: len(options.Only) == 0},
		path:     path, options: options, patterns: parsePatterns(options.Exclude, options.Workspace),
		reread: setOf(options.Reread), needed: setOf(options.Needed),
		spare: make(chan struct{}, min(2*runtime.GOMAXPROCS(0), 16)),
	}
	if s.options.Previous.Top == nil {
		s.options.Previous.Top = &nothing
	}
	dir, err := disk.OpenDir(path)
	if isGone(err) {
		return s, nil
	} else if err != nil {
		return nil, &fs.PathError{Op: "open", Path: path, Err: err}
	}
	info, err := dir.Info()
	if err != nil {
		dir.Close()
		return nil, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	s.Top.Meta = metaOf(info)
	if options.Previous.Complete && dir.StampsFolders() {
		s.device = info.Device
	}
	if s.Top.Kind == Folder {
		s.scan(ctx, dir, visit{entry: s.Top, earlier: s.options.Previous.Top, only: selectPaths(options.Only), knownOnly: options.KnownOnly, keep: true, device: info.Device})
	} else {
		dir.Close()
	}
	s.running.Wait()
	switch {
	case s.panicked != nil:
		return nil, s.panicked
	case s.isOverLimit():
		return nil, ErrTooManyFiles
	case s.Top.Kind != Folder:
		return nil, &fs.PathError{Op: "list", Path: path, Err: errors.New(s.Top.Kind.Why())}
	}
	s.order()
	return s, ctx.Err()
}

func isGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, disk.ErrReplaced)
}

func (s *Scan) isOverLimit() bool { return s.files.Load() > int64(s.options.MaxFiles) }

// scan fills in a folder's entries and closes it. Its subfolders may still be under way when it returns.
func (s *Scan) scan(ctx context.Context, dir disk.Dir, v visit) {
	defer dir.Close()
	names, err := s.names(dir, v)
	if err != nil {
		v.entry.Kind = Unreadable
		return
	}
	if !v.keep && isToolsAlone(dir, names) && !v.omit() {
		return
	}
	v.environment = !v.keep && isEnvironment(names)
	entries, earlier := make([]Entry, 0, len(names)), cursor(v.earlier.Children)
	var folders []visit
	var unread []*Entry
	for _, name := range names {
		before := earlier.find(name)
		meta, device := s.look(dir, &v, name, before)
		if meta.Kind == Absent {
			continue
		}
		entries = append(entries, Entry{Name: name, Meta: meta})
		switch entry := &entries[len(entries)-1]; {
		case meta.Kind == Folder:
			if sub, enter := s.subfolder(&v, entry, before, names); enter {
				sub.device = device
				folders = append(folders, sub)
			}
		case meta.Kind.HasContent() && meta.Hash.IsZero():
			unread = append(unread, entry)
		}
	}
	v.entry.Children = entries
	s.files.Add(int64(len(entries) - len(folders)))
	s.queue(v, unread)
	for _, sub := range folders {
		if ctx.Err() == nil && !s.isOverLimit() {
			s.enter(ctx, dir, sub)
		}
	}
}

// omit leaves out a folder that a tool makes, and reports whether to go into it even so. If it was
// saved before, those names stay: "python -m venv --clear src" must not hide the loss of src.
func (v *visit) omit() (enter bool) {
	v.knownOnly = len(v.earlier.Children) > 0
	if !v.knownOnly {
		v.entry.Meta = Meta{Kind: Omitted}
	}
	return v.knownOnly
}

func (s *Scan) subfolder(parent *visit, entry, before *Entry, siblings []string) (sub visit, enter bool) {
	sub = visit{
		path: Join(parent.path, entry.Name), entry: entry, earlier: before, only: parent.only[fold(entry.Name)],
		knownOnly: parent.keepsKnownOnly(entry.Name), inGit: parent.inGit || entry.Name == ".git",
	}
	sub.keep = sub.inGit || lastMatch(s.patterns, parent.path, entry.Name, true) != nil || s.leadsToWorkspace(parent.path, entry.Name)
	if slices.ContainsFunc(s.options.Skip, func(path string) bool { return Within(path, sub.path) }) {
		entry.Meta = Meta{Kind: Omitted}
		return sub, false
	}
	enter = sub.keep || !isToolFolder(entry.Name, siblings) || sub.omit()
	return sub, enter
}

// enter scans a subfolder, beside the others if a goroutine is to spare.
func (s *Scan) enter(ctx context.Context, parent disk.Dir, v visit) {
	dir, err := parent.Sub(v.entry.Name)
	if err != nil {
		v.entry.Kind = Unreadable
		if isGone(err) {
			v.entry.Kind = Absent
		}
		return
	}
	select {
	case s.spare <- struct{}{}:
		s.running.Go(func() {
			if err := crash.Catch(func() { s.scan(ctx, dir, v) }); err != nil {
				s.mu.Lock()
				s.panicked = err
				s.mu.Unlock()
			}
			<-s.spare
		})
	default:
		s.scan(ctx, dir, v)
	}
}
