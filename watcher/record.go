package watcher

import (
	"errors"
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/internal/checkpoint"
	"yesman/internal/history"
)

// retryGaps are the waits after each failed try. The first covers a prompt that
// is shown before it is registered.
var retryGaps = [...]time.Duration{50 * time.Millisecond, 400 * time.Millisecond, time.Second, 2 * time.Second}

const (
	maxTries = len(retryGaps) + 1
	// lostReplyGap gives a server that may have taken the answer time to show it.
	lostReplyGap = time.Second
	undoGap      = 200 * time.Millisecond
)

// retryGap is the wait after the try that has just failed, and is not counted yet.
func (p *prompt) retryGap() time.Duration { return retryGaps[min(p.tries, len(retryGaps)-1)] }

// record takes in a task's outcome, and raises its event.
func (p *prompt) record(t task, o outcome) {
	f := p.conversation.family
	if o.report != nil {
		p.keepReport(o)
	}
	switch {
	case errors.Is(o.err, errUndoing):
		p.retryAt = f.now.Awake.Add(undoGap)
	case errors.Is(o.err, errOutdated):
		p.retryAt = f.now.Awake.Add(retryGaps[0])
	case wasKeptBack(o.err): // The review after the resume or the stop decides anew.
	case o.answer == nil: // It is held, and [prompt.reviewHold] tells the person.
		p.decision = o.decision
		p.situation = t.situation
		p.pause = o.pause
	default:
		if t.answer == nil {
			p.letGo(o.decision, t.situation)
		}
		if !o.answer.Pass {
			p.countAnswer(t)
		}
		if o.err == nil {
			p.recordTaken(t, *o.answer)
		} else {
			p.recordNotTaken(t, *o.answer, o.err)
		}
	}
}

// keepReport notes that the store has saved for a prompt, and tells it if the step does not run yet.
func (p *prompt) keepReport(o outcome) {
	if old := p.report; old != nil && (old.run.ID != o.report.run.ID || old.run.Workspace != o.report.run.Workspace) {
		p.reportNeverRan()
	}
	p.report = o.report
	p.cover = o.cover
	if o.answer == nil || o.err != nil && !errors.Is(o.err, agent.ErrUnconfirmed) {
		p.conversation.family.engine.options.Checkpoints.StepWaits(p.report.run, p.report.step)
	}
}

// countAnswer counts towards the limits on the first try, as a lost reply may hide that it arrived.
func (p *prompt) countAnswer(t task) {
	f := p.conversation.family
	switch {
	case t.by == history.ByUser, p.Kind == agent.KindPlan:
	case t.answer == nil && !p.tookTurn:
		p.tookTurn = true
		f.counts.Turns++
	case t.answer != nil && !p.tookRejection:
		p.tookRejection = true
		f.counts.Rejections++
	}
}

func (p *prompt) recordTaken(t task, answer agent.Answer) {
	c := p.conversation
	f := c.family
	p.answeredAt = f.now.Awake
	p.hold = nil
	if answer.Pass { // The agent's own mode decides, so there is nothing to record.
		c.steps.expect(p, true)
		return
	}
	event := p.event(history.Accepted, t.by)
	event.Quiet = event.Quiet || t.away
	switch {
	case p.Kind == agent.KindPlan:
		f.counts.Messages++
		event.Kind = history.KindMessage
		event.Outcome = history.Sent
		event.Text = planMessage(p, answer)
		event.Rule = ""
		event.Reason = ""
	case !answer.Accept:
		p.reportNeverRan()
		event = p.event(history.Rejected, t.by)
		event.Reason = answer.Reason
		event.Quiet = event.Quiet || t.away
	default:
		if t.by == history.ByYesMan {
			event.Reason = p.released
		}
		if len(answer.Replies) > 0 {
			event.Reason = describeReplies(p.Questions, answer.Replies)
		}
		event.Allowed = p.decision.Allowed && t.by == history.ByYesMan
		f.currentRun()
		f.engine.workspace(p.paths.Workspace).countAccept(p.Text)
		c.steps.expect(p, true)
	}
	if t.by == history.ByUser {
		f.personDecided()
	}
	f.emit(event)
}

func (p *prompt) recordNotTaken(t task, answer agent.Answer, err error) {
	f := p.conversation.family
	gap := p.retryGap()
	lost := errors.Is(err, agent.ErrUnconfirmed)
	if t.by == history.ByYesMan {
		p.tries++
		p.lastError = err.Error()
	}
	event := p.event(history.Failed, t.by)
	event.Reason = err.Error()
	switch {
	case lost && !p.unconfirmed:
		event.Outcome = history.Unconfirmed
		p.unconfirmed = true
		f.emit(event)
	case !lost && t.by == history.ByUser && !errors.Is(err, agent.ErrChanged):
		f.emit(event)
	}
	if lost {
		gap = max(gap, lostReplyGap)
	}
	if lost && (answer.Accept || answer.Pass) {
		p.conversation.steps.expect(p, false)
	}
	if p.Kind == agent.KindPlan && !errors.Is(err, agent.ErrChanged) && !errors.Is(err, agent.ErrNotSent) { // A message is never sent twice.
		p.tries = maxTries
	}
	p.retryAt = f.now.Awake.Add(gap)
}

func planMessage(p *prompt, answer agent.Answer) string {
	if answer.Accept {
		return "Proceed: " + p.Text
	}
	return answer.Reason
}

func describeReplies(questions []agent.Question, replies []agent.Reply) string {
	var texts []string
	for i, reply := range replies {
		for _, option := range reply.Options {
			if i < len(questions) && 1 <= option && option <= len(questions[i].Options) {
				texts = append(texts, questions[i].Options[option-1])
			}
		}
		if reply.Text != "" && (i == 0 || reply.Text != replies[i-1].Text) {
			texts = append(texts, reply.Text)
		}
	}
	return "Answered: " + strings.Join(texts, "; ")
}

// reportWaiting tells the store of a held prompt, since the person may accept it in the agent.
func (p *prompt) reportWaiting() {
	c := p.conversation
	if p.report != nil || !p.decision.Writes || p.pause.Holds() || c.hasTask() {
		return
	}
	if s := c.stepAskedAgain(p); s != nil {
		p.report = s.report
		s.report = nil
	}
	if p.report == nil {
		p.report = p.newTask(p.situation).report(p.decision)
	}
	if p.report != nil {
		p.cover.ID = c.family.engine.options.Checkpoints.StepWaits(p.report.run, p.report.step)
	}
}

// reportNeverRan tells the store that a prompt's step will not run.
func (p *prompt) reportNeverRan() {
	if p.report != nil {
		p.conversation.family.engine.options.Checkpoints.StepEnds(p.report.run, p.report.step, false)
	}
	p.report = nil
	p.cover = checkpoint.Cover{}
}
