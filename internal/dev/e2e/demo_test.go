package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"yesman/internal/platform/paths"
	"yesman/lsclient/sim"
)

func TestTheDemoShowsEachFeatureAndTouchesNothingReal(t *testing.T) {
	scenario(t, func(w *world) {
		genuine := w.openProject("genuine")
		genuine.propose("npm test")
		demo := w.start("demo", "--headless")

		var shown []string
		for _, p := range w.awaitPending(5) {
			shown = append(shown, p.Kind+" "+p.Rule)
		}
		slices.Sort(shown)
		if want := []string{"command delete-outside", "command repeat", "file-edit not-a-command", "plan plan", "question ide-only"}; !slices.Equal(shown, want) {
			w.Errorf("pending are %q, want %q", shown, want)
		}
		demo.awaitOutput("finished  website  Update the dependencies")
		demo.awaitOutput("dead      shop-api  Document the API")
		demo.awaitOutput("stalled   shop-api  npx prisma")
		w.wantIn(demo.output(), "This is a simulation")
		w.wantIn(w.yesman("status"), "simulation")
		w.wantIn(w.yesman("quota"), "57% left")
		w.awaitWorkspaces("scraped-repo paused", "shop-api on", "website on")
		w.yesman("quit")
		demo.awaitCleanExit()

		if calls := genuine.server.Calls(); len(calls) > 0 {
			w.Errorf("another server got %v", calls)
		}
		if files := w.ownFiles(); files != "" {
			w.Errorf("the demo wrote among the user's files:\n%s", files)
		}
		if left, err := os.ReadDir(filepath.Join(w.root, "tmp")); err != nil || len(left) > 0 {
			w.Errorf("the demo left %v behind (error: %v)", left, err)
		}
	})
}

func TestTheDemosRunIsTakenBackWithItsEdits(t *testing.T) {
	scenario(t, func(w *world) {
		demo := w.start("demo", "--headless")
		demo.awaitOutput("finished  website  Set the site up")
		demo.awaitOutput("It overwrote 1 file: .env")
		site := regexp.MustCompile(`throwaway folder (.+)\.\n`).FindStringSubmatch(demo.output())[1]
		secrets, notes := filepath.Join(site, ".env"), filepath.Join(site, "docs", "launch.md")
		if w.read(secrets) != "VITE_API_URL=\n" || w.read(notes) != "" {
			w.Fatal("nothing was lost")
		}
		w.wantIn(w.yesman("checkpoints", "--json"), `"agent":"claude"`, "npm update", "create-vite")
		w.wantIn(w.yesman("diff", "last", "--run", "--workspace", "website"), "docs/launch.md", "src/cart.ts")
		w.yesman("undo", "last", "--run", "--workspace", "website", "--yes")
		w.wantIn(w.read(secrets), "SHOP_API=")
		w.wantIn(w.read(notes), "Coupons")
		w.wantIn(w.read(filepath.Join(site, "package.json")), "vitest run") // The terminal agent's work stays.
		w.eventually("no loss is left", func() bool { return !strings.Contains(w.yesman("status", "--json"), `"no_copy"`) })
		w.yesman("quit")
		demo.awaitCleanExit()
		w.wantIn(w.yesman("checkpoints"), "There are no checkpoints")
	})
}

func TestTheDemoRunsBesideTheApp(t *testing.T) {
	scenario(t, func(w *world) {
		w.startHeadless()
		demo := w.launch("demo", "--headless")
		demo.awaitOutput("accepted  shop-api")
		// The scan that finds this server finds the demo's too, which is older.
		genuine := w.openProject("genuine").propose("echo genuine")
		genuine.awaitAccept()
		genuine.chat.server.awaitCalls(sim.Summaries, 3)
		w.awaitWorkspaces("genuine on")
		w.yesman("quit")
		w.awaitHistory(1)

		hint := regexp.MustCompile(`YESMAN_HOME='(.+)'.* undo last`).FindStringSubmatch(demo.output())
		if hint == nil {
			w.Fatal("the demo does not say how to reach it")
		}
		w.env = append(w.env, paths.HomeVariable+"="+hint[1])
		w.awaitWorkspaces("scraped-repo paused", "shop-api on", "website on")
		w.yesman("quit")
		demo.awaitCleanExit()
	})
}

func TestTheDemosAgentsObeyAStop(t *testing.T) {
	scenario(t, func(w *world) {
		demo := w.start("demo", "--headless")
		demo.awaitOutput("accepted  shop-api  npm test")
		w.yesman("stop", "routine")
		demo.awaitOutput("dead      shop-api  Document the API") // By now it would have asked twice more.
		if output := demo.output(); strings.Contains(output, "npx tsc") || strings.Count(output, "you stopped it") != 1 {
			w.Errorf("the stopped agent went on:\n%s", output)
		}
	})
}

func TestTheDemoEndsByItself(t *testing.T) {
	scenario(t, func(w *world) {
		w.wantIn(w.yesman("demo", "--headless", "--for", "200ms"), "This is a simulation")
	})
}
