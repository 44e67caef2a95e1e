package tree

import (
	"cmp"
	"errors"
	"slices"

	"yesman/internal/checkpoint/objects"
)

// Compare calls visit, in order, for each name under two folders whose entries
// differ, and for each folder with a difference inside. It goes into a folder if
// visit returns true. Either side may be something else, which counts as empty.
func (r *Reader) Compare(path string, from, to Meta, visit func(path string, from, to Meta) (bool, error)) error {
	left, right, err := r.unshared(from, to)
	if err != nil {
		return err
	}
	for len(left) > 0 || len(right) > 0 {
		var a, b Entry
		switch {
		case len(right) == 0 || len(left) > 0 && left[0].Name < right[0].Name:
			a, left = left[0], left[1:]
			b.Name = a.Name
		case len(left) == 0 || right[0].Name < left[0].Name:
			b, right = right[0], right[1:]
		default:
			a, b, left, right = left[0], right[0], left[1:], right[1:]
		}
		if a.Same(b.Meta) && (a.Kind != Folder || b.Kind != Folder || a.Hash == b.Hash) {
			continue
		}
		child := Join(path, b.Name)
		enter, err := visit(child, a.Meta, b.Meta)
		if err == nil && enter {
			err = r.Compare(child, a.Meta, b.Meta, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// unshared lists two folders, but for the parts that their listings have in common.
func (r *Reader) unshared(from, to Meta) (left, right []Entry, err error) {
	if from.Kind != Folder || to.Kind != Folder {
		left, err = r.List(from)
		right, failed := r.List(to)
		return left, right, cmp.Or(err, failed)
	}
	left, err = r.top(from)
	right, failed := r.top(to)
	for err == nil && failed == nil && (hasParts(left) || hasParts(right)) {
		inLeft := left
		left, err = r.opened(left, right)
		right, failed = r.opened(right, inLeft)
	}
	return left, right, cmp.Or(err, failed)
}

// opened replaces each part by what it holds, and leaves out those that another listing has too.
func (r *Reader) opened(listing, other []Entry) (opened []Entry, err error) {
	for _, entry := range listing {
		if entry.Kind != part {
			opened = append(opened, entry)
		} else if Find(other, entry.Name).Meta != entry.Meta {
			inside, err := r.unjoined(entry.Hash)
			if err != nil {
				return nil, err
			}
			opened = append(opened, inside...)
		}
	}
	return opened, nil
}

func hasParts(entries []Entry) bool {
	return slices.ContainsFunc(entries, func(e Entry) bool { return e.Kind == part })
}

// Walk calls visit for everything under a folder, parents first.
func (r *Reader) Walk(path string, folder Meta, visit func(path string, entry Meta)) error {
	return r.Compare(path, folder, Meta{}, func(path string, entry, _ Meta) (bool, error) {
		visit(path, entry)
		return true, nil
	})
}

// Marker finds the objects that trees are made of.
type Marker struct {
	Live map[objects.Hash]bool
	Size int64 // what the live objects take in the store
	// Damaged are the listings and the lists of pieces that could not be read. What they name is not marked.
	Damaged []objects.Hash

	reader *Reader
	// entered is apart from Live because a file may hold the same bytes as a listing.
	entered map[entered]bool
}

type entered struct {
	hash      objects.Hash
	isListing bool
}

// NewMarker returns a marker that has found nothing yet.
func NewMarker(store *objects.Store) *Marker {
	return &Marker{Live: map[objects.Hash]bool{}, reader: NewReader(store), entered: map[entered]bool{}}
}

// Mark adds the objects of a tree. It notes damage, and goes on.
func (m *Marker) Mark(entry Meta) error {
	if entry.Hash.IsZero() {
		return nil
	}
	_ = m.add(entry.Hash)
	key := entered{entry.Hash, !entry.Kind.HasContent()}
	if !key.isListing && entry.Size <= PieceSize || m.entered[key] {
		return nil
	}
	m.entered[key] = true
	var children []Entry
	var err error
	if key.isListing {
		children, err = m.reader.listing(entry.Hash)
	} else {
		err = m.reader.eachPiece(entry, m.add)
	}
	if errors.Is(err, objects.ErrDamaged) {
		m.Damaged = append(m.Damaged, entry.Hash)
	} else if err != nil {
		return err
	}
	for _, child := range children {
		if err := m.Mark(child.Meta); err != nil {
			return err
		}
	}
	return nil
}

func (m *Marker) add(hash objects.Hash) error {
	if !m.Live[hash] {
		m.Live[hash] = true
		m.Size += m.reader.store.Size(hash)
	}
	return nil
}
