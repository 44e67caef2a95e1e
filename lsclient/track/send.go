package track

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient"
)

const (
	// A message has effectTime to show up, and is looked for each lookGap.
	effectTime = 5 * time.Second
	lookGap    = 200 * time.Millisecond

	messageSubject = "message"
)

var (
	errSubagent = errors.New("it is a subagent, and takes its messages from its parent")
	errNoRunner = errors.New("it is not known which of Antigravity's servers runs it; go on in Antigravity")
	errNoModel  = errors.New("none of its messages names a model to go on with; go on in Antigravity")
	errNoPlan   = errors.New("no plan waits, and the message has no text")
)

// draft is a message that is yet to be checked against a fresh read.
type draft struct {
	lsclient.Outgoing
	c        *conversation
	k        *serverCopy
	summary  lsclient.Summary
	position string
}

// Send implements [agent.Source].
func (t *Tracker) Send(ctx context.Context, message agent.Message, gate agent.Gate) error {
	d, err := t.draft(message)
	if err != nil {
		return err
	}
	recent, end, err := d.readBack(ctx)
	if err == nil {
		err = d.k.server.Refresh(ctx)
	}
	switch {
	case err != nil:
		return fmt.Errorf("%w, as the conversation cannot be read again: %w", agent.ErrNotSent, err)
	case recent.position(d.c.id) != d.position:
		return agent.ErrChanged
	case recent[lastModel] == nil:
		return errNoModel
	}
	d.Like = recent[lastModel].Input
	sending, undo, err := t.commit(message, d, end)
	if err != nil {
		return err
	}
	asked := false
	err = throughGate(gate, func(sent func()) error {
		if t.isRecalled(d.c) {
			return agent.ErrChanged
		}
		asked = true
		return d.k.server.SendMessage(ctx, d.Outgoing, sent)
	})
	if err == nil || errors.Is(err, agent.ErrUnconfirmed) {
		return t.confirm(ctx, sending)
	}
	t.locked(undo)
	if !asked {
		return err
	}
	if ctx.Err() == nil {
		t.noteCall(messageSubject, "A message to "+d.k.server.String()+" failed: "+string(lsclient.FailureOf(err))+". Go on in Antigravity itself.")
	}
	return fmt.Errorf("%w: %w", agent.ErrNotSent, err)
}

// draft takes the mutex.
func (t *Tracker) draft(message agent.Message) (draft, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c := t.conversations[message.Conversation]
	if c == nil || !t.isAt(c, message.Ending) {
		return draft{}, agent.ErrChanged
	}
	d := draft{
		Outgoing: lsclient.Outgoing{Conversation: c.id, Text: message.Text},
		c:        c, k: c.runner(), position: c.steps.recent.position(c.id),
	}
	switch plan := c.steps.recent.since(lastPlan, lastMessage, lastEdit); {
	case c.parentID != "":
		return d, errSubagent
	case d.k == nil:
		return d, errNoRunner
	case message.Text == "" && plan == nil:
		return d, errNoPlan
	case message.Text == "":
		d.Plan = plan.Plan
	}
	d.summary = d.k.summary
	return d, nil
}

// isAt reports whether the conversation is idle at an ending that has had no message.
func (t *Tracker) isAt(c *conversation, key string) bool {
	ending := t.endingOf(c)
	return ending != nil && ending.Key == key && c.messages.answered != c.steps.recent.position(c.id)
}

// runner returns the copy whose server may be sent a message, or nil. Another
// server would take the conversation over, and both might then run it.
func (c *conversation) runner() *serverCopy {
	lead := c.lead()
	if lead == nil || len(c.copies) > 1 && (!lead.hasRun || !lead.hasMoved && slices.ContainsFunc(c.copies, func(k *serverCopy) bool {
		return k != lead && k.usable() && k.hasRun
	})) {
		return nil
	}
	return lead
}

// readBack reads to the end from the last message that names a model.
func (d draft) readBack(ctx context.Context) (recent recentSteps, end int, err error) {
	near := max(d.summary.StepCount-lookBackLength, 0)
	starts := []int{near, 0}
	if named := d.summary.LastMessageIndex; named > 0 && named < d.summary.StepCount {
		starts = []int{named, 0}
	}
	for _, from := range slices.Compact(starts) {
		reading, err := d.k.server.ReadOnce(ctx, d.summary, from)
		if err != nil {
			return recent, 0, err
		}
		for _, step := range reading.Steps {
			recent.note(step)
		}
		end = reading.End
		if recent[lastModel] != nil {
			break
		}
	}
	return recent, end, nil
}

// commit makes sure that nothing has happened since the read, and keeps any other
// message from this ending. It takes the mutex.
func (t *Tracker) commit(message agent.Message, d draft, stepCount int) (sending *delivery, undo func(), err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.isAt(d.c, message.Ending) || d.c.runner() != d.k {
		return nil, nil, agent.ErrChanged
	}
	sending = &delivery{draft: d, from: stepCount, sentAt: time.Now()}
	d.c.delivery = sending
	forget := d.c.messages.expect(d.Text, d.position, stepCount)
	return sending, func() {
		forget()
		sending.end()
	}, nil
}

// confirm looks for the message among the steps, since the reply says nothing and may be lost.
func (t *Tracker) confirm(ctx context.Context, d *delivery) error {
	for deadline := time.Now().Add(effectTime); time.Now().Before(deadline); {
		if arrived, _ := d.look(ctx); arrived {
			t.locked(func() {
				d.k.hasRun = true
				d.k.hasMoved = true
				d.k.unread = true
				d.c.lostAt = -1
				if d.intercepted == nil {
					d.c.stopped = false
					d.end()
				}
				d.k.schedule.now()
				t.proceed(d.c)
			})
			t.noteCall(messageSubject, "")
			return nil
		}
		if !lsclient.Sleep(ctx, lookGap) {
			return agent.ErrUnconfirmed
		}
	}
	t.noteCall(messageSubject, "A message to "+d.k.server.String()+" had no visible effect. Go on in Antigravity itself.")
	return fmt.Errorf("the message did not show up: %w", agent.ErrUnconfirmed)
}
