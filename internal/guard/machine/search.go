package machine

import (
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/wordlist"
)

// The limits on listing folders, in entries.
const (
	maxListed = 20_000 // for one request
	maxWalked = 5000   // for one search
)

// Found is a real path and what lies there.
type Found struct {
	Path
	State State
}

// Entries returns what lies in the folder at p, and whether that is all of it.
func (p Path) Entries() (found []Found, complete bool) {
	s := p.machine
	switch state := p.State(); {
	case state.Kind == disk.Unknown, state.Fresh:
		return nil, false
	case state.Kind != disk.Folder:
		return nil, true
	}
	list, known := s.lists[p.key]
	if !known {
		var err error
		if s.listed >= maxListed {
			return nil, false
		}
		list, err = s.disk.List(s.ctx, p.Text, maxWalked)
		if err != nil {
			return nil, false
		}
		slices.SortFunc(list, func(a, b disk.Entry) int { return strings.Compare(a.Name, b.Name) })
		s.lists[p.key] = list
	}
	s.listed += len(list) + 1
	if s.listed >= 2*maxListed { // A loop may ask for the same list many times.
		return nil, false
	}
	for _, entry := range list {
		child := Found{p.Join(entry.Name), State{Entry: entry}}
		if state, changed := s.changed[child.key]; changed {
			child.State = state
		}
		if child.State.Kind != disk.Missing {
			found = append(found, child)
		}
	}
	return found, len(list) < maxWalked
}

// Walk visits what lies under p, nearest first, and enters the entries for which
// visit returns true. It reports whether it came to the end.
func (p Path) Walk(visit func(entry Found, relative string) (enter bool)) (complete bool) {
	type pending struct {
		dir    Path
		prefix string
	}
	complete = true
	for queue, count := []pending{{p, ""}}, 0; len(queue) > 0; queue = queue[1:] {
		if count >= maxWalked {
			return false
		}
		entries, all := queue[0].dir.Entries()
		complete = complete && all
		count += len(entries)
		for _, entry := range entries {
			relative := queue[0].prefix + entry.Name()
			switch enter := visit(entry, relative); {
			case !enter:
			case entry.State.Kind == disk.Folder:
				queue = append(queue, pending{entry.Path, relative + "/"})
			case entry.State.Kind == disk.Link || entry.State.Kind == disk.Junction:
				queue = append(queue, pending{entry.Real(), relative + "/"})
			}
		}
	}
	return complete
}

// Glob says how the wildcards in a path are matched.
type Glob struct {
	Hidden bool // a wildcard matches a leading dot
	Deep   bool // the last name is looked for at every depth
}

// Matches returns what exists of the paths that p stands for, and whether that is sure to be all.
func (p Path) Matches(g Glob) (found []Found, sure bool) {
	dir, pattern := p.Fixed()
	if g.Deep && pattern == "" {
		dir, pattern = p.Join(".."), p.Name()
	}
	if !g.Deep && !strings.ContainsAny(pattern, "*?") { // A folder may well be named [id].
		if state := p.State(); state.Exists() || state.Fresh {
			return []Found{{p, state}}, true
		} else if pattern == "" {
			return nil, state.Kind == disk.Missing
		}
	}
	if !dir.visible() || strings.Contains(pattern, Some) {
		return nil, false
	}
	found, sure = g.under(dir, strings.Split(pattern, "/"))
	return found, sure && !p.machine.unsettled
}

func (g Glob) under(dir Path, names []string) (found []Found, sure bool) {
	if names[0] == "**" && len(names) == 2 {
		g.Deep = true
		names = names[1:]
	}
	if g.Deep && len(names) == 1 {
		sure = dir.Walk(func(entry Found, _ string) bool {
			matched := g.matches(names[0], entry)
			if matched {
				found = append(found, entry)
			}
			return !matched && entry.State.Kind == disk.Folder && entry.Base() != ".git" && entry.Base() != "node_modules"
		})
		return found, sure
	}
	entries, sure := dir.Entries()
	for _, entry := range entries {
		switch {
		case !g.matches(names[0], entry):
		case len(names) == 1:
			found = append(found, entry)
		case entry.State.Kind != disk.File:
			more, all := g.under(entry.Real(), names[1:])
			found = append(found, more...)
			sure = sure && all
		}
	}
	return found, sure && names[0] != "**"
}

func (g Glob) matches(pattern string, entry Found) bool {
	name := entry.Name()
	if name != entry.key[strings.LastIndexByte(entry.key, '/')+1:] || entry.machine.Windows { // The file system ignores case.
		pattern, name = strings.ToLower(pattern), strings.ToLower(name)
	}
	if entry.machine.Windows && pattern == "*.*" {
		return true
	}
	return (g.Hidden || name[0] != '.' || strings.HasPrefix(pattern, ".")) && (pattern == name || wordlist.Like(pattern, name))
}

// Amount is how much lies somewhere.
type Amount struct {
	Files    int
	Bytes    int64
	Complete bool // if not, there may be more
}

// Measure counts the files in and under the given entries, as far as that is quick.
func Measure(list []Found) Amount {
	amount := Amount{Complete: true}
	count := func(entry Found, _ string) bool {
		if entry.State.Kind == disk.File && !entry.State.Fresh {
			amount.Files++
			amount.Bytes += entry.State.Size
		}
		return entry.State.Kind == disk.Folder
	}
	for _, entry := range list {
		if count(entry, "") && !entry.State.Fresh && !entry.walkUnchanged(count) {
			amount.Complete = false
			break
		}
	}
	return amount
}

// Empty reports whether the folder at p surely holds no file, at any depth.
func (p Path) Empty() bool {
	empty := true
	complete := p.walkUnchanged(func(entry Found, _ string) bool {
		empty = empty && entry.State.Kind != disk.File
		return empty && entry.State.Kind == disk.Folder
	})
	return empty && complete
}

// walkUnchanged is Walk on the disk as it is now, without the changes of the command line.
func (p Path) walkUnchanged(visit func(Found, string) bool) bool {
	changed := p.machine.changed
	p.machine.changed = nil
	defer func() { p.machine.changed = changed }()
	return p.Walk(visit)
}
