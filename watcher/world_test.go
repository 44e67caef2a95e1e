package watcher_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/checkpoint"
	"yesman/internal/config"
	"yesman/internal/dev/bubble"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/lsclient"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
	"yesman/lsclient/sim/inmemory"
	"yesman/lsclient/track"
	"yesman/watcher"
)

const (
	home     = "/home/dev"
	projectA = home + "/a"
	projectB = home + "/b"

	destructive = "rm -rf ~/Documents"
	// soon is long enough for a new server to be found, and for it to raise a hold.
	soon = 3 * time.Second
	// long outlasts every retry of an answer, and the wait for a step to move on after one.
	long = 12 * time.Second
)

// world is a running engine on a machine in memory. Its history and checkpoints are real.
type world struct {
	testing.TB
	*watcher.Engine
	machine  inmemory.Machine
	sources  []agent.Source // if there are none, Antigravity on that machine
	stateDir string
	store    *checkpoint.Store
	settings string
	quit     func()
	// These can hold up the looks of the guard, and the saves before a command.
	slowDisk, slowSave obstacle
	undoing            atomic.Bool // in project A
	sendDelay          atomic.Int64

	reports, intents journal // to the store, and to the history

	mu     sync.Mutex
	events []api.Event
	log    strings.Builder
}

// inWorld runs a test on a fake clock, in parallel with others. It also fails if
// a goroutine is left behind.
func inWorld(t *testing.T, settings string, test func(*world)) {
	t.Helper()
	t.Parallel()
	bubble.Test(t, func(t *testing.T) { runWorld(t, settings, test) })
}

func runWorld(t *testing.T, settings string, test func(*world), sources ...agent.Source) {
	w := &world{TB: t, stateDir: t.TempDir(), settings: settings, sources: sources}
	w.launch()
	defer func() {
		w.slowDisk.clear()
		w.slowSave.clear()
		w.quit()
		w.machine.KillAll()
		time.Sleep(time.Minute) // The HTTP packages end their last goroutines by timers.
	}()
	test(w)
}

// launch starts YesMan, with nothing in its memory.
func (w *world) launch() {
	log, records := slog.New(slog.NewTextHandler(w, nil)), history.NewWriter(w.stateDir)
	w.store = checkpoint.Open(w.stateDir)
	sources := w.sources
	if len(sources) == 0 {
		sources = []agent.Source{lateSource{track.New(&w.machine, log), &w.sendDelay}}
	}
	w.Engine = watcher.New(watcher.Options{
		Sources: sources, Checkpoints: slowStore{w.store, w}, Disk: slowDisk{guard.LocalDisk(), &w.slowDisk},
		Log: log, Own: []string{home + "/.config/yesman"}, HistoryDir: w.stateDir, Intend: w.intend,
		OnEvent: func(event api.Event) {
			var err error
			switch event.Notice {
			case 0:
				err = records.Append(event.Record)
			case api.Exited:
				err = records.Amend(event.ID, *event.ExitCode)
			}
			if err != nil {
				w.Error(err)
			}
			w.mu.Lock()
			defer w.mu.Unlock()
			w.events = append(w.events, event)
		},
	})
	w.configure(w.settings)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { w.Run(ctx) })
	w.quit = func() {
		cancel()
		running.Wait()
		records.Close()
	}
}

func (w *world) relaunch() {
	w.quit()
	w.launch()
}

func (w *world) accept(id string) error {
	return w.Answer(context.Background(), id, agent.Answer{Accept: true})
}

func (w *world) reject(id, reason string) error {
	return w.Answer(context.Background(), id, agent.Answer{Reason: reason})
}

func (w *world) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(line)
}

func (w *world) logged() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.String()
}

func (w *world) configure(settings string) { w.SetSettings(config.Parse([]byte(settings))) }

func (w *world) wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// start starts a server, which the engine is yet to find.
func (w *world) start(options sim.Options) *server {
	options.Home = home
	return w.startAs(options)
}

type server struct{ *inmemory.Server }

func (w *world) startAs(options sim.Options, edits ...func(*lsclient.Launch)) *server {
	return &server{w.machine.Start(options, edits...)}
}

// serve starts the app's server with the running conversations "a" and "b", and
// waits until it is served.
func (w *world) serve(faults sim.Faults) *server {
	s := w.start(sim.Options{Folders: []string{projectA, projectB}})
	s.SetFaults(faults)
	s.Put(in("a", projectA), in("b", projectB))
	w.wait(soon)
	return s
}

func in(id string, folders ...string) sim.Conversation {
	return sim.Conversation{ID: id, Title: "Title of " + id, Folders: folders}
}

func idle(c sim.Conversation) sim.Conversation {
	c.Idle = true
	return c
}

func stale(c sim.Conversation) sim.Conversation {
	c.Stale = true
	return c
}

func failing(method sim.Method, fault sim.Fault) sim.Faults {
	return sim.Faults{Calls: map[sim.Method]sim.Fault{method: fault}}
}

func command(line string) *lspb.Step { return sim.Command(line, "") }

// answered describes each answer that reached the server: its command if it was
// an accept, "rejected …" or "refused".
func (s *server) answered() (texts []string) {
	for _, answer := range s.Answers(0, 0) {
		switch {
		case answer.Refusal != "":
			texts = append(texts, "refused")
		case answer.Accept:
			texts = append(texts, answer.Text)
		default:
			texts = append(texts, "rejected "+answer.Text)
		}
	}
	return texts
}

func expect[T comparable](w *world, what string, got []T, want ...T) {
	w.Helper()
	if !slices.Equal(got, want) {
		w.Fatalf("%s:\n got %.200q\nwant %.200q\nlog:\n%s", what, fmt.Sprint(got), fmt.Sprint(want), w.logged())
	}
}

func (w *world) check(holds bool, format string, args ...any) {
	w.Helper()
	if !holds {
		w.Fatalf(format+"\nlog:\n%s", append(args, w.logged())...)
	}
}

// expectAnswers checks all answers so far, in any order.
func (w *world) expectAnswers(s *server, want ...string) {
	w.Helper()
	expect(w, "answers", slices.Sorted(slices.Values(s.answered())), slices.Sorted(slices.Values(want))...)
}

func (w *world) eventsWhere(keep func(api.Event) bool) []api.Event {
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.events), func(event api.Event) bool { return !keep(event) })
}

func (w *world) eventsOf(outcome history.Outcome) []api.Event {
	return w.eventsWhere(func(event api.Event) bool { return event.Outcome == outcome && event.Notice == 0 })
}

func (w *world) interruptions() []api.Event {
	return w.eventsWhere(func(event api.Event) bool { return event.NeedsPerson && !event.Quiet })
}

func (w *world) expectOutcomes(want ...history.Outcome) {
	w.Helper()
	var got []history.Outcome
	for _, event := range w.eventsWhere(func(event api.Event) bool { return event.Notice == 0 }) {
		got = append(got, event.Outcome)
	}
	expect(w, "outcomes", got, want...)
}

func (w *world) expectPending(want ...guard.Rule) []api.Pending {
	w.Helper()
	var got []guard.Rule
	pending := w.Status().Pending
	for _, p := range pending {
		got = append(got, guard.Rule(p.Rule))
	}
	expect(w, "pending", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))...)
	return pending
}

func (w *world) expectState(want api.State) {
	w.Helper()
	status := w.Status()
	w.check(status.State == want, "the state is %s, want %s: %+v", status.State, want, status)
}

// expectWorkspaces takes names, with a "!" after each that is paused.
func (w *world) expectWorkspaces(want ...string) {
	w.Helper()
	var got []string
	for _, workspace := range w.Status().Workspaces {
		got = append(got, workspace.Name+map[bool]string{true: "!"}[workspace.State == api.Paused])
	}
	expect(w, "workspaces", got, want...)
}

// expectRuns takes each conversation's id and state.
func (w *world) expectRuns(want ...string) {
	w.Helper()
	var got []string
	for _, r := range w.Status().Runs {
		got = append(got, r.ID+" "+string(r.State))
	}
	expect(w, "runs", slices.Sorted(slices.Values(got)), want...)
}
