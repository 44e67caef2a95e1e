package track

import (
	"context"
	"errors"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient"
)

const (
	// streamedPollInterval is for a copy whose stream has proved alive.
	streamedPollInterval = 4 * time.Second
	// waitingPerBeat is how many unchanged copies with a prompt a server is asked about in one beat.
	waitingPerBeat = 10

	errHidden lsclient.Failure = "its latest step is too large or invalid"
)

// proceed starts whatever is due for a conversation, and has its view looked at.
func (t *Tracker) proceed(c *conversation) {
	for _, k := range c.copies {
		if c.needsPolling(k) {
			k.server.polled[k] = c
			t.openStream(c, k)
		} else {
			c.rest(k)
		}
		if k.endSweep != nil && (k.unread || len(k.hints) > 0 || !c.followed) {
			k.endSweep()
		}
		mayRead := c.followed && k.usable() && !k.reading
		if mayRead && k.schedule.wanted() && t.hasCome(c, k.schedule.due) {
			k.schedule.take()
			t.startRead(c, k)
		}
	}
	t.compareCopies(c)
	t.changed(c)
}

// rest ends the polling of a copy. Time without reads is no time of failure.
func (c *conversation) rest(k *serverCopy) {
	if k.stream.stop != nil {
		k.stream.stop()
	}
	if !k.failingSince.IsZero() {
		k.server.StopReading(c.id)
	}
	delete(k.server.polled, k)
	k.stream = stream{}
	k.failingSince = time.Time{}
}

// readAgain has each copy that matters read at once, with the steps of all known prompts.
func (t *Tracker) readAgain(c *conversation) {
	for _, k := range c.copies {
		for _, p := range c.prompts {
			if p.source == k || !p.source.usable() {
				k.cursor.include(p.Index)
				k.schedule.now()
			}
		}
		if c.needsPolling(k) {
			k.schedule.now()
		}
	}
	t.proceed(c)
}

// pollSteps starts the reads that each beat of a server brings.
func (t *Tracker) pollSteps(s *server) {
	waiting, working := 0, 0
	for k, c := range s.polled {
		var gap time.Duration
		if c.waitsOn(k) {
			waiting++
			gap = t.interval() * time.Duration(s.waiting/waitingPerBeat)
		} else {
			working++
		}
		if k.touched {
			gap = 0
		}
		onlyForTask := !k.summary.Running && !c.waitsOn(k)
		if onlyForTask || k.stream.isAlive() && (!k.touched || k.stream.frameAt.After(k.readAt)) {
			gap = max(gap, streamedPollInterval)
		}
		if k.unread || !k.failingSince.IsZero() || time.Since(k.readAt) >= gap {
			k.schedule.now()
			t.proceed(c)
		}
	}
	s.waiting = waiting
	s.working = working
}

// startRead reads a copy in the background, so that one bad conversation blocks no
// other. Such reads of one copy never overlap.
func (t *Tracker) startRead(c *conversation, k *serverCopy) {
	d := demand{
		stepCount: k.summary.StepCount, owed: c.steps.next, touched: k.touched, unread: k.unread,
		waits: c.waitsOn(k), streamed: k.stream.isAlive(), sharers: k.server.working,
	}
	if d.waits {
		d.sharers += k.server.waiting
	}
	if !c.countsStepsOf(k) {
		d.owed = k.cursor.end
	}
	for _, hint := range k.hints {
		k.cursor.include(hint.Index)
	}
	plan := k.cursor.plan(d)
	summary := k.summary
	hinted := len(k.hints) > 0
	k.reading = true
	k.readAt = time.Now()
	k.touched = false
	k.hints = nil
	k.news = nil
	ctx, cancel := context.WithCancel(t.ctx)
	if plan.isLong {
		k.endSweep = cancel
	}
	t.spawn(func() {
		defer cancel()
		whole := summary
		whole.StepCount = plan.until
		reading, err := k.server.ReadSteps(ctx, whole, plan.from)

		t.mu.Lock()
		defer t.mu.Unlock()
		k.reading = false
		k.endSweep = nil
		switch {
		case !k.usable():
			k.server.StopReading(c.id)
		case err != nil && ctx.Err() != nil:
			k.touched = true
			k.schedule.now()
		case errors.Is(err, lsclient.ErrNotRunningHere):
			k.server.StopReading(c.id)
			c.lose(k)
			t.retire(c, k)
		case err != nil:
			k.noteFailure(lsclient.FailureOf(err))
			k.cursor.fail(plan)
			k.touched = k.touched || d.touched
			// The summary alone must tell how a conversation ended that cannot be read.
			k.unread = k.unread && (k.summary.Running || time.Since(k.failingSince) < lsclient.Patience)
		default:
			c.absorb(k, plan, reading, hinted)
			k.unread = k.hasMovedOnFrom(summary) || !k.summary.LastMessage.Equal(summary.LastMessage)
			if k.unread {
				k.schedule.soon()
			}
		}
		for _, steps := range k.news {
			c.readForChanges(k, steps)
		}
		k.news = nil
		t.proceed(c)
	})
}

// countsStepsOf keeps a copy from disk, which may give up the live copy's
// unfinished steps, from deciding how they ended.
func (c *conversation) countsStepsOf(k *serverCopy) bool { return k.summary.Running || k == c.lead() }

func (c *conversation) absorb(k *serverCopy, plan span, reading lsclient.Reading, hinted bool) {
	grew, shrank := reading.End > k.cursor.end, reading.End < k.cursor.end
	replaced := k.cursor.advance(plan, reading)
	blind := c.isBlind(k)
	if grew || !blind {
		k.failingSince = time.Time{}
	}
	if blind {
		k.noteFailure(errHidden)
	}
	if c.countsStepsOf(k) {
		if shrank && c.steps.isRead() {
			c.steps.rewind(reading.End)
		}
		c.steps.take(plan.from, reading, replaced, &c.messages)
		c.messages.settle(&c.steps)
		if !k.summary.Running && !k.searched && k.summary.Tasks > len(c.steps.underway) && plan.from > 0 {
			k.searched = true
			k.cursor.include(0)
		}
		if !k.summary.Running && k.summary.Tasks == 0 && plan.from <= reading.Unreadable {
			c.steps.dropUnderway(reading.Unreadable)
		}
	}
	found := c.takePrompts(k, plan.from, reading, blind)
	if found && !hinted && len(k.hints) == 0 {
		k.stream.frames = min(k.stream.frames, 1) // The stream has missed a prompt, so it must prove itself alive again.
	}
	k.hints = slices.DeleteFunc(k.hints, func(hint *agent.Prompt) bool { return c.prompts[hint.Key] != nil && c.prompts[hint.Key].source == k })
	if len(k.hints) > 0 {
		k.schedule.now()
	} else if k.cursor.needUntil > 0 {
		k.schedule.soon()
	}
}

// isBlind reports whether a step that cannot be read may be what the conversation waits for.
func (c *conversation) isBlind(k *serverCopy) bool {
	hidden := k.cursor.unreadable
	if !k.summary.Running || hidden < max(k.cursor.end-tailLength, 0) || k.server.namesWaiting && len(k.summary.Waiting) == 0 {
		return false
	}
	for index, step := range c.steps.underway {
		if index >= k.cursor.end-tailLength && !step.Background {
			return false
		}
	}
	return !slices.ContainsFunc(k.cursor.unfinished, func(index int) bool { return index >= k.cursor.end-tailLength })
}

func (k *serverCopy) noteFailure(failure lsclient.Failure) {
	k.failure = failure
	if k.failingSince.IsZero() {
		k.failingSince = time.Now()
	}
}
