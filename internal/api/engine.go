// Package api has the one status and the one set of requests through which the
// tray, the page and the command line see and steer the running app.
package api

import (
	"context"
	"time"

	"yesman/internal/agent"
)

// Engine is what carries requests out. Its methods are safe for concurrent use,
// and those without a context return at once.
type Engine interface {
	Status() Status
	// Changes signals, until ctx ends, that the status may have changed. Signals
	// do not queue up, and the first is sent at once.
	Changes(ctx context.Context) <-chan struct{}

	// Pause pauses the workspace at path ("" is Global) and those inside it, for a
	// time or, with zero, until it is resumed. Once it returns, nothing more is sent for them.
	Pause(path string, limit time.Duration)
	Resume(path string)
	PauseAll(limit time.Duration)
	// ResumeAll switches every workspace on; EndPauseAll only takes back PauseAll.
	ResumeAll()
	EndPauseAll()
	// SetAway switches Away, for a time or, with zero, until it is switched again.
	SetAway(on bool, limit time.Duration)

	// Answer settles a pending prompt for the person. Accepting a plan is Proceed;
	// rejecting one sends the reason as a message or, with none, only drops it from the list.
	Answer(ctx context.Context, id string, answer agent.Answer) error
	// Stop stops a run and its subagents, and returns once they have stopped.
	Stop(ctx context.Context, conversation string) error
	// StopAll pauses every workspace and stops every run. It returns how many it stopped.
	StopAll(ctx context.Context) (int, error)
	Continue(ctx context.Context, conversation string) error
	// Dismiss drops a dead run, by its conversation, or an unguarded command, a loss or a card, by its id.
	Dismiss(id string)
	RefreshQuota(ctx context.Context) []agent.Quota
}
