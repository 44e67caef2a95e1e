// Package jsonc reads and edits a person's JSON settings, which may have comments.
// An edit keeps every other byte, and removing what was added gives back the file as it was.
package jsonc

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"yesman/internal/platform/files"
)

const (
	byteOrderMark = "\uFEFF"
	space         = " \t\r\n"
)

// File is a parsed settings file whose top is an object.
type File struct {
	path            string
	original        []byte // nil if there is no file
	mark            string
	tree            hujson.Value
	newline, indent string
}

// Open reads a file. One that is missing or empty counts as an empty object.
func Open(path string) (*File, error) {
	original, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f := &File{path: path, original: original, newline: "\n", indent: "  "}
	text, hasMark := bytes.CutPrefix(original, []byte(byteOrderMark))
	if hasMark {
		f.mark = byteOrderMark
	}
	if bytes.Contains(text, []byte("\r\n")) {
		f.newline = "\r\n"
	}
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}" + f.newline)
	}
	// The parser wants a line end after a last comment. Save takes it off again.
	f.tree, err = hujson.Parse(slices.Concat(text, []byte("\n")))
	if err != nil {
		return nil, fmt.Errorf("%s is not valid JSON in UTF-8: %s", path, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, isObject := f.tree.Value.(*hujson.Object)
	if !isObject {
		return nil, fmt.Errorf("%s does not hold a JSON object", path)
	}
	if len(top.Members) > 0 {
		before := string(top.Members[0].Name.BeforeExtra)
		if at := strings.LastIndexByte(before, '\n'); at >= 0 && strings.Trim(before[at:], space) == "" {
			f.indent = cmp.Or(before[at+1:], f.indent)
		}
	}
	return f, nil
}

// Read decodes a file. One that is missing gives the zero value.
func Read[T any](path string) (value T, err error) {
	f, err := Open(path)
	if err != nil {
		return value, err
	}
	value, err = Decode[T](f.Top())
	if err != nil {
		return value, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return value, nil
}

// Save writes the file if it has changed. A file that is left with nothing in it is deleted, unless it is a link.
func (f *File) Save() error {
	text := append([]byte(f.mark), bytes.TrimSuffix(f.tree.Pack(), []byte("\n"))...)
	isEmpty := string(bytes.TrimSpace(text)) == "{}"
	if bytes.Equal(text, f.original) || isEmpty && len(bytes.TrimSpace(f.original)) == 0 {
		return nil
	}
	mode, err := Writable(f.path)
	if err != nil {
		return err
	}
	if info, err := os.Lstat(f.path); err == nil && info.Mode().IsRegular() && isEmpty {
		return os.Remove(f.path)
	}
	if now, _ := os.ReadFile(f.path); !bytes.Equal(now, f.original) {
		return fmt.Errorf("%s has just been changed by another program; try again", f.path)
	}
	return files.WriteAtomic(f.path, text, mode)
}

// Writable returns the mode for a file's new version, or why it must not be
// replaced. Renaming over it would succeed where writing to it is forbidden.
func Writable(path string) (fs.FileMode, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Lstat(path); err == nil {
			return 0, fmt.Errorf("%s is a link to a file that does not exist", path)
		}
		return 0o600, nil
	}
	if err != nil {
		return 0, err
	}
	if info.Mode().Perm()&0o200 == 0 {
		return 0, fmt.Errorf("%s is read-only", path)
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return 0, err
	}
	return info.Mode().Perm(), file.Close()
}

// HasMark reports whether the file starts with a byte-order mark.
func (f *File) HasMark() bool { return f.mark != "" }

// IsStandard reports whether the file has neither comments nor trailing commas.
func (f *File) IsStandard() bool { return f.tree.IsStandard() }

// Top returns the outermost object.
func (f *File) Top() Node { return Node{file: f, value: &f.tree} }

// Node is a value in a file. It is valid until its parent is edited.
type Node struct {
	file  *File
	value *hujson.Value
	depth int
}

// IsObject reports whether the node is an object.
func (n Node) IsObject() bool { return n.value.Value.Kind() == '{' }

// IsArray reports whether the node is an array.
func (n Node) IsArray() bool { return n.value.Value.Kind() == '[' }

// Decode returns a node as a Go value.
func Decode[T any](n Node) (value T, err error) {
	standard := n.value.Clone()
	standard.Standardize()
	err = json.Unmarshal(standard.Pack(), &value)
	return value, err
}

// Children returns the values of an object or an array, in order.
func (n Node) Children() (children []Node) {
	for _, item := range n.items() {
		children = append(children, Node{n.file, item.value, n.depth + 1})
	}
	return children
}

// Keys returns an object's keys, in the order of its children.
func (n Node) Keys() (keys []string) {
	if object, isObject := n.value.Value.(*hujson.Object); isObject {
		for _, member := range object.Members {
			keys = append(keys, member.Name.Value.(hujson.Literal).String())
		}
	}
	return keys
}

// Member returns the value of a key and its index, which is negative if there is none. Of two, the last counts.
func (n Node) Member(key string) (Node, int) {
	for i, name := range slices.Backward(n.Keys()) {
		if name == key {
			return n.Children()[i], i
		}
	}
	return Node{}, -1
}

// item is a child: where its text starts, which is the key in an object, and its value.
type item struct{ start, value *hujson.Value }

func (n Node) items() (items []item) {
	switch v := n.value.Value.(type) {
	case *hujson.Object:
		for i := range v.Members {
			items = append(items, item{&v.Members[i].Name, &v.Members[i].Value})
		}
	case *hujson.Array:
		for i := range v.Elements {
			items = append(items, item{&v.Elements[i], &v.Elements[i]})
		}
	}
	return items
}

// closing is the space and the comments before the closing bracket.
func (n Node) closing() *hujson.Extra {
	if object, isObject := n.value.Value.(*hujson.Object); isObject {
		return &object.AfterExtra
	}
	return &n.value.Value.(*hujson.Array).AfterExtra
}

func (f *File) lineAt(depth int) string { return f.newline + strings.Repeat(f.indent, depth) }

// laidOut parses valid JSON, and indents it as the file does at a depth.
func (f *File) laidOut(value json.RawMessage, depth int) hujson.ValueTrimmed {
	var text bytes.Buffer
	_ = json.Indent(&text, value, strings.Repeat(f.indent, depth), f.indent)
	parsed, _ := hujson.Parse(bytes.ReplaceAll(bytes.TrimSpace(text.Bytes()), []byte("\n"), []byte(f.newline)))
	return parsed.Value
}

// Replace gives a node another value.
func (n Node) Replace(value json.RawMessage) { n.value.Value = n.file.laidOut(value, n.depth) }

// Append adds a value at the end of an array, or under a key at the end of an object, and returns it.
func (n Node) Append(key string, value json.RawMessage) Node {
	items, closing := n.items(), n.closing()
	added := hujson.Value{Value: n.file.laidOut(value, n.depth+1)}
	if len(items) > 0 && items[len(items)-1].value.AfterExtra != nil {
		added.AfterExtra = hujson.Extra{} // The file has a trailing comma here.
	}
	// A comment after the last value stays on its line.
	comment := strings.TrimRight(string(*closing), space)
	before := hujson.Extra(comment + n.file.lineAt(n.depth+1))
	*closing = (*closing)[len(comment):]
	if len(items) == 0 && len(*closing) == 0 {
		*closing = hujson.Extra(n.file.lineAt(n.depth))
	}
	switch v := n.value.Value.(type) {
	case *hujson.Object:
		added.BeforeExtra = hujson.Extra(" ")
		v.Members = append(v.Members, hujson.ObjectMember{Name: hujson.Value{BeforeExtra: before, Value: hujson.String(key)}, Value: added})
	case *hujson.Array:
		added.BeforeExtra = before
		v.Elements = append(v.Elements, added)
	}
	return n.Children()[len(items)]
}

// Remove takes a child out, and keeps the comments around it.
func (n Node) Remove(index int) {
	items := n.items()
	gone, next := items[index], n.closing()
	switch {
	case index+1 < len(items):
		next = &items[index+1].start.BeforeExtra
	case index == 0:
	case gone.value.AfterExtra != nil: // The file has a trailing comma here, and keeps it.
		previous := items[index-1].value
		previous.AfterExtra = append(hujson.Extra{}, previous.AfterExtra...)
	default:
		// Anything after the last value would be written with a trailing comma.
		previous := items[index-1].value
		*next = n.file.joined(previous.AfterExtra, *next)
		previous.AfterExtra = nil
	}
	*next = n.file.joined(gone.start.BeforeExtra, n.file.joined(gone.value.AfterExtra, *next))
	if len(items) == 1 && len(bytes.TrimSpace(*next)) == 0 {
		*next = nil
	}
	switch v := n.value.Value.(type) {
	case *hujson.Object:
		v.Members = slices.Delete(v.Members, index, index+1)
	case *hujson.Array:
		v.Elements = slices.Delete(v.Elements, index, index+1)
	}
}

// joined puts the comments of first before second, and sees that a line comment still ends.
func (f *File) joined(first, second hujson.Extra) hujson.Extra {
	comment := strings.TrimRight(string(first), space)
	lastLine := comment[strings.LastIndexByte(comment, '\n')+1:]
	if strings.Contains(lastLine, "//") && !bytes.HasPrefix(bytes.TrimLeft(second, " \t\r"), []byte("\n")) {
		comment += f.newline
	}
	return append(hujson.Extra(comment), second...)
}

// IsBare reports whether an object or an array has neither values nor comments.
func (n Node) IsBare() bool { return len(n.items()) == 0 && len(bytes.TrimSpace(*n.closing())) == 0 }
