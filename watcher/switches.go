package watcher

import (
	"context"
	"slices"
	"time"

	"yesman/internal/folder"
	"yesman/lsclient"
)

// leaveGrace is how long a pause waits for an answer that is just being sent,
// before it cancels that answer.
const leaveGrace = 50 * time.Millisecond

// position is a workspace's switch. It lives in memory only.
type position int

const (
	unset position = iota // not listed yet, or no settings yet
	on
	pausedByPerson
	pausedBySettings
)

func (w *watcher) paused() bool { return w.position >= pausedByPerson }

// setFirstPosition sets the switch of a newly seen workspace.
func (e *Engine) setFirstPosition(w *watcher) {
	if w.position != unset {
		return
	}
	var outer *watcher
	for _, other := range e.watchers {
		if other != w && other.position != unset && folder.KeyHolds(other.key, w.key) && (outer == nil || len(other.key) > len(outer.key)) {
			outer = other
		}
	}
	switch {
	case outer != nil && outer.pausedWith != nil:
		w.position, w.pausedWith = pausedByPerson, outer.pausedWith
	case e.allPaused:
		w.position = pausedByPerson
	case e.settings == nil:
	case e.settings.For(w.path).StartPaused:
		w.position = pausedBySettings
	default:
		w.position = on
	}
}

// SetPaused pauses or resumes the workspace at path, which need not be open yet;
// "" is Global. The workspaces inside that folder share its pause. When it
// returns, no further answer will be sent for a paused one.
func (e *Engine) SetPaused(path string, paused bool) {
	e.flip(paused, func() {
		target := e.watcherFor(path)
		for _, w := range e.watchers {
			switch {
			case !paused && (w == target || w.pausedWith == target):
				e.resume(w, w == target)
			case paused && (w == target || w.position == on && folder.KeyHolds(target.key, w.key)):
				w.position, w.pausedWith = pausedByPerson, target
			}
		}
	})
}

// resume switches a workspace on, or back to how the settings start it if it only shared a pause.
func (e *Engine) resume(w *watcher, named bool) {
	w.position, w.pausedWith = on, nil
	if !named && e.settings != nil && e.settings.For(w.path).StartPaused {
		w.position = pausedBySettings
	}
}

// SetAllPaused pauses every workspace, those that appear later too, or resumes every one.
func (e *Engine) SetAllPaused(paused bool) {
	e.flip(paused, func() {
		e.allPaused = paused
		for _, w := range e.watchers {
			switch {
			case w.position == unset:
			case !paused:
				e.resume(w, w.isListed())
			case !w.paused():
				w.position = pausedByPerson
			}
		}
	})
}

// flip changes switches, then sees off or cancels the answers that had passed
// them. It takes the mutex.
func (e *Engine) flip(paused bool, change func()) {
	var leaving []*flight
	e.locked(func() {
		change()
		if !paused {
			e.resumedAt = time.Now()
		}
		e.relist()
		e.revisitAll()
		e.reviewConversations()
		e.changed()
		for f := range e.flights {
			if c := f.conversation; paused && (c.paused() || c.parentUnknown || e.pausedHolderOf(f.prompt.Prompt) != nil) {
				leaving = append(leaving, f)
			}
		}
	})
	grace, cancel := context.WithTimeout(context.Background(), leaveGrace)
	defer cancel()
	for _, f := range leaving {
		if !f.hasLeft(grace) {
			f.cancel()
			<-f.left
		}
	}
}

func (f *flight) hasLeft(grace context.Context) bool {
	select {
	case <-f.left:
	case <-grace.Done():
	}
	select {
	case <-f.left:
		return true
	default:
		return false
	}
}

func (e *Engine) anyPaused() bool {
	return e.allPaused || slices.ContainsFunc(e.listed, (*watcher).paused)
}

// pausedHolderOf returns a paused workspace in which the prompt would run or edit, or nil.
func (e *Engine) pausedHolderOf(p *lsclient.Prompt) *watcher {
	paths := []string{p.Cwd}
	if p.Kind == lsclient.KindFileEdit {
		paths = append(paths, p.Paths...)
	}
	for _, path := range paths {
		if w := e.holderOf(path); w != nil && w.paused() {
			return w
		}
	}
	return nil
}
