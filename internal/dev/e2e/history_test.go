package e2e

import (
	"strings"
	"testing"
	"time"
)

func TestTheHistoryOutlastsTheApp(t *testing.T) {
	scenario(t, func(w *world) {
		shop, website := w.openTwoProjects()
		app := w.startHeadless()
		shop.propose("npm test").awaitAccept()
		w.awaitHistory(1)
		website.propose(forcePush)
		w.awaitPending(1)
		w.yesman("quit")

		records := w.awaitHistory(2, "--since", "1h")
		accepted, folder := records[0], shop.Folders[0]
		accepted.Time = time.Time{}
		if want := (record{V: 1, Workspace: folder, Conversation: shop.ID, Kind: "command", Text: "npm test", Cwd: folder, Outcome: "accepted", By: "yesman"}); accepted != want {
			w.Errorf("got %+v, want %+v", accepted, want)
		}
		if held := w.awaitHistory(1, "--workspace", "website")[0]; held.Outcome != "held" || held.Rule != "git-remote-history" {
			w.Errorf("got %+v", held)
		}
		w.wantIn(w.yesman("history"), "npm test", "git push --force")
		if strings.Contains(w.ownFiles()+app.output(), password) {
			w.Error("the password was not masked")
		}
	})
}
