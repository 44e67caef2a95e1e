package watcher

import (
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
