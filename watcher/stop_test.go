package watcher_test

import (
	"testing"
	"time"

	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/lsclient/sim"
)

func stopsIgnored() sim.Faults {
	return sim.Faults{Calls: map[sim.Method]sim.Fault{sim.CancelRun: sim.Ignore, sim.StopTree: sim.Ignore}}
}

func TestARunThatWouldNotStopHasItsPromptsHeld(t *testing.T) {
	inWorld(t, slowPolls+always, func(w *world) {
		s := w.work(sim.App)
		s.SetFaults(stopsIgnored())
		w.expectError(w.Stop(w.Context(), "a"), "cannot stop")
		w.play(s, "a", command("make"))
		w.wait(5 * time.Minute)
		w.expectAnswers(s)
		w.expectPending(policy.RuleStopped)
		w.expectTold(history.Held)

		s.Write("a", "Go on after all")
		w.wait(soon)
		w.expectAnswers(s, "make")
	})
}

func TestAcceptingAPromptTakesBackAStopThatFailed(t *testing.T) {
	inWorld(t, slowPolls, func(w *world) {
		s := w.work(sim.App)
		s.SetFaults(stopsIgnored())
		w.expectError(w.Stop(w.Context(), "a"), "cannot stop")
		w.play(s, "a", command("make"))
		w.check(w.accept(w.expectPending(policy.RuleStopped)[0].ID) == nil, "the accept failed")
		w.play(s, "a", command("ls"))
		w.expectAnswers(s, "make", "ls")
	})
}

func TestADeathAfterAStopIsToldIfTheRunWentOn(t *testing.T) {
	for name, stop := range map[string]func(*world, *server){
		"the stop failed": func(w *world, s *server) {
			s.SetFaults(stopsIgnored())
			w.expectError(w.Stop(w.Context(), "a"), "cannot stop")
		},
		"it was set going again with no message": func(w *world, s *server) {
			w.check(w.Stop(w.Context(), "a") == nil, "the stop failed")
			w.wait(soon)
			s.Put(in("a", projectA))
			w.play(s, "a", command("make"))
			w.expectAnswers(s, "make")
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, slowPolls+always, func(w *world) {
				s := w.work(sim.App)
				stop(w, s)
				s.End("a", sim.Errored, sim.NoCapacity())
				w.wait(aWhile)
				w.expectRuns("a dead")
				w.expectTold(history.Finished)
				w.expectMessages(s)
			})
		})
	}
}

func TestAPlanThatWasTurnedDownStaysSo(t *testing.T) {
	for name, turnDown := range map[string]func(w *world, id string) error{
		"reject": func(w *world, id string) error { return w.reject(id, "") },
		"stop":   func(w *world, _ string) error { return w.Stop(w.Context(), "a") },
		"stop all": func(w *world, _ string) error {
			defer w.ResumeAll()
			stopped, err := w.StopAll(w.Context())
			w.check(stopped == 1, "it stopped %d runs", stopped)
			return err
		},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, slowPolls, func(w *world) {
				s := w.work(sim.App)
				s.End("a", sim.Finished, sim.App.Plan("Drop the database"))
				w.wait(soon)
				w.check(turnDown(w, w.expectPending(policy.RulePlan)[0].ID) == nil, "turning it down failed")
				for range 2 {
					w.SetAway(true, 0)
					w.wait(aWhile)
					w.expectMessages(s)
					w.expectPending()
					w.relaunch()
				}
				w.expectOutcomes(history.Held, history.Rejected)
			})
		})
	}
}

func TestTheBrakeStopsARunThatAMessageIsSettingGoing(t *testing.T) {
	inWorld(t, slowPolls+always, func(w *world) {
		s := w.work(sim.App)
		s.SetFaults(failing(sim.SendMessage, sim.Ignore))
		s.End("a", sim.Errored, sim.NoCapacity())
		w.wait(soon)
		w.wait(time.Until(w.Status().Runs[0].Resumes) + time.Second)
		stopped, err := w.StopAll(w.Context())
		w.check(stopped == 1 && err == nil, "it stopped %d: %v", stopped, err)
	})
}
