package tree

import (
	"cmp"
	"slices"
	"strings"

	"yesman/internal/checkpoint/objects"
)

// Difference is a path at which two trees in memory differ. Between two folders it is that of their modes.
type Difference struct {
	Path string
	To   *Entry
	// Latest is the time of the last change there. For what has gone it is its folder's, which may be later.
	Latest int64
	// modeOnly makes an empty folder of To, or gives its mode to the folder that is there.
	modeOnly bool
}

// Differences lists how two trees differ, as finely as Graft can take that apart. If to was scanned
// with Options.Only, only holds the same paths.
func Differences(from, to *Entry, only []string) (found []Difference) {
	var compare func(path string, from, to, parent *Entry, only selection)
	compare = func(path string, from, to, parent *Entry, only selection) {
		d := Difference{Path: path, To: to, Latest: cmp.Or(to.Changed, to.Modified, parent.Changed, parent.Modified)}
		switch {
		case to.Kind != Folder:
			if !from.Same(to.Meta) || from.Kind.Unsaved() && to.Kind.HasContent() {
				found = append(found, d)
			}
			return
		case from.Kind == Folder && from.Hash == to.Hash && from.Mode == to.Mode:
			return
		case from.Kind == Omitted || from.Kind.Unsaved() || from.Kind == Folder && from.Damaged:
			// What it held is not known, so its names cannot be told apart.
			if !to.Hash.IsZero() {
				found = append(found, d)
			}
			return
		}
		d.modeOnly = true
		if only == nil && (from.Kind == Folder && from.Mode != to.Mode || from.Kind != Folder && len(to.Children) == 0) {
			found = append(found, d)
		}
		eachPair(from.Children, to.Children, func(name string, before, now *Entry) {
			if below, chosen := only[fold(name)]; (chosen || only == nil) && (before.Meta != now.Meta || now.Kind == Folder && now.Hash.IsZero()) {
				compare(Join(path, name), before, now, to, below)
			}
		})
	}
	compare("", from, to, &nothing, selectPaths(only))
	return found
}

// eachPair visits the names of two listings in order.
func eachPair(left, right []Entry, visit func(name string, left, right *Entry)) {
	for len(left) > 0 || len(right) > 0 {
		switch {
		case len(right) == 0 || len(left) > 0 && left[0].Name < right[0].Name:
			visit(left[0].Name, &left[0], &nothing)
			left = left[1:]
		case len(left) == 0 || right[0].Name < left[0].Name:
			visit(right[0].Name, &nothing, &right[0])
			right = right[1:]
		default:
			visit(left[0].Name, &left[0], &right[0])
			left, right = left[1:], right[1:]
		}
	}
}

// At returns the entry at a path under e. It is Absent if there is none.
func (e *Entry) At(path string) *Entry {
	for name := range strings.SplitSeq(path, "/") {
		if name != "" {
			e = new(Find(e.Children, name))
		}
	}
	return e
}

// Graft stores and returns a tree that is base with some differences made. Neither given tree is changed.
// A folder that must be made on the way has the mode that it has in source. The folders on the
// way keep their earlier times, or have none, so that the next scan lists them again.
func Graft(store *objects.Store, base, source *Entry, differences []Difference) (*Entry, error) {
	if len(differences) == 0 {
		return base, nil
	}
	grafted, err := graft(store, base, source, differences)
	return &grafted, err
}

func graft(store *objects.Store, base, source *Entry, differences []Difference) (Entry, error) {
	folder := Entry{Meta: base.Meta}
	if base.Kind != Folder {
		folder.Meta = Meta{Kind: Folder, Mode: source.Mode}
	}
	below := map[string][]Difference{}
	for _, d := range differences {
		name, rest, _ := strings.Cut(d.Path, "/")
		switch {
		case name != "":
			d.Path = rest
			below[name] = append(below[name], d)
		case d.modeOnly:
			folder.Mode = d.To.Mode
		default:
			return *d.To, nil
		}
	}
	folder.Children = make([]Entry, 0, len(base.Children)+len(below))
	for _, child := range base.Children {
		if below[child.Name] == nil {
			folder.Children = append(folder.Children, child)
		}
	}
	for name, inside := range below {
		child, err := graft(store, base.At(name), source.At(name), inside)
		if err != nil {
			return folder, err
		}
		child.Name = name
		if child.Kind != Absent {
			folder.Children = append(folder.Children, child)
		}
	}
	slices.SortFunc(folder.Children, func(a, b Entry) int { return strings.Compare(a.Name, b.Name) })
	var err error
	folder.Hash, err = putListing(store, folder.Children)
	return folder, err
}
