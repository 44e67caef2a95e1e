package watcher

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"yesman/internal/backlog"
	"yesman/internal/config"
	"yesman/internal/place"
	"yesman/lsclient"
)

const housekeepingInterval = time.Second

// Options are what an engine needs.
type Options struct {
	Machine lsclient.Machine
	Log     *slog.Logger
	Home    string   // the user's, for a server that does not name it
	Own     []string // YesMan's own folders, which the guard protects
	// OnEvent gets every event in order, on one goroutine that no answer waits for.
	OnEvent func(Event)
}

// Engine runs the watchers. It answers nothing before [Engine.SetSettings] has
// been given good settings. Its methods are safe for concurrent use.
type Engine struct {
	options Options
	places  place.Finder
	events  *backlog.Backlog[Event]
	// ctx outlives any one request: watchers may start before Run, and end with it.
	ctx   context.Context
	stop  context.CancelFunc
	tasks sync.WaitGroup

	mu            sync.Mutex
	settings      *config.Settings
	servers       map[*lsclient.Server]*server
	conversations map[string]*conversation
	watchers      map[string]*watcher // by folder.Key, for every folder ever named
	listed        []*watcher          // those whose goroutine runs, by name
	allPaused     bool
	resumedAt     time.Time
	flights       map[*flight]bool
	deadRuns      map[string]DeadRun
	problems      map[problemKey]Problem
	quota         quotaState
	working       bool
	subscribers   map[chan struct{}]bool
}

// New returns an engine that is yet to be run.
func New(options Options) *Engine {
	ctx, stop := context.WithCancel(context.Background())
	return &Engine{
		options:       options,
		places:        place.Finder{Own: options.Own},
		events:        backlog.New[Event](),
		ctx:           ctx,
		stop:          stop,
		servers:       map[*lsclient.Server]*server{},
		conversations: map[string]*conversation{},
		watchers:      map[string]*watcher{},
		flights:       map[*flight]bool{},
		deadRuns:      map[string]DeadRun{},
		problems:      map[problemKey]Problem{},
		quota:         quotaState{wanted: make(chan struct{}, 1), hasSome: map[string]bool{}},
		subscribers:   map[chan struct{}]bool{},
	}
}

// Run serves Antigravity until ctx ends, and returns once the last event is delivered.
func (e *Engine) Run(ctx context.Context) {
	follower := lsclient.Follower{Machine: e.options.Machine, Observer: router{e}, PollInterval: e.pollInterval, Log: e.options.Log}
	e.tasks.Go(func() { follower.Run(e.ctx) })
	e.tasks.Go(e.keepHouse)
	e.tasks.Go(e.followQuota)

	running, ended := context.WithCancel(context.Background())
	go func() {
		defer ended()
		<-ctx.Done()
		e.locked(e.stop)
		e.tasks.Wait()
	}()
	e.events.Drain(running, func(events []Event) {
		for _, event := range events {
			e.options.OnEvent(event)
		}
	})
}

// SetSettings takes new settings, or the reason why there are none, in which
// case the last good ones hold.
func (e *Engine) SetSettings(settings config.Settings, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.setProblems(fromSettings, settingsProblems(err, e.settings != nil))
	if err == nil {
		e.settings = &settings
		e.relist()
		e.revisitAll()
		e.changed()
	}
}

// locked runs f with the mutex, which the caller does not hold.
func (e *Engine) locked(f func()) {
	e.mu.Lock()
	defer e.mu.Unlock()
	f()
}

// spawn runs a task that Run waits for, unless the engine is stopping.
func (e *Engine) spawn(task func()) {
	if e.ctx.Err() == nil {
		e.tasks.Go(task)
	}
}

// pollInterval takes the mutex.
func (e *Engine) pollInterval() time.Duration {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.settings == nil {
		return config.Defaults().PollInterval
	}
	return e.settings.PollInterval
}

// keepHouse does whatever is due by the passing of time alone. It takes the mutex.
func (e *Engine) keepHouse() {
	ticker := time.NewTicker(housekeepingInterval)
	defer ticker.Stop()
	for {
		select {
		case <-e.ctx.Done():
			return
		case <-ticker.C:
		}
		e.locked(func() {
			e.forgetUnlisted()
			e.relist()
			e.reviewConversations()
		})
	}
}
