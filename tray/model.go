// Package tray shows YesMan in the system tray. model.go turns a [View] into a
// menu without touching the desktop, and systray.go draws that. A click only
// sends an [Action].
package tray

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"yesman/assets"
	"yesman/internal/config"
	"yesman/internal/display"
	"yesman/internal/folder"
	"yesman/internal/launch"
	"yesman/lsclient"
	"yesman/watcher"
)

const (
	maxNameLength    = 40
	maxCommandLength = 40
	maxLineLength    = 80
	problemLines     = 2
)

// View is all that the tray shows.
type View struct {
	watcher.Snapshot
	Settings      config.Settings
	LaunchAtLogin bool
	Simulated     bool
	Home          string
	Now           time.Time
}

// Verb is what a click asks for.
type Verb int

// The verbs.
const (
	Nothing Verb = iota
	SetPaused
	SetAllPaused
	Review
	RefreshQuota
	SetNotifications
	SetLaunch
	SetLaunchAtLogin
	SetKeepAwake
	EditSettings
	Diagnose
	Quit
)

// Action is a request. It names the state that it wants rather than toggling,
// so a click on a menu that is out of date does what its label said.
type Action struct {
	Verb          Verb
	On            bool
	Workspace     string // a path
	Notifications config.Notifications
	Launch        launch.Mode
}

// item is one line of the menu. It is disabled if it has neither action nor children.
type item struct {
	label              string
	separator, hidden  bool
	checkable, checked bool
	action             Action
	children           []item
}

// model is the icon, its tooltip and its menu. From one model to the next an
// item keeps its place, and new ones are only appended: systray cannot insert.
type model struct {
	icon    assets.Icon
	tooltip string
	menu    []item
}

var (
	separator = item{separator: true}
	icons     = map[watcher.State]assets.Icon{
		watcher.NoAntigravity: assets.NoAntigravity, watcher.On: assets.On, watcher.Paused: assets.Paused,
		watcher.NeedsYou: assets.NeedsYou, watcher.Error: assets.Error,
	}
)

func checkbox(label string, checked bool, action Action) item {
	return item{label: label, checkable: true, checked: checked, action: action}
}

func buildModel(view View, slots *slots) model {
	needs := needsLine(view.Snapshot)
	noneOn := countOn(view.Workspaces) == 0
	menu := slices.Concat(
		[]item{{label: headline(view)}, {label: "⚠ " + needs + "…", hidden: needs == "", action: Action{Verb: Review}}},
		problemItems(view.Problems),
		[]item{separator, {label: "No workspace is open", hidden: len(view.Workspaces) > 0}},
		workspaceItems(view, slots),
		[]item{
			separator,
			{label: "Pause all", hidden: view.AllPaused && noneOn, action: Action{Verb: SetAllPaused, On: true}},
			{label: "Resume all", hidden: !view.AllPaused && (!noneOn || len(view.Workspaces) == 0), action: Action{Verb: SetAllPaused}},
			{label: "Quota" + lowestQuotaMark(view.Quota), children: quotaItems(view)},
			{label: "Review and history…", action: Action{Verb: Review}},
			separator,
		},
		settingsItems(view),
	)
	return model{icon: icons[view.State()], tooltip: tooltip(view, needs), menu: menu}
}

func countOn(workspaces []watcher.Workspace) (count int) {
	for _, w := range workspaces {
		if !w.Paused {
			count++
		}
	}
	return count
}

func headline(view View) string {
	name := "YesMan: "
	if view.Simulated {
		name = "YesMan (simulation): "
	}
	switch {
	case view.State() == watcher.Error:
		return name + "cannot answer Antigravity"
	case view.Servers == 0 && view.AllPaused:
		return name + "Waiting for Antigravity, all paused"
	case view.Servers == 0:
		return name + "Waiting for Antigravity"
	case len(view.Workspaces) == 0 && view.AllPaused:
		return name + "all paused"
	case len(view.Workspaces) == 0:
		return name + "on"
	}
	return fmt.Sprintf("%s%d of %s on", name, countOn(view.Workspaces), display.Count(len(view.Workspaces), "workspace"))
}

// tooltip holds no text from outside, as some panels read it as markup.
func tooltip(view View, needs string) string {
	switch view.State() {
	case watcher.Error:
		return headline(view) + ". See the menu for the error."
	case watcher.NeedsYou:
		return headline(view) + ". " + needs + "."
	case watcher.Paused:
		if paused := len(view.Workspaces) - countOn(view.Workspaces); paused > 0 {
			return fmt.Sprintf("%s, %d paused", headline(view), paused)
		}
	}
	return headline(view)
}

func needsLine(s watcher.Snapshot) string {
	noun := "command"
	if slices.ContainsFunc(s.Pending, func(p watcher.Pending) bool { return p.Kind != lsclient.KindCommand }) {
		noun = "prompt"
	}
	switch {
	case len(s.Pending) == 1:
		return "1 " + noun + " needs you"
	case len(s.Pending) > 1:
		return display.Count(len(s.Pending), noun) + " need you"
	case len(s.DeadRuns) > 0:
		return display.Count(len(s.DeadRuns), "run") + " ended on an error"
	}
	return ""
}

func problemItems(problems []watcher.Problem) []item {
	items := make([]item, problemLines)
	for i := range items {
		items[i] = item{hidden: true}
		if i < len(problems) {
			items[i] = item{label: "✖ " + display.MaskedLine(problems[i].Text, maxLineLength), action: Action{Verb: Diagnose}}
		}
	}
	return items
}

func workspaceItems(view View, slots *slots) []item {
	var items []item
	overflow := false
	for i, w := range slots.place(view.Workspaces, view.Now) {
		items = append(items, workspaceItem(w, view))
		overflow = overflow || w != nil && i >= poolSize
	}
	return append(items[:poolSize:poolSize], item{label: "More workspaces", hidden: !overflow, children: items[poolSize:]})
}

func workspaceItem(w *watcher.Workspace, view View) item {
	if w == nil {
		return item{hidden: true, children: []item{{}, separator, {}, {}}}
	}
	label, toggle := "▶ ", "⏸ Pause auto-accept"
	if w.Paused {
		label, toggle = "⏸ ", "▶ Resume auto-accept"
	}
	label += display.Line(w.Name, maxNameLength)
	if w.Pending > 0 || slices.ContainsFunc(view.DeadRuns, func(run watcher.DeadRun) bool { return run.Workspace == w.Path }) {
		label += "  ⚠"
	}
	activity := fmt.Sprintf("%d accepted", w.Accepted)
	if w.Accepted > 0 {
		activity += " · last: " + display.MaskedLine(w.LastAccepted, maxCommandLength) + ", " + ago(view.Now.Sub(w.LastAcceptedAt))
	}
	return item{label: label, children: []item{
		{label: toggle, action: Action{Verb: SetPaused, On: !w.Paused, Workspace: w.Path}},
		separator,
		{label: display.Line(cmp.Or(folder.Abbreviate(w.Path, view.Home), "Conversations with no folder"), maxLineLength)},
		{label: activity},
	}}
}

// ago leaves out seconds, which would redraw an open menu again and again.
func ago(d time.Duration) string {
	if d < time.Minute {
		return "just now"
	}
	return display.Duration(d) + " ago"
}

func settingsItems(view View) []item {
	notifications := func(label string, value config.Notifications) item {
		return checkbox(label, view.Settings.Notifications == value, Action{Verb: SetNotifications, Notifications: value})
	}
	agents := func(label string, mode launch.Mode) item {
		return checkbox(label, view.Settings.Launch == mode, Action{Verb: SetLaunch, Launch: mode})
	}
	return []item{
		{label: "Notifications", children: []item{
			notifications("Each command", config.NotifyEach),
			notifications("Only when needed", config.NotifyAttention),
			notifications("Off", config.NotifyOff),
		}},
		{label: "Terminal agents", children: []item{
			agents("Ask as usual", launch.Off),
			agents("Automatic", launch.Auto),
			agents("Bypass permissions (unguarded)", launch.Bypass),
			separator,
			{label: "For agents started with “yesman launch”"},
			{label: "The guard does not cover these agents"},
		}},
		checkbox("Launch at login", view.LaunchAtLogin, Action{Verb: SetLaunchAtLogin, On: !view.LaunchAtLogin}),
		checkbox("Keep awake while agents work", view.Settings.KeepAwake, Action{Verb: SetKeepAwake, On: !view.Settings.KeepAwake}),
		{label: "Settings…", action: Action{Verb: EditSettings}},
		{label: "Diagnose…", action: Action{Verb: Diagnose}},
		{label: "Quit", action: Action{Verb: Quit}},
	}
}
