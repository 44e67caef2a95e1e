package watcher

import (
	"context"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/internal/platform/backlog"
	"yesman/internal/policy"
)

// Options are what an engine needs.
type Options struct {
	Sources     []agent.Source // one for each agent
	Checkpoints Checkpoints
	Disk        guard.Disk
	Log         *slog.Logger
	Home        string   // the user's, for a server that does not name it
	Own         []string // YesMan's own folders, which the guard protects
	// Intend, if set, stores the record of an answer before that leaves, so that a kill loses no record.
	// withdraw is called if the answer surely had no effect.
	Intend func(ctx context.Context, record history.Record) (withdraw func())
	// AskForFolder, if set, is called in the background for each new workspace. Its error is told as a problem.
	AskForFolder func(ctx context.Context, path string) error
	// HistoryDir is read once, at the start, for the runs that were under way. The dead runs and the advice that was given are kept there.
	HistoryDir string
	// OnEvent gets every event in order, on one goroutine that no answer waits for.
	OnEvent func(api.Event)
}

// Engine runs the watchers, and is an [api.Engine]. It answers nothing before
// [Engine.SetSettings] has been given good settings.
type Engine struct {
	options    Options
	sources    []*source
	policy     *policy.Policy
	advice     advice
	deadRuns   deadRuns
	clock      clock
	switches   switches
	workspaces workspaces
	board      *board
	problems   problems
	quota      quota
	awayTally  awayTally
	events     *backlog.Backlog[api.Event]

	// The tasks end first, so that the workspaces can still record their outcomes, and the writers of files last.
	tasks, watchers, writers group
}

// source is an agent's Source, with what it says of itself.
type source struct {
	agent.Source
	agent.Identity
}

// New returns an engine that is yet to be run.
func New(options Options) *Engine {
	e := &Engine{options: options, policy: policy.New(options.Disk, options.Own), board: newBoard(), events: backlog.New[api.Event]()}
	e.tasks.ctx, e.tasks.cancel = context.WithCancel(context.Background())
	e.watchers.ctx, e.watchers.cancel = context.WithCancel(context.Background())
	e.writers.ctx, e.writers.cancel = context.WithCancel(context.Background())
	e.advice.file.path = filepath.Join(options.HistoryDir, adviceFile)
	e.deadRuns.file.path = filepath.Join(options.HistoryDir, deadRunsFile)
	e.quota.wanted = make(chan struct{}, 1)
	for _, s := range options.Sources {
		e.sources = append(e.sources, &source{s, s.Identity()})
	}
	e.listenToStore()
	return e
}

// Run serves the sources until ctx ends, and returns once the last event is delivered.
func (e *Engine) Run(ctx context.Context) {
	recalled := sync.OnceValue(func() past { return e.recall(e.tasks.ctx) })
	for _, s := range e.sources {
		e.startJob("while serving "+s.Agent.Title(), true, func(ctx context.Context) { s.Run(ctx, newRouter(e, s, recalled())) })
	}
	e.startJob("while keeping time", true, e.keepTime)
	e.startJob("while reading the quota", false, e.watchQuota)

	running, ended := context.WithCancel(context.Background())
	go func() {
		defer ended()
		<-ctx.Done()
		e.tasks.stop()
		e.watchers.stop()
		e.writers.stop()
		e.closeCheckpoints()
	}()
	e.events.Drain(running, func(events []api.Event) {
		for _, event := range events {
			e.options.OnEvent(event)
		}
	})
}

// SetSettings takes new settings, or the reason why there are none, in which
// case the last good ones hold.
func (e *Engine) SetSettings(settings config.Settings, err error) {
	var found []problem
	switch {
	case err != nil && e.switches.currentSettings() == nil:
		found = []problem{{subject: "settings", text: "Nothing is answered until the settings are mended: " + err.Error(), blocking: true}}
	case err != nil:
		found = []problem{{subject: "settings", text: "The settings are wrong, and the last good ones hold: " + err.Error()}}
	case settings.Gone:
		found = []problem{{subject: "no settings", text: "The settings file is gone or empty, so the defaults apply. " +
			"What was held stays held. Put the file back, or save any setting in it."}}
	}
	e.setProblems("settings", found)
	if err == nil {
		for _, s := range e.sources {
			s.SetPollInterval(settings.PollInterval)
		}
		e.flip(func(s *switches) { s.setSettings(&settings) })
	}
	if err == nil && !settings.Gone { // The defaults of a file that has vanished must not prune what it kept.
		e.options.Checkpoints.SetLimits(limitsOf(settings.Undo))
	}
}

// beatsBetweenSweeps is how often the goroutines of workspaces that are no longer listed are freed.
const beatsBetweenSweeps = 15

// keepTime ends the pauses and the Away that were set for a time. Timers stand
// still while some systems sleep, so it has everything looked at afterwards.
func (e *Engine) keepTime(ctx context.Context) {
	ticker := time.NewTicker(beat)
	defer ticker.Stop()
	for beats := 1; ; beats++ {
		last := time.Now()
		e.clock.now()
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		e.board.expireResting()
		if beats%beatsBetweenSweeps == 0 {
			e.workspaces.keepOnly(e.listed())
		}
		if slept := time.Since(last.Round(0)) > 5*beat; slept || e.switches.anyExpired() {
			e.flip((*switches).expire)
		}
	}
}

// group is goroutines that end together.
type group struct {
	ctx    context.Context
	cancel context.CancelFunc
	mu     sync.Mutex // keeps a start from slipping past the wait in stop
	wg     sync.WaitGroup
}

// start does nothing once the group is stopping.
func (g *group) start(work func(context.Context)) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ctx.Err() == nil {
		g.wg.Go(func() { work(g.ctx) })
	}
}

func (g *group) stop() {
	g.mu.Lock()
	g.cancel()
	g.mu.Unlock()
	g.wg.Wait()
}
