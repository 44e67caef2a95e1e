package watcher

import (
	"context"
	"time"

	"yesman/lsclient"
)

// compareTimeout bounds how long another server can keep a hold from being signalled.
const compareTimeout = time.Second

// markStaleCopies rules out each copy that another shows further on. It takes
// more steps to be further on: a copy loaded from disk may merely bear a later time.
func (c *conversation) markStaleCopies() {
	for _, r := range c.replicas {
		for _, other := range c.replicas {
			if other.usable() && !r.reverted && other.summary.StepCount > r.summary.StepCount &&
				!other.summary.Modified.Before(r.summary.Modified) {
				r.stale = true
			}
		}
	}
}

// retire rules out a copy, and turns to the others.
func (e *Engine) retire(c *conversation, r *replica) {
	e.options.Log.Info("ignoring a copy that its server does not run", "server", r.server.String(), "conversation", c.id)
	r.stale = true
	if len(c.folders) == 0 && e.locate(c) {
		e.reroute()
	}
	c.revisit()
	e.changed()
}

// isOutrun asks the other servers about a step that waits on r, for when the
// summaries cannot tell which copy is live. An accept needs no such check: a
// stale copy refuses it. It takes the mutex.
func (e *Engine) isOutrun(c *conversation, r *replica, step lsclient.Step) bool {
	var own lsclient.Conversation
	others := map[*server]lsclient.Conversation{}
	e.locked(func() {
		own = r.summary
		for _, other := range c.replicas {
			if other != r && other.usable() {
				others[other.server] = other.summary
			}
		}
	})
	ctx, cancel := context.WithTimeout(e.ctx, compareTimeout)
	defer cancel()
	for s, summary := range others {
		if summary.StepCount <= step.Index {
			// Reverted to before this step; an idle copy may just not have saved it yet.
			if summary.Running && summary.Modified.After(own.Modified) {
				return true
			}
			continue
		}
		reading, err := s.ReadSteps(ctx, summary, step.Index)
		if err == nil && len(reading.Steps) > 0 && reading.Steps[0].Index == step.Index &&
			isFurther(reading.Steps[0], step, summary.StepCount > own.StepCount || !summary.Modified.Before(own.Modified)) {
			return true
		}
	}
	return false
}

// isFurther compares two copies of the step at one index.
func isFurther(other, own lsclient.Step, otherMayLead bool) bool {
	switch {
	case other.Created.After(own.Created): // The index was reused after a revert.
		return other.Prompt == nil || other.Prompt.Text != own.Prompt.Text
	case other.Created.Before(own.Created) && other.Ran.Line != own.Prompt.Text:
		return false
	}
	return otherMayLead && (other.Progress > lsclient.Waiting || other.Answers > own.Answers)
}
