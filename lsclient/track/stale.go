package track

import (
	"context"
	"slices"
	"time"

	"yesman/lsclient"
)

const (
	// compareTimeout bounds how long another server can keep a prompt from being confirmed.
	compareTimeout = time.Second
	// A prompt is compared again when another copy changes, and otherwise at growing gaps.
	firstCompareGap, lastCompareGap = 10 * time.Second, 5 * time.Minute
	// revertTime is the least that a revert and a new step can take.
	revertTime = time.Second
)

// markCopiesBehind sets aside each copy that another's summary shows further on.
// That takes more steps, since a copy loaded from disk may merely bear a later
// time, and no earlier time, since a longer copy may be from before a revert.
func (c *conversation) markCopiesBehind() {
	for _, k := range c.copies {
		for _, other := range c.copies {
			if !k.behind && other.usable() && !k.reverted && other.summary.StepCount > k.summary.StepCount &&
				!other.summary.Modified.IsZero() && !other.summary.Modified.Before(k.summary.Modified) {
				k.behind = true
				k.mayBeReverted = k.summary.Running && !k.stale
			}
		}
	}
}

// checkForRevert takes back a copy that seemed behind if its last step is newer
// than the longer copy's. It is then the live one, after a revert that nobody saw.
func (t *Tracker) checkForRevert(c *conversation, k, longer *serverCopy) {
	own, other := k.evidence, longer.evidence
	t.spawn(func() {
		ownTime, otherTime := own.lastStepTime(t.ctx), other.lastStepTime(t.ctx)
		t.mu.Lock()
		defer t.mu.Unlock()
		if !otherTime.IsZero() && ownTime.Sub(otherTime) > revertTime && k.behind && longer.summary.SameProgress(other.summary) {
			k.behind = false
			k.reverted = true
			longer.behind = true
			c.steps.rewind(k.summary.StepCount)
			c.locate()
			t.readAgain(c)
		}
	})
}

func (e evidence) lastStepTime(ctx context.Context) time.Time {
	reading, err := e.server.ReadOnce(ctx, e.summary, max(e.summary.StepCount-1, 0))
	if err != nil || len(reading.Steps) == 0 {
		return time.Time{}
	}
	return reading.Steps[len(reading.Steps)-1].Created
}

// retire rules out a copy, and turns to the others, even those that seemed behind it.
func (t *Tracker) retire(c *conversation, k *serverCopy) {
	t.log.Info("ignoring a copy that its server does not run", "server", k.server.String(), "conversation", c.id)
	k.stale = true
	for _, other := range c.copies {
		other.behind = other.behind && !other.summary.Running
	}
	c.markCopiesBehind()
	if c.running() {
		c.lostAt = -1
	}
	c.locate()
	t.readAgain(c)
}

func (p *prompt) compareAgain() { p.compareAt, p.compareGap = time.Time{}, 0 }

func (c *conversation) rivalsOf(p *prompt) (rivals []evidence) {
	for _, k := range c.copies {
		if k != p.source && k.usable() {
			rivals = append(rivals, k.evidence)
		}
	}
	return rivals
}

// compareCopies asks the other servers about each waiting step, for when the
// summaries cannot tell which copy is live.
func (t *Tracker) compareCopies(c *conversation) {
	if !c.followed || len(c.copies) < 2 {
		return
	}
	for _, k := range c.copies {
		if lead := c.lead(); k.mayBeReverted && k.behind && lead != nil {
			t.checkForRevert(c, k, lead)
		}
		k.mayBeReverted = false
	}
	for _, p := range c.prompts {
		if rivals := c.rivalsOf(p); len(rivals) > 0 && !p.comparing && p.source.usable() && t.hasCome(c, p.compareAt) {
			t.compare(c, p, rivals)
		}
	}
}

func (t *Tracker) compare(c *conversation, p *prompt, rivals []evidence) {
	source, own, step := p.source, p.source.evidence, p.Step
	p.compareGap = min(max(2*p.compareGap, firstCompareGap), lastCompareGap)
	p.comparing = true
	p.compareAt = time.Now().Add(p.compareGap)
	t.spawn(func() {
		ctx, cancel := context.WithTimeout(t.ctx, compareTimeout)
		defer cancel()
		outrun := slices.ContainsFunc(rivals, func(rival evidence) bool { return rival.outruns(ctx, own, step) })

		t.mu.Lock()
		defer t.mu.Unlock()
		p.comparing = false
		p.compared = p.compared || !outrun
		switch {
		case !outrun:
		case c.prompts[step.Prompt.Key] != p || p.source != source || p.sending || !source.summary.SameProgress(own.summary):
			p.compareAt = time.Now().Add(readGap)
		case p.takenAt.IsZero():
			delete(c.prompts, step.Prompt.Key)
			t.retire(c, source)
		}
		t.proceed(c)
	})
}

// outruns reports whether this copy has left behind a step that waits on another.
func (e evidence) outruns(ctx context.Context, own evidence, waiting lsclient.Step) bool {
	if e.summary.StepCount <= waiting.Index {
		// Unless it was seen to lose the step, it may just never have had it.
		if e.reverted && e.summary.Running && e.summary.Modified.After(own.summary.Modified) {
			return true
		}
		if e.summary.StepCount > 0 { // Zero may be a count left unset.
			return false
		}
	}
	reading, err := e.server.ReadOnce(ctx, e.summary, waiting.Index)
	if err != nil || len(reading.Steps) == 0 || reading.Steps[0].Index != waiting.Index {
		return false
	}
	if last := reading.Steps[len(reading.Steps)-1].Created; !last.IsZero() && waiting.Created.Sub(last) > revertTime {
		return false // All of this copy is older than the waiting step, so it is from before a revert.
	}
	return e.isFurther(reading.Steps[0], own, waiting)
}

// isFurther compares this copy's step with the one that waits at its index on another.
func (e evidence) isFurther(step lsclient.Step, own evidence, waiting lsclient.Step) bool {
	longer, newer := e.summary.StepCount > own.summary.StepCount, !e.summary.Modified.Before(own.summary.Modified)
	surelySame := !step.Created.IsZero() && step.Created.Equal(waiting.Created)
	switch {
	case step.Created.After(waiting.Created): // The index was reused after a revert.
		return step.Prompt == nil || step.Prompt.Text != waiting.Prompt.Text
	case !surelySame && own.reverted, // This copy may be from before that revert.
		step.Created.Before(waiting.Created) && step.Command.Line != waiting.Prompt.Text:
		return false
	case step.Created.IsZero() && step.Call != waiting.Call && !e.summary.Running:
		return false // It is another step, and nothing tells that this idle copy is the later one.
	case step.Answers > waiting.Answers:
		return longer || newer
	case step.Abandoned && !e.hasRun: // A server may give up a step that it only loads from disk.
		return longer
	}
	return step.Progress > lsclient.Waiting && (longer || newer)
}
