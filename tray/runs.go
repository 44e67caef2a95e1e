package tray

import (
	"cmp"
	"time"

	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

// maxWarnings is how many of a workspace's losses and unguarded commands are listed. The next ones follow as these are dismissed.
const maxWarnings = 5

// entry is a run, a loss or an unguarded command. All have one shape, so that any can take a slot.
type entry struct {
	id, label             string
	details               [3]string
	stop, resume, dismiss bool
	page                  api.Fragment
}

func runItems(w api.Workspace, view View, s *slots) []item {
	var entries []entry
	for _, run := range view.Runs {
		if run.Workspace == w.Path {
			entries = append(entries, runEntry(run, view.Now))
		}
	}
	limit := len(entries) + maxWarnings
	for _, loss := range view.Losses {
		if loss.Workspace == w.Path && loss.Serious && len(entries) < limit {
			entries = append(entries, lossEntry(loss, view.Now))
		}
	}
	for _, record := range view.Unguarded {
		if record.Workspace == w.Path && len(entries) < limit {
			entries = append(entries, unguardedEntry(record))
		}
	}
	var items []item
	for _, e := range place(s, entries, func(e entry) string { return e.id }, 0, view.Now) {
		if e == nil {
			items = append(items, emptySlot)
		} else {
			items = append(items, e.item())
		}
	}
	return items
}

func (e entry) item() item {
	request := func(label string, action api.Action) item {
		return item{label: label, action: send(api.Request{Action: action, ID: e.id})}
	}
	children := []item{
		{label: "Open…", action: openPage(e.page)},
		request("Continue", api.Continue).onlyIf(e.resume),
		request("Stop", api.Stop).onlyIf(e.stop),
		request("Dismiss", api.Dismiss).onlyIf(e.dismiss),
	}
	for _, detail := range e.details {
		children = append(children, line(text.MaskedLine(detail, maxLineLength)))
	}
	return item{label: e.label, children: children}
}

// isInTrouble leaves out a run that waits, whose prompt is counted already.
func isInTrouble(run api.Run) bool { return run.State == api.RunStalled || run.State == api.RunDead }

// stateLabel marks the states in which a run needs the person.
func stateLabel(state api.RunState) string {
	if state == api.RunWorking || state == api.RunRetrying {
		return wording.Run(state).Name
	}
	return "⚠ " + wording.Run(state).Name
}

func runEntry(run api.Run, now time.Time) entry {
	dead := run.State == api.RunDead
	e := entry{
		id:    run.ID,
		label: wording.WithAgent(stateLabel(run.State)+": "+text.MaskedLine(cmp.Or(run.Title, run.Asked, "untitled"), maxNameLength), run.Agent),
		stop:  !dead && run.Can.Stop, resume: dead && run.Can.Send, dismiss: dead, page: api.AtRun(run.ID),
	}
	switch run.State {
	case api.RunStalled:
		e.details = [3]string{run.Text, "No progress since " + text.Clock(run.Since, now), labelled("Last line: ", run.LastLine)}
	case api.RunDead:
		e.details = [3]string{run.Error, "Ended " + ago(now.Sub(run.Since)), coming("The quota resets at ", run.Resumes, now)}
	case api.RunRetrying:
		e.details = [3]string{run.Error, coming("Away continues it at ", run.Resumes, now)}
	default:
		e.details = [3]string{run.Text, "Started " + ago(now.Sub(run.Started)), run.Reason}
	}
	return e
}

func labelled(label, text string) string {
	if text == "" {
		return ""
	}
	return label + text
}

func coming(label string, t, now time.Time) string {
	if !t.After(now) {
		return ""
	}
	return label + text.Clock(t, now)
}

func lossEntry(loss api.Loss, now time.Time) entry {
	e := entry{
		id: loss.ID, label: "⚠ " + text.Count(loss.Files, "file") + " lost: " + text.MaskedLine(cmp.Or(loss.Paths...), maxCommandLength),
		details: [3]string{loss.Text, wording.Agent(loss.Agent) + ", " + ago(now.Sub(loss.Time))},
		dismiss: true, page: api.AtCheckpoint(loss.Checkpoint),
	}
	if loss.Files > 1 {
		e.label += ", …"
	}
	if loss.NoCopy > 0 {
		e.details[2] = "Undo cannot bring back " + text.Count(loss.NoCopy, "file")
	}
	return e
}

func unguardedEntry(record history.Record) entry {
	e := entry{
		id: record.ID, label: "⚠ " + wording.Unguarded.Name + ": " + text.MaskedLine(record.Text, maxCommandLength),
		details: [3]string{wording.Agent(record.Agent) + " ran it without asking", record.Reason},
		dismiss: true,
	}
	if record.Checkpoint != "" {
		e.page = api.AtCheckpoint(record.Checkpoint)
	}
	return e
}
