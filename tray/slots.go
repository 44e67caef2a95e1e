package tray

import (
	"slices"
	"time"
)

// A slot stays empty for vacancy before anything else gets it, since an open
// menu may still show what has gone.
const vacancy = time.Minute

// places is the tray's memory from one model to the next.
type places struct {
	workspaces slots
	promoted   slots             // the workspaces past the pool that need the person
	runs       map[string]*slots // by workspace
}

// slots keeps each thing in its place in a menu, so that a click never lands on another.
type slots []slot

type slot struct {
	key      string
	lastUsed time.Time // zero if it never was
}

// place returns the thing in each slot, or nil. There are at least minimum slots.
func place[T any](s *slots, things []T, key func(T) string, minimum int, now time.Time) []*T {
	for len(*s) < minimum {
		*s = append(*s, slot{})
	}
	placed := make([]*T, len(*s))
	var newcomers []*T
	for i := range things {
		thing, name := &things[i], key(things[i])
		if at := slices.IndexFunc(*s, func(old slot) bool { return old.key == name && !old.lastUsed.IsZero() }); at >= 0 {
			(*s)[at].lastUsed = now
			placed[at] = thing
		} else {
			newcomers = append(newcomers, thing)
		}
	}
	for _, thing := range newcomers {
		at := slices.IndexFunc(*s, func(old slot) bool { return now.Sub(old.lastUsed) > vacancy })
		if at < 0 {
			at = len(*s)
			*s = append(*s, slot{})
			placed = append(placed, nil)
		}
		(*s)[at] = slot{key(*thing), now}
		placed[at] = thing
	}
	return placed
}

// emptySlot has one child, so that it is a submenu from the start. The others are appended at its first use.
var emptySlot = item{hidden: true, children: []item{{}}}
