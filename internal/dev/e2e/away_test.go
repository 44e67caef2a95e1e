package e2e

import (
	"strings"
	"testing"
	"time"

	"yesman/lsclient/sim"
)

// startAway starts the app with these [away] settings and quick retries, and switches Away on.
func (w *world) startAway(settings ...string) (*app, phone) {
	w.Helper()
	phone := w.newPhone()
	app := w.startHeadless(append([]string{phone.setting, "[away]", `retry_after = "100ms"`}, settings...)...)
	w.wantIn(w.yesman("away"), "Away is off.")
	w.wantIn(w.yesman("away", "on"), "Away is on. YesMan will ")
	return app, phone
}

// work waits until YesMan has seen the run at work, which a retry needs.
func (c *chat) work() { c.server.w.awaitRuns(c.ID + " working") }

func TestAwayRetriesAndThenGivesUp(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		app, phone := w.startAway("retries = 2")
		for retry := range 2 {
			shop.work()
			shop.end(sim.Errored, sim.NoCapacity())
			w.wantIn(shop.server.awaitMessages(retry+1).Text, "Continue")
		}
		shop.work()
		phone.await()

		shop.end(sim.Errored, sim.NoCapacity())
		phone.await("dead")
		w.awaitRuns("shop-api dead")
		shop.server.wantNoMoreMessages(2)
		if got := w.awaitHistory(2, "--outcome", "sent")[0]; got.Kind != "message" || got.By != "yesman" {
			w.Errorf("the record is %+v", got)
		}
		w.yesman("away", "off")
		app.awaitOutput("away-ended")
	})
}

func TestAwayWaitsForAQuotaOnlyIfItResetsSoon(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		_, phone := w.startAway()
		shop.work()
		shop.end(sim.Errored, sim.QuotaReached(4*time.Hour))
		w.awaitRuns("shop-api retrying")
		w.wantIn(w.yesman("runs"), "goes on at")
		w.awaitState("on")
		phone.await()

		shop.server.Write(shop.ID, "Try the other model.")
		shop.work()
		shop.end(sim.Errored, sim.QuotaReached(72*time.Hour))
		phone.await("dead")
		w.wantIn(w.yesman("runs"), "ended on an error", "the quota resets at")
		shop.server.wantNoMoreMessages(0)
	})
}

func TestAwaySettlesPlansQuestionsAndHolds(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		_, phone := w.startAway(`reject_after = "1s"`)
		shop.work()
		shop.end(sim.Finished, sim.App.Plan("Split the cart"))
		if got := shop.server.awaitMessages(1); got.Approves != sim.PlanURI {
			w.Errorf("the message is %+v", got)
		}
		question := shop.ask(sim.Choice("Drop the old table?", false, "Yes", "No"))
		w.wantIn(strings.Join(question.awaitAnswer().Replies, "\n"), "safest")
		if shop.propose(discard).awaitAnswer().Accept {
			w.Error("a held command was accepted")
		}
		shop.end(sim.Finished, sim.Reply("Done."))
		w.awaitHistory(1, "--outcome", "finished")
		w.awaitState("on")
		phone.await()
	})
}

func TestAwaySendsNothingAfterAStopOrIntoAPause(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		_, phone := w.startAway()
		shop.work()
		shop.end(sim.Cancelled, sim.NoCapacity())
		w.awaitRuns()

		shop.server.Write(shop.ID, "Go on.")
		shop.work()
		w.yesman("pause", "shop-api")
		shop.end(sim.Errored, sim.NoCapacity())
		shop.server.wantNoMoreMessages(0)
		phone.await()
	})
}

func TestAwayEndsByItself(t *testing.T) {
	scenario(t, func(w *world) {
		app, _ := w.startAway()
		w.wantIn(w.yesman("away", "on", "--for", "8h"), "Away is on until ")
		if !w.status().Away {
			w.Error("the status says that Away is off")
		}
		w.yesman("away", "on", "--for", "200ms")
		app.awaitOutput("away-ended")
		w.wantIn(w.yesman("away"), "Away is off.")
	})
}
