package watcher_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/lsclient"
	"yesman/lsclient/sim"
)

func (w *world) expectOneProblem(part string) {
	w.Helper()
	w.expectState(api.Error)
	problems := w.Status().Problems
	w.check(len(problems) == 1 && strings.Contains(problems[0], part), "want one problem with %q, got %+v", part, problems)
	w.check(len(w.interruptions()) == 1, "want one notification, got %+v", w.interruptions())
}

func TestAServerReturnsWithANewPortAndToken(t *testing.T) {
	inWorld(t, "", func(w *world) {
		held := command(destructive)
		first := w.serve(sim.Faults{})
		first.Append("a", createdNow(held))
		w.Pause(projectB, 0)
		w.wait(soon)
		first.Kill()
		w.wait(10 * time.Second)
		w.expectPending()

		second := w.start(sim.Options{})
		second.Put(in("a", projectA), in("b", projectB))
		second.Append("a", held, command("a"))
		second.Append("b", command("b"))
		w.wait(soon)
		w.expectAnswers(second, "a")
		w.expectPending(guard.DeleteOutside)
		w.expectOutcomes(history.Held, history.Accepted)
	})
}

func TestASickServerIsReportedAndStopsNoOther(t *testing.T) {
	for _, fault := range []sim.Fault{sim.Hang, sim.Rubbish, sim.RejectToken, sim.Refuse, sim.Missing} {
		t.Run(string(fault), func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				sick, well := w.serve(sim.Faults{}), w.start(sim.Options{})
				well.Put(in("c", projectA))
				w.wait(soon)
				sick.SetFaults(failing(sim.AnyMethod, fault))
				sick.Append("a", command("late"))
				w.wait(20 * time.Second)
				well.Append("c", command("on time"))
				w.wait(0)
				w.expectAnswers(well, "on time")
				w.expectState(api.On)
				w.wait(25 * time.Second)
				w.expectOneProblem("Cannot serve antigravity 2.35.2")

				sick.SetFaults(sim.Faults{})
				w.wait(5 * time.Second)
				w.expectAnswers(sick, "late")
				w.expectState(api.On)
				_, environment := sick.Launch()
				for _, token := range environment {
					w.check(!strings.Contains(w.logged(), token), "the token is in the log")
				}
				w.check(strings.Count(w.logged(), "polling failed") == 1 && strings.Count(w.logged(), "polling recovered") == 1,
					"want one line for the failure and one for the recovery")
			})
		})
	}
}

func TestGRPCThatStopsWorkingGivesWayToConnect(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		s.SetFaults(sim.Faults{NoGRPC: true})
		s.Append("a", command("ls"))
		w.wait(soon)
		w.expectAnswers(s, "ls")
	})
}

func TestOneBadConversationBlocksNoOther(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{Unloadable: "a"})
		s.Append("a", command("a"))
		s.Append("b", command("b"))
		w.wait(time.Minute)
		w.expectAnswers(s, "b")
		w.expectOneProblem("conversation in a cannot be read")
		w.check(strings.Count(w.logged(), "reading steps failed") == 1, "the failure is not logged once")
	})
}

func TestTheClockJumps(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		w.Pause(projectB, 0)
		s.Append("b", command("paused"))
		for _, skew := range []time.Duration{30 * time.Hour, -30 * time.Hour, 0} {
			s.SetFaults(sim.Faults{ClockSkew: skew, HideWaiting: true})
			s.Put(idle(in("a", projectA)))
			w.wait(soon)
			s.Append("a", command(skew.String()))
			w.wait(soon)
		}
		w.expectAnswers(s, "30h0m0s", "-30h0m0s", "0s")
		w.check(len(w.interruptions()) == 0, "the person was disturbed: %+v", w.interruptions())
	})
}

func TestEitherStreamAnswersAtOnceAndThePollWithoutBoth(t *testing.T) {
	for _, fault := range []sim.Fault{sim.Refuse, sim.Hang, sim.Rubbish, sim.Missing} {
		for name, c := range map[string]struct {
			calls map[sim.Method]sim.Fault
			delay time.Duration
		}{
			"summaries": {map[sim.Method]sim.Fault{sim.SummaryStream: fault}, 0},
			"states":    {map[sim.Method]sim.Fault{sim.StateStream: fault}, 0},
			"both":      {map[sim.Method]sim.Fault{sim.SummaryStream: fault, sim.StateStream: fault}, 500 * time.Millisecond},
		} {
			t.Run(name+" "+string(fault), func(t *testing.T) {
				inWorld(t, "", func(w *world) {
					s := w.serve(sim.Faults{Calls: c.calls})
					w.wait(20*time.Second + 100*time.Millisecond)
					s.Append("a", command("ls"))
					w.wait(c.delay)
					w.expectAnswers(s, "ls")
					w.expectState(api.On)
					calls := s.Calls()
					w.check(calls[sim.SummaryStream]+calls[sim.StateStream] < 40, "streams are reopened without back-off: %v", calls)
				})
			})
		}
	}
}

func TestACutStreamIsReopened(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		s.SetFaults(sim.Faults{})
		w.wait(250 * time.Millisecond)
		s.Append("a", command("ls"))
		w.wait(0)
		w.expectAnswers(s, "ls")
	})
}

func TestALostReplyIsNeitherResentNorCalledAccepted(t *testing.T) {
	for _, noGRPC := range []bool{false, true} {
		t.Run(fmt.Sprint("no gRPC ", noGRPC), func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				faults := failing(sim.Interaction, sim.LoseReply)
				faults.NoGRPC = noGRPC
				s := w.serve(faults)
				s.Append("a", command("ls"))
				w.wait(long)
				w.expectAnswers(s, "ls")
				w.expectOutcomes(history.Unconfirmed)
				w.check(w.Status().Workspaces[0].Accepted == 0, "it is counted as accepted")
			})
		})
	}
}

func TestAnAnswerThatHangsIsTriedAgain(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(failing(sim.Interaction, sim.Hang))
		s.Append("a", command("ls"))
		w.wait(5500 * time.Millisecond)
		s.SetFaults(sim.Faults{})
		w.wait(soon)
		w.expectAnswers(s, "ls")
		w.expectOutcomes(history.Unconfirmed, history.Accepted)
	})
}

func TestThePersonAnswersFirst(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(failing(sim.Interaction, sim.Hang))
		index := s.Append("a", command("ls"))
		w.wait(time.Second)
		s.AcceptInIDE("a", index)
		s.SetFaults(sim.Faults{})
		w.wait(long)
		w.expectAnswers(s, "refused")
		w.expectOutcomes()
		w.expectState(api.On)
	})
}

func TestAnIndexAsksAgain(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		s.Append("a", sim.Chain(projectA, "make", "make", "make test"))
		w.wait(time.Second)
		for _, line := range []string{"again", "again", destructive} {
			s.Revert("a", 0)
			s.Append("a", command(line))
			w.wait(time.Second)
		}
		w.expectAnswers(s, "make", "make", "make test", "again", "again")
		w.expectPending(guard.DeleteOutside)
	})
}

func TestAServerThatNeedsASubscriberGetsOne(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.start(sim.Options{})
		s.SetFaults(sim.Faults{NeedSubscription: true})
		s.Put(in("a", projectA))
		s.Append("a", command("ls"))
		w.wait(soon)
		w.check(slices.Contains(s.answered(), "ls"), "the answers are %q", s.answered())
		w.expectOutcomes(history.Accepted)
	})
}

func TestAServerThatRefusesEveryAnswer(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(failing(sim.Interaction, sim.Refuse))
		a, b := s.Append("a", command("a")), s.Append("b", command("b"))
		w.wait(time.Minute)
		w.check(s.Calls()[sim.Interaction] == 10, "want five tries each, got %v", s.Calls())
		w.expectOutcomes(history.Failed, history.Failed)
		w.expectPending(policy.RuleRefused, policy.RuleRefused)
		w.expectOneProblem("does not take YesMan's answers")
		s.AcceptInIDE("a", a)
		s.AcceptInIDE("b", b)
		w.wait(soon)
		w.expectState(api.On)
	})
}

func TestAntigravityThatCannotBeReached(t *testing.T) {
	for cause, c := range map[string]struct {
		arrange  func(*world)
		patience time.Duration
	}{
		"token is in neither": {func(w *world) {
			w.startAs(sim.Options{}, func(launch *lsclient.Launch) { launch.Getenv = func(string) string { return "" } })
		}, 30 * time.Second},
		"none of its ports answers": {func(w *world) {
			w.start(sim.Options{}).SetFaults(failing(sim.AnyMethod, sim.Hang))
		}, 30 * time.Second},
		"WSL or SSH": {func(w *world) { w.machine.SetAppRunning(true) }, time.Minute},
	} {
		t.Run(cause, func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				c.arrange(w)
				w.wait(c.patience - time.Second)
				w.expectState(api.NoAntigravity)
				w.wait(soon)
				w.expectOneProblem(cause)
			})
		})
	}
}
