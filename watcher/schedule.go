package watcher

import "time"

// Reads that no prompt calls for are rationed, so that a busy stream cannot
// become a storm: a short burst, and then one each readGap.
const (
	readGap   = 200 * time.Millisecond
	readBurst = 3
)

// schedule says when a replica is next read.
type schedule struct {
	due        time.Time // zero if no read is wanted
	spentUntil time.Time // how far ahead the ration has been drawn
}

func (s *schedule) wanted() bool { return !s.due.IsZero() }

func (s *schedule) at(t time.Time) { s.due = earlier(s.due, t) }

func (s *schedule) now() { s.at(time.Now()) }

func (s *schedule) soon() { s.at(later(time.Now(), s.spentUntil.Add(-readBurst*readGap))) }

// take reports whether the read is due, and if so counts it as made.
func (s *schedule) take() bool {
	now := time.Now()
	if s.due.After(now) {
		return false
	}
	s.due = time.Time{}
	s.spentUntil = earlier(later(s.spentUntil, now).Add(readGap), now.Add((readBurst+1)*readGap))
	return true
}
