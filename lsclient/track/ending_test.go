package track_test

import (
	"fmt"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

var generations = map[string]sim.Generation{"app": sim.App, "hub": sim.Hub, "later IDE": sim.LaterIDE, "early IDE": sim.EarlyIDE}

// inEachGeneration serves a conversation in which the person has asked for something.
func inEachGeneration(t *testing.T, test func(*world, sim.Generation, *server)) {
	for name, generation := range generations {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.start(generation, sim.Faults{}, sim.Request("Fix the build"))
				w.wait(soon)
				test(w, generation, s)
			})
		})
	}
}

func (w *world) ending() agent.Ending {
	w.Helper()
	w.wait(time.Second)
	view := w.view()
	w.check(view.Ending != nil && !view.Running && !view.Unread, "it has not ended: %+v", view)
	return *view.Ending
}

func TestEndings(t *testing.T) {
	edit := sim.Done(sim.Edit(project+"/x.go", "a", "b"))
	checkpoint := &lspb.Step{Type: lspb.CortexStepType_CORTEX_STEP_TYPE_CHECKPOINT, Status: edit.GetStatus()}
	inEachGeneration(t, func(w *world, g sim.Generation, s *server) {
		s.Append("a", g.Run(sim.Run{Line: "npm run dev", Unasked: true, Daemon: true}))
		keys := map[string]bool{}
		for _, c := range []struct {
			reason sim.Ending
			steps  []*lspb.Step
			want   string
		}{
			{sim.Finished, []*lspb.Step{sim.NoCapacity(), sim.Reply("Done.")}, fmt.Sprint(agent.Done, agent.UnknownCause, " Done.")},
			{sim.Errored, []*lspb.Step{sim.NoCapacity(), checkpoint}, fmt.Sprint(agent.Failed, agent.Passing, " ")},
			{sim.Errored, []*lspb.Step{sim.QuotaReached(0)}, fmt.Sprint(agent.Failed, agent.Passing, " ")},
			{sim.Errored, []*lspb.Step{sim.QuotaReached(time.Hour)}, fmt.Sprint(agent.Failed, agent.QuotaUsedUp, " ")},
			{sim.Errored, []*lspb.Step{sim.SignedOut()}, fmt.Sprint(agent.Failed, agent.Lasting, " ")},
			{sim.Errored, []*lspb.Step{sim.Failure("Oops")}, fmt.Sprint(agent.Failed, agent.UnknownCause, " ")},
			{sim.Cancelled, []*lspb.Step{command("ls")}, fmt.Sprint(agent.Stopped, agent.UnknownCause, " ")},
			{sim.Finished, []*lspb.Step{edit, g.Plan("Use Redis"), sim.Reply("See.")}, fmt.Sprint(agent.PlanWaits, agent.UnknownCause, " Use RedisSee.")},
			{sim.Finished, []*lspb.Step{g.Plan("Use Redis"), edit, sim.Reply("Built.")}, fmt.Sprint(agent.Done, agent.UnknownCause, " Built.")},
		} {
			s.Write("a", "Go on")
			s.End("a", c.reason, c.steps...)
			ended := time.Now()
			got := w.ending()
			expect(w, "ending", []string{fmt.Sprint(got.Outcome, got.Cause, " "+got.Plan+got.Said)}, c.want)
			w.check(got.Resets.Equal(ended.Add(time.Hour)) == (got.Cause == agent.QuotaUsedUp), "it resets at %v", got.Resets)
			w.check(!keys[got.Key] && w.view().HasTasks && w.view().Request == "Go on", "the view is %+v", w.view())
			keys[got.Key] = true
		}
	})
}

func TestAChainedRunCountsAsRunningForAWhile(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(sim.Faults{})
		s.End("a", sim.Chained)
		w.wait(10 * time.Second)
		w.check(w.view().Running && w.view().Ending == nil, "the view is %+v", w.view())
		w.wait(10 * time.Second)
		w.check(w.ending().Outcome == agent.Done, "it is not done")
		s.Write("a", "More")
		s.End("a", sim.Limited)
		w.check(w.ending().Cause == agent.Limit, "the ending is %+v", w.ending())
	})
}

func TestALostRunStaysLostUntilItMoves(t *testing.T) {
	inWorld(t, func(w *world) {
		steps := []*lspb.Step{createdNow(sim.Request("Go")), createdNow(sim.Output(1))}
		w.serve(sim.Faults{}, steps...).Kill()
		w.wait(soon)
		lost := w.ending()
		s := w.start(sim.App, sim.Faults{}, steps...)
		s.Put(sim.Conversation{ID: "a", Idle: true})
		w.wait(soon)
		w.check(lost.Outcome == agent.Lost && w.ending() == lost, "%+v became %+v", lost, w.ending())
		w.check(w.Send(w.Context(), agent.Message{Conversation: "a", Ending: lost.Key, Text: "Continue"}, open) == nil, "the message failed")
		s.End("a", sim.Finished)
		w.check(w.ending().Outcome == agent.Done, "the ending is %+v", w.ending())
	})
}

func TestAnIdleConversationGetsItsEndingIfRecentOrAskedFor(t *testing.T) {
	for age, recent := range map[time.Duration]bool{5 * time.Minute: true, 5 * time.Hour: false} {
		t.Run(age.String(), func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.start(sim.App, sim.Faults{}, append([]*lspb.Step{sim.App.Plan("Use Redis")}, sim.Thoughts(30)...)...)
				s.Put(sim.Conversation{ID: "a", Idle: true, Age: age})
				w.wait(soon)
				w.check((w.view().Ending != nil) == recent && !w.view().Unread, "the view is %+v", w.view())
				w.ReadEnding("a")
				w.check(w.ending().Plan == "Use Redis", "the ending is %+v", w.ending())
			})
		})
	}
}

func TestWhatBecameOfEachCommand(t *testing.T) {
	inEachGeneration(t, func(w *world, g sim.Generation, s *server) {
		s.Append("a", g.Run(sim.Run{Line: "asked", Cwd: project, Exit: 2}), g.Run(sim.Run{Line: "rejected"}),
			g.Run(sim.Run{Line: "unasked", Unasked: true, LateExit: true}), sim.Typed("typed\n"), sim.Status("unasked", "", new(int32(3))))
		w.wait(time.Second)
		for i, prompt := range w.expectPrompts("asked", "rejected") {
			w.check(w.Answer(w.Context(), prompt, agent.Answer{Accept: i == 0}, open) == nil, "the answer failed")
			w.wait(time.Second)
		}
		var got []string
		for _, step := range w.finished()[1:] {
			got = append(got, fmt.Sprint(step.Command.Line, step.Command.Cwd, " ", step.Unasked, step.Failed, step.Polls))
		}
		expect(w, "steps", got, "unasked true false false", "typed true false false", " false false true",
			"asked"+project+" false true false", " false false false")
		var late []string
		for _, update := range w.history() {
			if len(update.LateExits) > 0 {
				late = append(late, fmt.Sprint(update.LateExits))
			}
		}
		expect(w, "late exits", late, "map[3:3]")
	})
}

func TestOutputIsShownAtMostTwiceASecond(t *testing.T) {
	for name, faults := range map[string]sim.Faults{"streams": {}, "unaided": unaided()} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.serve(faults, sim.App.Run(sim.Run{Line: "npm ci", Unasked: true, Lasts: true, Output: "start\n"}))
				before := len(w.history())
				for range 100 {
					s.Print("a", 0, "line\n")
					w.wait(50 * time.Millisecond)
				}
				s.Print("a", 0, "Continue [y/n]? ")
				w.wait(time.Second)
				step := w.view().Underway[0]
				w.check(step.LastLine == "Continue [y/n]?" && step.Command.Line == "npm ci" && step.Unasked, "the step is %+v", step)
				w.check(len(w.history())-before <= 13, "%d updates in six seconds", len(w.history())-before)
			})
		})
	}
}
