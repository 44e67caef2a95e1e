package run

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"yesman/internal/agent"
)

const (
	// horizon is how far off a quota's reset may be, and how old a death, for Away to go on.
	horizon = 12 * time.Hour
	// effectTime is how long a message may take to set the agent going.
	effectTime   = 30 * time.Second
	maxRetryWait = time.Hour
	// shownFor is how long a death is shown once no server lists its conversation.
	shownFor = 24 * time.Hour
)

// Death is a run's ending on an error, as far as it outlasts a restart. Its times are by the wall clock.
type Death struct {
	Key    string      `json:"key"` // of the ending
	Lost   bool        `json:"lost,omitempty"`
	Error  string      `json:"error"`
	Cause  agent.Cause `json:"cause"`
	Resets time.Time   `json:"resets,omitzero"` // of a used-up quota
	At     time.Time   `json:"at"`
	Jitter float64     `json:"jitter"`

	// Resumes is when Away sends Continue, or zero if it will not. It has waited since WaitingSince.
	Resumes      time.Time `json:"resumes,omitzero"`
	WaitingSince time.Time `json:"waiting_since,omitzero"`
	// Refusals counts the messages that surely did not arrive.
	Refusals int  `json:"refusals,omitempty"`
	Tried    bool `json:"tried,omitempty"` // Away tries no more
	Sent     bool `json:"sent,omitempty"`  // a message may have arrived, so there is never a second
	Told     bool `json:"told,omitempty"`
}

// death lasts until the run goes on or the person dismisses it. Its own times are by the awake clock.
type death struct {
	Death
	sentAt, graceUntil time.Time
	// restored is set from a restart until the agent shows how the conversation stands.
	restored bool
}

// retries count since the run last made real progress.
type retries struct {
	Passing int  `json:"passing"`
	Unknown bool `json:"unknown"` // the last error was of no known kind
}

func isDeath(ending *agent.Ending) bool {
	return ending != nil && (ending.Outcome == agent.Failed || ending.Outcome == agent.Lost)
}

// describe adds a quota's reset where the error does not give it.
func (d Death) describe() string {
	if d.Resets.IsZero() || strings.Contains(strings.ToLower(d.Error), "reset") {
		return d.Error
	}
	return d.Error + " The quota resets on " + d.Resets.Local().Format("Monday at 15:04") + "."
}

// IsDead reports whether the run rests on an error, with no message setting it going.
func (r *Run) IsDead() bool { return r.death != nil && r.death.sentAt.IsZero() }

// Death returns what the run last died of, or false if it has gone on since.
func (r *Run) Death() (Death, bool) {
	if r.death == nil {
		return Death{}, false
	}
	return r.death.Death, true
}

// Dismiss drops a death that the person has been told of.
func (r *Run) Dismiss() {
	if r.death != nil && r.death.Told {
		r.death = nil
	}
}

func (r *Run) die(v *review, ending agent.Ending) {
	if ending.Cause == agent.UnknownCause && agent.IsNetworkFault(ending.Error) {
		ending.Cause = agent.Passing
	}
	r.provisional = false
	r.death = &death{Death: Death{
		Key: ending.Key, Lost: ending.Outcome == agent.Lost, Error: ending.Error, Cause: ending.Cause, Resets: ending.Resets,
		At: v.Now.Wall, Jitter: v.Jitter,
	}}
	v.due.Died = true
	if ending.Cause == agent.QuotaUsedUp && ending.Resets.IsZero() {
		r.death.graceUntil = v.Now.Awake.Add(quietTime) // The quota may tell when it resets.
	}
}

// checkDeath drops a death if the conversation has gone on and come to rest again unseen.
func (r *Run) checkDeath(top Member) {
	d := r.death
	if d == nil || top.Ending == nil || !top.Listed || top.Acting {
		return
	}
	// A server that has come back knows nothing of the run that it lost, and the history keeps no key.
	if d.restored && (d.Lost || d.Key == "") && !top.Changed.After(d.At) {
		d.Key = top.Ending.Key
		r.ending = d.Key
	}
	if d.restored {
		d.restored = false
		d.graceUntil = time.Time{}
	}
	if top.Ending.Key != d.Key {
		r.revive()
	}
}

// reviewDeath has Away go on where it may, and otherwise has the person told.
func (r *Run) reviewDeath(v *review) {
	d := r.death
	if v.Top.Acting || !v.isDue(d.graceUntil) {
		return
	}
	if !d.sentAt.IsZero() {
		if !v.isDue(d.sentAt.Add(effectTime)) {
			return
		}
		d.sentAt = time.Time{}
		d.Told = false
	}
	if d.Cause == agent.QuotaUsedUp && d.Resets.IsZero() {
		d.Resets = v.QuotaResets
	}
	d.Resumes = r.resumeTime(v.Situation)
	switch {
	case !v.Top.On:
	case d.Resumes.IsZero() && !d.Told:
		d.Told = true
		r.end(v, d.describe())
	case !d.Resumes.IsZero() && v.isDueByWall(d.Resumes) && !v.Stopping:
		v.due.Continue = true
	}
	if !v.Top.Listed && v.isDueByWall(d.At.Add(shownFor)) {
		r.death = nil
	}
}

// resumeTime returns when Away continues a dead run, or zero if it will not.
func (r *Run) resumeTime(s Situation) time.Time {
	d, away := r.death, s.Away
	isTooOld := d.WaitingSince.IsZero() && s.Now.Wall.Sub(d.At) > horizon
	if away == nil || d.Tried || d.Refusals > away.Retries || d.Lost || !r.seenRunning || !s.Top.Listed || isTooOld {
		d.WaitingSince = time.Time{}
		return time.Time{}
	}
	d.WaitingSince = cmp.Or(d.WaitingSince, s.Now.Wall)
	wait := min(away.RetryAfter<<min(r.retries.Passing, 16), max(maxRetryWait, away.RetryAfter))
	if d.Refusals > 0 { // The long wait has been served.
		wait = away.RetryAfter
	}
	wait += time.Duration(float64(wait) * d.Jitter / 4)
	switch d.Cause {
	case agent.QuotaUsedUp:
		if away.AfterQuota && !d.Resets.IsZero() && d.Resets.Sub(d.WaitingSince) <= horizon {
			return later(d.Resets, d.WaitingSince).Add(min(wait, time.Minute))
		}
	case agent.Passing, agent.UnknownCause, agent.Limit:
		if r.retries.Passing < away.Retries && (d.Cause == agent.Passing || !r.retries.Unknown) {
			return d.WaitingSince.Add(wait)
		}
	case agent.Lasting:
	}
	return time.Time{}
}

// deathAt returns the death with this key, unless the run has left it behind.
func (r *Run) deathAt(key string) *death {
	if d := cmp.Or(r.death, r.setAside); d != nil && d.Key == key {
		return d
	}
	return nil
}

// ContinueKeptBack notes that YesMan did not let out the Continue for the death with this key.
func (r *Run) ContinueKeptBack(key string) {
	if d := r.deathAt(key); d != nil {
		d.WaitingSince = time.Time{}
	}
}

// Continued takes in what [agent.Source.Send] returned for the death with this key.
func (r *Run) Continued(now Now, key string, byPerson bool, err error) {
	d := r.deathAt(key)
	if d == nil {
		return
	}
	switch {
	case errors.Is(err, agent.ErrChanged):
		d.Tried = true
		d.graceUntil = now.Awake.Add(quietTime) // The news of what changed is on its way.
		return
	case errors.Is(err, agent.ErrUnconfirmed):
		d.Tried = true
		d.Sent = true
	case errors.Is(err, agent.ErrNotSent) && byPerson:
	case errors.Is(err, agent.ErrNotSent):
		d.Refusals++
		d.WaitingSince = now.Wall
	case err != nil:
		d.Tried = true
	default:
		d.Tried = true
		d.Sent = true
		d.sentAt = now.Awake
		r.live = true
		r.hasNews = true
		r.quietSince = time.Time{}
	}
	d.Told = d.Told && byPerson // If Away fails, the person hears of it again.
	if d.Sent && d.Cause != agent.QuotaUsedUp {
		r.retries = retries{Passing: r.retries.Passing + 1, Unknown: d.Cause != agent.Passing}
	}
}
