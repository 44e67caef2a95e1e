package watcher

import (
	"context"
	"slices"
	"sync"
	"time"

	"yesman/internal/policy"
	"yesman/internal/secret"
)

// workspace is one folder's watcher. Its goroutine runs while the folder is listed
// or has work, and only that goroutine touches families and counts.
type workspace struct {
	engine *Engine
	path   string // "" for Global
	wake   chan struct{}

	mu       sync.Mutex
	jobs     []func()
	running  bool // it has a goroutine
	retiring bool // that ends once no job is left

	families map[*family]bool
	counts   counts
}

// counts last as long as the process.
type counts struct {
	accepted, unasked int
	unaskedAdvice     string // of the agent that last ran a command unasked
	lastAccepted      string
	lastAcceptedAt    time.Time
}

// workspaces finds each folder's watcher.
type workspaces struct {
	mu     sync.Mutex
	byPath map[string]*workspace
}

// workspace returns the watcher of a folder in any spelling, and starts it if it is new.
func (e *Engine) workspace(path string) *workspace {
	path = e.switches.open(path)
	all := &e.workspaces
	all.mu.Lock()
	defer all.mu.Unlock()
	if w := all.byPath[path]; w != nil {
		return w
	}
	w := &workspace{engine: e, path: path, wake: make(chan struct{}, 1), families: map[*family]bool{}}
	if all.byPath == nil {
		all.byPath = map[string]*workspace{}
	}
	all.byPath[path] = w
	w.post(func() {})
	if path != "" {
		go w.lookAtFolder(e.tasks.ctx) // Not waited for, as a dead drive may never answer.
	}
	return w
}

// post has the workspace's goroutine run a job. It never blocks.
func (w *workspace) post(job func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.jobs = append(w.jobs, job)
	signal(w.wake)
	if !w.running {
		w.running = true
		w.engine.watchers.start(w.watch)
	}
}

// watch is the workspace's goroutine.
func (w *workspace) watch(ctx context.Context) {
	for {
		jobs, goOn := w.takeJobs(ctx.Err() != nil)
		if !goOn {
			return
		}
		for _, job := range jobs {
			w.engine.contain(w.path, job)
		}
		if len(jobs) == 0 {
			select {
			case <-w.wake:
			case <-ctx.Done():
			}
		}
	}
}

func (w *workspace) takeJobs(quitting bool) (jobs []func(), goOn bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	jobs = w.jobs
	w.jobs = nil
	if len(jobs) == 0 && (quitting || w.retiring) {
		w.running = false
		w.retiring = false
	}
	return jobs, w.running
}

// serve runs a family's jobs, and then does whatever is due.
func (w *workspace) serve(f *family) {
	if f.owner.Load() != w {
		return // Its new owner was woken after it took over.
	}
	f.mailMu.Lock()
	jobs := f.mail
	f.mail = nil
	f.mailMu.Unlock()
	if len(jobs) == 0 {
		return
	}
	f.settings = w.engine.switches.currentSettings()
	f.resetAlarm(w.engine.clock.now())
	for _, job := range jobs {
		if f.joined != nil {
			f.joined.post(job)
		} else {
			w.engine.contain(w.path, func() { job(f) })
		}
	}
	delete(w.families, f)
	switch {
	case f.joined != nil:
	case f.workspace() != w.path:
		f.owner.Store(w.engine.workspace(f.workspace()))
		f.wake()
	default:
		w.families[f] = true // It stays known though the review panics.
		f.review()
		if f.shown.isEmpty() && len(f.members) == 0 {
			delete(w.families, f)
		}
	}
}

// setListed gives a listed workspace its goroutine, and frees that of any other.
func (w *workspace) setListed(listed bool) {
	w.mu.Lock()
	running := w.running
	w.retiring = running && !listed
	w.mu.Unlock()
	if running != listed {
		w.post(func() {})
	}
}

// lookAtFolder learns where the folder's links lead, and has the system ask for
// leave to read the folder while the person is still there.
func (w *workspace) lookAtFolder(ctx context.Context) {
	e := w.engine
	e.contain(w.path, func() {
		e.followLinks(w.path, policy.RealPath(w.path))
		if e.options.AskForFolder == nil {
			return
		}
		if err := e.options.AskForFolder(ctx, w.path); err != nil {
			e.setProblems("folder "+w.path, []problem{{subject: w.path, text: err.Error()}})
		}
	})
}

// count changes the counts on the workspace's goroutine, and shows them.
func (w *workspace) count(change func(*counts)) {
	w.post(func() {
		change(&w.counts)
		w.engine.board.setCounts(w.path, w.counts)
	})
}

func (w *workspace) countAccept(text string) {
	now := time.Now()
	w.count(func(c *counts) {
		c.accepted++
		c.lastAccepted = secret.Mask(text)
		c.lastAcceptedAt = now
	})
}

// wakeAll has every family look at the switches and the settings again.
func (all *workspaces) wakeAll() {
	all.mu.Lock()
	defer all.mu.Unlock()
	for _, w := range all.byPath {
		w.post(func() {
			for f := range w.families {
				f.wake()
			}
		})
	}
}

// keepOnly frees the goroutines of the workspaces that are not in a sorted list.
func (all *workspaces) keepOnly(listed []string) {
	all.mu.Lock()
	defer all.mu.Unlock()
	for path, w := range all.byPath {
		_, isListed := slices.BinarySearch(listed, path)
		w.setListed(isListed)
	}
}
