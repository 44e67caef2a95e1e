package effect

import (
	"bytes"
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
)

// copying is a copy or a move.
type copying struct {
	files    []word // the sources, and last the target
	moves    bool
	keeps    bool // it replaces nothing
	contents bool // a folder's contents go into the target, and not the folder
	exact    bool // the target is the new name even if it is a folder
	unlinks  bool // it replaces a link instead of writing through it
}

func (c changes) copy(how copying) {
	if len(how.files) < 2 {
		return
	}
	sources, target := how.files[:len(how.files)-1], how.files[len(how.files)-1]
	if _, _, remote := shell.CutHost(target.Text); remote || len(target.Text) > shell.MaxDir {
		return
	}
	if how.moves && target.Text == "/dev/null" {
		c.add(shell.RemovesTree, sources...)
		return
	}
	path := c.Real(target.Text)
	intoFolder := !how.exact && (strings.HasSuffix(target.Text, "/") || strings.HasSuffix(target.Text, `\`) || len(sources) > 1 ||
		path.KnownFolder() || path.State().Kind == disk.Folder || c.endsInFolder(target.Text))
	for _, source := range sources {
		to := func(name string) word {
			if !intoFolder {
				return target
			}
			return target.As(target.Text + "/" + name)
		}
		from, known := c.look(shell.Moves, source)
		if len(from.Found) == 0 {
			c.place(how, machine.Found{}, to(shell.Base(source.Text)))
		}
		for _, found := range from.Found[:min(len(from.Found), maxCopied)] {
			if found.State.Kind == disk.Folder && (how.contents || shell.Base(source.Text) == ".") {
				c.place(how, found, target)
			} else {
				c.place(how, found, to(found.Name()))
			}
		}
		if known && how.moves {
			from.To = c.Real(to(shell.Base(source.Text)).Text)
			c.move(from)
		}
	}
}

// maxCopied is how many of a wildcard's matches are followed to where they are copied.
const maxCopied = 500

func (c changes) move(change shell.Change) {
	c.record(change)
	vanish(change)
	if strings.ContainsAny(change.Text, "*?") && len(change.Found) != 1 { // In a loop, each match replaces the one before.
		defer c.overwriteMoved(change.To)
	}
	for i, earlier := range c.tracker.moves {
		if earlier.To.Key() == change.Path.Key() {
			c.tracker.moves[i].To = change.To
			return
		}
	}
	if len(c.tracker.moves) < maxNoted {
		c.tracker.moves = append(c.tracker.moves, change)
	}
}

// place notes that source, which may be unknown, is put at target.
func (c changes) place(how copying, source machine.Found, target word) {
	action := shell.Overwrites
	if how.moves || how.unlinks {
		action = shell.Moves // which looks at a link itself
	}
	change, known := c.look(action, target)
	if !known {
		return
	}
	change.Action = shell.Overwrites
	if _, pattern := change.Path.Fixed(); pattern != "" && !source.State.Exists() {
		change.Found = nil
		change.Sure = false // What matches in the target says nothing of what is copied.
	}
	merges := change.Path.State().Kind == disk.Folder
	if merges {
		change.Found = clashes(source, change.Path)
	}
	change.Found = slices.DeleteFunc(change.Found, func(old machine.Found) bool { return !merges && same(source, old) })
	if how.keeps {
		change.Action = shell.Edits
		change.Found = nil
	}
	c.record(change)
	if merges {
		c.Machine.Unsettle()
	} else if !how.keeps || change.Path.State().Kind == disk.Missing {
		change.Path.Note(copyOf(source))
	}
}

func copyOf(source machine.Found) machine.State {
	state := source.State
	if !state.Fresh && state.Kind == disk.File {
		state.From = source.Text
	} else if isLink(state) {
		state.From = source.Real().Text
	}
	state.Fresh = true
	return state
}

// clashes returns the files under target that a copy of the folder source replaces.
func clashes(source machine.Found, target machine.Path) (found []machine.Found) {
	if source.State.Kind != disk.Folder {
		return nil
	}
	source.Walk(func(entry machine.Found, relative string) bool {
		old := machine.Found{Path: target.Join(relative)}
		old.State = old.Path.State()
		if old.State.Kind == disk.File && !same(entry, old) {
			found = append(found, old)
		}
		return entry.State.Kind == disk.Folder && old.State.Kind == disk.Folder && len(found) < maxCopied
	})
	return found
}

// maxCompared is the size of the largest files that are compared.
const maxCompared = 1 << 20

// same reports whether a file outside already has the content that is copied over it.
func same(source, old machine.Found) bool {
	if source.State.Kind != disk.File || source.State.Size != old.State.Size || old.State.Size > maxCompared || !old.Outside() || !old.Settled() {
		return false
	}
	a, readA := source.Content(maxCompared)
	b, readB := old.Content(maxCompared)
	return readA && readB && bytes.Equal(a, b)
}
