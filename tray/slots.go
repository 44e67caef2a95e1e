package tray

import (
	"slices"
	"time"

	"yesman/watcher"
)

const (
	// poolSize is how many workspaces fit in the menu itself; the rest go in a submenu.
	poolSize = 16
	// A slot stays empty for vacancy before another workspace gets it, since an
	// open menu may still show the one that has gone.
	vacancy = time.Minute
)

// slots keeps each workspace in its place in the menu, so that a click never
// lands on another.
type slots []slot

type slot struct {
	path     string
	lastUsed time.Time // zero if it never was
}

// place returns the workspace in each slot, or nil. There are always more than
// poolSize slots, so that the submenu exists from the start.
func (s *slots) place(workspaces []watcher.Workspace, now time.Time) []*watcher.Workspace {
	for len(*s) <= poolSize {
		*s = append(*s, slot{})
	}
	placed := make([]*watcher.Workspace, len(*s))
	var newcomers []*watcher.Workspace
	for i := range workspaces {
		w := &workspaces[i]
		if at := slices.IndexFunc(*s, func(old slot) bool { return old.path == w.Path && !old.lastUsed.IsZero() }); at >= 0 {
			(*s)[at].lastUsed, placed[at] = now, w
		} else {
			newcomers = append(newcomers, w)
		}
	}
	for _, w := range newcomers {
		at := slices.IndexFunc(*s, func(old slot) bool { return now.Sub(old.lastUsed) > vacancy })
		if at < 0 {
			at, *s, placed = len(*s), append(*s, slot{}), append(placed, nil)
		}
		(*s)[at], placed[at] = slot{w.Path, now}, w
	}
	return placed
}
