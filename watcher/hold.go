package watcher

import (
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/internal/run"
)

// reminders are how long after a hold the person is told of it again.
var reminders = [...]time.Duration{10 * time.Minute, time.Hour}

// hold is a prompt's wait for the person.
type hold struct {
	since time.Time // by the wall clock
	// These are by the engine's clock.
	heldAt, awaySince time.Time

	rule         guard.Rule
	untold       bool // it was left to Away
	reminded     int
	shownInAgent bool
	rejectsAt    time.Time // by the wall clock, if it will be rejected
}

// reviewHold leaves a prompt for the person and tells them, or rejects it once nobody has come.
func (f *family) reviewHold(c *conversation, p *prompt) {
	if p.hold == nil && p.Standing != agent.Confirmed {
		return
	}
	if p.hold == nil || p.hold.rule != p.decision.Rule {
		f.beginHold(c, p)
	}
	h := p.hold
	f.reportWaiting(c, p)
	if !h.shownInAgent && !p.pause.Holds() { // During a pause the agent must not offer to go on.
		h.shownInAgent = true
		f.source.Held(p.Prompt, p.decision.Reason)
	}
	rejectAt, byAway := f.rejectionTime(c, p)
	h.showRejection(rejectAt, f.now.Awake)
	if !rejectAt.IsZero() && f.isDue(rejectAt) && f.mayStart(c, p) {
		t := f.taskFor(c, p, f.situationOf(c, p))
		t.answer = &agent.Answer{Reason: run.RejectText}
		t.away = byAway
		f.start(c, p, t, nil)
	}
	if byAway && h.untold {
		return
	}
	remind := h.untold
	for ; h.reminded < len(reminders) && f.isDue(h.heldAt.Add(reminders[h.reminded])); h.reminded++ {
		remind = true
	}
	if remind {
		event := f.promptEvent(c, p, history.Held, history.ByYesMan)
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
func (f *family) beginHold(c *conversation, p *prompt) {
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
	event := f.promptEvent(c, p, history.Held, history.ByYesMan)
	switch {
	case p.decision.Rule == policy.RuleRefused:
		event.Outcome = history.Failed
		event.Quiet = event.Quiet || f.engine.problems.has(f.refusalProblem(c).subject)
		f.engine.setProblems(f.id, f.problems()) // The next prompt then finds the person told.
	case isNew:
		_, p.hold.untold = f.rejectionTime(c, p)
		event.Quiet = event.Quiet || p.hold.untold
	default:
		return
	}
	f.emit(event)
}

// rejectionTime returns when a held command is rejected for want of anybody to
// ask, or zero for never, and whether that is Away's doing.
func (f *family) rejectionTime(c *conversation, p *prompt) (at time.Time, byAway bool) {
	h := p.hold
	away := f.engine.switches.isAway(p.place.Workspace)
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
		Since: later(h.heldAt, c.switched), AwaySince: h.awaySince, Deadline: p.Deadline,
		After: settings.Guard.RejectAfter, AwayAfter: settings.Away.RejectAfter,
	}.RejectionTime(f.now)
}
