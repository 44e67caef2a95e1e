package machine

import (
	"context"
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/platform/paths"
)

// view is the disk as it will be when the command being read starts: what is
// there now, with the changes of the earlier commands laid over it.
type view struct {
	ctx  context.Context
	disk disk.Disk

	asked     bool // something wanted to look, whether or not there is a disk
	checked   bool // the workspace has been looked for
	anchored  bool // the real paths of the roots, home and the temp folders have been added
	unsettled bool // an earlier program may have made any file
	listed    int  // how many entries have been listed

	entries map[string]disk.Entry // by path key, as are the next three
	reals   map[string]string
	lists   map[string][]disk.Entry
	changed map[string]State
}

// State is what lies at a path.
type State struct {
	disk.Entry
	// Fresh is set when the command line itself made it, so that nothing is lost with it.
	Fresh bool
	// From is the target of a fresh link, or the file that a fresh copy was made from.
	From string
}

// Exists reports whether something is known to be there.
func (s State) Exists() bool { return s.Kind > disk.Missing }

// LookAt lets the machine look at a disk until ctx ends.
func (s *Machine) LookAt(ctx context.Context, d disk.Disk) {
	s.view = view{
		ctx: ctx, disk: d, entries: map[string]disk.Entry{}, reals: map[string]string{}, lists: map[string][]disk.Entry{}, changed: map[string]State{},
	}
}

// Looks reports whether the machine has a disk to look at.
func (s *Machine) Looks() bool { return s.disk != nil }

// Rewind forgets the changes of the command line, so that the disk shows as it is now.
func (s *Machine) Rewind() {
	clear(s.changed)
	s.unsettled = false
}

// WantedToLook reports whether a disk could have changed an answer.
func (s *Machine) WantedToLook() bool { return s.asked }

// Unsettle notes that a program has run whose effect on files is not known.
func (s *Machine) Unsettle() { s.unsettled = true }

// Settle takes the disk to show all files, until the function that it returns is called.
func (s *Machine) Settle() (undo func()) {
	was := s.unsettled
	s.unsettled = false
	return func() { s.unsettled = s.unsettled || was }
}

// Settled reports whether the disk still shows all the files that there will be.
func (p Path) Settled() bool { return !p.machine.unsettled }

// visible reports whether the disk can tell about p. It cannot if the workspace is on another machine.
func (p Path) visible() bool {
	s := p.machine
	if s.Windows != paths.IsWindows(p.Text) || strings.Contains(p.Text, Some) || p.Device() {
		return false
	}
	s.asked = true
	if s.disk != nil && !s.checked {
		s.checked = true
		workspace := s.Cwd
		if len(s.roots) > 0 {
			workspace = paths.Clean(s.roots[0])
		}
		if entry, err := s.disk.Stat(s.ctx, workspace); err != nil || entry.Kind == disk.Missing {
			s.disk = nil
		}
	}
	return s.disk != nil
}

// Device reports whether p names a device, which even a look could open.
func (p Path) Device() bool {
	return strings.HasPrefix(p.key, "/dev/") && !p.Inside() || strings.HasPrefix(p.Text, `\\.\`) || IsDisk(p.Text) || p.DeviceName()
}

// Note records what an earlier command leaves at p, in place of all that was there.
func (p Path) Note(state State) {
	if p.machine.disk == nil || len(p.machine.changed) >= maxChanged || strings.Contains(p.key, Some) && !p.Scratch() {
		p.machine.Unsettle()
		return
	}
	for key := range p.machine.changed {
		if paths.KeyHolds(p.key, key) {
			delete(p.machine.changed, key)
		}
	}
	p.machine.changed[p.key] = state
}

// maxChanged bounds the changes that are remembered.
const maxChanged = 500

// noted returns the nearest recorded change at or above p, and the rest of the path below it.
func (p Path) noted() (state State, rest string, found bool) {
	for end := len(p.key); end > 0 && len(p.machine.changed) > 0; end = strings.LastIndexByte(p.key[:end], '/') {
		state, found = p.machine.changed[p.key[:end]]
		if found {
			return state, p.key[end:], true
		}
	}
	return State{}, "", false
}

// State returns what lies at p, without following a link at its end.
func (p Path) State() State {
	if !p.visible() {
		return State{}
	}
	state, rest, noted := p.noted()
	switch {
	case !noted:
		state.Entry = p.entry()
	case rest != "" && state.Kind != disk.Missing:
		state = State{Fresh: state.Fresh}
	}
	if state.Kind == disk.Missing && p.machine.unsettled {
		return State{}
	}
	return state
}

func (p Path) entry() disk.Entry {
	s := p.machine
	entry, known := s.entries[p.key]
	if !known {
		var err error
		entry, err = s.disk.Stat(s.ctx, p.Text)
		if err != nil {
			entry = disk.Entry{}
		}
		s.entries[p.key] = entry
	}
	return entry
}

// Located returns p with the links on the way to it followed, but not one at its end.
func (p Path) Located() Path {
	if _, rest := p.Fixed(); rest != "" || p.Name() == "" {
		return p.Real()
	}
	return p.Join("..").Real().Join(p.Name())
}

// Real returns p with all links followed, as far as it has no wildcard.
func (p Path) Real() Path {
	dir, pattern := p.Fixed()
	if !dir.visible() {
		return p
	}
	for range 8 { // Links that the command line made may point at each other.
		state, rest, noted := dir.noted()
		if !noted {
			dir = dir.resolved()
			state, rest, _ = dir.noted()
			if state.Kind != disk.Link {
				break
			}
		}
		if state.Kind != disk.Link {
			break
		}
		dir = p.machine.path(state.From).Join(rest)
	}
	return dir.Join(pattern)
}

func (p Path) resolved() Path {
	s := p.machine
	text, known := s.reals[p.key]
	if !known {
		var err error
		text, err = s.disk.Resolve(s.ctx, p.Text)
		if err != nil {
			text = p.Text
		}
		s.reals[p.key] = text
	}
	resolved := s.path(text)
	if resolved.key != p.key {
		s.anchor()
	}
	return resolved
}

// anchor adds the real paths of the known folders, so that a real path is recognised in them.
func (s *Machine) anchor() {
	if s.anchored {
		return
	}
	s.anchored = true
	for _, keys := range []*[]string{&s.roots, &s.homes, &s.temps, &s.own} {
		for _, key := range *keys {
			if p := s.path(paths.Clean(key)); p.visible() && !slices.Contains(*keys, p.resolved().key) {
				*keys = append(*keys, p.resolved().key)
			}
		}
	}
}

// Content returns at most limit bytes of the file at p, and whether it could be read.
func (p Path) Content(limit int) ([]byte, bool) {
	state := p.State()
	if state.Kind != disk.File || state.Fresh && state.From == "" {
		return nil, false
	}
	if state.Fresh {
		p = p.machine.path(state.From)
	}
	content, err := p.machine.disk.Read(p.machine.ctx, p.Text, limit)
	return content, err == nil
}

// Repository describes the git repository around p, if that can be told.
func (p Path) Repository() (disk.Repository, bool) {
	if state := p.State(); state.Kind != disk.Folder || state.Fresh {
		return disk.Repository{}, false
	}
	repository, err := p.machine.disk.Repository(p.machine.ctx, p.Text)
	return repository, err == nil
}

// Uncommitted lists what differs from the last commit in the working tree whose top is p.
func (p Path) Uncommitted(ignored bool) ([]disk.Difference, bool) {
	if !p.visible() {
		return nil, false
	}
	list, err := p.machine.disk.Status(p.machine.ctx, p.Text, ignored)
	return list, err == nil
}
