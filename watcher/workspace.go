package watcher

import (
	"context"
	"sync"
	"time"

	"yesman/internal/platform/backlog"
	"yesman/internal/platform/desktop"
	"yesman/internal/policy"
	"yesman/internal/secret"
)

// workspace is one folder's watcher. Only its goroutine touches the fields below inbox.
type workspace struct {
	engine *Engine
	path   string // "" for Global
	inbox  *backlog.Backlog[func()]

	families map[*family]bool
	counts   counts
	saving   int // runs that keep its checkpoints up to date
}

// counts last as long as the process.
type counts struct {
	accepted, unasked int
	lastAccepted      string
	lastAcceptedAt    time.Time
	firstSaves        int    // under way
	unavailable       string // why it gets no whole checkpoints
}

// workspaces finds each folder's watcher.
type workspaces struct {
	mu     sync.Mutex
	byPath map[string]*workspace
}

// workspace returns the watcher of a folder in any spelling, and starts it if need be.
func (e *Engine) workspace(path string) *workspace {
	path = e.switches.open(path)
	all := &e.workspaces
	all.mu.Lock()
	defer all.mu.Unlock()
	w := all.byPath[path]
	if w == nil {
		w = &workspace{engine: e, path: path, inbox: backlog.New[func()](), families: map[*family]bool{}}
		if all.byPath == nil {
			all.byPath = map[string]*workspace{}
		}
		all.byPath[path] = w
		e.watchers.start(w.watch)
		if path != "" {
			go w.lookAtFolder(e.tasks.ctx) // Not waited for, as a dead drive may never answer.
		}
	}
	return w
}

// watch is the workspace's goroutine.
func (w *workspace) watch(ctx context.Context) {
	w.inbox.Drain(ctx, func(jobs []func()) {
		for _, job := range jobs {
			job()
		}
	})
}

// lookAtFolder has macOS ask for leave to read the folder while the person is
// still there, and learns where the folder's links lead.
func (w *workspace) lookAtFolder(ctx context.Context) {
	if err := desktop.AskForFolder(ctx, w.path); err != nil {
		w.engine.setProblems("folder "+w.path, []problem{{subject: w.path, text: err.Error()}})
	}
	w.engine.switches.alias(w.path, policy.RealPath(w.path))
}

// count changes the counts on the workspace's goroutine, and shows them.
func (w *workspace) count(change func(*counts)) {
	w.inbox.Push(func() {
		change(&w.counts)
		w.engine.board.setCounts(w.path, w.counts)
	})
}

func (w *workspace) countAccept(text string) {
	now := time.Now()
	w.count(func(c *counts) { c.accepted, c.lastAccepted, c.lastAcceptedAt = c.accepted+1, secret.Mask(text), now })
}

// wakeAll has every family look at the switches and the settings again.
func (all *workspaces) wakeAll() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, w := range all.byPath {
		w.inbox.Push(func() {
			for f := range w.families {
				f.wake()
			}
		})
	}
}
