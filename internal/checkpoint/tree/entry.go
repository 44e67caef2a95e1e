// Package tree saves a folder as objects, and reads and compares what was saved.
// A file's content is one object, or a list of them when it is large. A folder is
// a listing that names its entries by hash, so two states share all that is equal.
package tree

import (
	"runtime"
	"slices"
	"strings"

	"yesman/internal/checkpoint/objects"
)

// Kind is what an entry is or, when its content is not saved, why not.
type Kind uint8

// The kinds.
const (
	Absent Kind = iota
	File
	Folder
	Link
	Junction
	Omitted // left out on purpose, such as what a tool makes again
	part    // a piece of a long listing
	Large
	Unreadable
	Cloud
	Changing
	NoRoom
	Waiting // a large file whose turn to be copied has not come
)

var kindNames = []string{"absent", "file", "folder", "link", "junction", "omitted", "part", "large", "unreadable", "cloud", "changing", "no-room", "waiting"}

func (k Kind) String() string { return kindNames[k] }

// Unsaved reports whether the entry should have been saved and could not be.
func (k Kind) Unsaved() bool { return k >= Large }

// HasNoCopy reports whether something is there that the store cannot give back, whether on purpose or not.
func (k Kind) HasNoCopy() bool { return k.Unsaved() || k == Omitted }

// IsLink reports whether the entry is a link or a junction.
func (k Kind) IsLink() bool { return k == Link || k == Junction }

// HasContent reports whether the entry's hash names bytes: a file's content, or a link's target.
func (k Kind) HasContent() bool { return k == File || k.IsLink() }

// Why says why an entry of this kind is not saved.
func (k Kind) Why() string {
	return map[Kind]string{
		Omitted: "left out of checkpoints", Large: "larger than max_file", Unreadable: "could not be read",
		Cloud: "kept in the cloud", Changing: "kept changing while it was read", NoRoom: "no room in the store",
		Waiting: "large, and not yet copied",
	}[k]
}

// Meta is all that is recorded about a name. Times are nanoseconds since 1970.
type Meta struct {
	Kind              Kind
	Mode              uint32
	Size              int64
	Modified, Changed int64
	Inode             uint64
	Hash              objects.Hash
}

// Entry is a name in a folder.
type Entry struct {
	Name string
	Meta
	Children []Entry // by name; set only in a tree that was scanned or loaded whole
	// Damaged is set in a loaded tree if the entry's own objects are not all there.
	Damaged bool
}

// Same reports whether two entries hold the same, times aside. It does not look into folders.
func (m Meta) Same(other Meta) bool {
	switch {
	case m.Kind.Unsaved() || other.Kind.Unsaved():
		return m.Kind != Absent && other.Kind != Absent &&
			m.Size == other.Size && m.Modified == other.Modified && m.Inode == other.Inode && m.Mode == other.Mode
	case m.Kind != other.Kind:
		return false
	case m.Kind == Folder:
		return m.Mode == other.Mode
	case m.Kind == File:
		return m.Mode == other.Mode && m.Hash == other.Hash
	}
	return m.Hash == other.Hash
}

// Find returns the entry of that name, which is Absent if there is none.
func Find(entries []Entry, name string) Entry {
	if i, found := search(entries, name); found {
		return entries[i]
	}
	return Entry{Name: name}
}

func search(entries []Entry, name string) (at int, found bool) {
	return slices.BinarySearchFunc(entries, name, func(e Entry, name string) int { return strings.Compare(e.Name, name) })
}

// cursor finds names that are asked for in order.
type cursor []Entry

var nothing Entry

func (c *cursor) find(name string) *Entry {
	for len(*c) > 0 {
		switch next := &(*c)[0]; strings.Compare(next.Name, name) {
		case 0:
			*c = (*c)[1:]
			return next
		case 1:
			return &nothing
		}
		*c = (*c)[1:]
	}
	return &nothing
}

// Join adds a name to a path within a tree. Such paths use "/", and the top is "".
func Join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "/" + name
}

// Split parts a path within a tree into its folder and its name.
func Split(path string) (parent, name string) {
	i := strings.LastIndexByte(path, '/')
	return path[:max(i, 0)], path[i+1:]
}

// Within reports whether path is parent or lies under it, in any case where the system ignores case.
func Within(parent, path string) bool {
	rest, found := strings.CutPrefix(fold(path), fold(parent))
	return parent == "" || found && (rest == "" || rest[0] == '/')
}

func fold(name string) string {
	if runtime.GOOS == "linux" {
		return name
	}
	return strings.ToLower(name)
}

// EachAround calls visit for the entries of a whole tree that lie within a path, and for an
// unsaved or omitted folder on the way to it, which stands for all that it holds.
func (e *Entry) EachAround(within string, visit func(path string, entry *Entry)) {
	e.each("", within, visit)
}

func (e *Entry) each(path, within string, visit func(string, *Entry)) {
	name, rest, _ := strings.Cut(within, "/")
	for i := range e.Children {
		child := &e.Children[i]
		if within != "" && fold(child.Name) != fold(name) {
			continue
		}
		if rest == "" || child.Kind.HasNoCopy() {
			visit(Join(path, child.Name), child)
		}
		child.each(Join(path, child.Name), rest, visit)
	}
}
