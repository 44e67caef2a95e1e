package tray

import (
	"slices"
	"strings"
	"unicode/utf8"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/app/launch"
	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

// agentItems connect the terminal agents, and choose how "yesman launch" starts them.
func agentItems(view View) []item {
	var items []item
	// Each has its place from the start, whatever the status lists yet.
	for _, name := range wording.TerminalAgents {
		items = append(items, connectItem(name, view.Agents))
	}
	mode := func(label string, mode launch.Mode) item {
		return checkbox(label, view.Settings.Launch == mode, setSetting("launch", string(mode)))
	}
	items = append(items,
		separator,
		line("For agents started with “yesman launch”:"),
		mode("Ask as usual", launch.Off),
		mode("Automatic", launch.Auto),
		mode("Bypass permissions", launch.Bypass),
		line("An agent that is not connected runs unguarded"),
	)
	// The note comes last, because only there can the number of lines grow.
	for i, words := range wrap(view.AgentNote, maxLineLength) {
		if i == 0 {
			words = "ℹ " + words
		}
		items = append(items, line(text.Line(words, 0)))
	}
	return items
}

func connectItem(name agent.Name, agents []api.TerminalAgent) item {
	i := slices.IndexFunc(agents, func(a api.TerminalAgent) bool { return a.Name == name })
	if i < 0 {
		return item{checkable: true, hidden: true}
	}
	request := api.Request{Action: api.ConnectAgent, ID: string(name)}
	if agents[i].Connected {
		request.Action = api.RemoveAgent
	}
	return checkbox(name.Title()+": "+wording.Connection(agents[i]), agents[i].Connected, send(request))
}

// wrap breaks prose into lines of about width characters, since a menu does not.
func wrap(prose string, width int) (lines []string) {
	for word := range strings.FieldsSeq(prose) {
		if last := len(lines) - 1; last >= 0 && utf8.RuneCountInString(lines[last]+word) < width {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}
