package watcher_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

// unaided are the faults of a server that gives no hint of where a step waits.
func unaided(edit func(*sim.Faults)) sim.Faults {
	faults := sim.NoStreams()
	faults.HideWaiting = true
	edit(&faults)
	return faults
}

func TestAWaitingStepIsFoundWhereverItLies(t *testing.T) {
	waiting, invalid := []*lspb.Step{command("ls")}, []*lspb.Step{sim.Done(command("\xff"))}
	oversized, large := []*lspb.Step{sim.Output(5000)}, []*lspb.Step{sim.Output(20 << 20)}
	limit := func(f *sim.Faults) { f.StepByteLimit = 4000 }
	for name, c := range map[string]struct {
		steps  []*lspb.Step
		faults func(*sim.Faults)
	}{
		"30 from the end":          {slices.Concat(sim.Thoughts(300), waiting, sim.Thoughts(30)), func(*sim.Faults) {}},
		"in a reply cut short":     {slices.Concat(sim.Thoughts(40), waiting, sim.Thoughts(2)), func(f *sim.Faults) { f.PageSize = 3 }},
		"behind oversized steps":   {slices.Concat(oversized, sim.Thoughts(2), oversized, waiting), limit},
		"behind an invalid step":   {slices.Concat(sim.Thoughts(5), invalid, waiting, sim.Thoughts(30)), func(*sim.Faults) {}},
		"in a reply of 20 MB":      {slices.Concat(large, waiting), func(*sim.Faults) {}},
		"behind a reply of 40 MB":  {slices.Concat(large, large, waiting), func(*sim.Faults) {}},
		"the same, over Connect":   {slices.Concat(large, large, waiting), func(f *sim.Faults) { f.NoTLS = true }},
		"before an oversized step": {slices.Concat(waiting, oversized), func(f *sim.Faults) { limit(f); f.HideWaiting = false }},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				s := w.start(sim.Options{})
				s.SetFaults(unaided(c.faults))
				s.Put(in("a", projectA))
				s.Append("a", c.steps...)
				answers := s.Answers(0, soon)
				w.check(len(answers) == 1 && answers[0].Text == "ls" && answers[0].Refusal == "", "the answers are %+v", answers)
			})
		})
	}
}

func TestAStepTurnsWaitingWithNoChangeInTheSummary(t *testing.T) {
	upcoming := command("ls")
	upcoming.Status = lspb.CortexStepStatus_CORTEX_STEP_STATUS_PENDING
	for name, c := range map[string]struct {
		before   *lspb.Step
		distance int
		within   time.Duration
	}{
		"unfinished and near": {upcoming, 30, 500 * time.Millisecond},
		"unfinished and far":  {upcoming, 700, 30 * time.Second},
		"finished and far":    {sim.Done(upcoming), 700, 30 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				s := w.serve(unaided(func(*sim.Faults) {}))
				index := s.Append("a", c.before)
				s.Append("a", sim.Thoughts(c.distance)...)
				w.wait(soon)
				s.Replace("a", index, command("ls"))
				w.wait(c.within)
				w.expectAnswers(s, "ls")
			})
		})
	}
}

func TestARunStalledOnAnUnreadableStepIsNotSilent(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(unaided(func(f *sim.Faults) { f.StepByteLimit = 100 }))
		index := s.Append("a", command("a command whose step is larger than the limit"))
		w.wait(time.Minute)
		w.expectOneProblem("cannot be read")
		s.AcceptInIDE("a", index)
		s.Append("a", sim.Thoughts(1)...)
		w.wait(soon)
		w.expectState(api.On)
	})
}

func TestSummariesWithoutAStepCount(t *testing.T) {
	for name, edit := range map[string]func(*sim.Faults){
		"replies are cut short":   func(f *sim.Faults) { f.PageSize = 5 },
		"only the end reads fast": func(f *sim.Faults) { f.StepDelay = 10 * time.Millisecond },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				faults := unaided(edit)
				faults.CountLag = math.MaxInt32
				s := w.serve(faults)
				s.Append("a", sim.Thoughts(300)...)
				w.wait(2 * soon)
				for _, line := range []string{"first", "second"} {
					s.Append("a", command(line))
					w.wait(1500 * time.Millisecond)
					w.check(slices.Contains(s.answered(), line), "%q is not answered", line)
				}
				s.Revert("a", 250)
				s.Append("a", command("after a revert"))
				w.wait(2 * soon)
				w.expectAnswers(s, "first", "second", "after a revert")
			})
		})
	}
}

func TestASweepThatTimesOutBlocksNoLaterRead(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.start(sim.Options{})
		s.SetFaults(sim.Faults{StepDelay: 30 * time.Millisecond})
		s.Put(in("a", projectA))
		s.Append("a", sim.Thoughts(300)...)
		w.wait(45 * time.Second)
		s.Append("a", command("ls"))
		w.wait(2 * soon)
		w.expectAnswers(s, "ls")
		w.expectOutcomes(history.Accepted)
	})
}

func TestSparseFramesEraseNothing(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{SparseFrames: true})
		w.Pause(projectB, 0)
		w.wait(100 * time.Millisecond)
		s.Put(sim.Conversation{ID: "sub", Parent: "b"})
		s.Append("sub", sim.EarlyIDE.Command(destructive, ""), command("paused"))
		s.Append("a", command(destructive), command("ls"))
		w.wait(0)
		w.expectAnswers(s, "ls")
		w.play(s, "a", sim.Thoughts(3)...)
		w.expectAnswers(s, "ls")
		w.expectOutcomes(history.Held, history.Accepted)
	})
}

func TestAnIdleSummaryThatNamesAWaitingStepIsRead(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		s.Put(idle(in("a", projectA)))
		index := s.Append("a", sim.Thoughts(1)...)
		w.wait(soon)
		s.Replace("a", index, command("ls"))
		w.wait(time.Second)
		w.expectAnswers(s, "ls")
	})
}
