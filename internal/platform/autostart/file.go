package autostart

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"yesman/internal/platform/files"
)

// fileStore is a login entry that is one file.
type fileStore struct {
	base   func() (string, error) // the user's folder that holds it
	name   string                 // its path under base
	format func(program string) string
	parse  func(content string) (on bool, program string)
}

func (f fileStore) path() (string, error) {
	base, err := f.base()
	return filepath.Join(base, f.name), err
}

func (f fileStore) read() (on bool, program string, err error) {
	path, err := f.path()
	if err != nil {
		return false, "", err
	}
	content, err := os.ReadFile(path)
	if err != nil {
		return false, "", ignoreMissing(err)
	}
	on, program = f.parse(string(content))
	return on, program, nil
}

func (f fileStore) write(program string) error {
	path, err := f.path()
	if err != nil {
		return err
	}
	// Some desktops' tools make the entry a link to the menu's entry, which must not be written through.
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	return files.WriteAtomic(path, []byte(f.format(program)), 0o644)
}

func (f fileStore) remove() error {
	path, err := f.path()
	if err != nil {
		return err
	}
	return ignoreMissing(os.Remove(path))
}

func ignoreMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
