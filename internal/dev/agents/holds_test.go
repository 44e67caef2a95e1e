//go:build linux

package agents

import (
	"strings"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/guard"
	"yesman/internal/history"
)

// hold has the model propose a dangerous command, and waits until the person can see that it is held.
func (w *world) hold(name string) {
	w.Helper()
	w.reply(w.client.run(dangerous(name)))
	w.awaitHold(dangerous(name))
	w.awaitScreen(w.client.whileHeld)
}

func TestAHoldThatNobodyAcceptsNeverRuns(t *testing.T) {
	withEachAgent(t, func(w *world) {
		w.startApp()
		w.openTerminal()
		w.say("Tidy the shop")

		w.hold("while-away")
		w.yesman("away", "on")
		w.awaitRecord("Away's rejection", func(r history.Record) bool { return r.Outcome == history.Rejected && r.By == history.ByYesMan })
		w.expectHeard("YesMan")
		w.yesman("away", "off")

		w.hold("escaped")
		w.yesman("pause", project)
		w.awaitRun("still waits", func(run api.Run) bool { return run.State == api.RunWaiting })
		w.yesman("resume", project)
		w.awaitHold(dangerous("escaped"))
		w.interrupt()
		w.awaitNoHold()
		w.look("after Esc")

		w.say("Try another way")
		w.hold("orphaned")
		must(w.T, w.app.Kill())
		w.expectHeard("YesMan ended")

		for _, name := range []string{"while-away", "escaped", "orphaned"} {
			w.expectRan(name, false)
		}
	})
}

func TestThePersonsOwnRulesBeatAnAccept(t *testing.T) {
	withAgents(t, []client{claude(), codex(), opencode()}, func(w *world) {
		w.client.singleOut(w)
		w.startApp()
		w.openTerminal()
		w.say("Tidy the shop")
		w.do(w.client.run("touch denied"))
		w.expectRan("denied", false)

		w.reply(w.client.run("touch asked"))
		w.awaitRun("says that it waits", func(run api.Run) bool { return run.State == api.RunWaiting })
		w.expectRan("asked", false)
		w.agreeOnScreen()
		w.heard()
		w.expectRan("asked", true)
		w.awaitNoHold()
		w.finish("One was not allowed.")

		// Had the denied command passed for one that still runs, this would be the run's work.
		w.write(project+"/morning.txt", "Mine\n")
		w.yesman("undo", "last", "--run", "--yes")
		w.expectRan("asked", false)
		w.expectRan("morning.txt", true)
	})
}

func TestAHoldCanBeAnsweredInClaudeCodesTerminal(t *testing.T) {
	withAgents(t, []client{claude()}, func(w *world) {
		w.startApp()
		w.openTerminal()
		w.say("Tidy the shop")
		const slow = `git clean -fq && until [ -e "../may end" ]; do sleep 0.2; done`
		w.reply(w.client.run(slow))
		w.awaitHold(slow)
		w.awaitScreen(w.client.whileHeld)
		w.write(project+"/local.ini", "PORT=9\n")
		before := w.state()
		time.Sleep(7 * time.Second) // The person's edit must be older than YesMan may be late in seeing the yes.
		w.agreeOnScreen()

		// No hook tells of the yes, and the hold must be gone while the command still runs.
		w.awaitRecord("the answer", func(r history.Record) bool { return r.Outcome == history.AnsweredElsewhere })
		w.awaitNoHold()
		w.write(home+"/may end", "")
		w.heard()
		w.expectRan("notes.txt", false)
		w.finish("It is tidy.")
		w.yesman("undo", "last", "--run", "--yes")
		w.check(w.state() == before, "after the undo:\n%s\nbefore the yes:\n%s", w.state(), before)
	})
}

func TestClaudeCodeAsksAboutAHoldInItsAutomaticModesToo(t *testing.T) {
	for mode, ready := range map[string]string{"auto": "auto mode on", "bypassPermissions": "bypass permissions on"} {
		c := claude()
		c.ordinary = []string{"--permission-mode", mode}
		c.ready = ready
		t.Run(mode, func(t *testing.T) {
			withAgents(t, []client{c}, func(w *world) {
				w.write(project+"/.claude/settings.local.json", `{"permissions": {"allow": ["Bash(touch *)", "Bash(git *)"]}}`)
				w.startApp()
				w.openTerminal()
				w.say("Tidy the shop")
				w.hold("refused")
				w.look("during a hold")
				w.yesman("reject", w.awaitHold(dangerous("refused")).ID)
				w.expectHeard("rejected in YesMan")
				w.expectRan("refused", false)
			})
		})
	}
}

func TestWhatCodexLeavesBehindInAHoldIsWithdrawn(t *testing.T) {
	withAgents(t, []client{codex()}, func(w *world) {
		w.startApp()
		w.openTerminal()
		w.say("Tidy the shop")

		// Unless the model asks for less, Codex goes on after half a minute.
		impatient := w.client.run(dangerous("left-behind"))
		impatient.arguments = `// @exec: {"yield_time_ms": 1000}` + "\n" + impatient.arguments
		w.do(impatient)
		w.awaitHold(dangerous("left-behind"))
		w.finish("I gave up on the push.")
		w.awaitNoHold()

		w.say("Open a shell")
		w.reply(w.client.run("bash"))
		hold := w.awaitHold("bash")
		w.check(hold.Rule == string(guard.UnseenInput), "the hold is %+v", hold)
		w.expectRan("left-behind", false)
	})
}

func TestDoctorKnowsWhetherCodexHasReviewedTheHook(t *testing.T) {
	withAgents(t, []client{codex()}, func(w *world) {
		// Its exit status also tells of Antigravity, which is not here.
		complains := func() bool { return strings.Contains(w.shell("'"+program+"' doctor || true"), "reviewed") }
		w.check(complains(), "doctor is content before the review")
		w.openTerminal()
		w.eventually("doctor sees the review", func() bool { return !complains() })
	})
}
