package track_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

func TestAStaleCopysPromptIsNeverConfirmed(t *testing.T) {
	for more := range 2 {
		t.Run(fmt.Sprint(more, " more steps"), func(t *testing.T) {
			inWorld(t, func(w *world) {
				step := createdNow(command("ls"))
				w.startStale(sim.Faults{}, false, step)
				w.start(sim.App, sim.Faults{}, append([]*lspb.Step{sim.Done(step)}, sim.Thoughts(more)...)...)
				w.wait(time.Minute)
				for _, update := range w.history() {
					w.check(!slices.ContainsFunc(update.Prompts, func(p agent.Prompt) bool { return p.Standing == agent.Confirmed }), "it was confirmed")
				}
			})
		})
	}
}

func TestAnAnswerTurnsToTheLiveCopy(t *testing.T) {
	for name, faults := range map[string]sim.Faults{"run state not found": {}, "input not registered": {StaleSaysNotRegistered: true}} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				step := createdNow(command("ls"))
				stale := w.startStale(faults, false, step)
				w.wait(soon)
				live := w.serve(sim.Faults{}, step)
				err := w.Answer(w.Context(), w.expectPrompts("ls")[0], accept, open)
				w.check(err == nil, "the answer gave %v", err)
				w.wait(time.Second)
				w.expectPrompts()
				w.expectAnswers(stale, "refused")
				w.expectAnswers(live, "ls")
			})
		})
	}
}

func TestARevertThatNobodySawHidesNoPrompt(t *testing.T) {
	for name, loadedLater := range map[string]bool{"the old copy is older": false, "the old copy was loaded later": true} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				before := []*lspb.Step{createdNow(sim.Done(command("ls"))), createdNow(sim.Output(1))}
				if loadedLater {
					w.wait(time.Minute)
					w.start(sim.App, sim.Faults{}, command("ls"))
					w.startStale(sim.Faults{}, true, before...)
				} else {
					w.startStale(sim.Faults{}, true, before...)
					w.wait(time.Minute)
					w.start(sim.App, sim.Faults{}, command("ls"))
				}
				w.wait(2 * soon)
				w.expectPrompts("ls")
			})
		})
	}
}

func TestTheStepsAfterARevertInAnOldConversationAreNew(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.start(sim.App, unaided(), sim.Thoughts(9)...)
		s.Put(sim.Conversation{ID: "a", Idle: true, Age: time.Hour})
		w.wait(soon)
		s.Revert("a", 2)
		s.Write("a", "Another way")
		s.Append("a", sim.Typed("rm -rf ~"))
		w.wait(soon)
		var fresh []int
		for _, step := range w.finished() {
			if !step.Earlier {
				fresh = append(fresh, step.Index)
			}
		}
		expect(w, "new steps", fresh, 2, 3)
	})
}

func TestAPromptIsOutOfReachWhileItsServerIsAway(t *testing.T) {
	inWorld(t, func(w *world) {
		step := createdNow(command("ls"))
		w.serve(sim.Faults{}, step).Kill()
		w.wait(soon)
		view := w.view()
		w.check(view.Prompts[0].Standing == agent.OutOfReach && view.Ending.Outcome == agent.Lost && !view.Listed, "the view is %+v", view)
		w.serve(sim.Faults{}, step)
		w.check(w.expectPrompts("ls")[0].Key == view.Prompts[0].Key && w.view().Ending == nil, "the view is %+v", w.view())
	})
}

func TestAStaleCopyDoesNotKeepAnEndedRunGoing(t *testing.T) {
	inWorld(t, func(w *world) {
		steps := []*lspb.Step{createdNow(sim.Output(1))}
		live := w.serve(sim.Faults{})
		live.Append("a", steps...)
		w.startStale(sim.Faults{}, false, steps...)
		w.wait(soon)
		live.Put(sim.Conversation{ID: "a", Idle: true})
		w.wait(soon)
		view := w.view()
		w.check(!view.Running && view.Ending.Outcome == agent.Done, "the view is %+v", view)
	})
}
