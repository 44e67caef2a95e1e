package disk

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"yesman/internal/platform/deadline"
	"yesman/internal/platform/paths"
)

// lookTimeout is how long one look at a file may take.
const lookTimeout = time.Second

var (
	errForeign = errors.New("the path is not one of this machine")
	errStuck   = errors.New("an earlier look at the path has not returned")
	errNoFile  = errors.New("it is not a regular file on this disk")
)

// Local is the disk of this machine. It is safe for concurrent use.
type Local struct {
	// running has the context of each look under way, by path. One that has ended marks a look that still
	// blocks a thread, so that a dead drive costs one thread for each path and not for each prompt.
	running sync.Map
}

// within leaves look behind once its time is up, because a system call on a dead drive cannot be interrupted.
func within[T any](ctx context.Context, l *Local, limit time.Duration, path string, look func(context.Context) (T, error)) (T, error) {
	var none T
	if !filepath.IsAbs(path) {
		return none, errForeign
	}
	if earlier, running := l.running.Load(path); running && earlier.(context.Context).Err() != nil {
		return none, errStuck
	}
	return deadline.Within(ctx, limit, func(ctx context.Context) (T, error) {
		l.running.Store(path, ctx)
		defer l.running.CompareAndDelete(path, ctx)
		return look(ctx)
	})
}

// Stat implements Disk.
func (l *Local) Stat(ctx context.Context, path string) (Entry, error) {
	return within(ctx, l, lookTimeout, path, func(context.Context) (Entry, error) {
		info, err := os.Lstat(path)
		switch {
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
			return Entry{Kind: Missing}, nil
		case err != nil:
			return Entry{}, err
		}
		return entryOf(info), nil
	})
}

func entryOf(info fs.FileInfo) Entry {
	entry := Entry{Name: info.Name(), Kind: Special, Size: info.Size(), Modified: info.ModTime()}
	switch mode := info.Mode(); {
	case mode&fs.ModeSymlink != 0:
		entry.Kind = Link
	case mode.IsDir():
		entry.Kind = Folder
	case isJunction(info):
		entry.Kind = Junction
	case mode.Type()&^fs.ModeIrregular == 0: // A file in a cloud folder is irregular on Windows.
		entry.Kind = File
	}
	return entry
}

// open opens a file or a folder. It cannot block on a pipe that took its place after the check.
func open(path string, want Kind) (*os.File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if entryOf(info).Kind != want || isPlaceholder(info) {
		return nil, errNoFile
	}
	return os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

// List implements Disk.
func (l *Local) List(ctx context.Context, path string, limit int) ([]Entry, error) {
	return within(ctx, l, lookTimeout, path, func(context.Context) ([]Entry, error) {
		dir, err := open(path, Folder)
		if err != nil {
			return nil, err
		}
		defer dir.Close()
		infos, err := dir.Readdir(limit)
		if err != nil && !errors.Is(err, io.EOF) {
			return nil, err
		}
		entries := make([]Entry, len(infos))
		for i, info := range infos {
			entries[i] = entryOf(info)
		}
		return entries, nil
	})
}

// Read implements Disk.
func (l *Local) Read(ctx context.Context, path string, limit int) ([]byte, error) {
	return within(ctx, l, lookTimeout, path, func(context.Context) ([]byte, error) {
		file, err := open(path, File)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return io.ReadAll(io.LimitReader(file, int64(limit)))
	})
}

// Resolve implements Disk.
func (l *Local) Resolve(ctx context.Context, path string) (string, error) {
	return within(ctx, l, lookTimeout, path, func(context.Context) (string, error) { return paths.Resolve(path), nil })
}
