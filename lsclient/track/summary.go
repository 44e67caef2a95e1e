package track

import (
	"cmp"
	"slices"
	"time"

	"yesman/lsclient"
)

const (
	// recentIdle is how many idle conversations of one listing are read because they changed.
	recentIdle = 3
	// On first sight, an idle conversation counts as changed if it is younger than this.
	recentlyChanged = 30 * time.Minute
)

// takeSummary takes one server's summary, and starts the read that it calls for.
func (t *Tracker) takeSummary(s *server, summary lsclient.Summary, idleReads *int) {
	c := t.conversationFor(summary)
	k := c.copyOn(s)
	isNew := k == nil
	if isNew {
		k = &serverCopy{evidence: evidence{server: s}, cursor: newCursor(summary.StepCount), unread: true}
		c.copies = append(c.copies, k)
	}
	before := k.summary
	k.summary = summary
	k.hasRun = k.hasRun || summary.Running
	s.namesWaiting = s.namesWaiting || len(summary.Waiting) > 0
	fresh, gone := waitingOnlyIn(summary.Waiting, before.Waiting), waitingOnlyIn(before.Waiting, summary.Waiting)
	progressed := !summary.SameProgress(before)
	if !isNew && (progressed || len(fresh) > 0) {
		c.noteProgress(k, before)
	}
	if !isNew && (progressed || len(fresh)+len(gone) > 0) {
		c.noteNews(k, summary.Waiting)
	}
	c.markCopiesBehind()
	if k.usable() {
		if summary.Running || summary.StepCount > c.lostAt {
			c.lostAt = -1
		}
		if c.messages.noteTime(before.LastMessage, summary.LastMessage) {
			c.stopped = false
			k.unread = true
			k.schedule.soon()
		}
		if isNew || progressed {
			c.planRead(k, before, isNew, idleReads)
		}
		if summary.Running || k.schedule.wanted() || !isNew && !c.running() {
			c.hint(k, fresh)
		}
		c.recheck(k, gone)
	}
	c.locate()
	t.proceed(c)
}

// conversationFor also takes what the summary says of the conversation itself. Not every copy knows all of it.
func (t *Tracker) conversationFor(summary lsclient.Summary) *conversation {
	c := t.conversations[summary.ID]
	if c == nil {
		c = &conversation{
			id: summary.ID, seenAt: time.Now(), changedAt: summary.Modified, lostAt: -1,
			steps:    stepLog{next: summary.StepCount},
			messages: messages{latest: summary.LastMessage, last: summary.LastMessage},
		}
		if summary.Running {
			c.changedAt = cmp.Or(c.changedAt, c.seenAt)
			c.steps.lookBack(summary.StepCount)
		}
		t.conversations[c.id] = c
	}
	c.title = cmp.Or(summary.Title, c.title)
	c.parentID = cmp.Or(summary.ParentID, c.parentID)
	if len(summary.Folders) > 0 && !slices.Equal(summary.Folders, c.folders) {
		c.folders = summary.Folders
		c.windows = nil
	}
	return c
}

// noteProgress is for a known copy whose summary has changed.
func (c *conversation) noteProgress(k *serverCopy, before lsclient.Summary) {
	now := k.summary
	c.changedAt = time.Now()
	k.stale = false
	k.behind = false
	k.touched = true
	k.unread = k.unread || k.hasMovedOnFrom(before)
	if now.StepCount < before.StepCount {
		k.reverted = true
		c.steps.lookBack(now.StepCount)
	}
	k.hasMoved = k.hasMoved || now.StepCount > before.StepCount && (now.Running || before.Running)
	if k.failure == errHidden {
		k.failingSince = time.Time{} // A step that waits would stand still.
	}
	switch {
	case now.Running && !before.Running:
		c.stopped = false
	case before.Running && !now.Running:
		k.idleAt = time.Now()
		for _, other := range c.copies {
			// Such a copy would otherwise keep the conversation running for ever.
			other.behind = other.behind || k.hasMoved && other.summary.Running && !other.hasMoved && other.summary.StepCount <= now.StepCount
		}
	}
	for _, p := range c.prompts {
		if p.source != k {
			p.compareAgain()
		}
	}
}

// hasMovedOnFrom reports whether the summary has news since an earlier one. Steps
// that a read has found already, by way of the stream, are no news.
func (k *serverCopy) hasMovedOnFrom(before lsclient.Summary) bool {
	now := k.summary.Activity
	if before.StepCount < now.StepCount && now.StepCount == k.cursor.end && !k.readAt.IsZero() {
		now.StepCount = before.StepCount
	}
	return now != before.Activity
}

// planRead schedules the read that a changed summary calls for, if any.
func (c *conversation) planRead(k *serverCopy, before lsclient.Summary, isNew bool, idleReads *int) {
	now := k.summary
	moved := isNew || k.hasMovedOnFrom(before)
	if now.Tasks < before.Tasks || before.Running && !now.Running && now.Tasks == 0 {
		k.cursor.includeUnfinished()
	}
	switch {
	case now.Running:
		// Output changes only the time, hundreds of times a second.
		if !moved || k.reading { // The end of a read shows whether another is needed.
			return
		}
	case c.running(), !moved && now.Tasks > 0:
		return
	case k.hasRun, k.wantEnding, len(c.prompts) > 0, isNew && c.steps.isRead():
	case *idleReads > 0 && (!isNew || time.Since(now.Modified) < recentlyChanged):
		*idleReads--
		c.steps.lookBack(now.StepCount)
	default:
		return
	}
	k.schedule.soon()
}

// waitingOnlyIn returns the waiting steps of one list whose prompts the other lacks.
func waitingOnlyIn(steps, other []lsclient.Step) (only []lsclient.Step) {
	if len(steps) == 0 {
		return nil
	}
	known := keysOf(other)
	for _, step := range steps {
		if step.Prompt != nil && !known[step.Prompt.Key] {
			only = append(only, step)
		}
	}
	return only
}

func keysOf(steps []lsclient.Step) map[string]bool {
	keys := map[string]bool{}
	for _, step := range steps {
		if step.Prompt != nil {
			keys[step.Prompt.Key] = true
		}
	}
	return keys
}
