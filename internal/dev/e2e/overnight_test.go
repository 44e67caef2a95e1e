package e2e

import (
	"crypto/rand"
	"strings"
	"testing"

	"yesman/lsclient/sim"
)

func TestTheMorningInATerminal(t *testing.T) {
	type report struct {
		RunID        string `json:"run_id"`
		State        string `json:"state"`
		Asked        string `json:"asked"`
		FilesChanged int    `json:"files_changed"`
		Failed       int    `json:"failed"`
		Lost         int    `json:"lost"`
	}
	scenario(t, func(w *world) {
		app := w.startHeadless()
		shop := w.openProject("shop")
		files := map[string]string{"notes.txt": "the only copy", "a.js": "a"}
		shop.writeFiles(files)
		shop.end(sim.Finished)
		shop.server.Write(shop.ID, "Tidy up")
		shop.play(sim.Run{Line: "npm test", Exit: 1}).awaitAccept()
		shop.perform("./tidy", func() { shop.removeFiles("notes.txt") })
		shop.end(sim.Finished, sim.Reply("All tidy."))
		w.awaitHistory(1, "--outcome", "finished")
		shop.server.Write(shop.ID, "Add a cart")
		shop.perform("./generate", func() { shop.writeFiles(map[string]string{"cart.js": "cart"}) })
		w.wantIn(w.yesman("runs", "--since", "8h"), "Finished", "Tidy up", "All tidy.", "Working", "Add a cart")

		app.kill()
		shown := w.yesman("runs", "--since", "8h")
		w.wantIn(shown, "2 accepted, 0 held, 1 failed, 1 file lost, 1 file changed", "notes.txt", "did not see its end", "at least 1 file changed")
		runs := decode[[]report](w, w.yesman("runs", "--since", "8h", "--json"))
		if len(runs) != 2 || runs[0] != (report{runs[0].RunID, "finished", "Tidy up", 1, 1, 1}) || runs[1] != (report{runs[1].RunID, "unfinished", "Add a cart", 1, 0, 0}) {
			w.Fatalf("the runs are %+v", runs)
		}
		w.awaitHistory(runs[0].Failed, "--outcome", "command-failed")

		w.yesman("undo", runs[0].RunID, "--yes")
		if shown := w.yesman("runs", "--since", "8h"); strings.Contains(strings.ToLower(shown), "lost") {
			w.Errorf("a file that is back is still lost:\n%s", shown)
		}
		w.wantIn(w.yesman("runs", "--since", "8h"), "Undo    Used at ")
		w.wantIn(w.yesman("runs", "--since", "8h", "--workspace", "website", "--json"), "[]")
		w.wantIn(w.exits(2, "runs", "--since", "bedtime").stderr, "--since")
	})
}

func TestARunThatWaitsForARetryOutlastsAKill(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		first := w.startHeadless("[away]", "always = true", `retry_after = "1h"`)
		shop.work()
		shop.end(sim.Errored, sim.NetworkDown())
		w.awaitRuns("shop-api retrying")
		w.eventually("the run is kept", func() bool { return strings.Contains(w.ownFiles(), `"resumes"`) })
		first.kill()

		w.startHeadless("[away]", "always = true", `retry_after = "100ms"`)
		w.wantIn(shop.server.awaitMessages(1).Text, "Continue")
		w.awaitRuns("shop-api working")
	})
}

func TestAKillBetweenAnAcceptAndItsReplyLeavesARecord(t *testing.T) {
	scenario(t, func(w *world) {
		first := w.startHeadless()
		shop := w.openProject("shop-api")
		shop.server.SetFaults(sim.Faults{Calls: map[sim.Method]sim.Fault{sim.Interaction: sim.Hang}})
		shop.propose("./deploy")
		shop.server.awaitCalls(sim.Interaction, 1)
		first.kill()
		shop.server.Kill()

		w.startHeadless()
		if got := w.awaitHistory(1, "--outcome", "unconfirmed")[0]; got.Text != "./deploy" || got.Workspace != shop.Folders[0] {
			w.Errorf("the record is %+v", got)
		}
	})
}

func TestAwaySaysThatUndoCoversOnlyAPart(t *testing.T) {
	scenario(t, func(w *world) {
		w.startHeadless("[undo]", `max_size = "1MB"`)
		shop := w.openProject("shop")
		shop.writeFiles(map[string]string{"a.js": "a", "film.mov": noise(3 << 20)})
		shop.perform("./build", func() { shop.writeFiles(map[string]string{"b.js": "b"}) })
		w.eventually("undo is partial", func() bool { return strings.Contains(w.yesman("status", "--json"), `"undo":"partial"`) })
		w.wantIn(w.yesman("away", "on"), "Not covered tonight", "shop: undo is partial")
	})
}

// noise is text that does not compress.
func noise(size int) string {
	content := make([]byte, size)
	_, _ = rand.Read(content) // It never fails.
	return string(content)
}
