package e2e

import (
	"slices"
	"testing"

	"yesman/lsclient/sim"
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

func TestServesEachGenerationThatStartsLater(t *testing.T) {
	scenario(t, func(w *world) {
		w.startHeadless()
		w.wantIn(w.yesman("status"), "Waiting for an agent.")
		var prompts []prompt
		for name, generation := range map[string]sim.Generation{"app": sim.App, "early": sim.EarlyIDE, "later": sim.LaterIDE} {
			folder := w.project(name)
			s := w.spawn(sim.Options{Generation: generation, Folders: []string{folder}})
			prompts = append(prompts, s.chat(folder).propose("npm test"))
		}
		for _, p := range prompts {
			p.awaitAccept()
		}
		w.awaitWorkspaces("app on", "early on", "later on")
	})
}

func TestLeavesWindsurfAlone(t *testing.T) {
	scenario(t, func(w *world) {
		folder := w.project("surf")
		windsurf := w.spawn(sim.Options{Generation: sim.LaterIDE, Product: "windsurf", Folders: []string{folder}})
		windsurf.chat(folder).propose("npm test")
		shop := w.openProject("shop-api")
		w.startHeadless()
		shop.propose("npm test").awaitAccept()
		w.yesman("doctor")

		w.awaitWorkspaces("shop-api on")
		if calls := windsurf.Calls(); len(calls) > 0 || windsurf.Err() != nil {
			w.Errorf("Windsurf's server got %v (error: %v)", calls, windsurf.Err())
		}
	})
}

func TestAPauseOutlastsItsServer(t *testing.T) {
	scenario(t, func(w *world) {
		shop, _ := w.openTwoProjects()
		w.startHeadless()
		w.awaitWorkspaces("shop-api on", "website on")
		w.yesman("pause", "shop-api")
		shop.server.Kill()
		w.awaitWorkspaces("shop-api paused")

		shop, website := w.openTwoProjects()
		paused := shop.propose("npm test")
		website.propose("npm test").awaitAccept()
		paused.wantUnanswered()
	})
}
