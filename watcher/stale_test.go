package watcher_test

import (
	"cmp"
	"context"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/lsclient/lspb"
	"yesman/lsclient/lstest"
	"yesman/watcher"
)

// createdNow fixes a step's time, so that it is the same step on every server.
func createdNow(step *lspb.Step) *lspb.Step {
	step.Metadata = cmp.Or(step.GetMetadata(), &lspb.CortexStepMetadata{})
	step.Metadata.CreatedAt = timestamppb.Now()
	return step
}

// copies starts two servers with one conversation, the stale copy first.
func (w *world) copies(staleSteps, liveSteps []*lspb.Step) (old, live *server) {
	old, live = w.start(lstest.Options{Generation: lstest.LaterIDE}), w.start(lstest.Options{})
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
				return append([]*lspb.Step{lstest.Done(step)}, lstest.Thoughts(3)...)
			},
			"as many steps": func(step *lspb.Step) []*lspb.Step { return []*lspb.Step{lstest.Done(step)} },
		} {
			t.Run(line+" "+name, func(t *testing.T) {
				inWorld(t, "", func(w *world) {
					step := createdNow(command(line))
					old, live := w.copies([]*lspb.Step{step}, further(step))
					w.wait(time.Minute)
					live.kill()
					w.wait(time.Minute)
					w.expectOutcomes()
					w.expectState(watcher.On)
					w.check(len(old.answered()) <= 1, "the stale copy got %q", old.answered())
				})
			})
		}
	}
}

func TestOfTwoEqualCopiesTheLiveOneIsAnsweredOnce(t *testing.T) {
	for range 10 { // Which is read first is up to the scheduler.
		inWorld(t, "", func(w *world) {
			steps := []*lspb.Step{createdNow(command("ls")), createdNow(command(destructive))}
			_, live := w.copies(steps, steps)
			w.wait(soon)
			w.check(w.Accept(context.Background(), w.expectPending(guard.DeleteOutside)[0].ID) == nil, "the accept failed")
			w.wait(time.Minute)
			w.expectAnswers(live, "ls", destructive)
			w.expectOutcomes(history.Accepted, history.Held, history.Accepted)
			w.expectState(watcher.On)
		})
	}
}

func TestAHoldOnTwoEqualCopiesClearsWithTheLiveOne(t *testing.T) {
	for _, byID := range slices.Repeat([]bool{false, true}, 5) {
		inWorld(t, "", func(w *world) {
			steps := []*lspb.Step{createdNow(command(destructive))}
			_, live := w.copies(steps, steps)
			w.wait(soon)
			id, outcome := w.expectPending(guard.DeleteOutside)[0].ID, history.AnsweredElsewhere
			if byID {
				outcome = history.Rejected
				w.check(w.Reject(context.Background(), id, "") == nil, "the rejection failed")
			} else {
				live.AcceptInIDE("a", 0)
			}
			w.wait(soon)
			w.expectPending()
			w.expectOutcomes(history.Held, outcome)
		})
	}
}

func TestALongerCopyFromBeforeARevertIsTheStaleOne(t *testing.T) {
	inWorld(t, "", func(w *world) {
		steps := append(lstest.Thoughts(5), createdNow(command(destructive)))
		_, live := w.copies(steps, lstest.Thoughts(5))
		time.Sleep(time.Millisecond)
		live.Revert("a", 2)
		live.Append("a", command("ls"))
		w.wait(time.Minute)
		w.expectAnswers(live, "ls")
		w.expectOutcomes(history.Accepted)
	})
}

func TestACopyFromDiskDoesNotHideTheLiveOne(t *testing.T) {
	inWorld(t, "", func(w *world) {
		live, disk := w.serve(lstest.Faults{}), w.start(lstest.Options{})
		w.SetAllPaused(true)
		steps := []*lspb.Step{createdNow(command("ls")), createdNow(command(destructive))}
		live.Append("a", steps...)
		w.wait(time.Second)
		disk.Put(idle(stale(in("a", projectA))))
		disk.Append("a", steps...) // Its time is the later one.
		w.wait(soon)
		w.SetAllPaused(false)
		w.wait(soon)
		w.expectAnswers(live, "ls")
		w.expectPending(guard.DeleteOutside)
	})
}

func TestAConversationThatNoServerRunsIsDeadNotWaiting(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.start(lstest.Options{})
		s.Put(stale(in("a", projectA)))
		s.Append("a", command("ls"))
		w.wait(2 * time.Minute)
		w.expectAnswers(s, "refused")
		w.expectOutcomes()
		w.check(!w.Snapshot().Working, "it counts as working")
	})
}
