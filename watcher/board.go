package watcher

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
)

// board is where the workspaces' goroutines put what they want shown, so that a
// status never waits for one of them.
type board struct {
	mu        sync.Mutex
	overviews map[agent.Name]agent.Overview
	// resting says until when each workspace is listed for an agent's conversations that have no family.
	resting     map[agent.Name]map[string]time.Time
	views       map[*family]view
	listings    map[string]int // how many views list each workspace
	counts      map[string]counts
	subscribers map[chan struct{}]bool
}

func newBoard() *board {
	return &board{
		overviews: map[agent.Name]agent.Overview{}, resting: map[agent.Name]map[string]time.Time{},
		views: map[*family]view{}, listings: map[string]int{}, counts: map[string]counts{}, subscribers: map[chan struct{}]bool{},
	}
}

// setOverview reports whether the number of servers has changed.
func (b *board) setOverview(name agent.Name, overview agent.Overview) (changed bool) {
	b.change(func() {
		changed = overview.Servers != b.overviews[name].Servers
		b.overviews[name] = overview
	})
	return changed
}

func (b *board) setResting(name agent.Name, until map[string]time.Time) {
	b.change(func() { b.resting[name] = until })
}

func (b *board) expireResting() {
	expired := false
	b.mu.Lock()
	for _, resting := range b.resting {
		before := len(resting)
		maps.DeleteFunc(resting, func(_ string, until time.Time) bool { return time.Until(until) <= 0 })
		expired = expired || len(resting) < before
	}
	b.mu.Unlock()
	if expired {
		b.changed()
	}
}

func (b *board) setCounts(workspace string, c counts) { b.change(func() { b.counts[workspace] = c }) }

func (b *board) setView(f *family, v view) {
	b.change(func() {
		for _, path := range v.listed {
			b.listings[path]++
		}
		for _, path := range b.views[f].listed {
			b.listings[path]--
			if b.listings[path] == 0 {
				delete(b.listings, path)
			}
		}
		b.views[f] = v
		if v.isEmpty() {
			delete(b.views, f)
		}
	})
}

func (b *board) change(change func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	change()
	for changes := range b.subscribers {
		signal(changes)
	}
}

func (b *board) changed() { b.change(func() {}) }

func (b *board) familyWith(has func(view) bool) *family {
	b.mu.Lock()
	defer b.mu.Unlock()
	for f, v := range b.views {
		if has(v) {
			return f
		}
	}
	return nil
}

func (b *board) runs() map[*family]api.Run {
	b.mu.Lock()
	defer b.mu.Unlock()
	runs := map[*family]api.Run{}
	for f, v := range b.views {
		if v.run.ID != "" {
			runs[f] = v.run
		}
	}
	return runs
}

func (b *board) shows(f *family) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return !b.views[f].isEmpty()
}

// listed may name a workspace twice.
func (b *board) listed() []string {
	b.mu.Lock()
	defer b.mu.Unlock()
	list := slices.Collect(maps.Keys(b.listings))
	for _, overview := range b.overviews {
		list = append(list, overview.Folders...)
	}
	for _, resting := range b.resting {
		list = slices.AppendSeq(list, maps.Keys(resting))
	}
	return list
}

// reading is the board at one moment.
type reading struct {
	servers int
	serving bool
	views   []view
	counts  map[string]counts
	agents  map[string][]agent.Name // by workspace; an agent may be there twice
}

func (b *board) read() reading {
	b.mu.Lock()
	defer b.mu.Unlock()
	r := reading{views: slices.Collect(maps.Values(b.views)), counts: maps.Clone(b.counts), agents: map[string][]agent.Name{}}
	note := func(name agent.Name, workspaces []string) {
		for _, path := range workspaces {
			r.agents[path] = append(r.agents[path], name)
		}
	}
	for name, overview := range b.overviews {
		r.servers += overview.Servers
		r.serving = r.serving || overview.Serving
		note(name, overview.Folders)
	}
	for name, resting := range b.resting {
		note(name, slices.Collect(maps.Keys(resting)))
	}
	for _, v := range r.views {
		note(v.agent, v.listed)
	}
	return r
}

// Changes signals, until ctx ends, that the status may have changed.
func (e *Engine) Changes(ctx context.Context) <-chan struct{} {
	b, changes := e.board, make(chan struct{}, 1)
	signal(changes)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.subscribers[changes] = true
	context.AfterFunc(ctx, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.subscribers, changes)
	})
	return changes
}

// Changed tells the listeners of [Engine.Changes] that a part of the status which others add has changed.
func (e *Engine) Changed() { e.board.changed() }

// signal never blocks: one signal that is yet to be taken stands for all.
func signal(latestOnly chan<- struct{}) {
	select {
	case latestOnly <- struct{}{}:
	default:
	}
}
