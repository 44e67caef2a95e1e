package watcher_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/agent/agenttest"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/lsclient/sim"
)

func TestANetworkErrorIsRetriedUntilItPasses(t *testing.T) {
	inWorld(t, slowPolls+always+"away.retry_after = '1s'", func(w *world) {
		s := w.work(sim.App)
		dieAgain(s, sim.NetworkDown())
		w.wait(aWhile)
		w.expectMessages(s, continues(5)...)
	})
}

func TestATerminalAgentsNetworkErrorIsRetriedToo(t *testing.T) {
	withAgent(t, terminalAgent, always, func(w *world, source *agenttest.Memory) {
		source.Put(working("a", projectA))
		for range 3 {
			w.wait(soon)
			source.End("a", agent.Ending{Outcome: agent.Failed, Error: "API Error: Connection error."})
			w.wait(2 * aWhile)
		}
		w.check(len(source.Messages()) == 3, "the messages are %v", source.Messages())
		w.expectTold()
	})
}

func TestARefusedContinueIsTriedAgain(t *testing.T) {
	for _, fault := range []sim.Fault{sim.Unavailable, sim.Overloaded} {
		t.Run(string(fault), func(t *testing.T) {
			inWorld(t, slowPolls+always, func(w *world) {
				s := w.work(sim.App)
				s.SetFaults(failing(sim.SendMessage, fault))
				s.End("a", sim.Errored, sim.NoCapacity())
				w.wait(aWhile)
				w.expectRuns("a retrying")
				s.SetFaults(sim.Faults{})
				w.wait(time.Minute)
				w.expectMessages(s, "Continue")
				w.expectRuns("a working")
				w.expectTold()
			})
		})
	}
}

func TestAStopOvertakesASlowContinue(t *testing.T) {
	for _, delay := range []time.Duration{2 * time.Second, 14 * time.Second, 50 * time.Second, 3 * time.Minute} {
		t.Run(delay.String(), func(t *testing.T) {
			inWorld(t, slowPolls+always, func(w *world) {
				s := w.work(sim.App)
				s.SetFaults(sim.Faults{MessageDelay: delay})
				s.OnMessage(func(sim.Sent) { s.Append("a", command("make")) })
				s.End("a", sim.Errored, sim.NoCapacity())
				w.wait(soon)
				w.wait(time.Until(w.Status().Runs[0].Resumes) + time.Second)
				w.check(w.Stop(w.Context(), "a") == nil, "the stop failed")
				w.wait(2 * aWhile)
				w.check(len(s.Messages(0, 0)) == 1, "the message never landed")
				w.expectAnswers(s)
				w.check(s.State("a").Idle || len(w.expectPending(policy.RuleStopped)) == 1, "it goes on")
			})
		})
	}
}

func TestASubagentsHoldThatTimesOut(t *testing.T) {
	for _, timeout := range []sim.Timeout{sim.TimeoutAsError, sim.TimeoutAsFlag} {
		for _, away := range []bool{false, true} {
			t.Run(fmt.Sprint(timeout, " away ", away), func(t *testing.T) {
				inWorld(t, slowPolls, func(w *world) {
					w.SetAway(away, 0)
					s := w.work(sim.App)
					s.SetFaults(sim.Faults{SubagentTimeout: timeout})
					s.Put(sim.Conversation{ID: "sub", Parent: "a"})
					w.play(s, "sub", command(destructive))
					w.wait(aWhile)
					if away {
						w.expectOutcomes(history.Held, history.Rejected)
						w.expectAnswers(s, "rejected "+destructive)
						return
					}
					w.expectOutcomes(history.Held, history.Failed)
					told := w.expectTold(history.Held, history.Failed)[1]
					w.check(told.Rule == string(policy.RuleTimedOut) && told.By == history.ByAntigravity, "the person was told %+v", told)
				})
			})
		}
	}
}

func TestACommandThatAHookRefusedDidNotRun(t *testing.T) {
	inEachGeneration(t, "", func(w *world, s *server, g sim.Generation) {
		w.play(s, "a", sim.DeniedByHook(g.Command("git push --force", projectA)), g.Run(sim.Run{Line: "ls"}))
		w.wait(soon)
		w.expectOutcomes(history.Accepted)
		w.expectState(api.On)
	})
}

func TestAServerThatKeepsCrashingIsToldOnce(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		for range 5 {
			s.Kill()
			w.wait(soon)
			s = w.serve(sim.Faults{})
			w.wait(long)
		}
		w.check(strings.Contains(w.expectTold(history.Failed)[0].Text, "keeps ending and starting again"), "the cause is not named")
	})
}

func TestARunThatWaitsOutlastsARestart(t *testing.T) {
	for name, c := range map[string]struct {
		die  func(*server)
		wait time.Duration
	}{
		"for a retry": {func(s *server) { s.End("a", sim.Errored, sim.NoCapacity()) }, 25 * time.Second},
		"for a reset": {func(s *server) { s.End("a", sim.Errored, sim.QuotaReached(40*time.Minute)) }, 39 * time.Minute},
	} {
		for _, away := range []bool{true, false} {
			t.Run(fmt.Sprint(name, " away ", away), func(t *testing.T) {
				inWorld(t, slowPolls, func(w *world) {
					w.SetAway(true, 0)
					s := w.work(sim.App)
					c.die(s)
					w.wait(c.wait)
					before := w.Status().Runs[0]
					w.relaunch()
					w.SetAway(away, 0)
					w.wait(soon)
					w.check(len(w.Status().Runs) == 1, "the run is forgotten")
					after := w.Status().Runs[0]
					w.check(after.RunID == before.RunID && after.Asked == "Fix the build" && after.Since.Equal(before.Since), "the run is %+v", after)
					if away {
						w.check(after.Resumes.Equal(before.Resumes), "it goes on at %v, not %v", after.Resumes, before.Resumes)
					} else {
						w.expectRuns("a dead")
						w.expectTold(history.Finished)
						w.check(w.Continue(w.Context(), "a") == nil, "it cannot be continued")
					}
					w.wait(aWhile)
					w.expectMessages(s, "Continue")
					w.expectRuns("a working")
					w.check(len(w.interruptions()) == 0 || !away, "the person was told %+v", w.interruptions())
				})
			})
		}
	}
}

func TestADeadRunOutlastsARestart(t *testing.T) {
	for name, c := range map[string]struct {
		before, between func(*world, *server)
		runs            []string
	}{
		"as it is":        {runs: []string{"a dead"}},
		"with no server":  {between: func(_ *world, s *server) { s.Kill() }, runs: []string{"a dead"}},
		"after a dismiss": {before: func(w *world, _ *server) { w.Dismiss("a") }},
		"after a message": {between: func(_ *world, s *server) {
			s.Write("a", "Leave it")
			s.End("a", sim.Finished, sim.Reply("Fine."))
		}},
		"from a release that kept only the history": {between: func(w *world, _ *server) {
			w.check(os.Remove(filepath.Join(w.stateDir, "runs.json")) == nil, "the run was not kept")
		}, runs: []string{"a dead"}},
		"with its file damaged": {between: func(w *world, _ *server) {
			w.check(os.WriteFile(filepath.Join(w.stateDir, "runs.json"), []byte(`[{"summ`), 0o600) == nil, "cannot write")
		}, runs: []string{"a dead"}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, slowPolls, func(w *world) {
				s := w.work(sim.App)
				s.End("a", sim.Errored, sim.SignedOut())
				w.wait(time.Minute)
				if c.before != nil {
					c.before(w, s)
				}
				w.quit()
				if c.between != nil {
					c.between(w, s)
				}
				w.launch()
				w.wait(aWhile)
				w.relaunch()
				w.wait(aWhile)
				w.expectRuns(c.runs...)
				w.expectOutcomes(history.Finished)
				if len(c.runs) > 0 && w.Status().Servers > 0 {
					w.check(w.Continue(w.Context(), "a") == nil, "it cannot be continued")
				}
			})
		})
	}
}

func TestATerminalAgentsRetryIsToldAfterARestart(t *testing.T) {
	withAgent(t, terminalAgent, always, func(w *world, source *agenttest.Memory) {
		view := working("a", projectA)
		view.Request = "Deploy with TOKEN=hunter2hunter2"
		source.Put(view)
		w.wait(soon)
		source.End("a", agent.Ending{Outcome: agent.Failed, Error: "overloaded", Cause: agent.Passing})
		w.wait(soon)
		w.expectRuns("a retrying")
		kept, err := os.ReadFile(filepath.Join(w.stateDir, "runs.json"))
		w.check(err == nil && !strings.Contains(string(kept), "hunter2"), "kept are %s: %v", kept, err)

		w.sources = []agent.Source{agenttest.NewMemory(terminalAgent)} // Its hooks tell only of what happens next.
		w.relaunch()
		w.wait(time.Minute)
		w.expectRuns("a dead")
		told := w.expectTold(history.Finished)[0]
		w.check(told.Error == "overloaded" && told.Workspace == projectA && told.Title == view.Title, "the person was told %+v", told)
		w.check(!w.Status().Runs[0].Can.Send, "it offers to continue")
		w.expectError(w.Continue(w.Context(), "a"), "no longer in touch")
	})
}

func TestATurnThatLeavesATaskRunningSaysSo(t *testing.T) {
	inEachGeneration(t, "", func(w *world, s *server, g sim.Generation) {
		task := s.Append("a", g.Run(sim.Run{Line: "npm run e2e", Background: true}))
		w.wait(soon)
		s.End("a", sim.Finished, sim.Reply("The tests are running."))
		w.wait(soon)
		w.relaunch()
		w.wait(2 * soon)
		w.expectRuns("a working")
		w.check(strings.Contains(w.Status().Runs[0].Reason, "still waits for: npm run e2e"), "the run is %+v", w.Status().Runs)

		s.Finish("a", task, 1)
		s.End("a", sim.Finished, sim.Reply("One fails."))
		w.wait(soon)
		w.expectRuns()
		ends := w.eventsOf(history.Finished)
		w.check(len(ends) == 2 && strings.HasSuffix(ends[0].Reason, "still waits for npm run e2e"), "the summaries are %+v", ends)
		w.check(ends[1].RunID == ends[0].RunID && ends[1].Run.WaitsFor == "" && ends[1].Run.Said == "One fails.", "the last is %+v", *ends[1].Run)
		w.check(ends[1].Run.Failed == 1, "the task's failure is not counted")
	})
}

func TestFailedCountsWhatTheHistoryFinds(t *testing.T) {
	inWorld(t, slowPolls, func(w *world) {
		s := w.work(sim.App)
		w.play(s, "a", run(sim.Run{Line: "make", Exit: 2}), run(sim.Run{Line: "./check", Unasked: true, Exit: 1}), run(sim.Run{Line: "ls"}),
			sim.NeverRan(command("nonesuch"), "cannot start"))
		held := s.Append("a", run(sim.Run{Line: destructive, Exit: 1}))
		w.wait(soon)
		s.AcceptInIDE("a", held)
		w.wait(soon)
		s.End("a", sim.Finished)
		w.wait(soon)
		found, _, err := history.Read(w.stateDir, history.Filter{Outcome: history.CommandFailed})
		failed := w.eventsOf(history.Finished)[0].Run.Failed
		w.check(err == nil && len(found) == 3 && failed == 3, "%d failed, and the history finds %+v: %v", failed, found, err)
	})
}

func TestARunThatOnlyEditsOutsideItsWorkspaceIsSummedUp(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
		source.Put(working("a", projectA))
		source.Finish("a", agent.Step{Edits: []string{projectB + "/notes.txt"}})
		w.wait(soon)
		source.End("a", agent.Ending{})
		w.wait(soon)
		w.expectOutcomes(history.Finished)
	})
}

// playEdits has an agent write a file and fail a test, once a minute. It words each edit afresh.
func playEdits(w *world, source *agenttest.Memory, content func(round int) string) {
	workspace := w.folder("cart.go")
	path := filepath.Join(workspace, "cart.go")
	source.Put(working("a", workspace))
	w.wait(soon)
	for round := range 24 {
		err := errors.Join(os.WriteFile(path, []byte(content(round)), 0o600), os.WriteFile(path+".log", fmt.Append(nil, round), 0o600))
		w.check(err == nil, "cannot write: %v", err)
		source.Finish("a", agent.Step{Call: fmt.Sprint("edit ", round), Edited: path, Edits: []string{path}})
		w.wait(soon)
		source.Finish("a", agent.Step{Call: "test", Command: agent.Command{Line: "go test"}, Failed: true})
		w.wait(time.Minute)
	}
}

func TestFilesThatKeepReturningAreAStall(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
		playEdits(w, source, func(round int) string { return strings.Repeat("try", round%2*round) })
		w.check(strings.Contains(w.expectTold(history.Stalled)[0].Reason, "keep returning to an earlier state"), "the reason is not the loop")
		w.expectRuns("a stalled")
	})
}

func TestRealProgressOnAFailingTestIsNoStall(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
		playEdits(w, source, func(round int) string { return strings.Repeat("more", round) })
		w.expectTold()
	})
}

func TestLoopsOfCommandsAreStalls(t *testing.T) {
	for reason, each := range map[string]func(s *server, round int){
		"The same call": func(s *server, round int) { s.Append("a", run(sim.Run{Line: fmt.Sprint("python -m venv env", round)})) },
		"The same 2 calls in turn": func(s *server, round int) {
			s.Append("a", run(sim.Run{Line: []string{"git status", "git diff"}[round%2]}))
		},
		"nothing but the same line": func(s *server, round int) {
			if round == 0 {
				s.Append("a", run(sim.Run{Line: "until pg_isready; do sleep 30; done", Output: "no response\n", Lasts: true}))
			} else {
				s.Print("a", 1, "no response\n")
			}
		},
	} {
		t.Run(reason, func(t *testing.T) {
			inWorld(t, slowPolls, func(w *world) {
				s := w.work(sim.App)
				for round := range 24 {
					each(s, round)
					w.wait(30 * time.Second)
				}
				told := w.expectTold(history.Stalled)[0]
				w.check(strings.Contains(told.Reason, reason), "the reason is %q", told.Reason)
			})
		})
	}
}
