package tray

import (
	"slices"
	"strconv"

	"yesman/assets"
	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

const problemLines = 3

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

var separator = item{separator: true}

// line is a text that cannot be clicked. An empty one is hidden.
func line(label string) item { return item{label: label, hidden: label == ""} }

func checkbox(label string, checked bool, action Action) item {
	return item{label: label, checkable: true, checked: checked, action: action}
}

func (it item) onlyIf(shown bool) item {
	it.hidden = !shown
	return it
}

func buildModel(view View, places *places) model {
	needs := wording.Needs(view.Status)
	menu := slices.Concat(
		[]item{line(headline(view)), item{label: "⚠ " + needs + "…", action: openPage("")}.onlyIf(needs != "")},
		problemItems(view),
		[]item{separator, line("No workspace is open").onlyIf(len(view.Workspaces) == 0)},
		workspaceItems(view, places),
		[]item{separator},
		switchItems(view),
		[]item{
			item{label: "Quota" + lowestQuotaMark(view.Quota), children: quotaItems(view)}.onlyIf(mayHaveQuota(view.Status)),
			{label: "Review and history…", action: openPage("")},
			separator,
		},
		settingsItems(view),
	)
	return model{icon: icon(view.Status), tooltip: tooltip(view, needs), menu: menu}
}

func problemItems(view View) []item {
	items := make([]item, problemLines)
	for i := range items {
		items[i] = item{hidden: true}
		if i < len(view.Problems) {
			items[i] = item{label: "✖ " + text.MaskedLine(view.Problems[i], maxLineLength), action: Action{Verb: Diagnose}}
		}
	}
	more := len(view.Problems) - problemLines
	items = append(items, item{label: "✖ " + text.Count(more, "more problem") + "…", action: openPage("")}.onlyIf(more > 0))
	// A notification says this too, but there may be nothing to show one.
	return append(items, line("✖ "+text.MaskedLine(view.Failure, maxLineLength)).onlyIf(view.Failure != ""))
}

// switchItems are the switches that cover every workspace.
func switchItems(view View) []item {
	noneOn := countOn(view.Workspaces) == 0
	away := "Away keeps runs going without you"
	if view.Away && !view.AwayUntil.IsZero() {
		away += " until " + text.Clock(view.AwayUntil, view.Now)
	}
	return []item{
		item{label: "Pause all", action: send(api.Request{Action: api.PauseAll})}.onlyIf(!view.AllPaused || !noneOn),
		// A folder that was paused before "Pause all" may be one that the person does not trust.
		item{label: "Resume all that were on", action: send(api.Request{Action: api.EndPauseAll})}.onlyIf(view.AllPaused),
		item{label: "Resume all", action: send(api.Request{Action: api.ResumeAll})}.onlyIf(!view.AllPaused && noneOn && len(view.Workspaces) > 0),
		checkbox("Away", view.Away, send(api.Request{Action: api.SetAway, On: !view.Away})),
		line(away),
	}
}

func settingsItems(view View) []item {
	notifications := func(label string, value config.Notifications) item {
		return checkbox(label, view.Settings.Notifications == value, setSetting("notifications", string(value)))
	}
	login := EnableLogin
	if view.LaunchAtLogin {
		login = DisableLogin
	}
	return []item{
		{label: "Notifications", children: []item{
			notifications("Each command", config.NotifyEach),
			notifications("Only when needed", config.NotifyAttention),
			notifications("Off", config.NotifyOff),
		}},
		{label: "Terminal agents", children: agentItems(view)},
		checkbox("Launch at login", view.LaunchAtLogin, Action{Verb: login}),
		checkbox("Keep awake while agents work", view.Settings.KeepAwake, setSetting("keep_awake", strconv.FormatBool(!view.Settings.KeepAwake))),
		{label: "Settings…", action: Action{Verb: EditSettings}},
		{label: "Diagnose…", action: Action{Verb: Diagnose}},
		{label: "Quit", action: send(api.Request{Action: api.Quit})},
	}
}
