package tray

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/history"
	"yesman/internal/ui/text"
)

var able = agent.Abilities{Accept: true, Stop: true, Send: true}

var now = time.Date(2026, 3, 2, 3, 0, 0, 0, time.UTC)

func modelOf(status api.Status) model {
	return buildModel(View{Status: status, Settings: config.Defaults(), Home: "/home/dev", Now: now}, new(places))
}

func waiting(kinds ...agent.Kind) (pending []api.Pending) {
	for _, kind := range kinds {
		pending = append(pending, api.Pending{Prompt: agent.Prompt{Kind: kind}})
	}
	return pending
}

// wantActions checks what a click on the first item with each label asks for.
func wantActions(t *testing.T, menu []item, want map[string]Action) {
	t.Helper()
	items := flatten(menu)
	for label, action := range want {
		if i := slices.IndexFunc(items, func(it item) bool { return it.label == label }); i < 0 || !cmp.Equal(items[i].action, action) {
			t.Errorf("no %q that asks for %+v in:\n%s", label, action, draw(menu))
		}
	}
}

// draw writes what a person sees: an item a line, with submenus indented.
func draw(items []item) string {
	var out strings.Builder
	for _, it := range items {
		switch {
		case it.hidden:
			continue
		case it.separator:
			out.WriteString("---")
		case it.checked:
			out.WriteString("✓ ")
		}
		out.WriteString(it.label + "\n")
		for line := range strings.Lines(draw(it.children)) {
			out.WriteString("  " + line)
		}
	}
	return out.String()
}

// flatten lists the visible items of every level.
func flatten(items []item) (all []item) {
	for _, it := range items {
		if !it.hidden {
			all = append(append(all, it), flatten(it.children)...)
		}
	}
	return all
}

func TestTheWholeMenu(t *testing.T) {
	got := draw(modelOf(api.Status{
		State: api.NeedsYou, Servers: 1,
		Runs: []api.Run{{Workspace: "/home/dev/code/shop-api", Title: "Fix the cart", State: api.RunWorking, Can: able, Text: "npm test", Started: now.Add(-time.Hour)}},
		Workspaces: []api.Workspace{
			{Name: "scraped-repo", Path: "/srv/scraped-repo", State: api.Paused},
			{Name: "shop-api", Path: "/home/dev/code/shop-api", Accepted: 14, Pending: 1, LastAccepted: "npm test", LastAcceptedAt: now.Add(-150 * time.Second)},
			{Name: "Global", Undo: api.UndoUnavailable, UndoReason: "it has no folder", Unasked: 2, Accepted: 1, LastAccepted: "API_KEY=0123456789abcdef make", LastAcceptedAt: now},
		},
		Pending:  waiting(agent.KindCommand),
		Agents:   []api.TerminalAgent{{Name: agent.Claude, Installed: true}},
		Problems: []string{"The log cannot be written"},
		Quota:    []agent.Quota{{Name: "Gemini", Remaining: new(0.3), Resets: new(now.Add(time.Hour))}, {Name: "Claude"}},
	}).menu)
	const want = `YesMan: 2 of 3 workspaces on · 1 agent working
⚠ 1 command needs you…
✖ The log cannot be written
---
⏸ scraped-repo
  ▶ Resume auto-accept
  Always start paused
  ---
  Undo…
  ---
  /srv/scraped-repo
  0 accepted
▶ shop-api  ⚠
  ⏸ Pause auto-accept
  Pause for 30 minutes
  Pause for 2 hours
  Always start paused
  ---
  Undo…
  ---
  ~/code/shop-api
  14 accepted · last: npm test, 2 min ago
  Working: Fix the cart
    Open…
    Stop
    npm test
    Started 1 h ago
▶ Global
  ⏸ Pause auto-accept
  Pause for 30 minutes
  Pause for 2 hours
  ---
  Undo…
  Undo is unavailable: it has no folder
  ---
  Conversations with no folder
  1 accepted · last: API_KEY=••• make, just now
  2 ran unasked, past the guard
---
Pause all
Away
Away keeps runs going without you
Quota  ▽ low
  Refresh
  ---
  Gemini: 30% left, resets in 1 h  ▽ low
  Claude: unknown
Review and history…
---
Notifications
  ✓ Each command
  Only when needed
  Off
Terminal agents
  Claude Code: Not connected
  ---
  For agents started with “yesman launch”:
  ✓ Ask as usual
  Automatic
  Bypass permissions
  An agent that is not connected runs unguarded
Launch at login
Keep awake while agents work
Settings…
Diagnose…
Quit
`
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestAClickAsksForWhatItsLabelSays(t *testing.T) {
	view := View{LaunchAtLogin: true, Now: now}
	view.Workspaces = []api.Workspace{{Path: "/a b+c"}, {Path: "/b", State: api.Paused}}
	wantActions(t, buildModel(view, new(places)).menu, map[string]Action{
		"⏸ Pause auto-accept":          send(api.Request{Action: api.Pause, Workspace: "/a b+c"}),
		"Pause for 30 minutes":         send(api.Request{Action: api.Pause, Workspace: "/a b+c", For: 30 * time.Minute}),
		"Pause for 2 hours":            send(api.Request{Action: api.Pause, Workspace: "/a b+c", For: 2 * time.Hour}),
		"Always start paused":          send(api.Request{Action: api.SetStartPaused, Workspace: "/a b+c", On: true}),
		"Undo…":                        openPage("#undo=%2Fa%20b%2Bc"),
		"▶ Resume auto-accept":         send(api.Request{Action: api.Resume, Workspace: "/b"}),
		"Pause all":                    send(api.Request{Action: api.PauseAll}),
		"Away":                         send(api.Request{Action: api.SetAway, On: true}),
		"Only when needed":             send(api.Request{Action: api.SetSetting, Key: "notifications", Value: "attention"}),
		"Automatic":                    send(api.Request{Action: api.SetSetting, Key: "launch", Value: "auto"}),
		"Launch at login":              {Verb: DisableLogin},
		"Keep awake while agents work": send(api.Request{Action: api.SetSetting, Key: "keep_awake", Value: "true"}),
	})
}

func TestASwitchThatIsOnOffersToGoOff(t *testing.T) {
	view := View{Now: now}
	view.Settings.StartPaused = true
	view.Away, view.AwayUntil, view.AllPaused = true, now.Add(8*time.Hour), true
	view.Workspaces = []api.Workspace{{Path: "/a", State: api.Paused, PausedUntil: now.Add(30 * time.Minute)}}
	wantActions(t, buildModel(view, new(places)).menu, map[string]Action{
		"Away keeps runs going without you until 11:00": {},
		"Away":                       send(api.Request{Action: api.SetAway}),
		"Always start paused":        send(api.Request{Action: api.SetStartPaused, Workspace: "/a"}),
		"Resume all that were on":    send(api.Request{Action: api.EndPauseAll}),
		"Resumes by itself at 03:30": {},
		"Pause until I resume":       send(api.Request{Action: api.Pause, Workspace: "/a"}),
	})
}

func TestPauseAllAndResumeAllAreOfferedWhereTheyDoSomething(t *testing.T) {
	on, paused := []api.Workspace{{Path: "/a"}}, []api.Workspace{{Path: "/a", State: api.Paused}}
	for name, test := range map[string]struct {
		status        api.Status
		pause, resume bool
	}{
		"nothing open":            {api.Status{}, true, false},
		"all paused":              {api.Status{AllPaused: true, Workspaces: paused}, false, true},
		"paused one by one":       {api.Status{Workspaces: paused}, true, true},
		"resumed after pause all": {api.Status{AllPaused: true, Workspaces: on}, true, true},
	} {
		menu := draw(modelOf(test.status).menu)
		if strings.Contains(menu, "Pause all") != test.pause || strings.Contains(menu, "Resume all") != test.resume {
			t.Errorf("%s:\n%s", name, menu)
		}
	}
}

func TestQuotaMarks(t *testing.T) {
	for remaining, want := range map[float64]string{1: "", 0.4: "", 0.39: "  ▽ low", 0.2: "  ▽ low", 0.19: "  ⚠ very low", 0: "  ⚠ very low"} {
		if got := lowestQuotaMark([]agent.Quota{{}, {Remaining: &remaining}, {Remaining: new(0.9)}}); got != want {
			t.Errorf("%v: got %q, want %q", remaining, got, want)
		}
	}
}

// A label that is not UTF-8, or holds NUL, would end the whole menu.
func TestNoTextFromOutsideCanHarmALabel(t *testing.T) {
	const longestLabel = 120
	pieces := rapid.SampledFrom([]string{"\x00", "\xff", "\n", "\t", "\x1b[2J", "\u202e", "<b>", "é", strings.Repeat("long", 100)})
	rapid.Check(t, func(t *rapid.T) {
		words := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		m := modelOf(api.Status{
			State: api.NeedsYou, Servers: 1,
			Workspaces: []api.Workspace{{Name: words, Path: "/" + words, Accepted: 1, LastAccepted: words, Undo: api.UndoUnavailable, UndoReason: words}},
			Pending:    []api.Pending{{Prompt: agent.Prompt{Text: words}, WorkspaceName: words}},
			Runs: []api.Run{
				{ID: "a", Workspace: "/" + words, State: api.RunStalled, Title: words, Text: words, LastLine: words},
				{ID: "b", Workspace: "/" + words, State: api.RunRetrying, Asked: words, Error: words},
			},
			Unguarded: []history.Record{{Workspace: "/" + words, Text: words, Reason: words}},
			Problems:  []string{words},
			Quota:     []agent.Quota{{Name: words}},
		})
		for _, it := range flatten(m.menu) {
			if !utf8.ValidString(it.label) || strings.ContainsFunc(it.label, text.IsInvisible) || utf8.RuneCountInString(it.label) > longestLabel {
				t.Errorf("label %q", it.label)
			}
		}
		if want := "YesMan: 1 of 1 workspace on. 1 prompt needs you, and 2 more things."; m.tooltip != want {
			t.Errorf("tooltip %q", m.tooltip)
		}
	})
}

// systray can neither insert an item nor change its kind.
func TestAnItemKeepsItsPlaceAndKind(t *testing.T) {
	busy := api.Status{Servers: 1, AllPaused: true, Problems: make([]string, 5), Agents: []api.TerminalAgent{{Name: agent.Codex}}, Quota: make([]agent.Quota, 3)}
	for i := range 2 * poolSize {
		busy.Workspaces = append(busy.Workspaces, api.Workspace{Path: fmt.Sprint("/", i)})
	}
	var compare func(before, after []item)
	compare = func(before, after []item) {
		for i, was := range before {
			if is := after[i]; was.separator != is.separator || was.checkable != is.checkable || (was.children == nil) != (is.children == nil) {
				t.Errorf("%+v became %+v", was, is)
			}
			compare(was.children, after[i].children)
		}
	}
	before, after := modelOf(api.Status{}).menu, modelOf(busy).menu
	if len(before) != len(after) {
		t.Fatalf("the menu grew from %d to %d items, which would land below Quit", len(before), len(after))
	}
	compare(before, after)
}
