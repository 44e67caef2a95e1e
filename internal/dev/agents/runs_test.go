//go:build linux

package agents

import (
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
)

// failAfterAStep lets the run do some work, and then has the model's service fail.
func (w *world) failAfterAStep() {
	w.Helper()
	w.heard()
	w.model.outage.Store(http.StatusServiceUnavailable)
	w.reply(w.client.write(project+"/plan.txt", "First the shelves"))
}

func (w *world) awaitDeath() api.Run {
	w.Helper()
	return w.awaitRun("is dead", func(run api.Run) bool { return run.State == api.RunDead && run.Error != "" })
}

func TestAnAPIErrorEndsAnUnattendedRunAsDead(t *testing.T) {
	withEachAgent(t, func(w *world) {
		w.startApp()
		w.yesman("away", "on") // It has nobody to continue once the agent has ended.
		awaitEnd := w.startUnattended("Tidy the shop")
		w.failAfterAStep()
		awaitEnd()
		w.Log("the error is:", w.awaitDeath().Error)
		status := decoded[api.Status](w, "status")
		w.check(status.State == api.NeedsYou, "the state is %s", status.State)
	})
}

func TestARunWhoseProcessHasGoneIsDead(t *testing.T) {
	withEachAgent(t, func(w *world) {
		w.startApp()
		// The agent leads a group of its own, so that its children end with it.
		leader, _ := w.start(agentLog, "setsid", slices.Concat([]string{string(w.client.name)}, w.client.unattended, []string{"Tidy the shop"})...)
		w.do(w.client.run(harmless("accepted")))
		must(w.T, syscall.Kill(-leader.Pid, syscall.SIGKILL))
		run := w.awaitDeath()
		w.check(strings.Contains(run.Error, "in the middle of the run"), "the run is %+v", run)
	})
}

func TestAwayContinuesAfterAnAPIErrorWhereItCan(t *testing.T) {
	withEachAgent(t, func(w *world) {
		w.startApp()
		w.openTerminal()
		w.model.outage.Store(http.StatusServiceUnavailable)
		if w.client.name == agent.Gemini { // In a terminal it tries that again for minutes.
			w.model.outage.Store(http.StatusBadRequest)
		}
		w.typeAndSend("Tidy the shop", func() bool { return w.model.failures.Load() > 0 })
		run := w.awaitDeath()
		w.look("after the error")
		w.check(run.Can.Send == w.client.continues, "the run is %+v", run)
		if !w.client.continues {
			return
		}
		w.model.outage.Store(0)
		w.yesman("away", "on")
		w.expectHeard("Continue")
		w.awaitRecord("the message", func(r history.Record) bool { return r.Outcome == history.Sent && r.By == history.ByYesMan })
		w.do(w.client.runAsking(harmless("continued")))
		w.expectRan("continued", true)
		summary := w.finish("The shop is tidy.")
		w.check(summary.Run.Asked == "Tidy the shop", "Away's message was taken for the person's: %+v", summary.Run)
		w.look("after Away has continued")
	})
}

func TestStopDeniesUntilThePersonWritesAgain(t *testing.T) {
	withEachAgent(t, func(w *world) {
		w.startApp()
		w.openTerminal()
		w.say("Tidy the shop")
		w.yesman("stop", w.awaitRun("works", func(run api.Run) bool { return run.State == api.RunWorking }).ID)

		w.reply(w.client.run(harmless("after-stop")))
		if w.client.halted != "" {
			w.awaitScreen(w.client.halted)
		} else {
			w.expectHeard("stopped this run")
			w.reply(reply{text: "I will leave it there."})
			w.awaitScreen("I will leave it there.")
		}
		w.look("after the stop")
		w.expectRan("after-stop", false)

		w.say("Go on after all")
		w.reply(w.client.runAsking(harmless("again")))
		if !w.client.takesYes {
			w.agreeOnScreen()
		}
		w.heard()
		w.expectRan("again", true)
		w.expectRan("after-stop", false)
	})
}
