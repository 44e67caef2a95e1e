package e2e

import (
	"os"
	"path/filepath"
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
		const welcome = "It now accepts Antigravity's commands"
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

func TestTheStateFolderIsDeletedUnderTheApp(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		w.startHeadless()
		shop.propose("npm ci").awaitAccept()
		w.awaitHistory(1, "--outcome", "accepted")

		entries, err := os.ReadDir(w.dirs.State)
		w.must(err)
		for _, entry := range entries {
			if path := filepath.Join(w.dirs.State, entry.Name()); path != w.dirs.ConfigFile() {
				_ = os.RemoveAll(path) // Windows keeps the lock, which is in use.
			}
		}
		w.wantIn(w.exits(1, "run", "--headless").stderr, "already running")
		w.wantIn(w.yesman("pause", "--all"), "Paused all")
		paused := shop.propose("npm test")
		paused.wantUnanswered()

		w.yesman("resume", "--all")
		paused.awaitAccept()
		if text := w.awaitHistory(1, "--outcome", "accepted")[0].Text; text != "npm test" {
			w.Errorf("the new history has %q", text)
		}
		w.eventually("the log goes on", func() bool { return strings.Contains(w.read(w.dirs.LogFile()), "npm test") })
		w.awaitNoProblem()
	})
}

func TestQuitCanKeepThePauses(t *testing.T) {
	scenario(t, func(w *world) {
		shop, website := w.openTwoProjects()
		w.startHeadless()
		w.yesman("pause", website.Folders[0])
		paused := website.propose("npm run build")
		w.yesman("quit", "--keep-pauses")

		w.startHeadless()
		shop.propose("npm test").awaitAccept()
		paused.wantUnanswered()
		w.yesman("quit")

		w.startHeadless()
		paused.awaitAccept()
	})
}

func TestStatusFollowsTheAppToItsEnd(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		running := w.startHeadless()
		text, asJSON := w.launch("status", "--follow"), w.launch("status", "--follow", "--json")
		text.awaitOutput("on, ")
		shop.propose(forcePush)
		text.awaitOutput("needs-you, 1 pending")
		asJSON.awaitOutput(`{"state":"needs-you"`)

		running.kill()
		for _, follower := range []*app{text, asJSON} {
			w.eventually("the follower ends", follower.hasEnded)
			w.wantIn(follower.output(), "not-running", "YesMan has ended")
			if status := follower.command.ProcessState.ExitCode(); status != 3 || strings.Contains(follower.output(), password) {
				w.Errorf("exit status %d after:\n%s", status, follower.output())
			}
		}
	})
}
