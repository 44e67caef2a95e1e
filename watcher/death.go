package watcher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/internal/history"
)

const (
	// maxMessages bounds what can be spent in the person's name between two of their own.
	maxMessages = 20
	// horizon is how far off a quota's reset may be, and how old a death, for Away to go on.
	horizon = 12 * time.Hour
	// effectTime is how long a message may take to set the agent going.
	effectTime   = 30 * time.Second
	maxRetryWait = time.Hour
)

// death is a run's ending on an error, until the run goes on or the person dismisses it.
type death struct {
	agent.Ending
	at     time.Time // by the wall clock
	jitter float64
	// resumes is when Away sends Continue, by the wall clock; zero if it will not.
	resumes time.Time
	// waitingSince is when Away took it on.
	waitingSince time.Time
	// These are by the engine's clock.
	sentAt, graceUntil time.Time

	tried bool // Away tries only once
	sent  bool // the message may have arrived, so there is never a second
	told  bool
}

// retries count since the run last made real progress.
type retries struct {
	passing int
	unknown bool // the last error was of no known kind
}

func (f *family) die(r *run, ending agent.Ending) {
	r.death = &death{Ending: ending, at: time.Now().Round(0), jitter: rand.Float64()}
	f.engine.quota.want() // The commonest cause.
	if ending.Cause == agent.QuotaUsedUp && ending.Resets.IsZero() {
		r.death.graceUntil = f.now.Add(quietTime) // The quota may tell when it resets.
	}
}

// reviewDeath has Away go on where it may, and otherwise tells the person.
func (f *family) reviewDeath(r *run) {
	d := r.death
	if f.top.hasTask() || !f.isDue(d.graceUntil) {
		return
	}
	if !d.sentAt.IsZero() {
		if !f.isDue(d.sentAt.Add(effectTime)) {
			return
		}
		d.sentAt, d.told = time.Time{}, false
	}
	if d.Cause == agent.QuotaUsedUp && d.Resets.IsZero() {
		d.Resets = f.engine.quota.resets()
	}
	d.resumes = f.resumeTime(r)
	switch {
	case !f.top.on:
	case d.resumes.IsZero() && !d.told:
		d.told = true
		f.endRun(r, d.describe())
	case !d.resumes.IsZero() && f.isDueByWall(d.resumes) && f.stopping == 0:
		f.sendContinue(r, history.ByYesMan, nil)
	}
	if !f.top.Listed && f.isDueByWall(d.at.Add(listedFor)) {
		r.death = nil
	}
}

// describe adds a quota's reset where the error does not give it.
func (d *death) describe() string {
	if d.Resets.IsZero() || strings.Contains(strings.ToLower(d.Error), "reset") {
		return d.Error
	}
	return d.Error + " The quota resets on " + d.Resets.Local().Format("Monday at 15:04") + "."
}

// resumeTime returns when Away continues a dead run, or zero if it will not.
func (f *family) resumeTime(r *run) time.Time {
	d, settings := r.death, f.settings.For(f.workspace()).Away
	if !f.engine.switches.isAway(f.workspace()) || d.tried || d.Outcome == agent.Lost || !r.seenRunning || !f.top.Listed ||
		f.mayMessage() != nil || d.waitingSince.IsZero() && time.Since(d.at) > horizon {
		d.waitingSince = time.Time{}
		return time.Time{}
	}
	d.waitingSince = cmp.Or(d.waitingSince, time.Now().Round(0))
	wait := min(settings.RetryAfter<<min(r.retries.passing, 16), max(maxRetryWait, settings.RetryAfter))
	wait += time.Duration(float64(wait) * d.jitter / 4)
	switch d.Cause {
	case agent.QuotaUsedUp:
		if settings.AfterQuota && !d.Resets.IsZero() && d.Resets.Sub(d.waitingSince) <= horizon {
			return later(d.Resets, d.waitingSince).Add(min(wait, time.Minute))
		}
	case agent.Passing, agent.UnknownCause, agent.Limit:
		if r.retries.passing < settings.Retries && (d.Cause == agent.Passing || !r.retries.unknown) {
			return d.waitingSince.Add(wait)
		}
	case agent.Lasting:
	}
	return time.Time{}
}

// mayMessage says why no message may be sent to the family, if so.
func (f *family) mayMessage() error {
	switch {
	case !f.source.Can.Send:
		return errors.New("YesMan cannot send a message to " + f.source.Agent.Title() + "; write to it there")
	case f.top.ParentID != "":
		return errors.New("it is a subagent, and only its parent writes to it")
	case f.run != nil && f.run.stopped:
		return errors.New("you stopped it; write to it in " + f.source.Agent.Title())
	case f.messages >= maxMessages:
		return fmt.Errorf("it has had %d messages from YesMan since your last; write to it in %s", maxMessages, f.source.Agent.Title())
	}
	return nil
}

// sendContinue sends the one message for a death. reply, if set, is told how that went.
func (f *family) sendContinue(r *run, by string, reply func(error)) {
	d, e := r.death, f.engine
	message := agent.Message{Conversation: f.id, Ending: d.Key, Text: continueText}
	needed := conditions{workspaces: f.workspacesOf(f.top), place: f.place(), away: by == history.ByYesMan}
	intent := f.event(f.top, history.Sent, by).Record
	intent.ID = idOf(d.Key)
	intent.Kind = history.KindMessage
	intent.Text = continueText
	f.startTask(f.top, func(ctx context.Context) func(*family) {
		err := e.send(ctx, needed, &intent, func(ctx context.Context, gate agent.Gate) error {
			return f.source.Send(ctx, message, gate)
		})
		return func(f *family) {
			f.recordContinue(r, d, by, err)
			f.replyLater(reply, err)
		}
	})
}

func (f *family) recordContinue(r *run, d *death, by string, err error) {
	if wasKeptBack(err) {
		d.waitingSince = time.Time{}
		return
	}
	d.tried = true
	event := f.event(f.top, history.Sent, by)
	event.ID, event.Kind, event.Text, event.Reason, event.Quiet = idOf(d.Key), history.KindMessage, continueText, d.Error, true
	switch {
	case errors.Is(err, agent.ErrChanged):
		d.graceUntil = f.now.Add(quietTime) // The news of what changed is on its way.
		return
	case errors.Is(err, agent.ErrUnconfirmed):
		event.Outcome, event.Reason, d.sent = history.Unconfirmed, err.Error(), true
	case err != nil:
		event.Outcome, event.Reason = history.Failed, err.Error()
	default:
		d.sent, d.sentAt, r.live, r.hasNews, r.quietSince = true, f.now, true, true, time.Time{}
	}
	d.told = d.told && by == history.ByUser // If Away fails, the person hears of it again.
	if d.sent {
		f.messages++
	}
	if d.sent && d.Cause != agent.QuotaUsedUp {
		r.retries = retries{passing: r.retries.passing + 1, unknown: d.Cause != agent.Passing}
	}
	f.engine.emit(event)
}
