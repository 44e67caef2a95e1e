package watcher

import (
	"context"
	"errors"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/internal/run"
)

const (
	pausedReason     = "Its workspace is paused, so it waits until you resume."
	noSettingsReason = "It waits until YesMan's settings are mended."
)

// reminders are how long after a hold the person is told of it again.
var reminders = [...]time.Duration{10 * time.Minute, time.Hour}

// hold is a prompt's wait for the person.
type hold struct {
	since time.Time // by the wall clock
	// These are by the engine's clock.
	heldAt, awaySince time.Time

	rule         guard.Rule
	untold       bool // the person has not been told, as Away is to reject it
	reminded     int
	shownInAgent bool
	rejectsAt    time.Time // by the wall clock, if it will be rejected
}

// reviewHold leaves a prompt for the person and tells them, or rejects it once nobody has come.
func (p *prompt) reviewHold() {
	f := p.conversation.family
	if p.hold == nil && p.Standing != agent.Confirmed {
		return
	}
	if p.hold == nil || p.hold.rule != p.decision.Rule {
		p.beginHold()
	}
	h := p.hold
	p.reportWaiting()
	if !h.shownInAgent && !p.pause.Holds() { // During a pause the agent must not offer to go on.
		h.shownInAgent = true
		f.source.Held(p.Prompt, p.decision.Reason)
	}
	rejectAt, byAway := p.rejectionTime()
	h.showRejection(rejectAt, f.now.Awake)
	if !rejectAt.IsZero() && f.isDue(rejectAt) && p.mayStart() {
		t := p.newTask(p.presentSituation())
		t.answer = &agent.Answer{Reason: run.RejectText}
		t.away = byAway
		p.start(t, nil)
	}
	if byAway && h.untold {
		return
	}
	remind := h.untold
	for ; h.reminded < len(reminders) && f.isDue(h.heldAt.Add(reminders[h.reminded])); h.reminded++ {
		remind = true
	}
	if remind {
		event := p.event(history.Held, history.ByYesMan)
		event.Notice = api.Reminder
		h.untold = false
		f.emit(event)
	}
}

// showRejection turns a time by the engine's clock into one of the day, which stays as it is while the two agree.
func (h *hold) showRejection(at, now time.Time) {
	if at.IsZero() {
		h.rejectsAt = at
	} else if byWall := time.Now().Round(0).Add(at.Sub(now)); byWall.Sub(h.rejectsAt).Abs() > time.Second {
		h.rejectsAt = byWall
	}
}

// beginHold records a new hold, or that answering a held prompt has been given up.
func (p *prompt) beginHold() {
	f := p.conversation.family
	isNew := p.hold == nil
	if isNew {
		p.hold = &hold{since: time.Now(), heldAt: f.now.Awake}
	}
	p.hold.rule = p.decision.Rule
	f.currentRun()
	if since, told := f.past.HeldSince(p.id()); told && isNew {
		p.hold.since = since
		return
	}
	event := p.event(history.Held, history.ByYesMan)
	switch {
	case p.decision.Rule == policy.RuleRefused:
		event.Outcome = history.Failed
		event.Quiet = event.Quiet || f.engine.problems.has(p.conversation.refusalProblem().subject)
		f.engine.setProblems(f.id, f.problems()) // The next prompt then finds the person told.
	case isNew:
		_, p.hold.untold = p.rejectionTime()
		event.Quiet = event.Quiet || p.hold.untold
	default:
		return
	}
	f.emit(event)
}

// rejectionTime returns when a held command is rejected for want of anybody to
// ask, or zero for never, and whether that is Away's doing.
func (p *prompt) rejectionTime() (at time.Time, byAway bool) {
	f := p.conversation.family
	h := p.hold
	away := f.engine.switches.isAway(p.paths.Workspace)
	if !away {
		h.awaySince = time.Time{}
	} else if h.awaySince.IsZero() {
		h.awaySince = f.now.Awake
	}
	if p.Kind != agent.KindCommand && !p.Passable || !p.CarriesReason || !policy.IsAboutTheCommand(h.rule) || !p.answeredAt.IsZero() ||
		p.pause.Holds() || p.tries >= maxTries || !p.tookRejection && f.counts.Rejections >= run.MaxRejections {
		return time.Time{}, false
	}
	settings := p.situation.Settings.For(p.decision.Workspace)
	return run.Hold{
		Since: later(h.heldAt, p.conversation.switched), AwaySince: h.awaySince, Deadline: p.Deadline,
		After: settings.Guard.RejectAfter, AwayAfter: settings.Away.RejectAfter,
	}.RejectionTime(f.now)
}

// reviewWhileOff deals with a prompt that YesMan may not accept now. An agent that
// only announces its steps would run this one if it were let go, so it is let go
// only to an agent that asks by itself. Any other prompt waits in the agent anyway.
func (p *prompt) reviewWhileOff() {
	switch {
	case !p.Passable || !p.answeredAt.IsZero():
	case p.mayPassWhilePaused():
		p.pass()
	case p.conversation.family.settings == nil:
		p.waitsFor = noSettingsReason
	default:
		p.waitsFor = pausedReason
	}
}

// pass leaves a prompt to the agent. That is no opinion, so no pause keeps it back.
func (p *prompt) pass() {
	c := p.conversation
	f := c.family
	if c.hasTask() || !f.isDue(p.retryAt) {
		return
	}
	source, shown, workspace := f.source, p.Prompt, f.workspace()
	open := func() (func(), error) { return func() {}, nil }
	c.startTask(func(ctx context.Context) func(*family) {
		var err error
		failure := f.engine.try(workspace, func() { err = source.Answer(ctx, shown, agent.Answer{Pass: true}, open) })
		err = errors.Join(err, failure)
		return func(f *family) {
			if err != nil {
				p.retryAt = f.now.Awake.Add(p.retryGap())
				p.tries++
				p.lastError = err.Error()
				return
			}
			c.steps.expect(p, false)
			p.answeredAt = f.now.Awake
			p.hold = nil
		}
	})
}
