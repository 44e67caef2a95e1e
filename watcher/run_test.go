package watcher_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

// play adds the steps a second apart.
func (w *world) play(s *server, id string, steps ...*lspb.Step) {
	for _, step := range steps {
		s.Append(id, step)
		w.wait(time.Second)
	}
}

func times(n int, steps ...*lspb.Step) []*lspb.Step { return slices.Repeat(steps, n) }

var (
	failingTest = sim.FailingCommand("npm test", projectA)
	edit        = sim.Done(sim.Edit(projectA+"/x.go", "a", "b"))
)

func TestALoopIsHeld(t *testing.T) {
	for name, end := range map[string]func(*world, *server){
		"a message":        func(_ *world, s *server) { s.Append("a", sim.Message()) },
		"an answer in IDE": func(_ *world, s *server) { s.AcceptInIDE("a", 10) },
		"a decision":       func(w *world, _ *server) { _ = w.accept(w.Status().Pending[0].ID) },
	} {
		t.Run("until "+name, func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				s := w.serve(sim.Faults{})
				w.play(s, "a", times(5, failingTest, command("cat test.log"))...)
				w.expectPending()
				w.play(s, "a", failingTest)
				w.expectPending(policy.RuleRepeat)
				end(w, s)
				w.wait(soon)
				w.play(s, "a", times(3, failingTest)...)
				w.expectPending()
				w.play(s, "a", times(2, failingTest)...)
				w.expectPending(policy.RuleRepeat)
			})
		})
	}
}

func TestWhatIsNoLoop(t *testing.T) {
	for name, c := range map[string]struct {
		settings string
		steps    []*lspb.Step
	}{
		"edit and test":        {"", times(8, failingTest, edit)},
		"polling":              {"", times(12, command("curl localhost/ready"))},
		"a success in between": {"", times(2, slices.Concat(times(4, failingTest), times(1, sim.Command("npm test", projectA)))...)},
		"no limit":             {"guard.repeat_limit = 0", times(12, failingTest)},
		"no guard":             {"guard.enabled = false", times(12, failingTest)},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, c.settings, func(w *world) {
				w.play(w.serve(sim.Faults{}), "a", c.steps...)
				w.check(len(w.eventsOf(history.Held)) == 0, "it was held")
			})
		})
	}
}

func TestALoopFromBeforeTheStartIsCountedOnce(t *testing.T) {
	for failures, want := range map[int][]guard.Rule{4: nil, 5: {policy.RuleRepeat}} {
		t.Run(fmt.Sprint(failures, " failures"), func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				s := w.start(sim.Options{})
				s.Put(in("a", projectA))
				s.Append("a", append(times(failures, append(sim.Thoughts(3), sim.Done(failingTest))...), failingTest)...)
				w.wait(soon)
				w.expectPending(want...)
			})
		})
	}
}

func TestTheTurnLimitCountsSubagentsAndOutlastsARestart(t *testing.T) {
	inWorld(t, "guard.turn_limit = 3", func(w *world) {
		s := w.serve(sim.Faults{})
		w.play(s, "a", command("1"), command("2"))
		s.Kill()
		s = w.serve(sim.Faults{})
		for _, id := range []string{"x", "y"} {
			s.Put(sim.Conversation{ID: id, Parent: "a"})
			s.Append(id, sim.Message(), command("sub"))
		}
		w.wait(soon)
		w.expectAnswers(s, "sub")
		w.expectPending(policy.RuleTurnLimit)
		w.play(s, "a", sim.Message())
		w.expectAnswers(s, "sub", "sub")
	})
}

func TestARunIsSummedUpOnceItsSubagentsAreOver(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		sub := sim.Conversation{ID: "sub", Parent: "a"}
		s.Put(sub)
		w.play(s, "a", command("ls"), edit, edit, command(destructive))
		w.wait(9 * time.Second)
		s.AcceptInIDE("a", 3)
		s.Put(idle(in("a", projectA)), idle(in("b", projectB)))
		w.play(s, "sub", command("make"), sim.Done(sim.Edit(projectA+"/y.go", "", "")))
		w.wait(time.Minute)
		w.check(len(w.eventsOf(history.Finished)) == 0, "the run ended before its subagent")

		s.Put(idle(sub))
		w.wait(time.Minute)
		runs := w.eventsOf(history.Finished)
		w.check(len(runs) == 1 && runs[0].Text == "Title of a" && runs[0].Error == "", "the runs are %+v", runs)
		expect(w, "summary", []history.Run{*runs[0].Run}, history.Run{Accepted: 2, Held: 1, FilesChanged: 2, Seconds: 78, WaitedSeconds: 10, Unseen: noFolder})
		w.expectState(api.On)
	})
}

func TestADeadRunNeedsThePerson(t *testing.T) {
	for name, end := range map[string]func(*world, *server){
		"it is seen": func(w *world, _ *server) { w.Dismiss("a") },
		"it goes on": func(_ *world, s *server) { s.Put(in("a", projectA)) },
	} {
		t.Run("until "+name, func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				s := w.serve(sim.NoStreams())
				w.play(s, "a", command("ls"))
				s.Append("a", sim.Failure("The model is overloaded."))
				s.Put(idle(in("a", projectA)))
				w.wait(time.Minute)
				told := w.interruptions()
				w.check(len(told) == 1 && told[0].Error == "The model is overloaded.", "the person was told %+v", told)
				w.expectState(api.NeedsYou)
				end(w, s)
				w.wait(time.Second)
				w.expectState(api.On)
			})
		})
	}
}

func TestARunDiesWithItsServer(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		w.play(s, "a", command("ls"))
		s.Kill()
		w.wait(20 * time.Second)
		w.expectOutcomes(history.Accepted)
		w.wait(20 * time.Second)
		w.expectRuns("a dead", "b dead")
		w.check(len(w.Status().DeadRuns) == 2, "the dead runs are %+v", w.Status().DeadRuns)
		w.expectWorkspaces()
	})
}

func TestWorkingMeansOnAndNotWaiting(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		working := []bool{w.Status().Working}
		for _, change := range []func(){
			func() { s.Append("a", command(destructive)) },
			func() { w.Pause(projectB, 0) },
			func() { s.AcceptInIDE("a", 0) },
			func() { s.Put(idle(in("a", projectA))) },
		} {
			change()
			w.wait(soon)
			working = append(working, w.Status().Working)
		}
		expect(w, "working", working, true, true, false, true, false)
	})
}

func TestAConversationWithNoTimeCountsAsWorking(t *testing.T) {
	inWorld(t, "", func(w *world) {
		w.serve(sim.Faults{NoTimes: true})
		w.check(w.Status().Working, "it does not")
	})
}
