package watcher_test

import (
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/lsclient/sim"
)

func (w *world) expectError(err error, part string) {
	w.Helper()
	w.check(err != nil && strings.Contains(err.Error(), part), "the error is %v, want one with %q", err, part)
}

func TestAHoldIsSignalledOnceAndClearsWhenThePersonAnswers(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		index := s.Append("a", command("git add .\n"+destructive))
		w.wait(soon)
		s.Append("b", command("goes on"))
		w.wait(long)
		held := w.expectPending(guard.DeleteOutside)[0]
		w.check(held.Part == destructive && held.Workspace == projectA && held.Allowable, "the hold is %+v", held)
		w.expectState(api.NeedsYou)

		w.Pause(projectA, 0)
		w.expectPending()
		w.Resume(projectA)
		s.SetFaults(failing(sim.Steps, sim.Refuse))
		w.wait(soon)
		w.expectPending(guard.DeleteOutside) // A failed read clears nothing.

		s.SetFaults(sim.Faults{})
		s.AcceptInIDE("a", index)
		w.wait(time.Second)
		w.expectState(api.On)
		w.expectAnswers(s, "goes on")
		w.expectOutcomes(history.Held, history.Accepted, history.AnsweredElsewhere)
	})
}

func TestTheWholeLineIsJudgedAndATargetOutsideIt(t *testing.T) {
	elsewhere := command("ls")
	elsewhere.GetRequestedInteraction().GetPermission().Resource.Target = destructive
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		s.Append("a", sim.Chain(projectA, "cd ~", "rm -rf Documents"), elsewhere)
		w.wait(soon)
		w.expectAnswers(s)
		w.expectPending(guard.DeleteOutside, guard.DeleteOutside)
		w.configure("guard.enabled = false")
		w.wait(soon)
		w.expectAnswers(s, "cd ~", "rm -rf Documents", destructive)
	})
}

func TestThePersonSettlesByID(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		for _, step := range []string{destructive, "git stash clear"} {
			s.Append("a", command(step))
			w.wait(time.Second)
		}
		s.Append("a", sim.Question("Which?"))
		w.wait(time.Second)
		pending := w.expectPending(guard.DeleteOutside, guard.GitDiscard, policy.RuleIDEOnly)

		w.check(w.accept(pending[0].ID) == nil && w.reject(pending[1].ID, "keep them") == nil, "settling failed")
		w.expectError(w.accept(pending[0].ID), "no such prompt waits")
		w.expectError(w.accept("never-was"), "no such prompt waits")
		w.expectError(w.accept(pending[2].ID), "only in Antigravity")
		w.wait(long)
		w.expectAnswers(s, destructive, "rejected git stash clear")
		w.check(s.Answers(1, 0)[0].Reason == "keep them", "the reason was lost")
		w.expectOutcomes(history.Held, history.Held, history.Held, history.Accepted, history.Rejected)
		w.check(w.eventsOf(history.Accepted)[0].By == history.ByUser, "the accept is not the person's")
	})
}

func TestAnIDNamesOneExactPrompt(t *testing.T) {
	inWorld(t, `poll_interval = "1m"`, func(w *world) {
		s := w.start(sim.Options{})
		s.SetFaults(sim.NoStreams())
		s.Put(in("a", projectA))
		index := s.Append("a", command(destructive))
		w.wait(soon)
		id := w.expectPending(guard.DeleteOutside)[0].ID
		w.Pause(projectA, 0)
		w.expectError(w.accept(id), "paused")
		w.Resume(projectA)
		w.wait(time.Second)

		s.Replace("a", index, command("rm -rf ~")) // No poll has seen this.
		w.expectError(w.accept(id), "nothing was sent")
		w.expectAnswers(s)
	})
}

func TestAnAcceptCoversOnePartOfAChain(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		s.Append("a", sim.Chain(projectA, "git fetch", "git reset --hard"))
		w.wait(soon)
		w.check(w.accept(w.expectPending(guard.GitDiscard)[0].ID) == nil, "the accept failed")
		w.wait(soon)
		w.expectAnswers(s, "git fetch")
		w.expectPending(guard.GitDiscard)
	})
}

func TestAnEditShowsItsDiff(t *testing.T) {
	inWorld(t, "", func(w *world) {
		w.serve(sim.Faults{}).Append("a", sim.Edit(projectA+"/x.go", "top\nold\nend", "top\nnew\nend"))
		w.wait(soon)
		expect(w, "diff", w.expectPending(policy.RuleNotACommand)[0].Diff,
			agent.DiffLine{Change: agent.Unchanged, Text: "top"}, agent.DiffLine{Change: agent.Removed, Text: "old"},
			agent.DiffLine{Change: agent.Added, Text: "new"}, agent.DiffLine{Change: agent.Unchanged, Text: "end"})
	})
}

func TestRejectAfter(t *testing.T) {
	inWorld(t, `guard.reject_after = "1m"`, func(w *world) {
		s := w.serve(sim.Faults{})
		s.Append("b", sim.EarlyIDE.Command(destructive, projectB), sim.Question("Which?"))
		rejected := "rejected " + destructive
		s.Append("a", command(destructive))
		w.wait(59 * time.Second)
		w.expectAnswers(s)
		w.wait(2 * time.Second)
		w.expectAnswers(s, rejected)
		w.check(strings.Contains(s.Answers(0, 0)[0].Reason, "Skip this step"), "the agent is not told why")

		s.Append("a", command(destructive), command(destructive))
		w.wait(2*time.Minute + soon)
		w.expectAnswers(s, rejected, rejected)
		s.Append("a", sim.Message())
		w.wait(soon)
		w.expectAnswers(s, rejected, rejected, rejected)
		w.expectPending(guard.DeleteOutside, policy.RuleIDEOnly)
	})
}

func TestSettlingGivesUpWhenTheStepCannotBeRead(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		w.play(s, "a", command(destructive))
		id := w.expectPending(guard.DeleteOutside)[0].ID
		s.SetFaults(sim.Faults{Unloadable: "a", UnloadableError: "run state not found"})
		w.expectError(w.accept(id), "cannot be read again")
		w.expectAnswers(s)
	})
}

func TestAHoldWithNoFolderIsJudgedWhereItWouldRun(t *testing.T) {
	inWorld(t, "[[workspace]]\npath = '"+projectB+"'\nguard.enabled = false", func(w *world) {
		s := w.serve(sim.Faults{})
		s.Put(in("nowhere"))
		w.play(s, "nowhere", sim.Command(destructive, projectA), sim.Command("ls", projectB))
		w.expectAnswers(s, "ls")
		w.expectPending(guard.DeleteOutside)
	})
}
