package watcher

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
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

// emit has the run count an event too, so that its summary agrees with the history.
func (f *family) emit(event api.Event) {
	switch {
	case f.run == nil:
	case event.Notice == api.Exited:
		f.run.NoteExit(event.ID, *event.ExitCode)
	case event.Notice == 0 && (event.RunID == f.run.ID() || slices.Contains(f.absorbed, event.RunID)):
		f.run.NoteRecord(event.Record)
	}
	f.engine.emit(event)
}

func (f *family) event(c *conversation, outcome history.Outcome, by string) api.Event {
	event := api.Event{
		Record: history.Record{Workspace: f.workspace(), Conversation: c.ID, Title: cmp.Or(c.Title, f.top.Title), Agent: f.source.Agent, Outcome: outcome, By: by},
		Quiet:  f.paused(c),
	}
	if f.run != nil {
		event.RunID = f.run.ID()
	}
	return event
}

func (f *family) promptEvent(c *conversation, p *prompt, outcome history.Outcome, by string) api.Event {
	event := f.event(c, outcome, by)
	event.Workspace = p.place.Workspace
	event.Quiet = f.engine.switches.paused(f.workspacesOfPrompt(c, p)...)
	event.ID = p.id()
	event.Kind = string(p.Kind)
	event.Text = p.Text
	event.Cwd = p.Cwd
	event.LeavesSandbox = p.LeavesSandbox
	event.Rule = string(p.decision.Rule)
	event.Reason = p.decision.Reason
	event.Part = p.decision.Part
	if outcome != history.Held && outcome != history.Failed && outcome != history.Rejected {
		event.Checkpoint = p.cover.ID
		event.Uncovered = p.cover.Uncovered
	}
	return event
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
