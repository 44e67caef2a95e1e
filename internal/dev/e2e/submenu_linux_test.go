package e2e

import (
	"encoding/json"
	"fmt"
	"net/url"
	"testing"

	"yesman/assets"
	"yesman/lsclient/sim"
)

func TestATimedPauseFromTheMenu(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop := d.openProject("shop-api")
		d.startTray()
		d.Click("▶ shop-api", "Pause for 30 minutes")
		d.awaitItem("⏸ shop-api", "Resumes by itself at ")
		d.wantIn(d.yesman("status", "--json"), `"paused_until"`)
		waiting := shop.propose("npm test")
		waiting.wantUnanswered()
		if workspace, _ := d.Menu().Find("⏸ shop-api"); workspace.Items[0].Label != "▶ Resume auto-accept" {
			d.Errorf("play/pause is not first:\n%s", workspace.Items)
		}
		d.Click("⏸ shop-api", "Resume auto-accept")
		waiting.awaitAccept()
	})
}

func TestTheResumeAfterPauseAllLeavesAnUntrustedFolderPaused(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop, website := d.openTwoProjects()
		first := d.startTray()
		d.Click("▶ website", "Always start paused")
		d.awaitChecked(true, "website", "Always start paused")
		d.Click("Quit")
		first.awaitCleanExit()

		d.startTray()
		d.awaitItem("⏸ website")
		d.Click("Pause all")
		d.awaitItem("⏸ shop-api")
		trusted, untrusted := shop.propose("npm test"), website.propose("./setup.sh")
		d.Click("Resume all that were on")
		trusted.awaitAccept()
		untrusted.wantUnanswered()
	})
}

func TestAWorkspaceThatNeedsThePersonIsNotUnderMore(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		var folders []string
		for i := range 18 {
			folders = append(folders, d.project(fmt.Sprintf("project-%02d", i)))
		}
		s := d.spawn(sim.Options{Folders: folders})
		d.startTray()
		d.awaitItem("More workspaces", "▶ project-17")
		held := s.chat(folders[17]).propose(discard)
		d.awaitItem("▶ project-17  ⚠", "⚠ Waiting for you")
		held.acceptInIDE()
		d.awaitItem("More workspaces", "▶ project-17")
	})
}

func TestUndoInTheSubmenu(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop := d.openProject("shop-api")
		home := shop.server.chat(d.home)
		d.startTray()
		d.Click("▶ shop-api", "Undo…")
		d.awaitOpened("#undo=" + url.QueryEscape(shop.Folders[0]))
		d.awaitItem("▶ "+home.ID, "Undo is unavailable: ")
		d.awaitIcon(assets.On, "2 agents working")
	})
}

func TestARunIsStoppedFromTheMenu(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop, website := d.openTwoProjects()
		d.startTray()
		d.Click("▶ shop-api", "Working: Work on shop-api", "Stop")
		shop.awaitIdle()
		d.awaitIcon(assets.On, "1 agent working")
		if website.server.State(website.ID).Idle {
			d.Error("the other run was stopped too")
		}
		website.server.End(website.ID, sim.Finished, sim.Reply("Done."))
		d.awaitIcon(assets.On, "idle")
	})
}

func TestDeadRunsAreContinuedAndDismissedFromTheMenu(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop, website := d.openTwoProjects()
		d.startTray()
		for _, c := range []*chat{shop, website} {
			c.server.Append(c.ID, sim.Request("Go on"))
			c.propose("ls").awaitAccept()
			c.server.End(c.ID, sim.Errored, sim.NoCapacity())
		}
		d.awaitIcon(assets.NeedsYou, "2 runs ended on an error")
		d.awaitNotification("error in website")
		d.Click("website", "⚠ Ended on an error", "Dismiss")
		d.awaitWithdrawn("error in website")
		d.Click("shop-api", "⚠ Ended on an error", "Continue")
		shop.awaitContinued()
		d.awaitIcon(assets.On, "1 agent working")
	})
}

func TestAnUnguardedCommandIsDismissedFromTheMenu(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop := d.openProject("shop-api")
		d.startTray()
		shop.propose("ls").awaitAccept()
		shop.ask(sim.App.Run(sim.Run{Line: discard, Cwd: shop.Folders[0], Unasked: true}))
		d.wantIn(d.awaitAlert("Ran unguarded in shop-api", "Stop", "Undo…", "Dismiss").Body, discard)
		d.awaitIcon(assets.NeedsYou, "1 command ran unguarded")
		d.Click("shop-api", "⚠ Ran unguarded: "+discard, "Dismiss")
		d.awaitWithdrawn("Ran unguarded")
		d.awaitIcon(assets.On, "1 agent working")
	})
}

func TestTheFirstUnaskedCommandBringsAdviceOnce(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		const title = "Antigravity runs commands without asking"
		shop := d.openProject("shop-api")
		d.startTray()
		shop.propose("ls").awaitAccept()
		for _, line := range []string{"npm test", "npm run lint"} {
			shop.ask(sim.App.Run(sim.Run{Line: line, Cwd: shop.Folders[0], Unasked: true}))
		}
		d.awaitHistory(2, "--outcome", "ran")
		d.wantIn(d.awaitAlert(title, "Open").Body, "command(*)")
		var status struct{ Unasked []struct{ ID, Advice string } }
		d.must(json.Unmarshal([]byte(d.yesman("status", "--json")), &status))
		if len(status.Unasked) != 1 {
			d.Fatalf("the cards are %+v", status.Unasked)
		}
		d.yesman("dismiss", status.Unasked[0].ID)
		d.awaitWithdrawn(title)
	})
}

func TestAwayFromTheMenu(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.configure("[away]", `retry_after = "100ms"`)
		shop := d.openProject("shop-api")
		shop.server.Append(shop.ID, sim.Request("Fix the cart"))
		d.startTray()
		d.Click("Away")
		d.awaitChecked(true, "Away")
		d.awaitIcon(assets.Away, "Away")
		d.wantIn(d.awaitNotification("Away is on").Body, "YesMan will retry")

		shop.propose("ls").awaitAccept()
		shop.server.End(shop.ID, sim.Errored, sim.NoCapacity())
		shop.awaitContinued()
		shop.propose("npm test").awaitAccept()
		shop.server.End(shop.ID, sim.Finished, sim.Reply("The cart adds up again."))
		d.wantIn(d.awaitNotification("Run finished").Body, "“The cart adds up again.”")

		d.Click("Away")
		d.wantIn(d.awaitNotification("Away has ended").Body, "1 run finished")
		d.awaitIcon(assets.On, "idle")
		if told := d.notificationsTitled("error"); len(told) > 0 {
			d.Errorf("what Away settled was told: %+v", told)
		}
	})
}
