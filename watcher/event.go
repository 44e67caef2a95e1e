package watcher

import (
	"time"

	"yesman/internal/history"
)

// The kinds of event that are not about a prompt.
const (
	KindRun     = "run"
	KindProblem = "problem"
	KindQuota   = "quota"
)

// Who decided.
const (
	ByYesMan = "yesman"
	ByUser   = "user"
)

// Event is something that happened, as the history records it. Its text is raw.
type Event struct {
	history.Record
	WorkspaceName string
	Part          string // the offending part of a held command
	LeavesSandbox bool
	// Quiet is set if the person must not be interrupted: the workspace is
	// paused, or they have been told of the cause already.
	Quiet bool
}

// NeedsPerson reports whether the event is a hold, a dead run or an error.
func (e Event) NeedsPerson() bool {
	return e.By != ByUser && (e.Outcome == history.Held || e.Outcome == history.Failed || e.Error != "")
}

func (e *Engine) emit(event Event) {
	event.Time = time.Now()
	e.events.Push(event)
	e.changed()
}

func (c *conversation) event(outcome history.Outcome, by string) Event {
	return Event{
		Record:        history.Record{Workspace: c.owner.path, Conversation: c.id, Title: c.displayTitle(), Outcome: outcome, By: by},
		WorkspaceName: c.owner.name,
		Quiet:         c.paused(),
	}
}

func (c *conversation) promptEvent(p *prompt, outcome history.Outcome, by string) Event {
	event := c.event(outcome, by)
	event.Kind, event.Text, event.Cwd, event.LeavesSandbox = string(p.Kind), p.Text, p.Cwd, p.LeavesSandbox
	event.Rule, event.Reason, event.Part = string(p.verdict.Rule), p.verdict.Reason, p.verdict.Part
	return event
}
