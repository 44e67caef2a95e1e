package notify

import (
	"context"
	"fmt"
	"sync"
	"time"

	"yesman/internal/display"
)

const (
	// At most burstSize accepts are shown one by one in any burstWindow.
	burstSize   = 5
	burstWindow = 10 * time.Second
	// maxTold is how many messages wait for a server that does not answer.
	maxTold = 256
)

// Queue sends notifications one at a time. It is safe for concurrent use.
type Queue struct {
	send   Sender
	failed func(error)
	wake   chan struct{}

	mu      sync.Mutex
	told    []Message
	dropped int
	accepts []accept
	recent  [burstSize]time.Time // when the last single accepts came, oldest first
	burst   burst
}

// NewQueue returns a queue that sends while Run runs. Run calls failed with
// the first error of a series, and with nil when sending works again.
func NewQueue(send Sender, failed func(error)) *Queue {
	return &Queue{send: send, failed: failed, wake: make(chan struct{}, 1)}
}

// Accepted announces an accepted command, masked. A note, if any, is one more
// line. Past five in ten seconds, the rest of the burst is summed up in one
// message. It never blocks.
func (q *Queue) Accepted(workspace, command, note string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	a, now := accept{workspace, command, note}, time.Now()
	if q.burst.count > 0 || len(q.accepts) == burstSize || now.Sub(q.recent[0]) < burstWindow {
		q.burst.add(a)
	} else {
		q.accepts = append(q.accepts, a)
		copy(q.recent[:], q.recent[1:])
		q.recent[burstSize-1] = now
	}
	q.signal()
}

// Tell sends m, masked, on its own and ahead of any accepts. It never blocks:
// when too many wait, the oldest is dropped, and a last message counts those.
func (q *Queue) Tell(m Message) {
	m.Title, m.Body = display.Mask(m.Title), display.Mask(m.Body)
	m = m.readable()
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.told) == maxTold {
		q.told = q.told[1:]
		q.dropped++
	}
	q.told = append(q.told, m)
	q.signal()
}

func (q *Queue) signal() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// Run sends until ctx ends. A message that fails is not sent again: it may have been shown all the same.
func (q *Queue) Run(ctx context.Context) {
	failing := false
	for ctx.Err() == nil {
		next, due := q.take()
		if next == nil {
			select {
			case <-q.wake:
			case <-due:
			case <-ctx.Done():
			}
			continue
		}
		sendCtx, cancel := context.WithTimeout(ctx, sendTimeout)
		err := q.send(sendCtx, next())
		cancel()
		if failing != (err != nil) && ctx.Err() == nil {
			failing = !failing
			q.failed(err)
		}
	}
}

// take removes what is to be sent now, or else says when to ask again. The
// message is worded outside the lock, since masking a huge command takes time.
func (q *Queue) take() (next func() Message, due <-chan time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case len(q.told) > 0:
		next, q.told = q.told[0].readable, q.told[1:]
	case q.dropped > 0:
		next, q.dropped = droppedMessage(q.dropped).readable, 0
	case len(q.accepts) > 0:
		next, q.accepts = q.accepts[0].message, q.accepts[1:]
	case q.burst.count > 0:
		if wait := time.Until(q.recent[burstSize-1].Add(burstWindow)); wait > 0 {
			return nil, time.After(wait)
		}
		ended := q.burst
		next, q.burst = ended.message, burst{}
	}
	return next, nil
}

func droppedMessage(count int) Message {
	return Message{
		Title:  fmt.Sprintf("%s could not be shown", display.Count(count, "notification")),
		Body:   "Open the review page to see what waits.",
		Urgent: true,
	}
}
