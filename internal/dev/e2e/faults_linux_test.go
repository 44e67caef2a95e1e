package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"yesman/assets"
)

func TestRunsHeadlessWithNoDesktop(t *testing.T) {
	scenario(t, func(w *world) {
		app := w.start()
		app.awaitOutput("Running headless, as there is no desktop")
		w.openProject("shop-api").propose("npm test").awaitAccept()
		app.awaitOutput("npm test")
	})
}

func TestSaysSoWhenNoPanelShowsTheIcon(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.StopPanel()
		shop := d.openProject("shop-api")
		d.start()
		shop.propose("npm test").awaitAccept()
		d.wantIn(d.awaitNotification("its icon is not shown").Body, "AppIndicator")
		d.awaitProblem("The tray icon is not shown")
		d.wantIn(d.yesman("doctor"), "WARN  tray host")

		d.RestartPanel()
		d.awaitIcon(assets.On, "1 of 1 workspace on")
		d.awaitNoProblem()
	})
}

func TestTheIconReturnsAfterAPanelRestart(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.openProject("shop-api").propose("npm test")
		d.startTray()
		d.awaitNotification("Accepted in shop-api")
		d.ExpireNotifications()
		d.RestartPanel()
		d.awaitIcon(assets.On, "1 of 1 workspace on")
		d.Click("▶ shop-api", "Pause")
		d.awaitWorkspaces("shop-api paused")
	})
}

func TestAHungNotificationServerStopsNoAccepting(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		resume := d.HangNotifications()
		shop := d.openProject("shop-api")
		d.startTray()
		shop.propose("npm test").awaitAccept()
		d.awaitProblem("the notification server does not answer")
		shop.propose("npm run build").awaitAccept()

		resume()
		shop.propose(discard)
		d.awaitNotification("Held in shop-api")
		d.awaitNoProblem()
	})
}

func TestOutlivesTheSessionBusUntilTheLastServerEnds(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop := d.openProject("shop-api")
		app := d.startTray()
		d.awaitItem("▶ shop-api")
		d.StopBus()
		shop.propose(discard) // It would change the icon.
		d.awaitProblem("The tray icon is not shown")
		shop.propose("npm test").awaitAccept()

		shop.server.Kill()
		app.awaitCleanExit()
	})
}

func TestNothingIsAnsweredWhileTheSettingsAreWrongFromTheStart(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.configure(`start = "sometimes"`)
		waiting := d.openProject("shop-api").propose("npm test")
		d.startTray()
		d.awaitIcon(assets.Error, "going unanswered")
		d.awaitItem("✖ Nothing is answered until the settings are mended")
		d.wantIn(d.awaitNotification("YesMan has a problem").Body, "config.toml: line 1")
		d.wantIn(d.yesman("pending"), "cannot tell what waits")
		waiting.wantUnanswered()

		d.configure(`start = "on"`)
		waiting.awaitAccept()
		d.awaitIcon(assets.On, "1 of 1 workspace on")
	})
}

func TestAFullDiskStopsNoAccepting(t *testing.T) {
	scenario(t, func(w *world) {
		const fullDisk = "/dev/full"
		month := filepath.Join(w.dirs.State, time.Now().UTC().Format("history-2006-01.jsonl"))
		w.must(os.Symlink(fullDisk, month))
		w.must(os.Symlink(fullDisk, w.dirs.LogFile()))
		shop := w.openProject("shop-api")
		w.startHeadless()
		shop.propose("npm test").awaitAccept()
		w.awaitProblem("The log cannot be written")
		w.awaitProblem("cannot write the history")
		shop.propose("npm run build").awaitAccept()

		w.must(os.Remove(month))
		shop.propose("git status").awaitAccept()
		w.awaitHistory(1, "--grep", "git status")
		w.eventually("the history's problem has ended", func() bool { return !w.hasProblem("history") })
	})
}
