package e2e

import (
	"fmt"
	"testing"

	"yesman/assets"
	"yesman/lsclient/sim"
)

func TestPauseClickedOnOneOfTwoWorkspaces(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop, website := d.openTwoProjects()
		d.startTray()
		d.Click("▶ website", "⏸ Pause auto-accept")
		d.awaitItem("⏸ website")
		d.awaitItem("YesMan: 1 of 2 workspaces on")

		paused := website.propose("npm run build")
		shop.propose("npm test").awaitAccept()
		paused.wantUnanswered()
		d.awaitItem("▶ shop-api", "1 accepted · last: npm test, ")
		d.awaitItem("▶ shop-api", "~/code/shop-api")

		d.Click("⏸ website", "▶ Resume auto-accept")
		paused.awaitAccept()
	})
}

func TestPauseClickedWhileAReadIsInFlight(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		// With no stream and no step in the summary, only a read can show the prompt.
		shop := d.openProject("shop-api")
		faults := sim.NoStreams()
		faults.HideWaiting, faults.Calls[sim.Steps] = true, sim.Hang
		shop.server.SetFaults(faults)
		waiting := shop.propose("npm test")
		d.startTray()
		shop.server.awaitCalls(sim.Steps, 1)

		d.Click("▶ shop-api", "Pause")
		d.awaitItem("⏸ shop-api")
		shop.server.SetFaults(sim.Faults{})
		waiting.wantUnanswered()

		d.Click("⏸ shop-api", "Resume")
		waiting.awaitAccept()
	})
}

func TestPauseAllCoversWorkspacesThatAppearLater(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop := d.openProject("shop-api")
		d.startTray()
		d.awaitItem("▶ shop-api")
		d.Click("Pause all")
		d.awaitItem("⏸ shop-api")

		prompts := []prompt{shop.propose("npm test"), d.openProject("website").propose("npm test")}
		d.awaitItem("⏸ website")
		for _, p := range prompts {
			p.wantUnanswered()
		}
		d.Click("Resume all")
		for _, p := range prompts {
			p.awaitAccept()
		}
	})
}

func TestWorkspacesComeAndGo(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		zebra, snake := d.project("zebra"), d.project("snake_case & co")
		s := d.spawn(sim.Options{Folders: []string{zebra}})
		d.startTray()
		d.awaitItem("▶ zebra")

		s.Open(zebra, snake)
		d.awaitItem("▶ snake_case & co")
		if menu := d.Menu(); menu[2].Label != "▶ zebra" || menu[len(menu)-1].Label != "Quit" {
			d.Errorf("an item has lost its place:\n%s", menu)
		}
		s.Open(snake)
		d.awaitNoItem("zebra")
		s.Kill()
		d.awaitItem("YesMan: Waiting for an agent")
		d.awaitNoItem("snake")
	})
}

func TestManyWorkspacesSpillIntoASubmenu(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		var folders []string
		for i := range 20 {
			folders = append(folders, d.project(fmt.Sprintf("project-%02d", i)))
		}
		d.spawn(sim.Options{Folders: folders})
		d.startTray()
		d.Click("More workspaces", "▶ project-19", "Pause")
		d.awaitItem("More workspaces", "⏸ project-19")
		d.awaitItem("19 of 20 workspaces on")
	})
}

func TestTheFiveIcons(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.startTray()
		d.awaitIcon(assets.NoAntigravity, "Waiting for an agent")
		shop, website := d.openTwoProjects()
		d.awaitIcon(assets.On, "2 of 2 workspaces on")
		d.yesman("pause", website.ID)
		d.awaitIcon(assets.Paused, "1 paused")
		shop.propose(discard)
		d.awaitIcon(assets.NeedsYou, "1 command needs you")

		shop.server.SetFaults(sim.Faults{Calls: map[sim.Method]sim.Fault{sim.Interaction: sim.Refuse}})
		shop.propose("npm test")
		d.awaitIcon(assets.Error, "Prompts are going unanswered")
		d.awaitProblem("does not take YesMan's answers")
		d.awaitNotification("Cannot answer in shop-api")
		if accepted := d.notificationsTitled("Accepted"); len(accepted) > 0 {
			d.Errorf("an answer that was not taken was announced: %+v", accepted)
		}
	})
}
