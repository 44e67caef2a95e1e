package watcher

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"yesman/internal/api"
	"yesman/internal/history"
)

// emit stamps an event and queues it. It may be called from any goroutine.
func (e *Engine) emit(event api.Event) {
	event.Time = time.Now()
	if event.Conversation != "" || event.Workspace != "" {
		event.WorkspaceName = e.nameOf(event.Workspace)
	}
	switch event.Outcome {
	case history.Held, history.Failed, history.Stalled:
		event.NeedsPerson = event.By != history.ByUser
	case history.Finished:
		event.NeedsPerson = event.Error != ""
	case history.Ran:
		event.NeedsPerson = event.Rule != "" && event.Notice == 0
	default:
	}
	e.awayTally.count(event)
	e.events.Push(event)
}

func (f *family) event(c *conversation, outcome history.Outcome, by string) api.Event {
	event := api.Event{
		Record: history.Record{Workspace: f.workspace(), Conversation: c.ID, Title: cmp.Or(c.Title, f.top.Title), Agent: f.source.Agent, Outcome: outcome, By: by},
		Quiet:  f.paused(c),
	}
	if f.run != nil {
		event.RunID = f.run.id
	}
	return event
}

func (f *family) promptEvent(c *conversation, p *prompt, outcome history.Outcome, by string) api.Event {
	event := f.event(c, outcome, by)
	event.Workspace, event.Quiet = p.place.Workspace, f.engine.switches.paused(f.workspacesOfPrompt(c, p)...)
	event.ID, event.Kind, event.Text, event.Cwd, event.LeavesSandbox = p.id(), string(p.Kind), p.Text, p.Cwd, p.LeavesSandbox
	event.Rule, event.Reason, event.Part = string(p.decision.Rule), p.decision.Reason, p.decision.Part
	if outcome != history.Held && outcome != history.Failed && outcome != history.Rejected {
		event.Checkpoint, event.Uncovered = p.cover.ID, p.cover.Uncovered
	}
	return event
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
