package watcher

import (
	"sync"
	"time"

	"yesman/internal/run"
)

// beat is how often the engine reads its clock.
const beat = time.Second

// clock stands still while the computer sleeps, so that a night with the lid
// closed is no stall. Go's own clock runs on in that time on Windows, so sleep
// is known by the beats that it leaves out.
type clock struct {
	mu     sync.Mutex
	last   time.Time
	asleep time.Duration
}

// now is only for comparing with its own earlier results.
func (c *clock) now() time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if gap := now.Sub(c.last); !c.last.IsZero() && gap > beat*3/2 {
		c.asleep += gap
	}
	c.last = now
	return now.Add(-c.asleep)
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// alarm wakes a family when the earliest of the times that it has asked about has come.
type alarm struct {
	now    run.Now // of the review under way
	wakeAt time.Time
	timer  *time.Timer
}

func (a *alarm) resetAlarm(awake time.Time) {
	a.now = run.Now{Awake: awake, Wall: time.Now().Round(0)}
	a.wakeAt = time.Time{}
}

// isDue reports whether a time by the engine's clock has come, and if not has the family woken then.
func (a *alarm) isDue(at time.Time) bool {
	if !at.After(a.now.Awake) {
		return true
	}
	if a.wakeAt.IsZero() || at.Before(a.wakeAt) {
		a.wakeAt = at
	}
	return false
}

// isDueByWall is isDue for a time of day.
func (a *alarm) isDueByWall(at time.Time) bool { return a.isDue(a.now.Awake.Add(time.Until(at))) }

func (a *alarm) setAlarm(wake func()) {
	switch {
	case a.wakeAt.IsZero():
	case a.timer == nil:
		a.timer = time.AfterFunc(a.wakeAt.Sub(a.now.Awake), wake)
	default:
		a.timer.Reset(a.wakeAt.Sub(a.now.Awake))
	}
}
