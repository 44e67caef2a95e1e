package checkpoint

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/platform/files"
	"yesman/internal/platform/paths"
)

const (
	// format 2 gives records their authors, which pruning by a YesMan that knows only format 1 would drop.
	format      = "2"
	firstFormat = "1"
	formatFile  = "format"
	locksDir    = "locks"
	keyLength   = 16
	lockRetry   = 10 * time.Millisecond
)

// archive is one workspace's part of the store. Each has its own objects and
// lock, so that pruning or damage in one neither delays nor harms another.
type archive struct {
	store    *Store
	key, dir string
}

func (s *Store) archive(workspace string) archive {
	sum := sha256.Sum256([]byte(paths.Key(workspace)))
	key := hex.EncodeToString(sum[:])[:keyLength]
	return archive{s, key, filepath.Join(s.dir, key)}
}

func (s *Store) archives() (archives []archive, err error) {
	entries, err := os.ReadDir(s.dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if entry.IsDir() && len(entry.Name()) == keyLength {
			archives = append(archives, archive{s, entry.Name(), filepath.Join(s.dir, entry.Name())})
		}
	}
	return archives, cmp.Or(err, s.checkFormat())
}

// checkFormat refuses a store that a later YesMan wrote, since pruning it would destroy what cannot be read.
func (s *Store) checkFormat() error {
	text, _ := os.ReadFile(filepath.Join(s.dir, formatFile)) // Without the file, the hashes still tell.
	if version := strings.TrimSpace(string(text)); version != format && version != firstFormat && version != "" && strings.Trim(version, "0123456789") == "" {
		return fmt.Errorf("the checkpoints in %s have format %s, which needs a newer YesMan", s.dir, version)
	}
	return nil
}

// raiseFormat is called before a record is added to a store.
func (s *Store) raiseFormat() error {
	path := filepath.Join(s.dir, formatFile)
	if text, _ := os.ReadFile(path); strings.TrimSpace(string(text)) == format { // One that cannot be read is written anew.
		return nil
	}
	return s.gate.Do(func() error { return files.WriteAtomic(path, []byte(format+"\n"), 0o600) })
}

// create makes the store's folder, private before anything is in it.
func (s *Store) create() error {
	if _, err := os.Stat(filepath.Join(s.dir, locksDir)); err == nil {
		return s.checkFormat()
	}
	return s.gate.Do(func() error {
		if err := os.MkdirAll(s.dir, 0o700); err != nil {
			return err
		}
		if err := cmp.Or(s.checkFormat(), files.Restrict(s.dir)); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(s.dir, formatFile), []byte(format+"\n"), 0o600); err != nil {
			return err
		}
		return os.MkdirAll(filepath.Join(s.dir, locksDir), 0o700)
	})
}

func (s *Store) lockFile(name string) *flock.Flock {
	return flock.New(filepath.Join(s.dir, locksDir, name))
}

type access bool

const (
	shared    access = false // for saving and reading, which only ever add
	exclusive access = true  // for deleting
)

// lock waits for a lock until ctx ends. The system frees it if the process is killed.
func (s *Store) lock(ctx context.Context, name string, how access) (unlock func(), err error) {
	if err := s.create(); err != nil {
		return nil, err
	}
	file := s.lockFile(name)
	try := file.TryRLockContext
	if how == exclusive {
		try = file.TryLockContext
	}
	if _, err := try(ctx, lockRetry); err != nil {
		return nil, err
	}
	return func() { s.logFailure("releasing a lock", file.Close()) }, nil
}

// isLocked reports whether some process holds a lock exclusively.
func (s *Store) isLocked(name string) bool {
	file := s.lockFile(name)
	if _, err := os.Stat(file.Path()); err != nil {
		return false
	}
	defer file.Close()
	free, err := file.TryRLock()
	return err == nil && !free
}

// own takes a new lock, by which others can tell that this process still works in the archive.
func (a archive) own(ctx context.Context) (owner string, release func(), err error) {
	owner = newID()
	unlock, err := a.store.lock(ctx, a.key+"."+owner, exclusive)
	return owner, func() {
		unlock()
		_ = os.Remove(a.store.lockFile(a.key + "." + owner).Path())
	}, err
}

func (a archive) isOwned(r *record) bool { return r.Open && a.store.isLocked(a.key+"."+r.Owner) }

// isInUse reports whether a run or an undo is under way in the archive's workspace.
func (a archive) isInUse() bool {
	locks, _ := os.ReadDir(filepath.Join(a.store.dir, locksDir))
	for _, lock := range locks {
		if strings.HasPrefix(lock.Name(), a.key+".") && a.store.isLocked(lock.Name()) {
			return true
		}
	}
	return false
}

func (a archive) objects() *objects.Store {
	return objects.New(filepath.Join(a.dir, "packs"), a.store.gate)
}

// loadedObjects returns the objects with their indexes read. The caller holds the archive's lock, and closes them.
func (a archive) loadedObjects() (*objects.Store, error) {
	store := a.objects()
	if _, err := store.Refresh(); err != nil {
		store.Close()
		return nil, err
	}
	return store, nil
}
