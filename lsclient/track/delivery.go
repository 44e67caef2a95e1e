package track

import (
	"context"
	"errors"
	"time"

	"yesman/lsclient"
)

var errRecalled = errors.New("the run was stopped, and only a late message from YesMan has started it again")

// delivery is a message that has left, or is about to, and is not known to have arrived.
// It cannot be called back, so a stop has to end the run that it starts.
type delivery struct {
	draft
	from   int // the step count when it left
	sentAt time.Time
	// intercepted is made when a stop overtakes the message, and closed once the message can do no more harm.
	intercepted chan struct{}
}

func (d *delivery) end() {
	if d.c.delivery == d {
		d.c.delivery = nil
	}
}

// look reports whether the message has arrived, and whether another has. It needs no mutex.
func (d *delivery) look(ctx context.Context) (arrived, other bool) {
	reading, _ := d.k.server.ReadOnce(ctx, d.summary, d.from) // The callers look again after a failed read.
	for _, step := range reading.Steps {
		switch {
		case step.Input == nil:
		case step.Input.Tagged || step.Input.Says(d.Text):
			arrived = true
		default:
			other = true
		}
	}
	return arrived, other
}

// isRecalled reports whether a stop has overtaken the conversation's message. It takes the mutex.
func (t *Tracker) isRecalled(c *conversation) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return c.delivery != nil && c.delivery.intercepted != nil
}

// recall has any message on its way intercepted, and waits for that as long as Send itself would. It takes the mutex.
func (t *Tracker) recall(ctx context.Context, c *conversation) {
	t.mu.Lock()
	d := c.delivery
	if d != nil && d.intercepted == nil {
		d.intercepted = make(chan struct{})
		t.spawn(func() { t.intercept(d) })
	}
	t.mu.Unlock()
	if d == nil {
		return
	}
	select {
	case <-d.intercepted:
	case <-time.After(time.Until(d.sentAt.Add(2 * effectTime))):
	case <-ctx.Done():
	}
}

// intercept stops the run that a message starts, unless the person has written since. It takes the mutex.
func (t *Tracker) intercept(d *delivery) {
	defer close(d.intercepted)
	defer t.locked(d.end)
	for t.isRecalled(d.c) && time.Since(d.sentAt) < ownFor {
		arrived, other := d.look(t.ctx)
		if other {
			return
		}
		if arrived {
			_ = t.stop(t.ctx, d.c) // A failure is listed among the troubles.
			return
		}
		if !lsclient.Sleep(t.ctx, lookGap) {
			return
		}
	}
}
