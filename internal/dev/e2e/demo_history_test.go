package e2e

import "testing"

func TestTheHistoryIsTheDemosWhileItRuns(t *testing.T) {
	scenario(t, func(w *world) {
		demo := w.start("demo", "--headless")
		w.eventually("the demo's history has an accept", func() bool { return w.yesman("history", "--json", "--outcome", "accepted") != "" })
		w.wantIn(w.exits(0, "history").stderr, "the demo's history")
		w.yesman("quit")
		demo.awaitCleanExit()
		if got := w.exits(0, "history"); got.stdout != "The history is empty.\n" || got.stderr != "" {
			w.Errorf("after the demo: %+v", got)
		}
	})
}
