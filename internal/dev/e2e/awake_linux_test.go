package e2e

import (
	"fmt"
	"slices"
	"testing"
)

func TestKeepAwakeOnlyWhileAnAgentWorks(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		awaitInhibitors := func(want ...string) {
			d.Helper()
			d.eventually(fmt.Sprintf("the inhibitors are %q", want), func() bool { return slices.Equal(d.Inhibitors(), want) })
		}
		const againstSuspendOnly = "gnome 4"
		d.StartGNOME()
		shop := d.openProject("shop-api")
		app := d.startTray()
		shop.propose("npm test").awaitAccept()
		d.awaitChecked(false, "Keep awake")
		awaitInhibitors()

		d.Click("Keep awake while agents work")
		awaitInhibitors(againstSuspendOnly)
		held := shop.propose(discard)
		awaitInhibitors()
		held.acceptInIDE()
		awaitInhibitors(againstSuspendOnly)
		app.kill()
		awaitInhibitors()
	})
}
