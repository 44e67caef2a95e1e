package e2e

import (
	"strings"
	"testing"
)

func TestASecondInstanceGivesWay(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		w.startHeadless()
		w.wantIn(w.exits(1, "run", "--headless").stderr, "already running")
		shop.propose("npm test").awaitAccept()
		w.awaitWorkspaces("shop-api on")
	})
}

func TestStartsAfterAKillWithEveryWorkspaceOn(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		app := w.startHeadless()
		w.yesman("pause", shop.Folders[0])
		waiting := shop.propose("npm test")
		app.kill()
		w.wantIn(w.exits(3, "status").stderr, "not running")

		w.startHeadless()
		waiting.awaitAccept()
	})
}

func TestTheWelcomeIsPrintedOnce(t *testing.T) {
	scenario(t, func(w *world) {
		const welcome = "YesMan accepts Antigravity's terminal commands"
		first := w.startHeadless()
		first.awaitOutput(welcome)
		w.wantIn(first.output(), "The guard is on", "Prompts other than commands wait", "To pause")
		w.eventually("the welcome is noted", func() bool { return strings.Contains(w.ownFiles(), "welcomed") })
		w.yesman("quit")

		second := w.startHeadless()
		w.yesman("quit")
		second.awaitCleanExit()
		if strings.Contains(second.output(), welcome) {
			w.Error("the welcome came again")
		}
	})
}
