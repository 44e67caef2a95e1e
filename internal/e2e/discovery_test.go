package e2e

import (
	"slices"
	"testing"
)

func TestAcceptsFromASeparateServer(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		alreadyWaiting := shop.propose("npm test")
		app := w.startHeadless()
		alreadyWaiting.awaitAccept()
		shop.propose("git status").awaitAccept()

		app.awaitOutput("git status")
		w.wantIn(app.output(), "accepted  shop-api  npm test")
		want := []workspace{{Name: "shop-api", Path: shop.Folders[0], State: "on", Accepted: 2}}
		if got := w.status(); !slices.Equal(got.Workspaces, want) || len(got.Problems) > 0 {
			w.Errorf("status %+v, want %+v and no problem", got, want)
		}
		w.yesman("quit")
		app.awaitCleanExit()
	})
}
