package watcher_test

import (
	"cmp"
	"fmt"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"yesman/internal/api"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

// createdNow fixes a step's time, so that it is the same step on every server.
func createdNow(step *lspb.Step) *lspb.Step {
	step.Metadata = cmp.Or(step.GetMetadata(), &lspb.CortexStepMetadata{})
	step.Metadata.CreatedAt = timestamppb.Now()
	return step
}

// copies starts two servers with one conversation, the stale copy first.
func (w *world) copies(staleSteps, liveSteps []*lspb.Step) (old, live *server) {
	old, live = w.start(sim.Options{Generation: sim.LaterIDE}), w.start(sim.Options{})
	old.Put(stale(in("a", projectA)))
	old.Append("a", staleSteps...)
	live.Put(in("a", projectA))
	live.Append("a", liveSteps...)
	return old, live
}

func TestAStaleCopyRaisesNothing(t *testing.T) {
	for _, line := range []string{"ls", destructive} {
		for name, further := range map[string]func(*lspb.Step) []*lspb.Step{
			"more steps": func(step *lspb.Step) []*lspb.Step {
				return append([]*lspb.Step{sim.Done(step)}, sim.Thoughts(3)...)
			},
			"as many steps": func(step *lspb.Step) []*lspb.Step { return []*lspb.Step{sim.Done(step)} },
		} {
			t.Run(line+" "+name, func(t *testing.T) {
				inWorld(t, "", func(w *world) {
					step := createdNow(command(line))
					old, live := w.copies([]*lspb.Step{step}, further(step))
					w.wait(long)
					w.expectOutcomes()
					w.expectState(api.On)
					live.Kill()
					w.wait(time.Minute)
					w.expectOutcomes(history.Finished) // The run died with the live copy's server.
					w.expectPending()
					w.check(len(old.answered()) <= 1, "the stale copy got %q", old.answered())
				})
			})
		}
	}
}

func TestOfTwoEqualCopiesTheLiveOneIsAnsweredOnce(t *testing.T) {
	for range 10 { // Which is read first is up to the scheduler.
		t.Run("either order", func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				steps := []*lspb.Step{createdNow(command("ls")), createdNow(command(destructive))}
				_, live := w.copies(steps, steps)
				w.wait(soon)
				w.check(w.accept(w.expectPending(guard.DeleteOutside)[0].ID) == nil, "the accept failed")
				w.wait(long)
				w.expectAnswers(live, "ls", destructive)
				w.expectOutcomes(history.Accepted, history.Held, history.Accepted)
				w.expectState(api.On)
			})
		})
	}
}

func TestAHoldOnTwoEqualCopiesClearsWithTheLiveOne(t *testing.T) {
	for _, byID := range slices.Repeat([]bool{false, true}, 5) {
		t.Run(fmt.Sprint("by id ", byID), func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				steps := []*lspb.Step{createdNow(command(destructive))}
				_, live := w.copies(steps, steps)
				w.wait(soon)
				id, outcome := w.expectPending(guard.DeleteOutside)[0].ID, history.AnsweredElsewhere
				if byID {
					outcome = history.Rejected
					w.check(w.reject(id, "") == nil, "the rejection failed")
				} else {
					live.AcceptInIDE("a", 0)
				}
				w.wait(soon)
				w.expectPending()
				w.expectOutcomes(history.Held, outcome)
			})
		})
	}
}

func TestALongerCopyFromBeforeARevertIsTheStaleOne(t *testing.T) {
	inWorld(t, "", func(w *world) {
		steps := append(sim.Thoughts(5), createdNow(command(destructive)))
		_, live := w.copies(steps, sim.Thoughts(5))
		time.Sleep(time.Millisecond)
		live.Revert("a", 2)
		live.Append("a", command("ls"))
		w.wait(long)
		w.expectAnswers(live, "ls")
		w.expectOutcomes(history.Accepted)
	})
}

func TestACopyFromDiskDoesNotHideTheLiveOne(t *testing.T) {
	inWorld(t, "", func(w *world) {
		live, disk := w.serve(sim.Faults{}), w.start(sim.Options{})
		w.PauseAll(0)
		steps := []*lspb.Step{createdNow(command("ls")), createdNow(command(destructive))}
		live.Append("a", steps...)
		w.wait(time.Second)
		disk.Put(idle(stale(in("a", projectA))))
		disk.Append("a", steps...) // Its time is the later one.
		w.wait(soon)
		w.ResumeAll()
		w.wait(soon)
		w.expectAnswers(live, "ls")
		w.expectPending(guard.DeleteOutside)
	})
}

func TestAConversationThatNoServerRunsIsDeadNotWaiting(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.start(sim.Options{})
		s.Put(stale(in("a", projectA)))
		s.Append("a", command("ls"))
		w.wait(2 * time.Minute)
		w.expectAnswers(s, "refused")
		w.expectOutcomes(history.Finished)
		w.expectPending()
		w.expectRuns("a dead")
		w.check(!w.Status().Working, "it counts as working")
	})
}

func TestAShorterCopyWithALaterTimeHidesNoHold(t *testing.T) {
	inWorld(t, "", func(w *world) {
		old, _ := w.copies(sim.Thoughts(2), append(sim.Thoughts(5), command(destructive)))
		old.SetFaults(sim.Faults{ClockSkew: time.Hour})
		old.Put(stale(in("a", projectA)))
		w.wait(soon)
		w.expectPending(guard.DeleteOutside)
	})
}

func TestACopyThatCancelsWhatItLoadsHidesNoHold(t *testing.T) {
	inWorld(t, "", func(w *world) {
		live, disk := w.serve(sim.Faults{}), w.start(sim.Options{})
		step := createdNow(command(destructive))
		live.Append("a", step)
		w.wait(soon)
		step.Status = lspb.CortexStepStatus_CORTEX_STEP_STATUS_CANCELED
		disk.Put(idle(stale(in("a", projectA))))
		disk.Append("a", step)
		w.wait(soon)
		w.expectPending(guard.DeleteOutside)
	})
}

func TestACopyFromBeforeARevertHidesNothing(t *testing.T) {
	for name, faults := range map[string]sim.Faults{"with times": {}, "without": {NoTimes: true}} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				live, old := w.serve(faults), w.serve(faults)
				old.Put(idle(stale(in("a", projectA))))
				for _, s := range []*server{live, old} {
					s.Append("a", append([]*lspb.Step{sim.Done(command(destructive))}, sim.Thoughts(5)...)...)
				}
				w.wait(soon)
				live.Revert("a", 0)
				w.play(live, "a", command(destructive)) // The agent proposes the same again.
				w.wait(soon)
				w.expectPending(guard.DeleteOutside)
			})
		})
	}
}

func TestWithoutTimesALongerCopyDoesNotRuleOutTheLiveOne(t *testing.T) {
	inWorld(t, "", func(w *world) {
		old, live := w.start(sim.Options{}), w.start(sim.Options{})
		old.SetFaults(sim.Faults{NoTimes: true})
		live.SetFaults(sim.Faults{NoTimes: true})
		old.Put(idle(stale(in("a", projectA))))
		old.Append("a", sim.Thoughts(9)...)
		live.Put(in("a", projectA))
		w.wait(soon)
		w.slowSave.put(projectA) // The copies are then compared before the answer.
		w.play(live, "a", command("make"))
		w.slowSave.clear()
		w.wait(time.Second)
		w.expectAnswers(live, "make")
	})
}

func TestALiveCopyWhoseSummaryLagsIsTriedWhenTheLongerOneRefuses(t *testing.T) {
	inWorld(t, "", func(w *world) {
		w.PauseAll(0)
		steps := append(sim.Thoughts(3), createdNow(command("ls")))
		_, live := w.copies(steps, steps)
		live.SetFaults(sim.Faults{CountLag: 1})
		w.wait(soon)
		w.ResumeAll()
		w.wait(soon)
		w.expectAnswers(live, "ls")
	})
}

func TestAnotherCopyIsSeldomReadForAHoldAndItsHangDelaysNothing(t *testing.T) {
	inWorld(t, "", func(w *world) {
		live, disk := w.serve(sim.Faults{}), w.start(sim.Options{})
		steps := []*lspb.Step{createdNow(command(destructive)), sim.Thoughts(1)[0]}
		live.Append("a", steps...)
		disk.SetFaults(failing(sim.Steps, sim.Hang))
		disk.Put(idle(stale(in("a", projectA))))
		disk.Append("a", steps...)
		w.wait(15 * time.Second)
		live.Append("a", command("ls"))
		w.wait(0)
		w.expectAnswers(live, "ls")
		w.check(disk.Calls()[sim.Steps] <= 3, "the idle copy got %v", disk.Calls())
	})
}

func TestACopyThatDisownsAReadIsNoError(t *testing.T) {
	inWorld(t, "", func(w *world) {
		old, _ := w.copies(nil, nil)
		old.SetFaults(sim.Faults{Unloadable: "a", UnloadableError: "run state not found"})
		w.wait(40 * time.Second)
		w.expectState(api.On)
	})
}

func TestAHoldClearsWhenOnlyTheLiveCopysStepChanges(t *testing.T) {
	inWorld(t, "", func(w *world) {
		step := createdNow(command(destructive))
		old := w.start(sim.Options{})
		old.Put(stale(in("a", projectA)))
		old.Append("a", step)
		w.wait(soon)
		live := w.serve(sim.Faults{})
		live.Append("a", step)
		w.wait(time.Second)
		w.expectPending(guard.DeleteOutside)
		live.Replace("a", 0, sim.Done(step))
		w.wait(time.Second)
		w.expectPending()
	})
}
