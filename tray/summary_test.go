package tray

import (
	"slices"
	"testing"
	"unicode/utf16"

	"yesman/assets"
	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
)

func TestTheTooltipSaysWhatTheIconShows(t *testing.T) {
	on, paused := []api.Workspace{{Path: "/a"}}, []api.Workspace{{Path: "/a", State: api.Paused}}
	prompts := waiting(agent.KindCommand, agent.KindQuestion)
	working, stalled := []api.Run{{State: api.RunWorking}}, []api.Run{{State: api.RunStalled}}
	for _, test := range []struct {
		status  api.Status
		icon    assets.Icon
		tooltip string
	}{
		{api.Status{State: api.NoAntigravity}, assets.NoAntigravity, "Waiting for an agent"},
		{api.Status{State: api.Paused, AllPaused: true}, assets.Paused, "Waiting for an agent, all paused"},
		{api.Status{State: api.On, Servers: 1}, assets.On, "on"},
		{api.Status{State: api.On, Serving: true, Workspaces: on}, assets.On, "1 of 1 workspace on · idle"},
		{api.Status{State: api.Paused, Servers: 1, AllPaused: true}, assets.Paused, "all paused"},
		{api.Status{State: api.On, Servers: 1, Workspaces: on}, assets.On, "1 of 1 workspace on · idle"},
		{api.Status{State: api.On, Servers: 1, Workspaces: on, Runs: working}, assets.On, "1 of 1 workspace on · 1 agent working"},
		{api.Status{State: api.On, Servers: 1, Workspaces: on, Away: true, Retrying: true}, assets.Away, "1 of 1 workspace on · waiting to retry · Away"},
		{api.Status{State: api.Paused, Servers: 1, Workspaces: paused}, assets.Paused, "0 of 1 workspace on, 1 paused"},
		{api.Status{State: api.Paused, Servers: 1, Workspaces: paused, Away: true}, assets.Paused, "0 of 1 workspace on, 1 paused · Away"},
		{api.Status{State: api.NeedsYou, Servers: 1, Workspaces: on, Pending: prompts}, assets.NeedsYou, "1 of 1 workspace on. 2 prompts need you."},
		{api.Status{State: api.NeedsYou, Servers: 1, Pending: waiting(agent.KindPlan), Runs: stalled}, assets.NeedsYou, "on. 1 plan needs you, and 1 more thing."},
		{api.Status{State: api.NeedsYou, Servers: 1, Runs: stalled, Away: true}, assets.NeedsYou, "on · Away. 1 run stalled."},
		{api.Status{State: api.NeedsYou, Servers: 1, Unguarded: make([]history.Record, 2)}, assets.NeedsYou, "on. 2 commands ran unguarded."},
		{api.Status{State: api.NeedsYou, DeadRuns: make([]api.Run, 1)}, assets.NeedsYou, "Waiting for an agent. 1 run ended on an error."},
		{api.Status{State: api.Error, Pending: prompts}, assets.Error, "Prompts are going unanswered. See the menu for the error."},
	} {
		if got := modelOf(test.status); got.icon != test.icon || got.tooltip != "YesMan: "+test.tooltip {
			t.Errorf("got %s, %q; want %s, %q", got.icon, got.tooltip, test.icon, test.tooltip)
		}
	}
}

func TestABusyTooltipFitsOnWindows(t *testing.T) {
	tooltip := modelOf(api.Status{
		State: api.NeedsYou, Simulated: true, Away: true, Servers: 1, Workspaces: make([]api.Workspace, 100),
		Runs: slices.Repeat([]api.Run{{State: api.RunWorking}}, 100), Unguarded: make([]history.Record, 100), DeadRuns: make([]api.Run, 100),
	}).tooltip
	if units := len(utf16.Encode([]rune(tooltip))); units > 127 {
		t.Errorf("%q has %d units", tooltip, units)
	}
}
