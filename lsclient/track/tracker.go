// Package track keeps one true view of each Antigravity conversation, whichever
// server runs it, and acts on it. It is the [agent.Source] for language servers.
//
// Each server that lists a conversation has a copy of it, and only one copy is
// live. Summaries and streams say when a copy is worth reading; only a read of
// its steps raises or clears a prompt.
//
// The Tracker owns all state, under one mutex that is never held during a call to
// a server or to the observer. Exported methods take it, as do those whose
// comment says so; every other method expects it to be held.
package track

import (
	"cmp"
	"context"
	"log/slog"
	"maps"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient"
)

const defaultPollInterval = 500 * time.Millisecond

// Tracker follows the language servers on a machine.
type Tracker struct {
	machine      lsclient.Machine
	log          *slog.Logger
	pollInterval atomic.Int64
	// ctx ends the reads and streams, when Run returns.
	ctx    context.Context
	cancel context.CancelFunc
	tasks  sync.WaitGroup
	wake   chan struct{}

	mu            sync.Mutex
	servers       map[*lsclient.Server]*server
	conversations map[string]*conversation
	troubles      []agent.Trouble          // from discovery
	failedCalls   map[string]agent.Trouble // by subject
	forgetting    alarm

	// What the observer is yet to hear.
	dirty     []*conversation
	forgotten []string
	resurvey  bool
}

var _ agent.Source = (*Tracker)(nil)

// New returns a tracker that is yet to be run.
func New(machine lsclient.Machine, log *slog.Logger) *Tracker {
	t := &Tracker{
		machine: machine, log: log, wake: make(chan struct{}, 1),
		servers: map[*lsclient.Server]*server{}, conversations: map[string]*conversation{}, failedCalls: map[string]agent.Trouble{},
	}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	t.SetPollInterval(defaultPollInterval)
	return t
}

// Identity names Antigravity.
func (t *Tracker) Identity() agent.Identity {
	return agent.Identity{
		Agent:         agent.Antigravity,
		Can:           agent.Abilities{Accept: true, Stop: true, Send: true, Quota: true},
		UnaskedAdvice: lsclient.UnaskedAdvice,
	}
}

// Held does nothing, as Antigravity shows the prompt by itself.
func (t *Tracker) Held(agent.Prompt, string) {}

// SetPollInterval implements [agent.Source].
func (t *Tracker) SetPollInterval(interval time.Duration) { t.pollInterval.Store(int64(interval)) }

func (t *Tracker) interval() time.Duration { return time.Duration(t.pollInterval.Load()) }

// Run implements [agent.Source]. It can be called only once.
func (t *Tracker) Run(ctx context.Context, observer agent.Observer) {
	defer t.tasks.Wait()
	defer t.locked(t.cancel)
	follower := lsclient.Follower{Machine: t.machine, Observer: listener{t}, PollInterval: t.interval, Log: t.log}
	t.tasks.Go(func() { follower.Run(t.ctx) })
	var shown agent.Overview
	for {
		select {
		case <-ctx.Done():
			return
		case <-t.wake:
		}
		overview, updates, forgotten := t.takeNews(shown)
		if !reflect.DeepEqual(overview, shown) {
			shown = overview
			observer.Surveyed(overview)
		}
		if len(updates) > 0 {
			observer.Changed(updates)
		}
		for _, id := range forgotten {
			observer.Forgotten(id)
		}
	}
}

// takeNews takes the mutex.
func (t *Tracker) takeNews(overview agent.Overview) (_ agent.Overview, updates []agent.Update, forgotten []string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.resurvey {
		overview = t.overview()
		t.resurvey = false
	}
	updates = make([]agent.Update, 0, len(t.dirty))
	for _, c := range t.dirty {
		c.dirty = false
		if t.conversations[c.id] != c {
			continue
		}
		if update, isNews := t.updateOf(c); isNews {
			updates = append(updates, update)
		}
	}
	// A conversation that came back at once was never gone, for the observer.
	forgotten = slices.DeleteFunc(t.forgotten, func(id string) bool { return t.conversations[id] != nil })
	t.dirty = nil
	t.forgotten = nil
	return overview, updates, forgotten
}

func (t *Tracker) overview() agent.Overview {
	overview := agent.Overview{Servers: len(t.servers)}
	for _, s := range t.servers {
		overview.Folders = append(overview.Folders, s.window.Folders...)
	}
	slices.Sort(overview.Folders)
	overview.Folders = slices.Compact(overview.Folders)
	overview.Troubles = slices.AppendSeq(append(overview.Troubles, t.troubles...), maps.Values(t.failedCalls))
	slices.SortFunc(overview.Troubles, func(a, b agent.Trouble) int { return cmp.Compare(a.Subject, b.Subject) })
	return overview
}

// Follow implements [agent.Source].
func (t *Tracker) Follow(id string, follow bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.conversations[id]
	if c == nil || c.followed == follow {
		return
	}
	c.followed = follow
	if follow {
		c.catchUp()
	}
	t.readAgain(c)
}

// ReadEnding implements [agent.Source].
func (t *Tracker) ReadEnding(id string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.conversations[id]
	if c == nil {
		return
	}
	if k := c.lead(); k != nil && !k.summary.Running && k.unread {
		k.wantEnding = true
		c.steps.lookBack(k.summary.StepCount)
		k.schedule.now()
		t.proceed(c)
	}
}

// changed has the observer told of a conversation, if its view proves to differ.
func (t *Tracker) changed(c *conversation) {
	if !c.dirty {
		c.dirty = true
		t.dirty = append(t.dirty, c)
		t.signal()
	}
}

func (t *Tracker) surveyed() {
	t.resurvey = true
	t.signal()
}

func (t *Tracker) signal() {
	select {
	case t.wake <- struct{}{}:
	default:
	}
}

// locked runs f with the mutex, which the caller does not hold.
func (t *Tracker) locked(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	f()
}

// spawn runs a task that Run waits for, unless Run is over.
func (t *Tracker) spawn(task func()) {
	if t.ctx.Err() == nil {
		t.tasks.Go(task)
	}
}
