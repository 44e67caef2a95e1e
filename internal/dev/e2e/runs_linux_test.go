package e2e

import (
	"testing"

	"yesman/assets"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

// finish ends the conversation's run on a last step.
func (c *chat) finish(last *lspb.Step) {
	c.server.Append(c.ID, last)
	c.Idle = true
	c.server.Put(c.Conversation)
}

func TestAFinishedRunIsSummedUp(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop := d.openProject("shop-api")
		d.startTray()
		shop.propose("npm test").awaitAccept()
		shop.propose("npm run build").awaitAccept()
		shop.finish(sim.Done(sim.Edit(shop.Folders[0]+"/cart.ts", "a", "b")))
		d.wantIn(d.awaitNotification("Run finished in shop-api").Body, shop.Title, "2 accepted, 0 held, 1 file changed")
		d.awaitHistory(1, "--outcome", "finished")
	})
}

func TestADeadRunNeedsThePersonUntilItGoesOn(t *testing.T) {
	desktopScenario(t, func(d *desktop) {
		shop := d.openProject("shop-api")
		d.startTray()
		shop.propose("npm test").awaitAccept()
		shop.finish(sim.Failure("The model is overloaded."))
		d.wantIn(d.awaitNotification("Run ended on an error in shop-api").Body, shop.Title, "The model is overloaded.")
		d.awaitIcon(assets.NeedsYou, "1 run ended on an error")
		d.wantIn(d.yesman("status"), "The model is overloaded.")

		shop.server.chat(shop.Folders[0])
		d.awaitIcon(assets.On, "1 of 1 workspace on")
	})
}
