package watcher_test

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/agent/agenttest"
	"yesman/internal/api"
	"yesman/internal/checkpoint"
	"yesman/internal/history"
)

// journal is a list of what has happened, in order.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(line string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, line)
}

func (j *journal) all() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.lines)
}

func (s slowStore) note(verb string, step checkpoint.Step) {
	what := step.Text
	if step.Kind == checkpoint.KindEdit {
		what = "edit " + strings.Join(step.Edits, " ")
	}
	if step.Background {
		what += " &"
	}
	s.world.reports.add(verb + " " + what)
}

func (s slowStore) StepWaits(run checkpoint.Run, step checkpoint.Step) string {
	s.note("waits", step)
	return s.Store.StepWaits(run, step)
}

func (s slowStore) StepRuns(run checkpoint.Run, step checkpoint.Step) string {
	s.note("runs", step)
	return s.Store.StepRuns(run, step)
}

func (s slowStore) StepEnds(run checkpoint.Run, step checkpoint.Step, ran bool) string {
	s.note(map[bool]string{true: "ends", false: "never ran"}[ran], step)
	return s.Store.StepEnds(run, step, ran)
}

func (s slowStore) RunEnds(ctx context.Context, run checkpoint.Run) checkpoint.Totals {
	s.world.reports.add("run ends")
	return s.Store.RunEnds(ctx, run)
}

func (w *world) expectReports(want ...string) {
	w.Helper()
	expect(w, "reports", w.reports.all(), want...)
}

func stepOf(p agent.Prompt) agent.Step {
	return agent.Step{Index: p.Index, Command: agent.Command{Line: p.Text}}
}

func unasked(line string) agent.Step {
	return agent.Step{Command: agent.Command{Line: line}, Unasked: true}
}

func TestEveryStepThatMayWriteIsReportedInOrder(t *testing.T) {
	withAgent(t, terminalAgent, `guard.hold = ["./held*"]`, func(w *world, source *agenttest.Memory) {
		workspace := w.folder("a.go")
		edited := filepath.Join(workspace, "a.go")
		ask := func(line string) agent.Prompt {
			prompt := source.Ask("a", agenttest.Command(line))
			w.wait(soon)
			return prompt
		}
		source.Put(working("a", workspace))
		source.Finish("a", stepOf(ask("ls")))
		source.Finish("a", agent.Step{Edits: []string{edited}, Edited: edited})
		source.Finish("a", unasked("./unasked"))
		source.Finish("a", unasked("cat a.go"))
		source.Finish("a", stepOf(ask("./accepted")))
		elsewhere := ask("./held-and-accepted")
		source.Lapse(elsewhere, 0)
		source.Finish("a", stepOf(elsewhere))
		source.Lapse(ask("./held-and-withdrawn"), agent.Withdrawn)
		source.End("a", agent.Ending{})
		w.wait(soon)
		w.expectReports(
			"ends edit "+edited, "ends ./unasked", "begins ./accepted", "ends ./accepted",
			"waits ./held-and-accepted", "runs ./held-and-accepted", "ends ./held-and-accepted",
			"waits ./held-and-withdrawn", "never ran ./held-and-withdrawn", "run ends",
		)
	})
}

func TestAStepThatTheAgentAsksAboutItselfIsOneStep(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
		source.Put(working("a", w.folder("a.go")))
		first := source.Ask("a", announced("./deploy", true))
		w.wait(soon)
		again := agenttest.Command(first.Text)
		again.Index = first.Index
		again.Answerable = false
		again = source.Ask("a", again)
		w.wait(soon)
		source.Lapse(again, 0)
		done := stepOf(first)
		done.ExitCode = new(3)
		source.Finish("a", done)
		w.wait(soon)
		w.expectReports("begins ./deploy", "waits ./deploy", "runs ./deploy", "ends ./deploy")
		w.check(w.notices(api.Exited)[0].ID == w.eventsOf(history.Accepted)[0].ID, "the accept got no exit code")
	})
}

func TestABackgroundCommandIsReportedWhenItEndsAfterItsRun(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
		source.Put(working("a", w.folder("a.go")))
		step := stepOf(source.Ask("a", agenttest.Command("./slow")))
		w.wait(soon)
		step.Background = true
		source.Begin("a", step)
		source.End("a", agent.Ending{})
		w.wait(time.Hour)
		source.Finish("a", step)
		w.wait(soon)
		w.expectReports("begins ./slow", "runs ./slow &", "run ends", "ends ./slow &", "run ends")
	})
}

func TestASummaryGivesNoCountOfWhatWasNotLookedAt(t *testing.T) {
	withAgent(t, terminalAgent, "undo.enabled = false", func(w *world, source *agenttest.Memory) {
		source.Put(working("a", w.folder("a.go")))
		source.Finish("a", unasked("./tidy"))
		w.wait(soon)
		source.End("a", agent.Ending{})
		w.wait(soon)
		summary := w.eventsOf(history.Finished)[0]
		w.check(summary.Run.Unseen != "" && !strings.Contains(summary.Reason, "0 files"), "the summary is %q", summary.Reason)
		w.expectReports()
	})
}

func TestOnlyASeriousLossNeedsThePerson(t *testing.T) {
	for lost, want := range map[string]api.State{".env": api.NeedsYou, "notes.txt": api.On} {
		t.Run(lost, func(t *testing.T) {
			withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
				workspace := w.folder(lost, "a", "b", "c", "d", "e")
				source.Survey(agent.Overview{Serving: true})
				source.Put(working("a", workspace))
				prompt := source.Ask("a", agenttest.Command("./tidy"))
				w.wait(soon)
				w.remove(workspace, lost)
				source.Finish("a", stepOf(prompt))
				w.wait(soon)
				losses := w.Status().Losses
				w.check(len(losses) == 1 && slices.Equal(losses[0].Paths, []string{lost}), "the losses are %+v", losses)
				w.expectState(want)
				told := w.notices(api.LargeLoss)
				w.check((len(told) == 1) == (want == api.NeedsYou), "the person was told %+v", told)

				w.Dismiss(losses[0].ID)
				w.expectState(api.On)
				w.check(len(w.Status().Losses) == 0, "it is still listed")
			})
		})
	}
}

func (w *world) intend(_ context.Context, record history.Record) (withdraw func()) {
	w.intents.add(fmt.Sprint(record.Outcome, " ", record.ID, " ", record.Text))
	return func() { w.intents.add("withdrawn " + record.ID) }
}

func TestAnAnswersIntentIsStoredBeforeItLeaves(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
		source.BeforeAnswer(func(agent.Prompt) { w.intents.add("answer") })
		source.Put(working("a", projectA))
		source.Ask("a", agenttest.Command("ls"))
		w.wait(soon)
		expect(w, "intents", w.intents.all(), "accepted "+w.eventsOf(history.Accepted)[0].ID+" ls", "answer")

		w.slowSave.put(projectA)
		source.Ask("a", agenttest.Command("make"))
		w.wait(soon)
		w.Pause(projectA, 0)
		w.slowSave.clear()
		w.wait(soon)
		intents := w.intents.all()
		w.check(len(intents) == 4 && strings.HasPrefix(intents[3], "withdrawn"), "the intents are %q", intents)
	})
}
