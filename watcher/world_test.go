package watcher_test

import (
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"yesman/internal/config"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/lsclient"
	"yesman/lsclient/lspb"
	"yesman/lsclient/lstest"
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

// world is a running engine on a machine in memory.
type world struct {
	testing.TB
	*watcher.Engine
	machine machine

	mu     sync.Mutex
	events []watcher.Event
	log    strings.Builder
}

// inWorld runs a test on a fake clock, in parallel with others. It also fails if
// a goroutine is left behind.
func inWorld(t *testing.T, settings string, test func(*world)) {
	t.Helper()
	t.Parallel()
	synctest.Test(t, func(t *testing.T) { runWorld(t, settings, test) })
}

func runWorld(t *testing.T, settings string, test func(*world)) {
	w := &world{TB: t}
	w.Engine = watcher.New(watcher.Options{
		Machine: &w.machine, Log: slog.New(slog.NewTextHandler(w, nil)), Own: []string{home + "/.config/yesman"},
		OnEvent: func(event watcher.Event) {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.events = append(w.events, event)
		},
	})
	w.configure(settings)
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { w.Run(ctx) })
	defer func() {
		cancel()
		running.Wait()
		for _, s := range slices.Clone(w.machine.servers) {
			s.kill()
		}
		time.Sleep(time.Minute) // The HTTP packages end their last goroutines by timers.
	}()
	test(w)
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
func (w *world) start(options lstest.Options) *server {
	options.Home = home
	return w.machine.start(options, func(*lsclient.Launch) {})
}

// serve starts the app's server with the running conversations "a" and "b", and
// waits until it is served.
func (w *world) serve(faults lstest.Faults) *server {
	s := w.start(lstest.Options{Folders: []string{projectA, projectB}})
	s.SetFaults(faults)
	s.Put(in("a", projectA), in("b", projectB))
	w.wait(soon)
	return s
}

func in(id string, folders ...string) lstest.Conversation {
	return lstest.Conversation{ID: id, Title: "Title of " + id, Folders: folders}
}

func idle(c lstest.Conversation) lstest.Conversation {
	c.Idle = true
	return c
}

func stale(c lstest.Conversation) lstest.Conversation {
	c.Stale = true
	return c
}

func failing(method lstest.Method, fault lstest.Fault) lstest.Faults {
	return lstest.Faults{Calls: map[lstest.Method]lstest.Fault{method: fault}}
}

func command(line string) *lspb.Step { return lstest.Command(line, "") }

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

func (w *world) eventsWhere(keep func(watcher.Event) bool) []watcher.Event {
	synctest.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(w.events), func(event watcher.Event) bool { return !keep(event) })
}

func (w *world) eventsOf(outcome history.Outcome) []watcher.Event {
	return w.eventsWhere(func(event watcher.Event) bool { return event.Outcome == outcome })
}

func (w *world) interruptions() []watcher.Event {
	return w.eventsWhere(func(event watcher.Event) bool { return event.NeedsPerson() && !event.Quiet })
}

func (w *world) expectOutcomes(want ...history.Outcome) {
	w.Helper()
	var got []history.Outcome
	for _, event := range w.eventsWhere(func(watcher.Event) bool { return true }) {
		got = append(got, event.Outcome)
	}
	expect(w, "outcomes", got, want...)
}

func (w *world) expectPending(want ...guard.Rule) []watcher.Pending {
	w.Helper()
	var got []guard.Rule
	pending := w.Snapshot().Pending
	for _, p := range pending {
		got = append(got, p.Rule)
	}
	expect(w, "pending", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))...)
	return pending
}

func (w *world) expectState(want watcher.State) {
	w.Helper()
	snapshot := w.Snapshot()
	w.check(snapshot.State() == want, "the state is %d, want %d: %+v", snapshot.State(), want, snapshot)
}

// expectWorkspaces takes names, with a "!" after each that is paused.
func (w *world) expectWorkspaces(want ...string) {
	w.Helper()
	var got []string
	for _, workspace := range w.Snapshot().Workspaces {
		got = append(got, workspace.Name+map[bool]string{true: "!"}[workspace.Paused])
	}
	expect(w, "workspaces", got, want...)
}
