package checkpoint

import (
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
)

const (
	// keepFree is how much of the disk large files leave to others, and leastFree how much small changes do.
	keepFree  = 2e9
	leastFree = 200e6
	// remeasureAfter bounds how long another process's writes go uncounted.
	remeasureAfter = 30 * time.Second
)

// errNoRoom means that a write would take the store past its limit.
var errNoRoom = errors.New("no room in the store")

// usage counts the store's size between two measurements.
type usage struct {
	mu         sync.Mutex
	used, free int64
	measured   time.Time
}

func (u *usage) add(bytes int64) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.used += bytes
	u.free -= bytes
}

func (u *usage) forget() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.measured = time.Time{}
}

// Size returns the bytes that the store takes.
func (s *Store) Size() (size int64, err error) {
	err = filepath.WalkDir(s.dir, func(_ string, entry fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil && !entry.IsDir() {
			info, err = entry.Info()
			if err == nil {
				size += info.Size()
			}
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	})
	return size, err
}

// packSize is small in a small store, because pruning needs the room to rewrite one pack.
func (l Limits) packSize() int64 { return min(l.MaxSize/16, 32<<20) }

// need says how badly a write is needed.
type need int

const (
	ordinary need = iota
	// bulky writes are those of large files. They leave room for small changes, in the store and on its disk.
	bulky
	// urgent writes finish what was begun. They may use a margin that the others leave.
	urgent
	// requested writes make an undo possible, which a full store must not prevent. Only the disk limits them.
	requested
)

// room returns how many more bytes the store may take, which is negative if it is over its limit.
func (s *Store) room(limits Limits, how need) int64 {
	inStore, onDisk := s.rooms(limits, how)
	return min(inStore, onDisk)
}

// rooms returns the room that undo.max_size leaves, and the room that the disk does.
func (s *Store) rooms(limits Limits, how need) (inStore, onDisk int64) {
	u := &s.usage
	u.mu.Lock()
	defer u.mu.Unlock()
	if time.Since(u.measured) > remeasureAfter {
		u.measured = time.Now()
		u.used, _ = s.Size()
		free, err := s.freeSpace(s.dir)
		if err != nil {
			free = keepFree + limits.MaxSize // The disk does not say, so a write that fails must tell.
		}
		u.free = free
	}
	left := limits.MaxSize - u.used
	switch how {
	case requested:
		return u.free, u.free
	case urgent:
		return left - limits.packSize(), u.free
	case bulky:
		return left - 2*limits.packSize() - limits.MaxSize/10, u.free - keepFree
	}
	return left - 2*limits.packSize(), u.free - leastFree
}

// reserve counts bytes that are about to be written. Its error wraps errNoRoom with the cause.
func (s *Store) reserve(limits Limits, how need, bytes int64) error {
	inStore, onDisk := s.rooms(limits, how)
	switch {
	case bytes > onDisk && how == bulky:
		return noRoom("large files are saved only while " + humanize.Bytes(keepFree) + " of the store's disk stay free")
	case bytes > onDisk:
		return noRoom("the store's disk is full")
	case bytes > inStore:
		return noRoom("the store would pass undo.max_size (" + humanize.Bytes(uint64(limits.MaxSize)) + ")")
	}
	s.usage.add(bytes)
	return nil
}

// noRoom is errNoRoom in the words of its cause.
type noRoom string

func (n noRoom) Error() string { return string(n) }
func (noRoom) Unwrap() error   { return errNoRoom }
