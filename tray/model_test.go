package tray

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"yesman/assets"
	"yesman/internal/config"
	"yesman/internal/display"
	"yesman/internal/launch"
	"yesman/lsclient"
	"yesman/watcher"
)

var now = time.Date(2026, 3, 2, 3, 0, 0, 0, time.UTC)

func modelOf(snapshot watcher.Snapshot) model {
	return buildModel(View{Snapshot: snapshot, Settings: config.Defaults(), Home: "/home/dev", Now: now}, new(slots))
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
	got := draw(modelOf(watcher.Snapshot{
		Servers: 1,
		Workspaces: []watcher.Workspace{
			{Name: "scraped-repo", Path: "/srv/scraped-repo", Paused: true},
			{Name: "shop-api", Path: "/home/dev/code/shop-api", Accepted: 14, Pending: 1, LastAccepted: "npm test", LastAcceptedAt: now.Add(-150 * time.Second)},
			{Name: watcher.GlobalName, Accepted: 1, LastAccepted: "API_KEY=0123456789abcdef make", LastAcceptedAt: now},
		},
		Pending:  []watcher.Pending{{Kind: lsclient.KindCommand}},
		Problems: []watcher.Problem{{Text: "The log cannot be written"}},
		Quota:    []lsclient.Quota{{Name: "Gemini", Remaining: new(0.3), Resets: new(now.Add(time.Hour))}, {Name: "Claude"}},
	}).menu)
	const want = `YesMan: 2 of 3 workspaces on
⚠ 1 command needs you…
✖ The log cannot be written
---
⏸ scraped-repo
  ▶ Resume auto-accept
  ---
  /srv/scraped-repo
  0 accepted
▶ shop-api  ⚠
  ⏸ Pause auto-accept
  ---
  ~/code/shop-api
  14 accepted · last: npm test, 2 min ago
▶ Global
  ⏸ Pause auto-accept
  ---
  Conversations with no folder
  1 accepted · last: API_KEY=••• make, just now
---
Pause all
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
  ✓ Ask as usual
  Automatic
  Bypass permissions (unguarded)
  ---
  For agents started with “yesman launch”
  The guard does not cover these agents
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

func TestTheTooltipSaysWhatTheIconShows(t *testing.T) {
	on, paused := []watcher.Workspace{{Path: "/a"}}, []watcher.Workspace{{Path: "/a", Paused: true}}
	prompts := []watcher.Pending{{Kind: lsclient.KindCommand}, {Kind: lsclient.KindQuestion}}
	for _, test := range []struct {
		snapshot watcher.Snapshot
		icon     assets.Icon
		tooltip  string
	}{
		{watcher.Snapshot{}, assets.NoAntigravity, "Waiting for Antigravity"},
		{watcher.Snapshot{AllPaused: true}, assets.Paused, "Waiting for Antigravity, all paused"},
		{watcher.Snapshot{Servers: 1}, assets.On, "on"},
		{watcher.Snapshot{Servers: 1, AllPaused: true}, assets.Paused, "all paused"},
		{watcher.Snapshot{Servers: 1, Workspaces: on}, assets.On, "1 of 1 workspace on"},
		{watcher.Snapshot{Servers: 1, Workspaces: paused}, assets.Paused, "0 of 1 workspace on, 1 paused"},
		{watcher.Snapshot{Servers: 1, Workspaces: on, Pending: prompts}, assets.NeedsYou, "1 of 1 workspace on. 2 prompts need you."},
		{watcher.Snapshot{DeadRuns: make([]watcher.DeadRun, 1)}, assets.NeedsYou, "Waiting for Antigravity. 1 run ended on an error."},
		{watcher.Snapshot{Pending: prompts, Problems: []watcher.Problem{{Blocking: true}}}, assets.Error, "cannot answer Antigravity. See the menu for the error."},
	} {
		if got := modelOf(test.snapshot); got.icon != test.icon || got.tooltip != "YesMan: "+test.tooltip {
			t.Errorf("got %s, %q; want %s, %q", got.icon, got.tooltip, test.icon, test.tooltip)
		}
	}
}

func TestAClickAsksForWhatItsLabelSays(t *testing.T) {
	view := View{LaunchAtLogin: true, Now: now}
	view.Workspaces = []watcher.Workspace{{Path: "/a"}, {Path: "/b", Paused: true}}
	items := flatten(buildModel(view, new(slots)).menu)
	for label, want := range map[string]Action{
		"⏸ Pause auto-accept":          {Verb: SetPaused, On: true, Workspace: "/a"},
		"▶ Resume auto-accept":         {Verb: SetPaused, Workspace: "/b"},
		"Pause all":                    {Verb: SetAllPaused, On: true},
		"Only when needed":             {Verb: SetNotifications, Notifications: config.NotifyAttention},
		"Automatic":                    {Verb: SetLaunch, Launch: launch.Auto},
		"Launch at login":              {Verb: SetLaunchAtLogin},
		"Keep awake while agents work": {Verb: SetKeepAwake, On: true},
	} {
		if i := slices.IndexFunc(items, func(it item) bool { return it.label == label }); i < 0 || items[i].action != want {
			t.Errorf("no %q that asks for %+v", label, want)
		}
	}
}

func TestPauseAllAndResumeAllAreOfferedWhereTheyDoSomething(t *testing.T) {
	on, paused := []watcher.Workspace{{Path: "/a"}}, []watcher.Workspace{{Path: "/a", Paused: true}}
	for name, test := range map[string]struct {
		snapshot      watcher.Snapshot
		pause, resume bool
	}{
		"nothing open":            {watcher.Snapshot{}, true, false},
		"all paused":              {watcher.Snapshot{AllPaused: true, Workspaces: paused}, false, true},
		"paused one by one":       {watcher.Snapshot{Workspaces: paused}, true, true},
		"resumed after pause all": {watcher.Snapshot{AllPaused: true, Workspaces: on}, true, true},
	} {
		menu := draw(modelOf(test.snapshot).menu)
		if strings.Contains(menu, "Pause all") != test.pause || strings.Contains(menu, "Resume all") != test.resume {
			t.Errorf("%s:\n%s", name, menu)
		}
	}
}

func TestQuotaMarks(t *testing.T) {
	for remaining, want := range map[float64]string{1: "", 0.4: "", 0.39: "  ▽ low", 0.2: "  ▽ low", 0.19: "  ⚠ very low", 0: "  ⚠ very low"} {
		if got := lowestQuotaMark([]lsclient.Quota{{}, {Remaining: &remaining}, {Remaining: new(0.9)}}); got != want {
			t.Errorf("%v: got %q, want %q", remaining, got, want)
		}
	}
}

// A label that is not UTF-8, or holds NUL, would end the whole menu.
func TestNoTextFromOutsideCanHarmALabel(t *testing.T) {
	const longestLabel = 120
	pieces := rapid.SampledFrom([]string{"\x00", "\xff", "\n", "\t", "\x1b[2J", "\u202e", "<b>", "é", strings.Repeat("long", 100)})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(pieces).Draw(t, "text"), "")
		m := modelOf(watcher.Snapshot{
			Servers:    1,
			Workspaces: []watcher.Workspace{{Name: text, Path: "/" + text, Accepted: 1, LastAccepted: text}},
			Pending:    []watcher.Pending{{Text: text, WorkspaceName: text}},
			Problems:   []watcher.Problem{{Text: text}},
			Quota:      []lsclient.Quota{{Name: text}},
		})
		for _, it := range flatten(m.menu) {
			if !utf8.ValidString(it.label) || strings.ContainsFunc(it.label, display.IsInvisible) || utf8.RuneCountInString(it.label) > longestLabel {
				t.Errorf("label %q", it.label)
			}
		}
		if want := "YesMan: 1 of 1 workspace on. 1 prompt needs you."; m.tooltip != want {
			t.Errorf("tooltip %q", m.tooltip)
		}
	})
}

// systray can neither insert an item nor change its kind.
func TestAnItemKeepsItsPlaceAndKind(t *testing.T) {
	busy := watcher.Snapshot{Servers: 1, AllPaused: true, Problems: make([]watcher.Problem, 5), Quota: make([]lsclient.Quota, 3)}
	for i := range 2 * poolSize {
		busy.Workspaces = append(busy.Workspaces, watcher.Workspace{Path: fmt.Sprint("/", i)})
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
	before, after := modelOf(watcher.Snapshot{}).menu, modelOf(busy).menu
	if len(before) != len(after) {
		t.Fatalf("the menu grew from %d to %d items, which would land below Quit", len(before), len(after))
	}
	compare(before, after)
}
