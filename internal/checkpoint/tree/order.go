package tree

import (
	"cmp"
	"math"
	"slices"
)

const (
	// LargeSize is the size above which a file may have to wait for its copy.
	LargeSize = 8 << 20
	// hurriedBytes is how much of large files a scan in a hurry still reads, if that is all of them.
	// It takes under a second, and spares most workspaces a time in which their data has no copy.
	hurriedBytes = 256 << 20

	// A batch holds up to batchSize files, and several only if they are small.
	batchSize  = 16
	batchBytes = 256 << 10
)

// batch is some entries of one folder that must be read, smallest first.
type batch struct {
	path    string
	inode   uint64
	maxFile int64
	entries []*Entry
	earlier []Entry // all that the folder held before
}

func (b batch) largest() int64 { return b.entries[len(b.entries)-1].Size }

// queue notes the entries of a folder that must be read.
func (s *Scan) queue(v visit, unread []*Entry) {
	if len(unread) == 0 {
		return
	}
	slices.SortFunc(unread, func(a, b *Entry) int { return cmp.Compare(a.Size, b.Size) })
	b := batch{path: v.path, inode: v.entry.Inode, maxFile: s.options.MaxFile, earlier: v.earlier.Children}
	if v.inGit {
		b.maxFile = math.MaxInt64
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for len(unread) > 0 {
		count := 1
		for count < min(len(unread), batchSize) && unread[count].Size*int64(count+1) <= batchBytes {
			count++
		}
		b.entries = unread[:count]
		unread = unread[count:]
		if b.largest() > LargeSize {
			s.large = append(s.large, b)
		} else {
			s.small = append(s.small, b)
		}
	}
}

// order puts the smallest files first, so that sources never wait for videos, and leaves out those that may wait.
func (s *Scan) order() {
	bySize := func(a, b batch) int { return cmp.Compare(a.largest(), b.largest()) }
	slices.SortFunc(s.small, bySize)
	slices.SortFunc(s.large, bySize)
	var read []batch
	var total int64
	for _, b := range s.large {
		total += b.largest()
	}
	for _, b := range s.large {
		entry := b.entries[0]
		before := Find(b.earlier, entry.Name)
		switch {
		case !s.options.Hurry || total <= hurriedBytes || s.needed.has(b.path, entry.Name):
			read = append(read, b)
		case hasSameTimes(entry.Meta, &before): // It was written just before the previous look, and copied well after.
			entry.Hash = before.Hash
		default:
			entry.Kind = Waiting
		}
	}
	s.large = read
	for _, b := range slices.Concat(s.small, s.large) {
		for _, entry := range b.entries {
			s.Bytes += entry.Size
		}
	}
}
