package track_test

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"yesman/internal/agent"
	"yesman/internal/dev/bubble"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
	"yesman/lsclient/sim/inmemory"
	"yesman/lsclient/track"
)

const (
	project = "/home/dev/app"
	// soon is long enough for a new server to be found, and for its prompts to be confirmed.
	soon = 3 * time.Second
)

type server = inmemory.Server

var accept = agent.Answer{Accept: true}

func open() (func(), error) { return func() {}, nil }

// world is a running tracker, and an observer that follows each conversation and answers nothing.
type world struct {
	*testing.T
	*track.Tracker
	machine inmemory.Machine

	mu        sync.Mutex
	overview  agent.Overview
	updates   map[string][]agent.Update
	forgotten []string
	onUpdate  func(agent.Update)
	log       strings.Builder
}

// inWorld runs a test on a fake clock. It also fails if a goroutine is left behind.
func inWorld(t *testing.T, test func(*world)) {
	t.Helper()
	t.Parallel()
	bubble.Test(t, func(t *testing.T) {
		w := &world{T: t, updates: map[string][]agent.Update{}}
		w.Tracker = track.New(&w.machine, slog.New(slog.NewTextHandler(w, nil)))
		ctx, cancel := context.WithCancel(context.Background())
		var running sync.WaitGroup
		running.Go(func() { w.Tracker.Run(ctx, w) })
		defer func() {
			cancel()
			running.Wait()
			w.machine.KillAll()
			time.Sleep(time.Minute) // The HTTP packages end their last goroutines by timers.
		}()
		test(w)
	})
}

func (w *world) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

func (w *world) Write(line []byte) (int, error) {
	w.locked(func() { w.log.Write(line) })
	return len(line), nil
}

func (w *world) logged() (log string) {
	w.locked(func() { log = w.log.String() })
	return log
}

func (w *world) Surveyed(overview agent.Overview) { w.locked(func() { w.overview = overview }) }
func (w *world) Forgotten(id string)              { w.locked(func() { w.forgotten = append(w.forgotten, id) }) }

func (w *world) Changed(updates []agent.Update) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, update := range updates {
		if w.updates[update.ID] = append(w.updates[update.ID], update); len(w.updates[update.ID]) == 1 {
			w.Follow(update.ID, true)
		}
		if w.onUpdate != nil {
			w.onUpdate(update)
		}
	}
}

func (w *world) wait(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// start starts a server with the running conversation "a", which the tracker is yet to find.
func (w *world) start(generation sim.Generation, faults sim.Faults, steps ...*lspb.Step) *server {
	s := w.machine.Start(sim.Options{Generation: generation, Shared: true})
	s.SetFaults(faults)
	s.Put(sim.Conversation{ID: "a", Folders: []string{project}})
	s.Append("a", steps...)
	return s
}

// serve starts the app's server, and waits until it is served.
func (w *world) serve(faults sim.Faults, steps ...*lspb.Step) *server {
	s := w.start(sim.App, faults, steps...)
	w.wait(soon)
	return s
}

// startStale starts a server with a copy of "a" that it does not run.
func (w *world) startStale(faults sim.Faults, idle bool, steps ...*lspb.Step) *server {
	s := w.start(sim.App, faults, steps...)
	s.Put(sim.Conversation{ID: "a", Folders: []string{project}, Stale: true, Idle: idle})
	return s
}

func (w *world) history() (updates []agent.Update) {
	synctest.Wait()
	w.locked(func() { updates = slices.Clone(w.updates["a"]) })
	return updates
}

// view is the latest one of "a".
func (w *world) view() agent.Conversation {
	w.Helper()
	updates := w.history()
	w.check(len(updates) > 0, "there is no update")
	return updates[len(updates)-1].Conversation
}

func (w *world) finished() (steps []agent.Step) {
	for _, update := range w.history() {
		steps = append(steps, update.Finished...)
	}
	return steps
}

func (w *world) troubles() (troubles []agent.Trouble) {
	synctest.Wait()
	w.locked(func() { troubles = w.overview.Troubles })
	return troubles
}

// expectPrompts checks the texts of the confirmed prompts of "a", and returns those prompts.
func (w *world) expectPrompts(want ...string) []agent.Prompt {
	w.Helper()
	prompts := slices.DeleteFunc(slices.Clone(w.view().Prompts), func(p agent.Prompt) bool { return p.Standing != agent.Confirmed })
	var got []string
	for _, p := range prompts {
		got = append(got, p.Text)
	}
	expect(w, "prompts", got, want...)
	return prompts
}

// expectAnswers takes the text of each answer that reached the server, or "refused".
func (w *world) expectAnswers(s *server, want ...string) {
	w.Helper()
	var got []string
	for _, answer := range s.Answers(0, 0) {
		if got = append(got, answer.Text); answer.Refusal != "" {
			got[len(got)-1] = "refused"
		}
	}
	expect(w, "answers", got, want...)
}

func (w *world) check(holds bool, format string, args ...any) {
	w.Helper()
	if !holds {
		w.Fatalf(format+"\nlog:\n%s", append(args, w.logged())...)
	}
}

func expect[T comparable](w *world, what string, got []T, want ...T) {
	w.Helper()
	w.check(slices.Equal(got, want), "%s:\n got %.300s\nwant %.300s", what, fmt.Sprint(got), fmt.Sprint(want))
}

func command(line string) *lspb.Step { return sim.Command(line, "") }

// createdNow fixes a step's time, so that it is the same step on every server.
func createdNow(step *lspb.Step) *lspb.Step {
	step.Metadata = cmp.Or(step.GetMetadata(), &lspb.CortexStepMetadata{})
	step.Metadata.CreatedAt = timestamppb.Now()
	return step
}

// unaided are the faults of a server that gives no hint of where a step waits.
func unaided() sim.Faults {
	faults := sim.NoStreams()
	faults.HideWaiting = true
	return faults
}

func failing(method sim.Method, fault sim.Fault) sim.Faults {
	return sim.Faults{Calls: map[sim.Method]sim.Fault{method: fault}}
}
