package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
	"yesman/lsclient/sim/recorded"
)

func TestAcceptsTheRecordedPromptsOfEveryGeneration(t *testing.T) {
	scenario(t, func(w *world) {
		w.startHeadless("[accept]", "file_edits = true", "mcp = true")
		// The early IDE asks in a kind of its own, of which there is no recording.
		early := recorded.Step("steps/run_command_waiting")
		early.RequestedInteraction = sim.EarlyIDE.Command("", "").GetRequestedInteraction()
		var prompts, askedByRule []prompt
		for name, generation := range map[string]sim.Generation{
			"early": sim.EarlyIDE, "later": sim.LaterIDE, "app": sim.App, "hub": sim.Hub, "terminal": sim.Terminal,
		} {
			steps := []*lspb.Step{recorded.Step("steps/run_command_waiting")}
			if generation == sim.EarlyIDE {
				steps[0] = early
			} else if generation != sim.LaterIDE {
				for _, name := range []string{"command_generic_done", "command_rejected", "command_background_failed", "edit_generic_done", "edit_done"} {
					steps = append(steps, recorded.Waiting("agy15/"+name))
				}
			}
			folder := w.project(name)
			c := w.spawn(sim.Options{Generation: generation, Folders: []string{folder}}).chat(folder)
			// The recorded edits are in /fixture, which need not exist. On Windows that is on the workspace's drive.
			c.Folders = append(c.Folders, filepath.VolumeName(folder)+filepath.FromSlash("/fixture"))
			c.server.Put(c.Conversation)
			for _, step := range steps {
				prompts = append(prompts, c.ask(step))
			}
			if len(steps) > 1 {
				askedByRule = append(askedByRule, c.ask(recorded.Waiting("agy15/mcp_generic_done")))
			}
		}
		for _, p := range prompts {
			p.awaitAccept()
		}
		// The recorded MCP call was raised by an Ask rule of the person's own.
		for _, held := range w.awaitPending(len(askedByRule)) {
			w.wantIn(held.Rule, "ide-ask-rule")
			w.yesman("accept", held.ID)
		}
		for _, p := range askedByRule {
			p.awaitAccept()
		}
	})
}

func TestLeavesTheRecordedGrantAndMCPCallToThePerson(t *testing.T) {
	scenario(t, func(w *world) {
		w.startHeadless("[accept]", "file_reads = true")
		folder := w.project("shop-api")
		c := w.spawn(sim.Options{Generation: sim.Hub, Folders: []string{folder}}).chat(folder)
		grant := recorded.Waiting("agy15/ask_permission_done")
		grant.RequestedInteraction = sim.Permission("read_file", "/fixture/config.json").GetRequestedInteraction()
		prompts := []prompt{c.ask(grant), c.ask(sim.Grant("command", "git")), c.ask(recorded.Waiting("agy15/mcp_generic_done"))}
		w.awaitPending(3)
		listed := w.yesman("pending", "--json")
		w.wantIn(listed, "standing permission for read_file(/fixture/config.json)", "standing permission for command(git)", "asked158")
		if strings.Count(listed, `"answerable":false`)+strings.Count(listed, `"answerable": false`) != 2 {
			w.Errorf("a grant can be answered:\n%s", listed)
		}
		prompts[0].wantUnanswered()
		if answers := c.server.Answers(0, 0); len(answers) > 0 {
			w.Errorf("the answers are %+v", answers)
		}
	})
}
