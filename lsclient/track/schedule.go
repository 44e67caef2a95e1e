package track

import "time"

// Reads that no prompt calls for are rationed, so that a busy stream cannot
// become a storm: a short burst, and then one each readGap.
const (
	readGap   = 200 * time.Millisecond
	readBurst = 3
)

// schedule says when a copy is next read.
type schedule struct {
	due        time.Time // zero if no read is wanted
	spentUntil time.Time // how far ahead the ration has been drawn
}

func (s *schedule) wanted() bool { return !s.due.IsZero() }

func (s *schedule) now() { s.due = earlier(s.due, time.Now()) }

func (s *schedule) soon() {
	s.due = earlier(s.due, later(time.Now(), s.spentUntil.Add(-readBurst*readGap)))
}

// take counts the read that was due as made.
func (s *schedule) take() {
	now := time.Now()
	s.due = time.Time{}
	s.spentUntil = earlier(later(s.spentUntil, now).Add(readGap), now.Add((readBurst+1)*readGap))
}

// alarm is a timer that keeps the earliest time asked of it.
type alarm struct {
	at    time.Time
	timer *time.Timer
}

// setAlarm has ring called with the mutex, at the time given or sooner.
func (t *Tracker) setAlarm(a *alarm, at time.Time, ring func()) {
	if a.timer != nil {
		if !at.Before(a.at) {
			return
		}
		a.timer.Stop()
	}
	var timer *time.Timer
	timer = time.AfterFunc(time.Until(at), func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		if a.timer == timer && t.ctx.Err() == nil {
			a.timer = nil
			ring()
		}
	})
	a.at = at
	a.timer = timer
}

// hasCome reports whether a time has come. If not, the conversation is looked at again then.
func (t *Tracker) hasCome(c *conversation, at time.Time) bool {
	if !time.Now().Before(at) {
		return true
	}
	t.setAlarm(&c.alarm, at, func() { t.proceed(c) })
	return false
}

// earlier returns the earlier of two times, where zero stands for never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
