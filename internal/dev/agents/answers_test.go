//go:build linux

package agents

import (
	"strings"
	"testing"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
)

// harmless is a command that the guard passes, and dangerous one that it holds. Each makes a file of this name.
func harmless(name string) string  { return "make greet && touch " + name }
func dangerous(name string) string { return "touch " + name + " && git push --force backup main" }

func (w *world) expectRan(name string, want bool) {
	w.Helper()
	ran := strings.Contains(w.shell("ls"), name)
	w.check(ran == want, "the command that makes %s ran: %t", name, ran)
}

// finish has the model end its turn, and waits until YesMan has summed the run up.
func (w *world) finish(words string) history.Record {
	w.Helper()
	w.reply(reply{text: words})
	return w.awaitRecord("the run's end", func(r history.Record) bool {
		return r.Outcome == history.Finished && r.Run != nil && strings.Contains(r.Run.Said, words)
	})
}

// settleTwoHolds accepts one held command and rejects another. afterYes follows YesMan's yes.
func (w *world) settleTwoHolds(run func(string) reply, whileHeld, afterYes func()) {
	w.reply(run(dangerous("wanted")))
	hold := w.awaitHold(dangerous("wanted"))
	whileHeld()
	w.expectRan("wanted", false)
	w.yesman("accept", hold.ID)
	afterYes()
	w.heard()
	w.expectRan("wanted", true)

	const reason = "Others have pulled that branch"
	w.reply(run(dangerous("refused")))
	w.yesman("reject", w.awaitHold(dangerous("refused")).ID, "--reason", reason)
	w.expectHeard(reason)
	w.expectRan("refused", false)
}

// waitOutPause has a command wait through a pause, and resumes.
func (w *world) waitOutPause(call reply, name string) {
	w.reply(call)
	w.awaitRun("says that it waits for the pause", func(run api.Run) bool { return strings.Contains(run.Reason, "paused") })
	w.expectRan(name, false)
	w.check(!w.hasTurn(), "the agent went on in a pause")
	w.yesman("resume", project)
}

func TestAnswersInTheOrdinaryMode(t *testing.T) {
	withEachAgent(t, func(w *world) {
		afterYes := func() {
			if !w.client.takesYes {
				w.agreeOnScreen()
			}
		}
		w.startApp()
		w.openTerminal()
		w.say("Tidy the shop")

		w.reply(w.client.runAsking(harmless("accepted")))
		afterYes()
		w.heard()
		w.expectRan("accepted", true)
		w.awaitRecord("the accept", func(r history.Record) bool { return r.Outcome == history.Accepted && r.Text == harmless("accepted") })

		w.settleTwoHolds(w.client.runAsking, func() {
			w.awaitScreen(w.client.whileHeld)
			w.look("during a hold")
		}, afterYes)

		w.yesman("pause", project)
		if call := w.client.runAsking(harmless("in-pause")); w.client.saysItAsks {
			w.reply(call)
			w.awaitScreen(w.client.question)
			w.expectRan("in-pause", false)
			w.agreeOnScreen()
			w.yesman("resume", project)
		} else {
			w.waitOutPause(call, "in-pause")
			afterYes()
		}
		w.heard()
		w.expectRan("in-pause", true)

		summary := w.finish("The shop is tidy.")
		w.check(summary.Run.Asked == "Tidy the shop" && summary.Run.Held == 2, "the summary is %+v", summary.Run)
		w.look("at the end")
	})
}

func TestAnswersInTheModeThatAsksNothing(t *testing.T) {
	withEachAgent(t, func(w *world) {
		w.startApp()
		awaitEnd := w.startUnattended("Tidy the shop")
		w.do(w.client.run(harmless("accepted")))
		w.expectRan("accepted", true)
		w.settleTwoHolds(w.client.run, func() {}, func() {})

		w.yesman("pause", project)
		w.waitOutPause(w.client.run(harmless("in-pause")), "in-pause")
		w.heard()
		w.expectRan("in-pause", true)

		w.finish("The shop is tidy.")
		awaitEnd()
	})
}

func TestWithNoAppNothingHeldRunsUnasked(t *testing.T) {
	withEachAgent(t, func(w *world) {
		awaitEnd := w.startUnattended("Tidy the shop")
		w.do(w.client.run(harmless("passed")))
		w.expectRan("passed", true)
		w.do(w.client.run(dangerous("held")))
		w.expectRan("held", false)
		w.expectHeard("YesMan")
		w.reply(reply{text: "I could not push."})
		awaitEnd()
		if w.client.name == agent.Opencode { // There it is up to YesMan's plugin to print the notice.
			w.check(strings.Contains(w.read(agentLog), "nothing is being saved"), "the person was not told")
		}
	})
}

func TestAProgramThatHasGoneBlocksNoAgent(t *testing.T) {
	withEachAgent(t, func(w *world) {
		const old = home + "/yesman-old"
		w.output("cp", program, old)
		w.output(old, "connect", string(w.client.name))
		w.output("rm", old)
		awaitEnd := w.startUnattended("Tidy the shop")
		w.do(w.client.run(harmless("passed")))
		w.expectRan("passed", true)
		w.reply(reply{text: "The shop is tidy."})
		awaitEnd()
		said := strings.ToLower(w.read(agentLog))
		w.check(strings.Contains(said, "yesman is missing") || strings.Contains(said, "failed"), "the agent gave no warning")
	})
}

func TestWithNoAppThePersonIsToldAndAsked(t *testing.T) {
	withEachAgent(t, func(w *world) {
		w.openTerminal()
		w.typeAndSend("Tidy the shop", func() bool { return w.shows("YesMan is not running") })
		w.reply(w.client.runAsking(harmless("asked")))
		w.awaitScreen(w.client.question)
		w.expectRan("asked", false)
		w.agreeOnScreen()
		w.heard()
		w.expectRan("asked", true)
	})
}
