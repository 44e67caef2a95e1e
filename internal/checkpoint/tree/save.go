package tree

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"yesman/internal/checkpoint/disk"
	"yesman/internal/checkpoint/objects"
	"yesman/internal/platform/crash"
)

// readTries is how often a file that changes while it is read is tried.
const readTries = 3

// Read stores the small files that have changed, smallest first, and calls advance with the bytes of each piece read.
// A file that the store refuses with the error tolerated is listed as NoRoom; any other ends the work.
func (s *Scan) Read(ctx context.Context, store *objects.Store, tolerated error, advance func(bytes int64)) (err error) {
	s.Refused, err = s.read(ctx, s.small, fileReader{store: store, tolerated: tolerated, advance: advance})
	return err
}

// ReadLarge is Read for the large files that are not left Waiting.
func (s *Scan) ReadLarge(ctx context.Context, store *objects.Store, tolerated error, advance func(bytes int64)) error {
	_, err := s.read(ctx, s.large, fileReader{store: store, tolerated: tolerated, advance: advance})
	return err
}

func (s *Scan) read(ctx context.Context, batches []batch, model fileReader) (refused int64, err error) {
	workers, ctx := errgroup.WithContext(ctx)
	var next atomic.Int64
	model.refused = &refusals{}
	for range min(objects.Workers(), len(batches)) {
		workers.Go(func() (err error) {
			r := model
			panicked := crash.Catch(func() {
				for i := next.Add(1) - 1; i < int64(len(batches)) && err == nil; i = next.Add(1) - 1 {
					err = r.readBatch(ctx, s.path, batches[i])
				}
			})
			return cmp.Or(panicked, err)
		})
	}
	err = workers.Wait()
	return model.refused.bytes.Load(), err
}

// refusals are the files for which the store had no room.
type refusals struct {
	bytes atomic.Int64
	// size is that of the latest that was tried. A larger file is not read in vain.
	size atomic.Int64
}

// fileReader is one goroutine's means of storing files.
type fileReader struct {
	store     *objects.Store
	tolerated error
	advance   func(int64)
	refused   *refusals
	maxFile   int64
	buffer    []byte
}

func (r *fileReader) readBatch(ctx context.Context, top string, b batch) error {
	dir, err := disk.OpenDir(filepath.Join(top, filepath.FromSlash(b.path)))
	if err == nil {
		defer dir.Close()
		// A folder on the way may have been replaced by a link since the scan.
		if info, failed := dir.Info(); failed != nil || info.Inode != b.inode {
			err = disk.ErrReplaced
		}
	}
	r.maxFile = b.maxFile
	for _, entry := range b.entries {
		if err != nil {
			entry.Kind = Changing // Not Absent: a folder above may only have been renamed for a moment.
		} else if failed := r.readIfRoom(ctx, dir, entry, b.earlier); failed != nil {
			return failed
		}
	}
	return nil
}

// readIfRoom always tries a file that had a copy, since reading it again may need no room.
func (r *fileReader) readIfRoom(ctx context.Context, dir disk.Dir, entry *Entry, earlier []Entry) error {
	if size := r.refused.size.Load(); size == 0 || entry.Size < size || Find(earlier, entry.Name).Kind.HasContent() {
		err := r.read(ctx, dir, entry)
		if err == nil || !errors.Is(err, r.tolerated) {
			return err
		}
		r.refused.size.Store(entry.Size)
	}
	entry.Kind = NoRoom
	entry.Hash = objects.Hash{}
	r.refused.bytes.Add(entry.Size + 1) // An empty file counts too.
	return nil
}

// kindAfter is what an entry becomes when reading it fails.
func kindAfter(err error) Kind {
	switch {
	case errors.Is(err, disk.ErrReplaced):
		return Changing
	case isGone(err):
		return Absent
	}
	return Unreadable
}

// read returns only the store's errors. Trouble with the file is recorded in its entry.
func (r *fileReader) read(ctx context.Context, dir disk.Dir, entry *Entry) (err error) {
	if entry.Kind != File {
		target, failed := dir.Readlink(entry.Name)
		if failed != nil {
			entry.Kind = kindAfter(failed)
		} else {
			entry.Hash, err = r.store.Put([]byte(target))
		}
		return err
	}
	for range readTries {
		err = r.readFile(ctx, dir, entry)
		if err != nil || entry.Kind != Changing {
			break
		}
	}
	return err
}

func (r *fileReader) readFile(ctx context.Context, dir disk.Dir, entry *Entry) error {
	giveUp := func(cause error) error {
		entry.Kind = kindAfter(cause)
		return ctx.Err()
	}
	file, err := dir.Open(entry.Name)
	if err != nil {
		return giveUp(err)
	}
	defer file.Close()
	before, err := file.Info()
	if err != nil {
		return giveUp(err)
	}
	if before.Type != disk.File {
		return giveUp(disk.ErrReplaced)
	}
	entry.Meta = metaOf(before)
	if entry.Size > r.maxFile {
		entry.Kind = Large
		return nil
	}
	hash, readErr, storeErr := r.putContent(ctx, file, before.Size)
	after, err := file.Info()
	switch {
	case storeErr != nil:
		return storeErr
	case err == nil && after != before:
		entry.Kind = Changing
	case err != nil || readErr != nil:
		entry.Kind = Unreadable
	default:
		entry.Hash = hash
	}
	return nil
}

// putContent stores a file piece by piece, so that a large one needs little memory and shares the pieces that did not change.
func (r *fileReader) putContent(ctx context.Context, file io.Reader, size int64) (hash objects.Hash, readErr, storeErr error) {
	var list []byte
	for left := size; ; {
		n := int(min(left, PieceSize))
		r.buffer = slices.Grow(r.buffer[:0], n)[:n]
		if _, err := io.ReadFull(file, r.buffer); err != nil {
			return hash, err, nil
		}
		hash, storeErr = r.store.Put(r.buffer)
		if storeErr != nil || ctx.Err() != nil {
			return hash, nil, errors.Join(storeErr, ctx.Err())
		}
		r.advance(int64(n))
		if size <= PieceSize {
			return hash, nil, nil
		}
		list = append(hex.AppendEncode(list, hash[:]), '\n')
		left -= int64(n)
		if left == 0 {
			hash, storeErr = r.store.Put(list)
			return hash, nil, storeErr
		}
	}
}

// Seal stores the listings that have changed, after Read. Top then has its hash.
func (s *Scan) Seal(store *objects.Store) error {
	return seal(store, s.Top, s.options.Previous.Top)
}

func seal(store *objects.Store, folder, earlier *Entry) (err error) {
	if folder.Kind != Folder {
		return nil
	}
	same := earlier.Kind == Folder && !earlier.Hash.IsZero() && !earlier.Damaged
	gone := 0
	others := cursor(earlier.Children)
	for i := range folder.Children {
		child := &folder.Children[i]
		if child.Kind == Absent {
			gone++
			continue
		}
		before := others.find(child.Name)
		if err := seal(store, child, before); err != nil {
			return err
		}
		same = same && child.Meta == before.Meta
	}
	if gone > 0 {
		folder.Children = slices.DeleteFunc(folder.Children, func(e Entry) bool { return e.Kind == Absent })
	}
	if same && len(folder.Children) == len(earlier.Children) {
		folder.Hash = earlier.Hash
		return nil
	}
	folder.Hash, err = putListing(store, folder.Children)
	return err
}
