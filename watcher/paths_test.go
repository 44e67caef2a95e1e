package watcher_test

import (
	"path/filepath"
	"strings"
	"testing"

	"yesman/internal/agent/agenttest"
	"yesman/internal/guard"
	"yesman/internal/platform/paths/pathstest"
	"yesman/internal/policy"
)

func TestAWorkspaceThatLinksIntoAPausedFolderIsPaused(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
		root := w.makeFolders("clients/shop")
		clients, shop := filepath.Join(root, "clients"), filepath.Join(root, "shop")
		pathstest.Link(w, filepath.Join(clients, "shop"), shop)
		source.Put(working("a", shop))
		w.wait(soon)
		w.Pause(clients, 0)
		source.Ask("a", agenttest.Command("make"))
		w.wait(soon)
		w.expectAnswered(source)
		w.expectWorkspaces("clients!", "shop!")

		w.Resume(shop)
		w.wait(soon)
		w.expectAnswered(source, "accept make")
	})
}

func TestACommandThatEntersOrWritesAPausedFolderWaits(t *testing.T) {
	for _, line := range []string{
		"cd billing && rm -rf src", "rm -rf billing/src", "cd PAUSED && git commit -am x", "echo x > billing/notes", "rm -rf ../app/billing",
	} {
		t.Run(line, func(t *testing.T) {
			withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
				app := filepath.Join(w.makeFolders("app/billing/src"), "app")
				billing := filepath.Join(app, "billing")
				w.Pause(billing, 0)
				source.Put(working("a", app))
				prompt := agenttest.Command(strings.ReplaceAll(line, "PAUSED", "'"+filepath.ToSlash(billing)+"'"))
				prompt.Shell = "bash"
				source.Ask("a", prompt)
				source.Ask("a", agenttest.Command("mkdir beside"))
				w.wait(soon)
				w.expectAnswered(source, "accept mkdir beside")
				w.expectPending(policy.RulePaused)

				w.Resume(billing)
				w.wait(soon)
				w.expectAnswered(source, "accept mkdir beside", "accept "+prompt.Text)
			})
		})
	}
}

func TestAnyKeyGivesAPromptAnIDOfItsOwn(t *testing.T) {
	for _, keys := range [][]string{{"toolu_01AbCdEf1", "toolu_01AbCdEf2"}, {"0123456789ab", "0123456789ac"}, {"call_1", "call_2"}} {
		t.Run(keys[0], func(t *testing.T) {
			withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
				source.Put(working("a", projectA))
				for _, key := range keys {
					prompt := agenttest.Command(destructive)
					prompt.Key = key
					source.Ask("a", prompt)
				}
				w.wait(soon)
				pending := w.expectPending(guard.DeleteOutside, guard.DeleteOutside)
				w.check(pending[0].ID != pending[1].ID, "both have the id %s", pending[0].ID)
			})
		})
	}
}
