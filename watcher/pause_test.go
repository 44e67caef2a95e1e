package watcher_test

import (
	"fmt"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/lsclient/sim"
)

func TestAPauseCoversOneWorkspaceAndItsSubagents(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		s.Put(sim.Conversation{ID: "sub", Parent: "b", Folders: []string{"/worktree"}}, in("both", projectA, projectB))
		w.Pause(projectB, 0)
		for _, id := range []string{"a", "b", "sub", "both"} {
			s.Append(id, command(id))
		}
		s.Append("b", command(destructive))
		w.wait(long)
		w.expectAnswers(s, "a")
		w.expectOutcomes(history.Accepted)
		w.expectState(api.Paused)

		w.Resume(projectB)
		w.wait(0)
		w.expectAnswers(s, "a", "b", "sub", "both")
	})
}

func TestAPausedWorkspaceIsNotRead(t *testing.T) {
	inWorld(t, "", func(w *world) {
		w.Pause(projectA, 0)
		w.Pause(projectB+"/", 0)
		s := w.serve(sim.Faults{})
		s.Append("a", command("ls"))
		w.wait(time.Minute)
		w.expectWorkspaces("a!", "b!")
		calls := s.Calls()
		w.check(calls[sim.Steps]+calls[sim.StateStream] == 0, "the calls are %v", calls)
	})
}

func TestAPauseStopsAPromptAlreadyBeingRead(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		s.SetFaults(failing(sim.Steps, sim.Hang))
		s.Append("a", command("ls"))
		w.wait(time.Second)
		w.Pause(projectA, 0)
		s.SetFaults(sim.Faults{})
		w.wait(long)
		w.expectAnswers(s)
	})
}

func TestAnAnswerAlreadySentDelaysNoPauseAndIsRecorded(t *testing.T) {
	for _, noGRPC := range []bool{false, true} {
		t.Run(fmt.Sprint("no gRPC ", noGRPC), func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				faults := failing(sim.Interaction, sim.Hang)
				faults.NoGRPC = noGRPC
				s := w.serve(faults)
				s.Append("a", command("ls"))
				w.wait(time.Second)
				start := time.Now()
				w.Pause(projectA, 0)
				w.check(time.Since(start) == 0, "the pause waited %v", time.Since(start))
				s.SetFaults(sim.Faults{})
				w.wait(time.Second)
				accepted := w.eventsOf(history.Accepted)
				w.check(len(accepted) == 1 && accepted[0].Quiet, "want one quiet accept, got %+v", accepted)
			})
		})
	}
}

func TestWhatMayTouchAPausedWorkspaceWaitsAndIsSignalled(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		w.Pause(projectB, 0)
		s.Put(sim.Conversation{ID: "orphan", Parent: "missing"})
		s.Append("orphan", command("orphan"))
		s.Append("a", sim.Command("next door", projectB+"/src"))
		w.wait(soon)
		w.expectAnswers(s)
		w.expectPending(policy.RulePaused, policy.RuleUnknownParent)
		w.Resume(projectB)
		w.wait(0)
		w.expectAnswers(s, "orphan", "next door")
		w.expectPending()
	})
}

func TestPauseAllCoversWorkspacesThatAppearLater(t *testing.T) {
	inWorld(t, "", func(w *world) {
		w.PauseAll(0)
		s := w.serve(sim.Faults{})
		s.Put(in("global"))
		for _, id := range []string{"a", "b", "global"} {
			s.Append(id, command(id))
		}
		w.wait(soon)
		w.expectWorkspaces("a!", "b!", "Global!")
		w.Resume(projectA)
		w.wait(soon)
		w.expectAnswers(s, "a")
		w.ResumeAll()
		w.wait(soon)
		w.expectAnswers(s, "a", "b", "global")
		w.expectState(api.On)
	})
}

func TestGlobalHasItsOwnSwitch(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		w.Pause("", 0)
		s.Put(in("global"), in("with-cwd"))
		s.Append("global", command("global"))
		s.Append("with-cwd", sim.Command("with-cwd", projectA))
		s.Append("a", command("a"))
		w.wait(soon)
		w.expectAnswers(s, "a", "with-cwd")
	})
}

func TestWorkspacesInsideAPausedFolderShowAsPaused(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		w.Pause(projectB, 0)
		w.Pause(home, 0)
		s.Put(in("later", home+"/later"))
		w.wait(soon)
		w.expectWorkspaces("a!", "b!", "dev!", "later!")
		w.Resume(home)
		w.expectWorkspaces("a", "b!", "later")
	})
}

func TestTheSettingsCanStartAWorkspacePaused(t *testing.T) {
	inWorld(t, "[[workspace]]\npath = '"+projectB+"'\nstart = 'paused'", func(w *world) {
		s := w.start(sim.Options{})
		s.Put(in("b", projectB))
		s.Append("b", command("ls"))
		w.wait(soon)
		w.expectWorkspaces("b!")
		w.expectState(api.On)
		w.expectAnswers(s)
		w.Resume(projectB)
		w.wait(soon)
		w.expectAnswers(s, "ls")
	})
}

func TestResumingFindsWhatWaitsInAnIdleConversation(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{HideWaiting: true})
		s.Put(idle(in("a", projectA)), idle(in("b", projectB)))
		s.Append("b", command(destructive))
		w.wait(soon)
		w.PauseAll(0)
		s.Append("a", command("ls"))
		w.wait(soon)
		w.ResumeAll()
		w.wait(soon)
		w.expectAnswers(s, "ls")
		w.expectPending(guard.DeleteOutside)
	})
}

func TestAReadThatFailedBeforeAPauseIsNoErrorAfterIt(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{Unloadable: "a"})
		w.Pause(projectA, 0)
		s.SetFaults(sim.Faults{})
		w.wait(40 * time.Second)
		w.Resume(projectA)
		w.wait(soon)
		w.expectOutcomes()
	})
}

func TestAFolderResumedBeforeItOpensSharesALaterPause(t *testing.T) {
	inWorld(t, "", func(w *world) {
		w.Resume(projectA)
		w.Pause(home, 0)
		w.serve(sim.Faults{})
		w.expectWorkspaces("a!", "b!", "dev!")
	})
}

func TestAPauseForATimeEndsByItself(t *testing.T) {
	inWorld(t, block(projectB, "start = 'paused'"), func(w *world) {
		s := w.serve(sim.Faults{})
		w.Pause(projectA, time.Minute)
		w.Pause(projectB, time.Minute)
		s.Append("a", command("a"))
		s.Append("b", command("b"))
		listed := w.Status().Workspaces
		w.check(time.Until(listed[0].PausedUntil) == time.Minute && listed[1].PausedUntil.IsZero(), "the workspaces are %+v", listed)
		w.wait(59 * time.Second)
		w.expectAnswers(s)
		w.wait(2 * time.Second)
		w.expectAnswers(s, "a")
		w.expectWorkspaces("a", "b!") // It goes back to how it was, not to on.

		w.Pause(projectA, time.Minute)
		w.Pause(projectA, 0)
		w.PauseAll(time.Minute)
		w.wait(2 * time.Minute)
		w.expectWorkspaces("a!", "b!")
		w.check(!w.Status().AllPaused, "Pause all has not ended")
	})
}

func TestEndingPauseAllTakesBackJustThat(t *testing.T) {
	inWorld(t, block("/untrusted", "start = 'paused'"), func(w *world) {
		s := w.serve(sim.Faults{})
		w.Pause(projectB, 0)
		w.PauseAll(0)
		s.Put(in("untrusted", "/untrusted"), in("new", "/new"))
		for _, id := range []string{"a", "b", "untrusted", "new"} {
			w.play(s, id, command(id))
		}
		w.EndPauseAll()
		w.wait(soon)
		w.expectAnswers(s, "a", "new")
		w.ResumeAll()
		w.wait(soon)
		w.expectAnswers(s, "a", "new", "b", "untrusted")
	})
}
