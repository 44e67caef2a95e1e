package notify

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"yesman/internal/secret"
	"yesman/internal/ui/text"
)

const (
	// At most burstSize accepts are shown one by one in any burstWindow.
	burstSize   = 5
	burstWindow = 10 * time.Second
	// maxTold is how many messages wait for a server that does not answer.
	maxTold = 256
)

// queue sends notifications one at a time. It is safe for concurrent use.
type queue struct {
	screen Screen
	failed func(error)
	wake   signal

	mu      sync.Mutex
	settled []string // the tags to withdraw
	told    []Message
	dropped int
	accepts []accept
	recent  [burstSize]time.Time // when the last single accepts came, oldest first
	burst   burst
}

func newQueue(screen Screen, failed func(error)) *queue {
	return &queue{screen: screen, failed: failed, wake: make(signal, 1)}
}

// accepted announces an accepted command, masked. A note, if any, is one more
// line. Past five in ten seconds, the rest of the burst is summed up in one
// message. It never blocks.
func (q *queue) accepted(workspace, command, note string) {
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
	q.wake.raise()
}

// tell sends m, masked, on its own and ahead of any accepts. It never blocks:
// when too many wait, the oldest is dropped, and a last message counts those.
func (q *queue) tell(m Message) {
	m.Title, m.Body = secret.Mask(m.Title), secret.Mask(m.Body)
	m = m.readable()
	q.mu.Lock()
	defer q.mu.Unlock()
	if m.Tag != "" {
		q.dropTold(m.Tag)
	}
	if len(q.told) == maxTold {
		q.told = q.told[1:]
		q.dropped++
	}
	q.told = append(q.told, m)
	q.wake.raise()
}

// withdraw takes away the message with this tag, whether it shows or still waits.
func (q *queue) withdraw(tag string) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.dropTold(tag)
	q.settled = append(q.settled, tag)
	q.wake.raise()
}

func (q *queue) dropTold(tag string) {
	q.told = slices.DeleteFunc(q.told, func(m Message) bool { return m.Tag == tag })
}

// signal wakes a goroutine, and does not queue up.
type signal chan struct{}

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// run sends until ctx ends. A message that fails is not sent again: it may have been shown all the same.
func (q *queue) run(ctx context.Context) {
	failing := false
	for ctx.Err() == nil {
		settled, next, due := q.take()
		for _, tag := range settled {
			// One that stays does no harm: its buttons name a subject that is gone.
			_ = q.screen.Withdraw(ctx, tag)
		}
		if next == nil {
			select {
			case <-q.wake:
			case <-due:
			case <-ctx.Done():
			}
			continue
		}
		sendCtx, cancel := context.WithTimeout(ctx, sendTimeout)
		err := q.screen.Send(sendCtx, next())
		cancel()
		if failing != (err != nil) && ctx.Err() == nil {
			failing = !failing
			q.failed(err)
		}
	}
}

// take removes what is to be withdrawn and sent now, or else says when to ask
// again. The message is worded outside the lock, since masking a huge command takes time.
func (q *queue) take() (settled []string, next func() Message, due <-chan time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	settled, q.settled = q.settled, nil
	switch {
	case len(q.told) > 0:
		next, q.told = q.told[0].readable, q.told[1:]
	case q.dropped > 0:
		next, q.dropped = droppedMessage(q.dropped).readable, 0
	case len(q.accepts) > 0:
		next, q.accepts = q.accepts[0].message, q.accepts[1:]
	case q.burst.count > 0:
		if wait := time.Until(q.recent[burstSize-1].Add(burstWindow)); wait > 0 {
			return settled, nil, time.After(wait)
		}
		ended := q.burst
		next, q.burst = ended.message, burst{}
	}
	return settled, next, nil
}

func droppedMessage(count int) Message {
	return Message{
		Title:  fmt.Sprintf("%s could not be shown", text.Count(count, "notification")),
		Body:   "Open the review page to see what waits.",
		Urgent: true,
	}
}
