package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

// arrival is a file or a folder that a step moved in from outside, as it was when it came.
type arrival struct {
	from     string
	entry    tree.Meta
	contents map[objects.Hash]bool
	// units write it to its old place. They are set if it goes back there.
	units []*rewind.Unit
}

// findArrivals notes those of a record's moves that show among its changes in one folder.
func (v *review) findArrivals(r *record, before, after root, changes []rewind.Change) error {
	for _, move := range r.MovedIn {
		path, inside := relative(string(after.Folder), filepath.Join(paths.Resolve(filepath.Dir(move.To)), filepath.Base(move.To)))
		at := slices.IndexFunc(changes, func(c rewind.Change) bool { return c.Path == path })
		if at < 0 { // It may name the folder that the file went into.
			at = slices.IndexFunc(changes, func(c rewind.Change) bool { return c.Path == tree.Join(path, filepath.Base(move.From)) })
		}
		if !inside || at < 0 || changes[at].TakenBack || !filepath.IsAbs(move.From) {
			continue
		}
		came := changes[at].To
		// What the command wrote itself, as in "sort a > /tmp/x && mv /tmp/x a", has no old place.
		if came.Kind == tree.Absent || came.Kind != tree.Folder && came.Modified > before.Looked.UnixNano() {
			continue
		}
		a := arrival{from: filepath.Clean(move.From), entry: came, contents: map[objects.Hash]bool{came.Hash: true}}
		if err := v.reader.Walk("", came, func(_ string, entry tree.Meta) { a.contents[entry.Hash] = true }); err != nil {
			return err
		}
		for hash := range a.contents {
			v.arrived[hash] = true
		}
		v.arrivals = append(v.arrivals, a)
	}
	return nil
}

// planArrivals sends each arrival back if its old place is free. Otherwise what holds its content here is kept.
func (v *review) planArrivals() error {
	for i := range v.arrivals {
		a := &v.arrivals[i]
		if v.restores(a.from) {
			continue
		}
		name := filepath.Base(a.from)
		units := []*rewind.Unit{rewind.Copying(name, a.entry)}
		err := v.reader.Walk(name, a.entry, func(path string, entry tree.Meta) {
			if entry.Kind != tree.Omitted {
				units = append(units, rewind.Copying(path, entry))
			}
		})
		if err != nil {
			return err
		}
		_, err = os.Lstat(a.from)
		isFree := errors.Is(err, fs.ErrNotExist) && exists(filepath.Dir(a.from)) &&
			!slices.ContainsFunc(v.arrivals[:i], func(earlier arrival) bool { return earlier.from == a.from })
		if isFree && !slices.ContainsFunc(units, (*rewind.Unit).IsLeft) {
			a.units = units
		} else {
			v.keepContents(*a)
		}
	}
	return nil
}

// restores reports whether the undo brings a path back in the ordinary way, since its folder was saved too.
func (v *review) restores(path string) bool {
	path = filepath.Join(paths.Resolve(filepath.Dir(path)), filepath.Base(path))
	return !exists(path) && slices.ContainsFunc(v.folders, func(f *folderChanges) bool {
		rest, inside := relative(string(f.first.Folder), path)
		return inside && slices.ContainsFunc(f.changes, func(c rewind.Change) bool {
			return c.Path == rest && c.To.Kind == tree.Absent && c.From.Kind != tree.Absent && !c.From.Kind.HasNoCopy()
		})
	})
}

func (v *review) keepContents(a arrival) {
	for _, f := range v.folders {
		for i, c := range f.changes {
			if c.To.Kind.HasContent() && c.Passed(a.contents) {
				f.changes[i].Suspect("it was moved here from " + a.from + ", and cannot go back there")
			}
		}
	}
}

// returnArrivals writes them to their old places, before the undo removes them here.
func (v *review) returnArrivals(ctx context.Context, means rewind.Means) error {
	for _, a := range v.arrivals {
		if len(a.units) == 0 {
			continue
		}
		err := rewind.Copy(ctx, filepath.Dir(a.from), a.units, means)
		if at := slices.IndexFunc(a.units, (*rewind.Unit).IsLeft); err == nil && at >= 0 {
			err = errors.New(a.units[at].Reason)
		}
		if err != nil {
			return fmt.Errorf("%s cannot be moved back: %w", a.from, err)
		}
	}
	return nil
}
