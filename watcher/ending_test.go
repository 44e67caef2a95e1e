package watcher_test

import (
	"fmt"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/lsclient/sim"
)

var generations = map[string]sim.Generation{"app": sim.App, "later": sim.LaterIDE, "early": sim.EarlyIDE}

// inEachGeneration runs a test with the conversation "a" at work.
func inEachGeneration(t *testing.T, settings string, test func(*world, *server, sim.Generation)) {
	t.Helper()
	t.Parallel()
	for name, generation := range generations {
		t.Run(name, func(t *testing.T) {
			polls := slowPolls
			if generation == sim.EarlyIDE { // It has no stream of summaries.
				polls = ""
			}
			inWorld(t, polls+settings, func(w *world) { test(w, w.work(generation), generation) })
		})
	}
}

func TestADevServerDelaysNoSummary(t *testing.T) {
	inEachGeneration(t, "", func(w *world, s *server, g sim.Generation) {
		w.play(s, "a", g.Run(sim.Run{Line: "npm test", Exit: 1}), g.Run(sim.Run{Line: "npm run dev", Background: true}))
		s.End("a", sim.Finished, sim.Reply("The server is up."))
		w.wait(soon)
		w.expectOutcomes(history.Accepted, history.Accepted, history.Finished)
		summary := w.eventsOf(history.Finished)[0].Run
		w.check(summary.Asked == "Fix the build" && summary.Said == "The server is up." && summary.Failed == 1, "the summary is %+v", *summary)
		w.wait(stallAfter + time.Minute)
		w.expectTold()
		w.expectRuns()

		s.Finish("a", 2, 0) // The task's end wakes the agent, which only says so.
		s.End("a", sim.Finished, sim.Reply("The server has ended."))
		w.wait(soon)
		exits := w.notices(api.Exited)
		w.check(len(exits) == 2 && *exits[0].ExitCode == 1 && exits[0].ID == w.eventsOf(history.Accepted)[0].ID, "the exits are %+v", exits)
		w.check(len(w.eventsOf(history.Finished)) == 1, "one request got two summaries")
	})
}

func TestEveryDeathIsTold(t *testing.T) {
	for _, withServer := range []bool{false, true} {
		t.Run(fmt.Sprint("beside a dev server ", withServer), func(t *testing.T) {
			inEachGeneration(t, "", func(w *world, s *server, g sim.Generation) {
				if withServer {
					w.play(s, "a", g.Run(sim.Run{Line: "npm run dev", Background: true}))
				}
				s.End("a", sim.Errored, sim.NoCapacity())
				w.wait(aWhile)
				w.expectTold(history.Finished)
				w.expectRuns("a dead")
				w.expectMessages(s)
			})
		})
	}
}

func TestWhatIsNoDeath(t *testing.T) {
	inEachGeneration(t, "", func(w *world, s *server, g sim.Generation) {
		w.play(s, "a", sim.NoCapacity(), sim.Reply("Antigravity has tried again by itself."))
		s.End("a", sim.Finished, sim.Reply("Hello."))
		w.wait(soon)
		w.expectOutcomes() // A short chat gets no summary.

		s.Write("a", "Now build it")
		w.play(s, "a", g.Run(sim.Run{Line: "make", Lasts: true}))
		s.End("a", sim.Cancelled)
		w.wait(soon)
		w.expectTold()
		w.expectState(api.On)
		summary := w.eventsOf(history.Finished)[0]
		w.check(summary.Reason == "you stopped it" && summary.Run.Asked == "Now build it", "the summary is %+v", summary)
	})
}

func TestEachRequestIsARunOfItsOwn(t *testing.T) {
	inEachGeneration(t, "", func(w *world, s *server, g sim.Generation) {
		for _, request := range []string{"second", "third"} {
			w.play(s, "a", g.Run(sim.Run{Line: "make"}))
			s.End("a", sim.Errored, sim.SignedOut())
			w.wait(soon)
			s.Write("a", request)
			w.wait(soon)
			w.expectRuns("a working")
		}
		runs := w.eventsOf(history.Finished)
		w.check(len(runs) == 2 && runs[0].RunID != runs[1].RunID && runs[1].Run.Accepted == 1 && runs[1].Run.Asked == "second", "the runs are %+v", runs)
	})
}

func TestADeathDuringAPauseIsToldAfterIt(t *testing.T) {
	inEachGeneration(t, "", func(w *world, s *server, g sim.Generation) {
		w.play(s, "a", g.Run(sim.Run{Line: "make"}))
		w.Pause(projectA, 0)
		w.wait(soon)
		s.End("a", sim.Errored, sim.NoCapacity())
		w.wait(aWhile)
		w.expectOutcomes(history.Accepted)
		w.Resume(projectA)
		w.wait(soon)
		w.expectTold(history.Finished)
	})
}

func TestAnExitCodeMayComeLate(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.work(sim.EarlyIDE)
		w.play(s, "a", sim.EarlyIDE.Run(sim.Run{Line: "make", LateExit: true}), sim.Status("make", "", new(int32(2))))
		s.End("a", sim.Finished)
		w.wait(soon)
		exits := w.notices(api.Exited)
		w.check(len(exits) == 1 && *exits[0].ExitCode == 2 && w.eventsOf(history.Finished)[0].Run.Failed == 1, "the exits are %+v", exits)
	})
}

func TestALoopIsHeldWhereThePromptNamesNoDirectory(t *testing.T) {
	inWorld(t, "", func(w *world) {
		w.play(w.work(sim.App), "a", times(6, run(sim.Run{Line: "npm test", Cwd: projectA, Exit: 1}))...)
		w.expectPending("repeat")
	})
}

func TestARestartInMidRun(t *testing.T) {
	inEachGeneration(t, "", func(w *world, s *server, g sim.Generation) {
		w.play(s, "a", g.Run(sim.Run{Line: "make", Exit: 2}), g.Run(sim.Run{Line: "npm run dev", Unasked: true, Daemon: true}), edit, g.Run(sim.Run{Line: destructive}))
		held := w.expectPending(guard.DeleteOutside)[0]
		w.relaunch()
		w.wait(soon)
		again := w.expectPending(guard.DeleteOutside)[0]
		w.check(again.ID == held.ID && again.Since.Equal(held.Since) && w.reject(held.ID, "") == nil, "the hold is %+v, and was %+v", again, held)
		w.play(s, "a", g.Run(sim.Run{Line: "ls"}))
		s.End("a", sim.Finished, sim.Reply("Done."))
		w.wait(soon)
		w.relaunch()
		w.wait(time.Minute)
		w.expectOutcomes(history.Accepted, history.Ran, history.Held, history.Rejected, history.Accepted, history.Finished)
		summary := w.eventsOf(history.Finished)[0]
		w.check(summary.RunID == w.eventsOf(history.Held)[0].RunID, "the run has two ids")
		summary.Run.Seconds, summary.Run.WaitedSeconds = 0, 0
		expect(w, "summary", []history.Run{*summary.Run}, history.Run{Accepted: 2, Held: 1, Failed: 1, FilesChanged: 1, Asked: "Fix the build", Said: "Done.", Unseen: noFolder})
	})
}

func TestARunThatDiedWhileYesManWasAwayIsToldAndNotContinued(t *testing.T) {
	inEachGeneration(t, "away.always = true", func(w *world, s *server, g sim.Generation) {
		w.play(s, "a", g.Run(sim.Run{Line: "make"}))
		w.quit()
		s.End("a", sim.Errored, sim.NoCapacity())
		w.wait(2 * time.Hour)
		w.launch()
		w.wait(aWhile)
		w.expectTold(history.Finished)
		w.expectMessages(s)
	})
}

func TestUnaskedCommandsAreRecordedAndSaved(t *testing.T) {
	inWorld(t, slowPolls, func(w *world) {
		s, workspace := w.start(sim.Options{}), w.folder("notes.txt", "a", "b", "c")
		s.Put(in("a", workspace))
		w.wait(soon)
		w.remove(workspace, "notes.txt")
		s.Append("a", run(sim.Run{Line: "./tidy", Unasked: true, Exit: 3}), run(sim.Run{Line: "make"}))
		w.wait(soon)
		ran, saved := w.eventsOf(history.Ran)[0], w.checkpoints()
		w.check(ran.By == history.ByAntigravity && ran.Rule == "" && ran.Quiet && *ran.ExitCode == 3, "the record is %+v", ran)
		w.check(len(saved) == 2 && saved[1].ID == ran.Checkpoint && saved[1].Deleted == 1 && saved[1].Run == ran.RunID, "the checkpoints are %+v", saved)
		w.expectState(api.On)

		index := s.Append("a", run(sim.Run{Line: destructive, Output: "removing", Unasked: true, Lasts: true}))
		w.wait(time.Second)
		told := w.expectTold(history.Ran)[0]
		w.check(told.Rule == string(guard.DeleteOutside) && w.Status().Workspaces[0].Unasked == 2, "the person was told %+v", told)
		s.Finish("a", index, 0)
		w.wait(soon)
		w.check(len(w.eventsOf(history.Ran)) == 2 && w.notices(api.Exited)[1].ID == told.ID, "it is recorded twice, or without its exit code")
		w.expectState(api.NeedsYou)
		w.Dismiss(told.ID)
		w.expectState(api.On)
	})
}

func TestAnUnaskedCommandIsToldAfterARevertAndListedForADay(t *testing.T) {
	inWorld(t, slowPolls, func(w *world) {
		s := w.work(sim.App)
		index := s.Append("a", run(sim.Run{Line: "make", LateExit: true}))
		w.wait(soon)
		s.Revert("a", index)
		w.wait(soon)
		s.End("a", sim.Finished, run(sim.Run{Line: destructive, Unasked: true}))
		w.wait(soon)
		w.expectTold(history.Ran)
		s.Kill()
		w.wait(23 * time.Hour)
		w.expectState(api.NeedsYou)
		w.wait(2 * time.Hour)
		w.check(len(w.Status().Unguarded) == 0 && w.Families() == 0, "it is still kept: %+v", w.Status())
	})
}
