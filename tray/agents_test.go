package tray

import (
	"strings"
	"testing"

	"yesman/internal/agent"
	"yesman/internal/api"
)

func TestEachTerminalAgentCanBeConnectedAndDisconnected(t *testing.T) {
	view := View{Now: now, AgentNote: "Wrote ~/.codex/hooks.json. " + strings.Repeat("Then review it. ", 8) + "Done."}
	view.Agents = []api.TerminalAgent{
		{Name: agent.Claude, Installed: true, Connected: true, LastSeen: &now}, {Name: agent.Codex, Installed: true, Connected: true},
		{Name: agent.Gemini, Installed: true}, {Name: agent.Opencode},
	}
	items := agentItems(view)
	wantActions(t, items, map[string]Action{
		"Claude Code: Connected":               send(api.Request{Action: api.RemoveAgent, ID: "claude"}),
		"Codex: Connected, not heard from yet": send(api.Request{Action: api.RemoveAgent, ID: "codex"}),
		"Gemini CLI: Not connected":            send(api.Request{Action: api.ConnectAgent, ID: "gemini"}),
		"opencode: Not installed":              send(api.Request{Action: api.ConnectAgent, ID: "opencode"}),
	})
	if _, note, _ := strings.Cut(draw(items), "ℹ "); strings.Count(note, "\n") != 2 || strings.Join(strings.Fields(note), " ") != view.AgentNote {
		t.Errorf("the note reads %q", note)
	}
}

func TestATerminalAgentsWorkspaceOffersOnlyWhatItCanDo(t *testing.T) {
	menu := draw(modelOf(api.Status{
		State: api.NeedsYou, Serving: true,
		Workspaces: []api.Workspace{{Name: "shop", Path: "/shop", Agents: []agent.Name{agent.Codex}, Undo: api.UndoPartial, UndoReason: "film.mov has no copy"}},
		Runs: []api.Run{
			{ID: "a", Workspace: "/shop", Agent: agent.Codex, State: api.RunDead, Title: "Tidy"},
			{ID: "b", Workspace: "/shop", Agent: agent.Codex, State: api.RunWaiting, Title: "Build", Reason: "Its workspace is paused."},
		},
	}).menu)
	for words, want := range map[string]bool{
		"⏸ Pause auto-accept": true, "Undo is partial: film.mov has no copy": true, "Ended on an error: Tidy (Codex)": true, "Its workspace is paused.": true,
		"Continue": false, "Stop": false, "Quota": false, "Antigravity": false,
	} {
		if strings.Contains(menu, words) != want {
			t.Errorf("has %q: want %t in\n%s", words, want, menu)
		}
	}
}
