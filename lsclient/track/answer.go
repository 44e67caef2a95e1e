package track

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient"
)

const (
	// freshFor is how long after the read that found it a prompt may be answered without another.
	freshFor = 10 * time.Millisecond
	// A server may go on showing a step as waiting for showTime after it took the answer.
	showTime = 2 * time.Second
)

// Answer implements [agent.Source]. When a copy refuses, it turns to the others.
func (t *Tracker) Answer(ctx context.Context, shown agent.Prompt, answer agent.Answer, gate agent.Gate) error {
	c, p, copies := t.claim(shown)
	if p == nil {
		return agent.ErrChanged
	}
	defer t.release(c, p)
	if answer.Accept && t.isRecalled(c) {
		return errRecalled
	}
	var first error
	for _, k := range copies {
		err := t.answerOn(ctx, c, p, k, answer, gate)
		if first == nil {
			first = err
		}
		_, unread := errors.AsType[unreadError](err)
		refused := errors.Is(err, lsclient.ErrNotRunningHere) || errors.Is(err, lsclient.ErrNotRegistered)
		switch {
		case unread, errors.Is(err, agent.ErrChanged):
			if k == copies[0] { // Only the likeliest copy can speak for the prompt.
				return err
			}
		case !refused:
			return err
		}
	}
	return first
}

// claim returns a prompt that nobody else is answering, and the copies that may
// take the answer, the likeliest first. It takes the mutex.
func (t *Tracker) claim(shown agent.Prompt) (c *conversation, p *prompt, copies []*serverCopy) {
	t.mu.Lock()
	defer t.mu.Unlock()
	c = t.conversations[shown.Conversation]
	if c != nil {
		p = c.prompts[shown.Key]
	}
	if p == nil || p.sending || time.Since(p.takenAt) < showTime {
		return nil, nil, nil
	}
	if p.source.usable() {
		copies = append(copies, p.source)
	}
	for _, k := range c.copies {
		if k != p.source && k.running() {
			copies = append(copies, k)
		}
	}
	if len(copies) == 0 {
		return nil, nil, nil
	}
	for _, k := range c.copies {
		if k.behind && !k.stale && k.summary.Running {
			copies = append(copies, k)
		}
	}
	p.sending = true
	return c, p, copies
}

// release has the step read again, since only a read takes a prompt off the list. It takes the mutex.
func (t *Tracker) release(c *conversation, p *prompt) {
	t.mu.Lock()
	defer t.mu.Unlock()
	p.sending = false
	p.freshUntil = time.Time{}
	for _, k := range c.copies {
		if k == p.source || !p.source.usable() {
			k.cursor.include(p.Index)
			k.schedule.soon()
		}
	}
	t.proceed(c)
}

// unreadError is a failure of the read before an answer.
type unreadError struct{ cause error }

func (e unreadError) Error() string {
	return "nothing was sent, as its step cannot be read again: " + e.cause.Error()
}

// answerOn answers on one copy, if that copy shows this very prompt now. It takes the mutex.
func (t *Tracker) answerOn(ctx context.Context, c *conversation, p *prompt, k *serverCopy, answer agent.Answer, gate agent.Gate) error {
	t.mu.Lock()
	step, summary := p.Step, k.summary
	fresh := k == p.source && time.Now().Before(p.freshUntil)
	t.mu.Unlock()
	if !fresh {
		reading, err := k.server.ReadOnce(ctx, summary, step.Index)
		if err != nil {
			return unreadError{err}
		}
		if !repeats(reading.Steps, step.Prompt) {
			return agent.ErrChanged
		}
	}
	err := throughGate(gate, func(sent func()) error { return k.server.Answer(ctx, step, answer, sent) })

	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case err == nil:
		p.source = k
		p.takenAt = time.Now()
		k.hasMoved = true
		c.lostAt = -1
		for _, other := range c.copies {
			other.stale = other != k // Only the server that runs it takes an answer.
			other.behind = false
		}
		c.locate()
	case errors.Is(err, lsclient.ErrNotRunningHere) && slices.Contains(c.copies, k):
		c.lose(k)
		t.retire(c, k)
	}
	return err
}

// throughGate makes a request if the gate allows it, and tells the gate as soon as the request has left.
func throughGate(gate agent.Gate, request func(sent func()) error) error {
	sent, err := gate()
	if err != nil {
		return err
	}
	var once sync.Once
	err = request(func() { once.Do(sent) })
	left := true
	once.Do(func() {
		left = false
		sent()
	})
	if left && errors.Is(err, lsclient.ErrNoReply) {
		return fmt.Errorf("%w (%w)", agent.ErrUnconfirmed, err)
	}
	return err
}
