package tray

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
)

func TestEachRunOffersWhatFitsItsState(t *testing.T) {
	view := View{Now: now}
	earlier, later := now.Add(-12*time.Minute), now.Add(2*time.Hour)
	view.Runs = []api.Run{
		{ID: "stalled", State: api.RunStalled, Can: able, Title: "Add jq", Text: "sudo apt install jq", LastLine: "[sudo] password for dev:", Since: earlier},
		{ID: "dead", State: api.RunDead, Can: able, Asked: "Fix the cart", Error: "The quota is used up.", Since: earlier, Resumes: later},
		{ID: "retrying", State: api.RunRetrying, Can: able, Error: "503", Resumes: later},
		{ID: "elsewhere", State: api.RunWorking, Workspace: "/other"},
	}
	view.Unguarded = []history.Record{{ID: "step", Text: "git push --force", Reason: "It rewrites a remote branch.", Checkpoint: "c1"}}
	items := runItems(api.Workspace{}, view, new(slots))
	const want = `⚠ Stalled: Add jq
  Open…
  Stop
  sudo apt install jq
  No progress since 02:48
  Last line: [sudo] password for dev:
⚠ Ended on an error: Fix the cart
  Open…
  Continue
  Dismiss
  The quota is used up.
  Ended 12 min ago
  The quota resets at 05:00
Retrying: untitled
  Open…
  Stop
  503
  Away continues it at 05:00
⚠ Ran unguarded: git push --force
  Open…
  Dismiss
  Antigravity ran it without asking
  It rewrites a remote branch.
`
	if got := draw(items); got != want {
		t.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
	wantActions(t, items, map[string]Action{
		"Open…":    openPage("#run=stalled"),
		"Stop":     send(api.Request{Action: api.Stop, ID: "stalled"}),
		"Continue": send(api.Request{Action: api.Continue, ID: "dead"}),
		"Dismiss":  send(api.Request{Action: api.Dismiss, ID: "dead"}),
	})
	wantActions(t, items[3:], map[string]Action{
		"Open…": openPage("#checkpoint=c1"), "Dismiss": send(api.Request{Action: api.Dismiss, ID: "step"}),
	})
}

func TestASeriousLossIsListedInItsWorkspace(t *testing.T) {
	view := View{Now: now}
	view.Losses = []api.Loss{
		{ID: "slight", Files: 1, Paths: []string{"scratch.txt"}},
		{ID: "k", Checkpoint: "k", Serious: true, Agent: agent.Codex, Text: "./clean.sh", Time: now.Add(-time.Hour), Files: 3, NoCopy: 1, Paths: []string{"film.mov", "a", "b"}},
	}
	items := runItems(api.Workspace{}, view, new(slots))
	const want = `⚠ 3 files lost: film.mov, …
  Open…
  Dismiss
  ./clean.sh
  Codex, 1 h ago
  Undo cannot bring back 1 file
`
	if got := draw(items); got != want {
		t.Fatalf("got:\n%s\nwant:\n%s", got, want)
	}
	wantActions(t, items, map[string]Action{"Open…": openPage("#checkpoint=k"), "Dismiss": send(api.Request{Action: api.Dismiss, ID: "k"})})
}

func TestStopNeverMovesToAnotherRun(t *testing.T) {
	var s slots
	view := View{Now: now}
	view.Runs = []api.Run{{ID: "first"}, {ID: "second"}}
	runItems(api.Workspace{}, view, &s)
	view.Runs = []api.Run{{ID: "second", Can: able}, {ID: "third", Can: able}}
	items := runItems(api.Workspace{}, view, &s)
	if len(items) != 3 || !items[0].hidden {
		t.Fatalf("the first run's place was taken:\n%s", draw(items))
	}
	wantActions(t, items[1:2], map[string]Action{"Stop": send(api.Request{Action: api.Stop, ID: "second"})})
}

func TestANightOfUnguardedCommandsFitsTheMenu(t *testing.T) {
	view := View{Now: now}
	for i := range 300 {
		view.Unguarded = append(view.Unguarded, history.Record{ID: fmt.Sprint(i)})
	}
	if menu := draw(runItems(api.Workspace{}, view, new(slots))); strings.Count(menu, "Ran unguarded") != maxWarnings {
		t.Errorf("got:\n%s", menu)
	}
}
