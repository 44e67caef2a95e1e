package guard

import (
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/effect"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
)

// addPaths fills in where the commands act on the machine of the request.
func (r *Report) addPaths(local *machine.Machine, commands []*shell.Command) {
	for _, dir := range local.Entered() {
		r.addDir(dir)
	}
	for _, c := range commands {
		for _, change := range c.Changes {
			if local.Has(change.Path) && !change.Path.Device() {
				r.addWritten(change)
				r.addMoves(change)
			}
		}
	}
	local.Rewind() // A checkpoint saves the files as they are before the line starts.
	r.addNamed(local, commands)
}

func (r *Report) addDir(dir machine.Path) {
	fixed, _ := dir.Real().Fixed()
	r.Dirs = append(r.Dirs, fixed.Text)
	if strings.ContainsAny(dir.Text, "*?[") {
		found, _ := dir.Matches(machine.Glob{})
		for _, each := range found {
			r.Dirs = append(r.Dirs, each.Real().Text)
		}
	}
}

func (r *Report) addWritten(change shell.Change) {
	path := change.Path
	if change.Action == shell.Edits { // The rules need no look for an edit, so none was taken.
		path = path.Real()
		change.Found, change.Sure = path.Matches(machine.Glob{})
	}
	for _, found := range change.Found {
		r.Written = append(r.Written, found.Text)
	}
	dir, pattern := path.Fixed()
	whole, _ := path.Whole()
	switch {
	case change.Sure && (len(change.Found) > 0 || change.Action == shell.Discards):
	case pattern == "" || whole == dir && !change.Sure:
		r.Written = append(r.Written, dir.Text)
	case !strings.ContainsAny(pattern, "*?"+machine.Some): // A folder may well be named [id].
		r.Written = append(r.Written, path.Text)
	default: // Only some of the folder's entries are meant.
		r.Dirs = append(r.Dirs, dir.Text)
	}
}

func (r *Report) addMoves(change shell.Change) {
	if change.Action != shell.Moves || change.Path.Inside() || !change.To.Inside() {
		return
	}
	for _, found := range change.Found {
		to := change.To
		if strings.ContainsAny(to.Name(), "*?") {
			to = to.Join("..").Join(found.Name())
		}
		if !found.State.Fresh && !strings.Contains(to.Text, machine.Some) {
			r.MovedIn = append(r.MovedIn, Move{From: found.Text, To: to.Text})
		}
	}
}

// maxNamed is how many of a line's words are looked for on the disk.
const maxNamed = 200

// addNamed looks for the arguments on the disk. A program whose effect is not known is taken to work in the folders that it is given.
func (r *Report) addNamed(local *machine.Machine, commands []*shell.Command) {
	if !local.Looks() {
		return
	}
	seen := map[string]bool{}
	for _, c := range commands {
		for _, path := range namedBy(c) {
			if len(seen) == maxNamed {
				return
			}
			if seen[path.Key()] || !local.Has(path) {
				continue
			}
			seen[path.Key()] = true
			r.addExisting(path, c.Opaque)
		}
	}
}

func (r *Report) addExisting(path machine.Path, worksIn bool) {
	found, _ := path.Matches(machine.Glob{})
	for _, each := range found[:min(len(found), maxNamed)] {
		switch resolved := each.Real(); {
		case resolved.State().Kind == disk.File:
			r.Named = append(r.Named, resolved.Text)
		case resolved.State().Kind == disk.Folder && worksIn:
			r.Dirs = append(r.Dirs, resolved.Text)
		}
	}
}

// namedBy returns what may be paths in the arguments of a command that may write, also after = and in the strings of inline code.
func namedBy(c *shell.Command) (paths []machine.Path) {
	if effect.ReadsOnly(c) {
		return nil
	}
	for _, arg := range slices.Concat(c.Args, c.Paths()) {
		for text := range strings.FieldsFuncSeq(arg.Text, func(r rune) bool { return strings.ContainsRune(`='"`, r) }) {
			if len(paths) < maxNamed && len(text) < shell.MaxDir && text[0] != '-' && !strings.Contains(text, "\n") {
				paths = append(paths, c.Path(text))
			}
		}
	}
	return paths
}
