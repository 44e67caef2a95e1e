package watcher

import (
	"context"

	"yesman/internal/agent"
)

const (
	pausedReason     = "Its workspace is paused, so it waits until you resume."
	noSettingsReason = "It waits until YesMan's settings are mended."
)

// reviewWhileOff deals with a prompt that YesMan may not accept now. An agent that
// only announces its steps would run this one if it were let go, so it is let go
// only to an agent that asks by itself. Any other prompt waits in the agent anyway.
func (f *family) reviewWhileOff(c *conversation, p *prompt) {
	switch {
	case !p.Passable || !p.answeredAt.IsZero():
	case p.mayPassWhilePaused():
		f.pass(c, p)
	case f.settings == nil:
		p.waitsFor = noSettingsReason
	default:
		p.waitsFor = pausedReason
	}
}

// pass leaves a prompt to the agent. That is no opinion, so no pause keeps it back.
func (f *family) pass(c *conversation, p *prompt) {
	if c.hasTask() || !f.isDue(p.retryAt) {
		return
	}
	source, shown := f.source, p.Prompt
	open := func() (func(), error) { return func() {}, nil }
	f.startTask(c, func(ctx context.Context) func(*family) {
		err := source.Answer(ctx, shown, agent.Answer{Pass: true}, open)
		return func(f *family) {
			if err != nil {
				p.retryAt = f.now.Awake.Add(retryGaps[min(p.tries, len(retryGaps)-1)])
				p.tries++
				p.lastError = err.Error()
				return
			}
			f.expectStep(c, p, false)
			p.answeredAt = f.now.Awake
			p.hold = nil
		}
	})
}

// waitsWhileOff returns a prompt of the family that waits for a resume, or for good settings, if any.
func (f *family) waitsWhileOff() (first *prompt) {
	for _, c := range f.members {
		for _, p := range c.prompts {
			if p.waitsFor != "" && (first == nil || p.seen.Before(first.seen)) {
				first = p
			}
		}
	}
	return first
}
