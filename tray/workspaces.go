package tray

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

// poolSize is how many workspaces fit in the menu itself; the rest go in a
// submenu. As many again can leave that submenu while they need the person.
const poolSize = 16

func workspaceItems(view View, p *places) []item {
	path := func(w api.Workspace) string { return w.Path }
	// One slot past the pool makes "More workspaces" a submenu from the start.
	placed := place(&p.workspaces, view.Workspaces, path, poolSize+1, view.Now)
	pool, more := placed[:poolSize], placed[poolSize:]

	var needy []api.Workspace
	for _, w := range more {
		if w != nil && needsPerson(*w, view.Status) {
			needy = append(needy, *w)
		}
	}
	promoted := place(&p.promoted, needy, path, poolSize, view.Now)[:poolSize]
	overflow := item{label: "More workspaces", hidden: true}
	for i, w := range more {
		switch {
		case w == nil:
		case slices.ContainsFunc(promoted, func(other *api.Workspace) bool { return other != nil && other.Path == w.Path }):
			more[i] = nil
		case needsPerson(*w, view.Status):
			overflow.label, overflow.hidden = "More workspaces  ⚠", false
		default:
			overflow.hidden = false
		}
	}

	p.keepRunsOf(view.Workspaces)
	overflow.children = slotItems(more, view, p)
	return append(slotItems(slices.Concat(pool, promoted), view, p), overflow)
}

// keepRunsOf gives each listed workspace slots for its runs, and forgets those of the others.
func (p *places) keepRunsOf(workspaces []api.Workspace) {
	runs := make(map[string]*slots, len(workspaces))
	for _, w := range workspaces {
		runs[w.Path] = cmp.Or(p.runs[w.Path], new(slots))
	}
	p.runs = runs
}

func slotItems(workspaces []*api.Workspace, view View, p *places) []item {
	items := make([]item, len(workspaces))
	for i, w := range workspaces {
		items[i] = emptySlot
		if w != nil {
			items[i] = workspaceItem(*w, view, p.runs[w.Path])
		}
	}
	return items
}

func needsPerson(w api.Workspace, status api.Status) bool {
	return w.Pending > 0 ||
		slices.ContainsFunc(status.Losses, func(loss api.Loss) bool { return loss.Workspace == w.Path && loss.Serious }) ||
		slices.ContainsFunc(status.Runs, func(run api.Run) bool { return run.Workspace == w.Path && isInTrouble(run) }) ||
		slices.ContainsFunc(status.Unguarded, func(r history.Record) bool { return r.Workspace == w.Path })
}

func workspaceItem(w api.Workspace, view View, runs *slots) item {
	label := "▶ "
	if w.IsPaused() {
		label = "⏸ "
	}
	label += text.Line(w.Name, maxNameLength)
	if needsPerson(w, view.Status) {
		label += "  ⚠"
	}
	// The runs come last, because only there can their number grow.
	return item{label: label, children: slices.Concat(
		pauseItems(w, view), []item{separator}, undoItems(w), []item{separator}, factItems(w, view), runItems(w, view, runs),
	)}
}

func pauseItems(w api.Workspace, view View) []item {
	pause := func(label string, limit time.Duration) item {
		return item{label: label, action: send(api.Request{Action: api.Pause, Workspace: w.Path, For: limit})}
	}
	paused, timed := w.IsPaused(), w.IsPaused() && !w.PausedUntil.IsZero()
	toggle := pause("⏸ Pause auto-accept", 0)
	if paused {
		toggle = item{label: "▶ Resume auto-accept", action: send(api.Request{Action: api.Resume, Workspace: w.Path})}
	}
	startsPaused := view.Settings.For(w.Path).StartPaused
	always := send(api.Request{Action: api.SetStartPaused, Workspace: w.Path, On: !startsPaused})
	return []item{
		toggle,
		line("Resumes by itself at " + text.Clock(w.PausedUntil, view.Now)).onlyIf(timed),
		pause("Pause until I resume", 0).onlyIf(timed),
		// On a pause with no end, these would schedule a resume that their labels do not mention.
		pause("Pause for 30 minutes", 30*time.Minute).onlyIf(!paused || timed),
		pause("Pause for 2 hours", 2*time.Hour).onlyIf(!paused || timed),
		checkbox("Always start paused", startsPaused, always).onlyIf(w.Path != ""), // The settings cannot name Global.
	}
}

// undoItems offers Undo… in every state, since earlier or partial checkpoints may exist.
func undoItems(w api.Workspace) []item {
	return []item{{label: "Undo…", action: openPage(api.AtUndo(w.Path))}, line(text.MaskedLine(wording.UndoNote(w), maxNoteLength))}
}

func factItems(w api.Workspace, view View) []item {
	accepted := fmt.Sprintf("%d accepted", w.Accepted)
	if w.Accepted > 0 {
		accepted += " · last: " + text.MaskedLine(w.LastAccepted, maxCommandLength) + ", " + ago(view.Now.Sub(w.LastAcceptedAt))
	}
	var agents []string
	for _, name := range w.Agents {
		agents = append(agents, wording.Agent(name))
	}
	return []item{
		line(text.Line(cmp.Or(paths.Abbreviate(w.Path, view.Home), "Conversations with no folder"), maxLineLength)),
		line(strings.Join(agents, ", ")),
		line(accepted),
		line(fmt.Sprintf("%d %s, past the guard", w.Unasked, wording.Unasked.Lower())).onlyIf(w.Unasked > 0),
	}
}
