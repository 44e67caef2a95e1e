package run

import (
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/config"
	"yesman/internal/history"
)

// Now is one moment by two clocks.
type Now struct {
	// Awake stands still while the computer sleeps, so that a night with the lid closed is no stall.
	Awake time.Time
	Wall  time.Time
}

// Member is a run's top-level conversation, or one of its subagents.
type Member struct {
	agent.Conversation
	Progress *Progress
	On       bool // there are settings, and it is not paused
	Followed bool // its steps are read
	Waits    bool // for the person
	Acting   bool // YesMan is answering it, or sending it a message
}

func (m Member) atWork() bool { return m.Running || m.HasSubagents }

// isBusy reports whether anything of it goes on, waits, or has yet to be read.
func (m Member) isBusy() bool {
	inReach := func(p agent.Prompt) bool { return p.Standing != agent.OutOfReach }
	return m.atWork() || m.Acting || m.Waits || m.Followed && m.Unread || slices.ContainsFunc(m.Prompts, inReach)
}

// Situation is all that a run is judged by, besides what it has been told.
type Situation struct {
	Now     Now
	Top     Member
	Members []Member // Top too
	// Reporting is set while some of its steps are yet to be recorded, and Stopping while a stop is under way.
	Reporting, Stopping bool

	StallAfter time.Duration
	// Away is nil unless Away is on and may send this run a message.
	Away *config.Away
	// QuotaResets is when the used-up quotas reset, if that is known.
	QuotaResets time.Time
	// Jitter is a random number from 0 to 1, which keeps runs that died together from going on together.
	Jitter float64
}

func (s Situation) anyMember(is func(Member) bool) bool { return slices.ContainsFunc(s.Members, is) }

// Due is what is to be done for a run now.
type Due struct {
	Busy     bool   // it is at work, so its workspace is to be saved
	Stall    *Stall // is new, and is to be told
	Died     bool   // just now
	End      *End
	Continue bool // Away is to send it
	// WakeAt is when to review it again if nothing happens, by the awake clock, or zero.
	WakeAt time.Time
}

// End is a run's coming to rest.
type End struct {
	// Figures is nil if there is nothing to sum up, as after a short chat. It counts only the files that edits named.
	Figures *history.Run
	Error   string
	Stopped bool // by the person
}

// review is one look at a run.
type review struct {
	Situation
	due Due
}

// isDue reports whether a time by the awake clock has come, and if not asks for a review then.
func (v *review) isDue(at time.Time) bool {
	if !at.After(v.Now.Awake) {
		return true
	}
	if v.due.WakeAt.IsZero() || at.Before(v.due.WakeAt) {
		v.due.WakeAt = at
	}
	return false
}

func (v *review) isDueByWall(at time.Time) bool { return v.isDue(v.Now.Awake.Add(at.Sub(v.Now.Wall))) }

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
