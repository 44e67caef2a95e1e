package tree

import (
	"bytes"
	"io"
	"slices"

	"yesman/internal/checkpoint/objects"
)

// PieceSize is the size of the objects into which a larger file is cut.
const PieceSize = 1 << 20

// Reader reads saved trees, and remembers the listings that it has read.
type Reader struct {
	store *objects.Store
	// listings has whole listings and the parts of long ones. older has those from before the last Trim.
	listings, older map[objects.Hash][]Entry
	held            int // entries in listings
}

// NewReader returns a reader of the trees in store.
func NewReader(store *objects.Store) *Reader {
	return &Reader{store: store, listings: map[objects.Hash][]Entry{}}
}

// Trim forgets the listings that have not been used since it last did so, if many have been.
func (r *Reader) Trim() {
	const many = 50_000 // entries, of about 150 bytes
	if r.held < many {
		return
	}
	r.older = r.listings
	r.listings = map[objects.Hash][]Entry{}
	r.held = 0
}

// List returns a folder's entries by name, and none for anything else.
func (r *Reader) List(folder Meta) ([]Entry, error) {
	if folder.Kind != Folder {
		return nil, nil
	}
	return r.remembered(folder.Hash)
}

// Find returns the entry of one name in a folder. Of a long listing it reads only the part that would hold it.
func (r *Reader) Find(folder Meta, name string) (Meta, error) {
	entries, err := r.top(folder)
	for err == nil && isInParts(entries) {
		at, _ := search(entries, name) // A part has the name of its last entry.
		if at == len(entries) {
			return Meta{}, nil
		}
		entries, err = r.unjoined(entries[at].Hash)
	}
	return Find(entries, name).Meta, err
}

func isInParts(entries []Entry) bool { return len(entries) > 0 && entries[0].Kind == part }

// top is List, but may return the listing's parts.
func (r *Reader) top(folder Meta) ([]Entry, error) {
	if folder.Kind != Folder {
		return nil, nil
	}
	return r.unjoined(folder.Hash)
}

// unjoined returns a listing as it is stored, unless its parts have been joined already. Nobody may change it.
func (r *Reader) unjoined(hash objects.Hash) (entries []Entry, err error) {
	entries, known := r.listings[hash]
	if known {
		return entries, nil
	}
	entries, known = r.older[hash]
	if !known {
		entries, err = r.listing(hash)
	}
	if err == nil {
		r.listings[hash] = entries
		r.held += len(entries)
	}
	return entries, err
}

// remembered is expand for entries that nobody changes. Two versions of a long listing share most of their parts.
func (r *Reader) remembered(hash objects.Hash) ([]Entry, error) {
	entries, err := r.unjoined(hash)
	if !isInParts(entries) {
		return entries, err
	}
	entries, err = r.joined(entries)
	if err == nil {
		r.listings[hash] = entries
	}
	return entries, err
}

func (r *Reader) joined(parts []Entry) (all []Entry, err error) {
	pieces := make([][]Entry, len(parts))
	for i, piece := range parts {
		pieces[i], err = r.remembered(piece.Hash)
		if err != nil {
			return nil, err
		}
	}
	all = slices.Concat(pieces...)
	rest := all
	for i, piece := range parts { // The parts now share the memory of the whole.
		r.listings[piece.Hash] = slices.Clip(rest[:len(pieces[i])])
		rest = rest[len(pieces[i]):]
	}
	return all, nil
}

func (r *Reader) listing(hash objects.Hash) ([]Entry, error) {
	text, err := r.store.Get(hash)
	if err != nil {
		return nil, err
	}
	return decodeListing(text)
}

func (r *Reader) expand(hash objects.Hash) ([]Entry, error) {
	entries, err := r.listing(hash)
	if !isInParts(entries) {
		return entries, err
	}
	var all []Entry
	for _, piece := range entries {
		more, err := r.expand(piece.Hash)
		if err != nil {
			return nil, err
		}
		all = append(all, more...)
	}
	return all, nil
}

// Lookup returns what is at a path under top. Under something that is not saved, it returns that.
func (r *Reader) Lookup(top Meta, path string) (Meta, error) {
	if path == "" {
		return top, nil
	}
	parentPath, name := Split(path)
	parent, err := r.Lookup(top, parentPath)
	if err != nil || parent.Kind.HasNoCopy() {
		return parent, err
	}
	return r.Find(parent, name)
}

// Load reads a whole tree for the next save to build upon. An entry whose objects
// are not all there is marked, so that it is read from the workspace again.
func (r *Reader) Load(top Meta) *Entry {
	entry := &Entry{Meta: top}
	r.load(entry)
	return entry
}

func (r *Reader) load(e *Entry) {
	var err error
	switch {
	case e.Kind == Folder:
		e.Children, err = r.expand(e.Hash)
		for i := range e.Children {
			r.load(&e.Children[i])
		}
	case e.Kind.HasContent():
		err = r.eachPiece(e.Meta, func(piece objects.Hash) error {
			if !r.store.Has(piece) {
				return objects.ErrDamaged
			}
			return nil
		})
	}
	e.Damaged = err != nil
}

func (r *Reader) eachPiece(file Meta, visit func(objects.Hash) error) error {
	if file.Size <= PieceSize {
		return visit(file.Hash)
	}
	list, err := r.store.Get(file.Hash)
	if err != nil {
		return err
	}
	for line := range bytes.FieldsSeq(list) {
		var piece objects.Hash
		if piece.UnmarshalText(line) != nil {
			return objects.ErrDamaged
		}
		if err := visit(piece); err != nil {
			return err
		}
	}
	return nil
}

// Copy writes a file's content or a link's target, checking each piece before it is written.
func (r *Reader) Copy(out io.Writer, file Meta) error {
	return r.eachPiece(file, func(piece objects.Hash) error {
		content, err := r.store.Get(piece)
		if err == nil {
			_, err = out.Write(content)
		}
		return err
	})
}

// Content returns a small file's content or a link's target, and nothing for anything else.
func (r *Reader) Content(file Meta) ([]byte, error) {
	if !file.Kind.HasContent() {
		return nil, nil
	}
	var content bytes.Buffer
	err := r.Copy(&content, file)
	return content.Bytes(), err
}
