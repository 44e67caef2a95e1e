package watcher_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/lsclient/sim"
)

// looksAtTheDisk is harmless, but the guard cannot tell from its text.
const looksAtTheDisk = "rm -r build/"

// Each obstacle stands between a prompt and its answer. Whatever happens meanwhile must be seen.
func TestWhatHappensBetweenAPromptAndItsAnswer(t *testing.T) {
	obstacles := map[string]func(*world) *obstacle{
		"a slow disk":       func(w *world) *obstacle { return &w.slowDisk },
		"a slow checkpoint": func(w *world) *obstacle { return &w.slowSave },
	}
	for name, c := range map[string]struct {
		meanwhile func(w *world, s *server, workspace string)
		pending   []guard.Rule
		answers   []string
	}{
		"nothing": {func(*world, *server, string) {}, nil, []string{looksAtTheDisk}},
		"a revert": {func(_ *world, s *server, _ string) {
			s.Revert("slow", 0)
			s.Append("slow", command(destructive))
		}, []guard.Rule{guard.UserHold}, nil},
		"a change that no stream shows": {func(_ *world, s *server, _ string) {
			s.SetFaults(sim.NoStreams())
			s.Replace("slow", 0, command(destructive))
		}, []guard.Rule{guard.UserHold}, nil},
		"a pause": {func(w *world, _ *server, workspace string) {
			start := time.Now()
			w.Pause(workspace, 0)
			w.check(time.Since(start) == 0, "the pause waited %v", time.Since(start))
		}, nil, nil},
		"Pause all":  {func(w *world, _ *server, _ string) { w.PauseAll(0) }, nil, nil},
		"a new hold": {func(w *world, _ *server, _ string) { w.configure(`guard.hold = ["rm *"]`) }, []guard.Rule{guard.UserHold}, nil},
		"a stop":     {func(w *world, _ *server, _ string) { go func() { _ = w.Stop(w.Context(), "slow") }() }, nil, nil},
	} {
		for kind, obstacleOf := range obstacles {
			t.Run(name+" during "+kind, func(t *testing.T) {
				inWorld(t, `guard.hold = ["rm -rf *"]`, func(w *world) {
					s, workspace, obstacle := w.serve(sim.Faults{}), w.folder("build/x"), obstacleOf(w)
					s.Put(in("slow", workspace))
					w.wait(soon)
					obstacle.put(workspace)
					s.Append("slow", command(looksAtTheDisk))
					w.wait(20 * time.Millisecond)
					s.Append("a", command("elsewhere"))
					w.wait(0)
					w.expectAnswers(s, "elsewhere")
					w.check(obstacle.wasMet(), "nothing was slow")

					c.meanwhile(w, s, workspace)
					w.wait(0)
					obstacle.clear()
					w.wait(soon)
					w.expectAnswers(s, append(c.answers, "elsewhere")...)
					w.expectPending(c.pending...)
				})
			})
		}
	}
}

func TestAPauseOfTheTargetOrOfAnythingStopsASlowAnswer(t *testing.T) {
	for name, conversation := range map[string]sim.Conversation{
		"it would run in B":     in("slow", projectA),
		"its parent is unknown": {ID: "slow", Parent: "missing", Folders: []string{projectA}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				s := w.serve(sim.Faults{})
				s.Put(conversation)
				w.slowSave.put(projectA)
				w.play(s, "slow", sim.Command("make", map[bool]string{true: projectB}[conversation.Parent == ""]))
				w.Pause(projectB, 0)
				w.slowSave.clear()
				w.wait(soon)
				w.expectAnswers(s)
				w.check(len(w.Status().Pending) == 1, "it does not wait for the person")
			})
		})
	}
}

func TestWhatCannotBeJudgedIsHeld(t *testing.T) {
	for name, panics := range map[string]bool{"the disk hangs": false, "the guard panics": true} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				s, workspace := w.start(sim.Options{}), w.folder("build/x")
				s.Put(in("a", workspace))
				w.slowDisk.panics = panics
				w.slowDisk.put(workspace)
				s.Append("a", command(looksAtTheDisk))
				w.wait(long + soon)
				w.expectPending(guard.Unreadable)
				w.expectOutcomes(history.Held)
			})
		})
	}
}

// lateSource holds each answer up between the gate and the wire.
type lateSource struct {
	agent.Source
	delay *atomic.Int64
}

func (s lateSource) Answer(ctx context.Context, prompt agent.Prompt, answer agent.Answer, gate agent.Gate) error {
	return s.Source.Answer(ctx, prompt, answer, func() (func(), error) {
		sent, err := gate()
		if delay := time.Duration(s.delay.Load()); err == nil && delay > 0 {
			select {
			case <-time.After(delay):
			case <-ctx.Done():
			}
		}
		return sent, err
	})
}

func TestAStepAcceptedInTheAgentWhileTheAnswerIsOnItsWayIsReportedOnce(t *testing.T) {
	for name, lasts := range map[string]bool{"it runs": true, "it has ended": false} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				s, workspace := w.start(sim.Options{}), w.folder("a.go")
				s.Put(in("a", workspace))
				w.wait(soon)
				w.sendDelay.Store(int64(time.Second))
				index := s.Append("a", sim.App.Run(sim.Run{Line: "make", Cwd: workspace, Lasts: lasts}))
				w.wait(100 * time.Millisecond)
				w.remove(workspace, "a.go")
				s.AcceptInIDE("a", index)
				w.wait(soon)
				s.Finish("a", index, 0)
				w.wait(soon)
				w.expectReports("begins make", "waits make", "runs make", "ends make")
			})
		})
	}
}

func TestAPauseSeesOffOrCancelsAnAnswerThatHasPassedTheGate(t *testing.T) {
	for delay, want := range map[time.Duration][]string{20 * time.Millisecond: {"ls"}, time.Second: nil} {
		t.Run(delay.String(), func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				s := w.serve(sim.Faults{})
				w.sendDelay.Store(int64(delay))
				s.Append("a", command("ls"))
				w.wait(time.Millisecond)
				start := time.Now()
				w.Pause(projectA, 0)
				w.check(time.Since(start) <= 50*time.Millisecond, "the pause waited %v", time.Since(start))
				w.wait(0)
				w.expectAnswers(s, want...)
				w.wait(long)
				w.expectAnswers(s, want...)
			})
		})
	}
}

func TestNothingIsSavedDuringAnUndoOrForAPausedTarget(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		w.slowSave.put("")
		w.undoing.Store(true)
		w.Pause(projectB, 0)
		w.Pause("", 0)
		s.Put(in("nowhere"), in("global"), in("visitor", "/srv"))
		w.play(s, "a", command("make"))
		w.play(s, "nowhere", sim.Command("make", projectB))
		w.play(s, "global", command("make"))
		w.play(s, "visitor", sim.Command("make", projectB))
		w.check(!w.slowSave.wasMet(), "a checkpoint was begun")
		w.expectOutcomes(history.Held)
	})
}

func TestNothingIsAcceptedWhileAStopIsUnderWay(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{StopDelay: 2 * time.Second})
		go func() { _ = w.Stop(w.Context(), "a") }()
		w.wait(time.Second)
		s.Append("a", command("make"))
		w.wait(long)
		w.expectAnswers(s)
	})
}

func TestAnOrphanIsSentNoMessage(t *testing.T) {
	inWorld(t, slowPolls+always, func(w *world) {
		s := w.start(sim.Options{})
		s.Put(sim.Conversation{ID: "sub", Parent: "missing"})
		s.Write("sub", "Do this part")
		w.wait(soon)
		s.End("sub", sim.Errored, sim.NoCapacity())
		w.wait(soon)
		w.expectRuns("sub dead")
		w.expectError(w.Continue(w.Context(), "sub"), "subagent")
		w.wait(aWhile)
		w.expectMessages(s)
	})
}
