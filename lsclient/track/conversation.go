package track

import (
	"context"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient"
)

// conversation is what is known of one conversation, across servers and their restarts.
type conversation struct {
	id, parentID, title string
	folders             []string
	windows             []*server // those that run it, if it names no folder
	ranInWindow         bool      // windows comes from a time when it was running
	copies              []*serverCopy

	followed   bool
	seenAt     time.Time
	changedAt  time.Time
	unlistedAt time.Time // when the last server stopped listing it

	prompts  map[string]*prompt     // by key
	lapsed   map[string]agent.Lapse // that the observer is yet to hear of
	steps    stepLog
	messages messages
	delivery *delivery // the message that may be on its way
	lostAt   int       // the step count at which its server let go of it in mid-run, or -1
	stopped  bool      // through Stop, which older builds do not tell from an ordinary end

	alarm    alarm
	dirty    bool
	reopened bool // its window has changed in a way that views cannot compare
	shown    agent.Conversation
	shownAt  time.Time
}

// evidence is what a server's summaries have shown of a conversation.
type evidence struct {
	server   *server
	summary  lsclient.Summary
	hasRun   bool // it has been seen running
	reverted bool // it has lost steps, so a longer copy is not further on
}

// serverCopy is one server's copy of a conversation.
type serverCopy struct {
	evidence
	hasMoved bool      // it has gained steps or taken an answer, as only a live copy does
	idleAt   time.Time // when it was last seen to stop running
	// stale and behind last until the copy changes.
	stale   bool // an answer or a step has shown that it is not the live one
	behind  bool // the summaries suggest so
	removed bool
	// mayBeReverted is set on a running copy that has just fallen behind, until its steps are checked.
	mayBeReverted bool

	cursor     cursor
	schedule   schedule
	reading    bool
	endSweep   context.CancelFunc // set during a long sweep, which gives way to news
	readAt     time.Time          // when the last read began
	unread     bool               // the agent has moved on since a good read began
	touched    bool               // the summary has changed in any way since the last read began
	wantEnding bool
	searched   bool              // all its steps have been asked for, to find a task that the summary counts
	hints      []*agent.Prompt   // that a summary or a frame has shown, and a read is yet to
	news       [][]lsclient.Step // the steps in each summary and frame since the read under way began

	failingSince time.Time // zero while it can be read
	failure      lsclient.Failure

	stream stream
}

func (k *serverCopy) usable() bool  { return !k.stale && !k.behind && !k.removed }
func (k *serverCopy) running() bool { return k.usable() && k.summary.Running }

func (c *conversation) copyOn(s *server) *serverCopy {
	if i := slices.IndexFunc(c.copies, func(k *serverCopy) bool { return k.server == s }); i >= 0 {
		return c.copies[i]
	}
	return nil
}

func (c *conversation) running() bool { return slices.ContainsFunc(c.copies, (*serverCopy).running) }

// lead returns the copy that speaks for the conversation, or nil if none is usable.
func (c *conversation) lead() (lead *serverCopy) {
	rank := func(k *serverCopy) []int {
		return []int{count(k.summary.Running), count(k.hasMoved), count(k.hasRun), k.summary.StepCount, count(!k.readAt.IsZero())}
	}
	for _, k := range c.copies {
		if k.usable() && (lead == nil || slices.Compare(rank(k), rank(lead)) > 0) {
			lead = k
		}
	}
	return lead
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// needsPolling reports whether a copy is read again and again. Reading makes a
// server load the conversation from disk, so idle ones are left alone.
func (c *conversation) needsPolling(k *serverCopy) bool {
	return c.followed && k.usable() && (k.summary.Running || k.unread && (k.hasRun || k.wantEnding) || c.waitsOn(k) || c.awaitsTaskOn(k))
}

// awaitsTaskOn reports whether a copy has a background task that is meant to end. No summary need show that end.
func (c *conversation) awaitsTaskOn(k *serverCopy) bool {
	if !k.hasRun && k.summary.Tasks == 0 || k != c.lead() {
		return false
	}
	for _, step := range c.steps.underway {
		if step.Background && !step.Daemon {
			return true
		}
	}
	return false
}

func (c *conversation) waitsOn(k *serverCopy) bool {
	for _, p := range c.prompts {
		if p.source == k {
			return true
		}
	}
	return false
}

// lose notes that a server no longer runs what it showed as running. A copy that
// never moved is no loss if another has all its steps.
func (c *conversation) lose(k *serverCopy) {
	if k.running() && (k.hasMoved || !slices.ContainsFunc(c.copies, func(other *serverCopy) bool {
		return other != k && other.usable() && other.hasRun && other.summary.StepCount >= k.summary.StepCount
	})) {
		c.lostAt = max(k.summary.StepCount, k.cursor.end)
	}
}

// locate finds the windows of a conversation that names no folder. What it found
// holds while their servers are away.
func (c *conversation) locate() {
	if len(c.folders) > 0 {
		return
	}
	var windows []*server
	running := c.running()
	for _, k := range c.copies {
		if k.usable() && k.summary.Running == running && k.server.ServesOneWindow() {
			windows = append(windows, k.server)
		}
	}
	// Any window may list an idle conversation, so that never outweighs where it ran.
	c.ranInWindow = c.ranInWindow || running
	if (running || len(windows) > 0 && !c.ranInWindow) && !slices.Equal(windows, c.windows) {
		c.windows = windows
		c.reopened = true
	}
}
