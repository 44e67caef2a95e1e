package tree

import (
	"encoding/hex"
	"io"
	"path/filepath"

	"yesman/internal/checkpoint/disk"
	"yesman/internal/checkpoint/objects"
)

// Copy stores a Waiting file in as many sittings as it takes. Between them it holds nothing open.
type Copy struct {
	Path string // absolute
	// Meta is the file as it was scanned. Once its Kind is no longer Waiting, the copy has ended.
	Meta
	pieces []objects.Hash
}

// Continue stores pieces until the file ends or stop returns true. It returns only the store's errors: trouble with the file sets Kind.
func (c *Copy) Continue(store *objects.Store, stop func() bool) error {
	file, err := c.open()
	if err != nil {
		c.Kind = Unreadable
		if isGone(err) {
			c.Kind = Changing // The next scan tells what has become of it.
		}
		return nil
	}
	defer file.Close()
	for i, piece := range c.pieces {
		if !store.Has(piece) { // No state names it yet, so pruning may have taken it.
			c.pieces = c.pieces[:i]
			break
		}
	}
	if file.SkipTo(int64(len(c.pieces))*PieceSize) != nil {
		c.Kind = Unreadable
		return nil
	}
	buffer := make([]byte, PieceSize)
	for offset := int64(len(c.pieces)) * PieceSize; offset < c.Size; offset += PieceSize {
		piece := buffer[:min(c.Size-offset, PieceSize)]
		if _, err := io.ReadFull(file, piece); err != nil {
			c.Kind = Changing
			return nil
		}
		hash, err := store.Put(piece)
		if err != nil {
			return err
		}
		c.pieces = append(c.pieces, hash)
		if stop() {
			return nil
		}
	}
	return c.finish(store, file)
}

func (c *Copy) open() (file disk.Reader, err error) {
	dir, err := disk.OpenDir(filepath.Dir(c.Path))
	if err != nil {
		return file, err
	}
	defer dir.Close()
	file, err = dir.Open(filepath.Base(c.Path))
	if err == nil && !c.isAsScanned(file) {
		file.Close()
		err = disk.ErrReplaced
	}
	return file, err
}

func (c *Copy) isAsScanned(file disk.Reader) bool {
	info, err := file.Info()
	scanned := c.Meta
	scanned.Kind = File
	return err == nil && metaOf(info) == scanned
}

func (c *Copy) finish(store *objects.Store, file disk.Reader) error {
	if !c.isAsScanned(file) {
		c.Kind = Changing
		return nil
	}
	var list []byte
	for _, piece := range c.pieces {
		list = append(hex.AppendEncode(list, piece[:]), '\n')
	}
	hash, err := store.Put(list)
	if err == nil {
		c.Kind = File
		c.Hash = hash
	}
	return err
}
