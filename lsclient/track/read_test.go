package track_test

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

// realistic returns finished steps of 6 KB, every 25th of 200 KB.
func realistic(count int) []*lspb.Step {
	steps := slices.Repeat([]*lspb.Step{sim.Output(6_000)}, count)
	for i := 24; i < count; i += 25 {
		steps[i] = sim.Output(200_000)
	}
	return steps
}

func TestAPromptIsListedUntilAReadShowsItGone(t *testing.T) {
	for name, faults := range map[string]sim.Faults{"streams": {}, "unaided": unaided(), "Connect": {NoTLS: true}} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.serve(faults)
				s.Append("a", command("ls"), command("make"))
				w.wait(500 * time.Millisecond)
				w.check(w.Answer(w.Context(), w.expectPrompts("ls", "make")[0], accept, open) == nil, "the answer failed")
				w.wait(200 * time.Millisecond)
				w.expectPrompts("make")
				s.AcceptInIDE("a", 1)
				w.wait(500 * time.Millisecond)
				w.expectPrompts()
				w.expectAnswers(s, "ls")
				w.check(len(w.finished()) == 2, "the finished steps are %+v", w.finished())
			})
		})
	}
}

func TestABuriedPromptIsFoundBesideAKnownOne(t *testing.T) {
	inWorld(t, func(w *world) {
		w.serve(unaided(), slices.Concat([]*lspb.Step{command("buried")}, realistic(400), []*lspb.Step{command("last")})...)
		w.wait(15 * time.Second)
		w.expectPrompts("buried", "last")
	})
}

func TestAStepWaitsAgainWithNoChangeInTheSummary(t *testing.T) {
	running := command("ls")
	running.Status = lspb.CortexStepStatus_CORTEX_STEP_STATUS_RUNNING
	for name, c := range map[string]struct {
		before *lspb.Step
		after  []*lspb.Step
		within time.Duration
	}{
		"running, and last":       {running, nil, 500 * time.Millisecond},
		"running, behind 400 KB":  {running, realistic(30), 10 * time.Second},
		"finished, in the tail":   {sim.Done(running), realistic(5), 2 * time.Second},
		"finished, behind 1.3 MB": {sim.Done(running), realistic(99), 30 * time.Second},
		"finished, far back":      {sim.Done(running), sim.Thoughts(700), 30 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.serve(unaided())
				s.Append("a", append([]*lspb.Step{c.before}, c.after...)...)
				w.wait(soon)
				s.Replace("a", 0, command("ls"))
				w.wait(c.within)
				w.expectPrompts("ls")
			})
		})
	}
}

func TestEachStepIsHandedOnOnce(t *testing.T) {
	for name, lag := range map[string]int{"counted": 0, "uncounted": math.MaxInt32} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				faults := unaided()
				faults.CountLag = lag
				s := w.serve(faults, sim.Thoughts(2)...)
				s.Append("a", command("slow"), sim.Output(1))
				w.wait(time.Second)
				s.AcceptInIDE("a", 2)
				w.wait(time.Minute)
				w.Follow("a", false)
				s.Append("a", sim.Output(1))
				w.wait(time.Second)
				w.Follow("a", true)
				w.wait(time.Second)
				s.Revert("a", 3)
				s.Append("a", sim.Thoughts(2)...)
				w.wait(soon)
				var indexes, earlier []int
				for _, step := range w.finished() {
					if indexes = append(indexes, step.Index); step.Earlier {
						earlier = append(earlier, step.Index)
					}
				}
				expect(w, "indexes", indexes, 0, 1, 3, 2, 4, 3, 4)
				expect(w, "earlier", earlier, 0, 1, 4)
			})
		})
	}
}

func TestARunFoundUnderWayIsReadBackBeforeItsPrompts(t *testing.T) {
	inWorld(t, func(w *world) {
		w.serve(sim.Faults{}, append(sim.Thoughts(300), command("ls"))...)
		updates := w.history()
		first := slices.IndexFunc(updates, func(update agent.Update) bool { return len(update.Prompts) > 0 })
		w.check(len(updates[first].Finished) == 99, "%d steps came with the prompt", len(updates[first].Finished))
	})
}

func TestAConversationThatIsNotFollowedIsNotRead(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(sim.Faults{}, command("ls"))
		w.Follow("a", false)
		before := s.Calls()[sim.Steps]
		s.Append("a", command("make"))
		w.wait(time.Minute)
		w.expectPrompts("ls")
		w.check(s.Calls()[sim.Steps] == before && w.view().Running, "the calls are %v", s.Calls())
		w.Follow("a", true)
		w.expectPrompts("ls", "make")
	})
}

func TestAnUnreadableStepIsAFaultOnlyIfItMayWait(t *testing.T) {
	long := command("make")
	long.Status = lspb.CortexStepStatus_CORTEX_STEP_STATUS_RUNNING
	for name, c := range map[string]struct {
		steps []*lspb.Step
		fault bool
	}{
		"alone":                 {[]*lspb.Step{sim.Output(5000)}, true},
		"before a long command": {[]*lspb.Step{sim.Output(5000), long}, false},
		"after a long command":  {[]*lspb.Step{long, sim.Output(5000)}, false},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				faults := unaided()
				faults.StepByteLimit = 4000
				s := w.serve(faults)
				for _, step := range c.steps {
					s.Append("a", step)
					w.wait(time.Second)
				}
				w.wait(time.Minute)
				w.check((w.view().Fault != "") == c.fault, "the fault is %q", w.view().Fault)
			})
		})
	}
}

func TestAFaultIsLoggedAgainAfterItHasCleared(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(sim.Faults{Unloadable: "a"})
		w.Follow("a", false) // The fault ends without a good read.
		s.Put(sim.Conversation{ID: "b", Folders: []string{project}})
		for range 2 {
			s.SetFaults(sim.Faults{Unloadable: "b"})
			w.wait(soon)
			s.SetFaults(sim.Faults{})
			w.wait(soon)
		}
		w.check(strings.Count(w.logged(), "reading steps failed") == 3, "want three lines")
	})
}

func TestManyWaitingConversationsCostFewReads(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(unaided(), command("ls"))
		for i := range 100 {
			s.Put(sim.Conversation{ID: strconv.Itoa(i), Folders: []string{project}})
			s.Append(strconv.Itoa(i), command("ls"))
		}
		w.wait(soon)
		before := s.Calls()[sim.Steps]
		w.wait(10 * time.Second)
		w.check(s.Calls()[sim.Steps]-before <= 220, "%d reads in ten seconds", s.Calls()[sim.Steps]-before)
		s.AcceptInIDE("a", 0)
		w.wait(500 * time.Millisecond)
		w.expectPrompts()
	})
}

func TestFinishedStepsAreNotReadAgainAndAgain(t *testing.T) {
	for name, faults := range map[string]sim.Faults{"streams": {}, "unaided": unaided()} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.serve(faults, append(realistic(300), command("ls"))...) // 4.1 MB
				w.wait(time.Minute)
				first := s.BytesSent()
				w.wait(time.Minute)
				w.check(first < 6.3e6 && s.BytesSent()-first < 1.5e6, "%d bytes were sent, and then %d", first, s.BytesSent()-first)
			})
		})
	}
}

func TestALongSweepGivesWayToNews(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(sim.Faults{}, realistic(400)...)
		s.SetFaults(sim.Faults{StepDelay: 10 * time.Millisecond}) // The sweep takes four seconds.
		for range 8 {
			w.wait(4500 * time.Millisecond)
			asked := time.Now()
			prompt := w.awaitPrompt(func() { s.Append("a", command("ls")) })
			w.check(time.Since(asked) < time.Second, "the prompt took %v", time.Since(asked))
			s.AcceptInIDE("a", prompt.Index)
		}
	})
}

func TestAStreamThatFallsSilentDelaysOnlyOnePrompt(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(sim.Faults{})
		s.Append("a", sim.Thoughts(1)...)
		w.wait(soon)
		s.Mute()
		for _, within := range []time.Duration{time.Second, 500 * time.Millisecond, 500 * time.Millisecond} {
			index := s.Append("a", command("ls"))
			w.wait(within)
			w.expectPrompts("ls")
			s.AcceptInIDE("a", index)
			w.wait(time.Second)
		}
	})
}

func TestAParentIsForgottenOnlyWithItsSubagent(t *testing.T) {
	inWorld(t, func(w *world) {
		first, second := w.serve(sim.Faults{}), w.machine.Start(sim.Options{})
		second.Put(sim.Conversation{ID: "sub", Parent: "a", Idle: true})
		w.SetPollInterval(time.Minute)
		w.wait(soon)
		first.Kill()
		w.wait(11 * time.Minute)
		second.Kill()
		w.wait(9 * time.Minute)
		w.locked(func() { w.check(len(w.forgotten) == 0, "%q are forgotten", w.forgotten) })
		w.wait(time.Minute + soon)
		var forgotten []string
		w.locked(func() { forgotten = slices.Sorted(slices.Values(w.forgotten)) })
		expect(w, "forgotten", forgotten, "a", "sub")
	})
}
