package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"yesman/assets"
	"yesman/internal/platform/desktop/desktoptest"
	"yesman/lsclient/sim"
)

// awaitAlert returns the only notification with this title, which must need the person and offer just these buttons.
func (d *desktop) awaitAlert(title string, buttons ...string) desktoptest.Notification {
	d.Helper()
	shown := d.awaitNotification(title)
	if !shown.Stays || shown.Silent || shown.Gone || !slices.Equal(shown.Buttons, buttons) {
		d.Errorf("want it to sound, stay and offer %q, got %+v", buttons, shown)
	}
	return shown
}

func (d *desktop) awaitWithdrawn(title string) {
	d.Helper()
	d.eventually(title+" is withdrawn", func() bool { return d.awaitNotification(title).Gone })
}

func (c *chat) awaitIdle() {
	c.server.w.Helper()
	c.server.w.eventually(c.ID+" has stopped", func() bool { return c.server.State(c.ID).Idle })
}

// awaitContinued waits for the one message that starts the conversation again.
func (c *chat) awaitContinued() {
	w := c.server.w
	w.Helper()
	w.eventually(c.ID+" is continued", func() bool { return len(c.server.Messages(0, 0)) > 0 })
	if sent := c.server.Messages(0, 0); len(sent) != 1 || sent[0].Conversation != c.ID || sent[0].Refusal != "" {
		w.Errorf("want one message that was taken, got %+v", sent)
	}
}

func TestAHoldIsRejectedFromItsNotification(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop, website := d.openTwoProjects()
		d.startTray()
		held := shop.propose(discard)
		d.awaitAlert("Held in shop-api", "Reject", "Open")
		other := website.propose(forcePush)
		d.Press("Held in shop-api", "Open")
		d.awaitOpened("#prompt=" + d.awaitPending(2)[0].ID)
		held.wantUnanswered()

		d.Press("Held in shop-api", "Reject")
		if held.awaitAnswer().Accept {
			d.Error("it was accepted")
		}
		d.awaitWithdrawn("Held in shop-api")
		d.awaitAlert("Held in website", "Reject", "Open")
		other.acceptInIDE()
		d.awaitWithdrawn("Held in website")
	})
}

func TestQuittingWithdrawsAHold(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.openProject("shop-api").propose(discard)
		d.startTray()
		d.awaitAlert("Held in shop-api", "Reject", "Open")
		d.Click("Quit")
		d.awaitWithdrawn("Held in shop-api")
	})
}

func TestAButtonThatFailsSaysSo(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop := d.openProject("shop-api")
		shop.server.SetFaults(sim.Faults{Calls: map[sim.Method]sim.Fault{sim.Interaction: sim.Refuse}})
		shop.propose(discard)
		d.startTray()
		d.Press("Held in shop-api", "Reject")
		d.awaitNotification("YesMan could not do that")
		d.awaitItem("✖ ")
		d.awaitAlert("Held in shop-api", "Reject", "Open")
	})
}

func TestPlansAndQuestionsLeadToThePage(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop, website := d.openTwoProjects()
		d.startTray()
		website.ask(sim.Choice("Which colour?", false, "red", "green"))
		d.wantIn(d.awaitAlert("A question in website", "Answer…").Body, "Which colour?")
		shop.propose("ls").awaitAccept()
		shop.server.End(shop.ID, sim.Finished, sim.App.Plan("Move to Postgres"))
		d.wantIn(d.awaitAlert("A plan in shop-api", "Review…").Body, "Move to Postgres")
		d.awaitItem("shop-api  ⚠", "⚠ Plan to review: Work on shop-api")

		plan := d.awaitPending(2)[1].ID
		d.Press("A plan in shop-api", "")
		d.awaitOpened("#prompt=" + plan)
		d.Click("Away") // It would tell the agent to proceed, so the page must ask.
		d.awaitOpened("#away")
		d.wantIn(d.yesman("away"), "Away is off.")
		d.yesman("accept", plan)
		d.awaitWithdrawn("A plan in shop-api")
	})
}

func TestAStallIsStoppedFromItsNotification(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.configure(`stall_after = "1s"`)
		shop := d.openProject("shop-api")
		shop.ask(sim.App.Run(sim.Run{Line: "npx vitest", Cwd: shop.Folders[0], Lasts: true, Output: "Waiting for file changes..."}))
		d.startTray()
		d.eventually("the command's stall is told", func() bool {
			return slices.ContainsFunc(d.notificationsTitled("Stalled in shop-api"), func(n desktoptest.Notification) bool {
				return strings.Contains(n.Body, "npx vitest") && strings.Contains(n.Body, "Waiting for file changes...") && n.Stays
			})
		})
		d.awaitIcon(assets.NeedsYou, "1 run stalled")
		d.awaitItem("shop-api  ⚠", "⚠ Stalled", "Last line: Waiting for file changes...")
		d.Press("Stalled in shop-api", "Stop")
		shop.awaitIdle()
		d.awaitWithdrawn("Stalled in shop-api")
	})
}

func TestADeadRunIsContinuedFromItsNotification(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop := d.openProject("shop-api")
		shop.server.Append(shop.ID, sim.Request("Fix the cart"))
		d.startTray()
		shop.propose("ls").awaitAccept()
		shop.server.End(shop.ID, sim.Errored, sim.QuotaReached(3*time.Hour))
		d.wantIn(d.awaitAlert("Run ended on an error", "Continue", "Open", "Dismiss").Body, "The quota resets at ")
		d.Press("Run ended on an error", "Continue")
		shop.awaitContinued()
		d.awaitWithdrawn("Run ended on an error")
	})
}

func TestALargeLossOffersUndoWhenNotificationsAreFew(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.configure(`notifications = "attention"`)
		shop := d.openProject("shop-api")
		sources := d.mkdir("home/code/shop-api/src")
		for i := range 25 {
			d.must(os.WriteFile(filepath.Join(sources, fmt.Sprint(i, ".ts")), []byte("export {}"), 0o600))
		}
		shop.server.OnAccept(func(sim.Answer) { _ = os.RemoveAll(sources) }) // The count below shows a failure.
		d.startTray()
		shop.propose("rm -rf src").awaitAccept()
		d.wantIn(d.awaitAlert("Files lost in shop-api", "Undo…", "Dismiss").Body, "rm -rf src", "25 files")
		d.Press("Files lost", "Undo…")
		d.awaitOpened("#checkpoint=")
		_, id, _ := strings.Cut(strings.TrimSpace(d.read(d.opened)), "#checkpoint=")
		d.wantIn(d.yesman("diff", id, "--json"), "src/24.ts")
		d.yesman("undo", id, "--yes")
		d.awaitWithdrawn("Files lost in shop-api")
	})
}

func TestTheWelcomeOffersLaunchAtLogin(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		d.startTray()
		d.wantIn(d.awaitNotification("YesMan is running").Body, "Its icon is", "accepts", "checkpoints")
		d.Press("YesMan is running", "Launch at login")
		d.awaitChecked(true, "Launch at login")
		d.wantIn(d.read(d.loginEntry()), "Exec=")
	})
}
