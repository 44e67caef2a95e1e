package e2e

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"yesman/lsclient/sim"
)

func TestPauseAndResumeFromTheCommandLine(t *testing.T) {
	scenario(t, func(w *world) {
		shop, website := w.openTwoProjects()
		w.startHeadless()
		w.awaitWorkspaces("shop-api on", "website on")

		w.wantIn(w.try(w.project("website/src"), "pause").stdout, "Paused website.")
		paused := website.propose("npm run build")
		shop.propose("npm test").awaitAccept()
		paused.wantUnanswered()
		w.wantIn(w.yesman("pending"), "Paused workspaces are not looked at.")

		w.wantIn(w.yesman("toggle", "WEBSITE"), "Resumed website.")
		paused.awaitAccept()
		w.wantIn(w.yesman("toggle", "~/code/shop-api"), "Paused shop-api.")
		w.wantIn(w.yesman("toggle", "--all"), "Paused all")
		w.awaitWorkspaces("shop-api paused", "website paused")
		w.wantIn(w.yesman("toggle", "--all"), "Resumed all")
		w.awaitWorkspaces("shop-api on", "website on")
	})
}

func TestPauseAFolderThatIsNotOpen(t *testing.T) {
	scenario(t, func(w *world) {
		shop, _ := w.openTwoProjects()
		w.startHeadless()
		w.awaitWorkspaces("shop-api on", "website on")

		later := w.project("later")
		w.wantIn(w.yesman("pause", later), "which is not open yet")
		shop.server.chat(later).propose("npm test").wantUnanswered()

		w.wantIn(w.yesman("pause", "~/typo"), "which does not exist on this computer")
		w.wantIn(w.yesman("pause", w.project("shop-api/vendor")), "but not the rest of shop-api")
		w.wantIn(w.yesman("pause", "~/code"), "and inside it shop-api, website.")
	})
}

func TestAWrongWorkspaceListsTheCandidates(t *testing.T) {
	scenario(t, func(w *world) {
		first, second := w.project("a-b/api"), w.project("a_b/api")
		w.spawn(sim.Options{Folders: []string{first, second}})
		file := filepath.Join(first, "README.md")
		w.must(os.WriteFile(file, nil, 0o600))
		w.startHeadless()
		w.awaitWorkspaces("a-b/api on", "a_b/api on")

		for message, args := range map[string][]string{
			"could be more than one workspace": {"pause", "api"},
			`no workspace is called "apo"`:     {"pause", "apo"},
			"current folder is in no":          {"pause"},
			"is a file":                        {"pause", file},
			"is neither open nor paused":       {"resume", "~/elsewhere"},
		} {
			w.wantIn(w.exits(1, args...).stderr, message, first, second)
		}
		w.awaitWorkspaces("a-b/api on", "a_b/api on")
	})
}

func TestAPauseEndsByItself(t *testing.T) {
	scenario(t, func(w *world) {
		shop := w.openProject("shop-api")
		w.startHeadless()
		w.awaitWorkspaces("shop-api on")
		for _, target := range []string{"shop-api", "--all"} {
			w.wantIn(w.yesman("pause", target, "--for", "1h"), "The pause ends at")
			if left := time.Until(w.status().Workspaces[0].PausedUntil); left < 55*time.Minute || left > time.Hour {
				w.Errorf("the pause of %s has %s left", target, left)
			}
			paused := shop.propose("npm test")
			paused.wantUnanswered()
			w.yesman("pause", target, "--for", "200ms")
			paused.awaitAccept()
			w.awaitState("on")
		}
	})
}
