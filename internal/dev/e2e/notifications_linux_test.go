package e2e

import (
	"strings"
	"testing"

	"yesman/assets"
	"yesman/lsclient/sim"
)

func TestAnAcceptIsAnnouncedSilentlyAndAsText(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.openProject("shop-api").propose("echo '<b>bold</b> &amp; \u202e' && echo $HOME")
		d.startTray()
		shown := d.awaitNotification("Accepted in shop-api")
		if want := "echo '<b>bold</b> &amp; <U+202E>' && echo $HOME"; shown.Body != want || !shown.Silent {
			d.Errorf("got %+v, want a silent %q", shown, want)
		}
		d.wantIn(d.awaitNotification("YesMan is running").Body, "The guard is on")
	})
}

func TestAHoldIsSignalledUntilAnsweredInTheIDE(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop, website := d.openTwoProjects()
		d.startTray()
		held := shop.propose(forcePush)
		d.awaitIcon(assets.NeedsYou, "1 command needs you")
		d.awaitItem("▶ shop-api  ⚠")
		waiting := d.awaitPending(1)[0]
		if waiting.Text != forcePush {
			d.Errorf("the person is to decide on %q", waiting.Text)
		}
		website.propose("npm test").awaitAccept()
		held.wantUnanswered()

		shown := d.awaitNotification("Held in shop-api")
		d.wantIn(shown.Body, "git push --force", waiting.Reason)
		if shown.Silent || strings.Contains(shown.Body, password) {
			d.Errorf("want it audible and masked, got %+v", shown)
		}
		d.Click("⚠ 1 command needs you…")
		d.awaitOpened("http://127.0.0.1:")

		held.acceptInIDE()
		d.awaitIcon(assets.On, "2 of 2 workspaces on")
		d.awaitNoItem("⚠")
		d.awaitPending(0)
	})
}

func TestTheNotificationsMenu(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop := d.openProject("shop-api")
		d.startTray()
		d.awaitChecked(true, "Notifications", "Each command")
		choose := func(label string) {
			d.Click("Notifications", label)
			d.awaitChecked(true, "Notifications", label)
		}

		choose("Off")
		shop.ask(sim.Question("Unannounced?"))
		d.awaitHistory(1)
		choose("Only when needed")
		d.wantIn(d.read(d.dirs.ConfigFile()), `notifications = "attention"`)
		shop.propose("echo unannounced").awaitAccept()
		shop.propose(discard)
		d.awaitHistory(3)
		choose("Each command")
		shop.propose("echo announced")

		// They come in order, so by now any other would have.
		d.eventually("the last accept is announced", func() bool { return len(d.notificationsTitled("Accepted")) > 0 })
		d.wantIn(d.awaitNotification("Accepted").Body, "echo announced")
		d.wantIn(d.awaitNotification("needs you").Body, discard)
	})
}
