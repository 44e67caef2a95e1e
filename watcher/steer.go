package watcher

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/run"
)

const stopReason = "you stopped the run"

func (f *family) mayContinue() error {
	if f.run == nil || !f.run.IsDead() {
		return errors.New("it has not died")
	}
	if death, _ := f.run.Death(); death.Sent {
		return errors.New("it has been sent a message that had no effect; go on in " + f.source.Agent.Title())
	}
	return f.mayMessage()
}

// mayMessage says why no message may be sent to the family, if so.
func (f *family) mayMessage() error {
	title := f.source.Agent.Title()
	switch {
	case !f.source.Can.Send:
		return errors.New("YesMan cannot send a message to " + title + "; write to it there")
	case f.top.ParentID != "":
		return errors.New("it is a subagent, and only its parent writes to it")
	case !f.top.Listed:
		return errors.New("YesMan is no longer in touch with it; write to it in " + title)
	case f.run != nil && f.run.WasStopped():
		return errors.New("you stopped it; write to it in " + title)
	case f.counts.Messages >= run.MaxMessages:
		return fmt.Errorf("it has had %d messages from YesMan since your last; write to it in %s", run.MaxMessages, title)
	}
	return nil
}

// sendContinue sends a message to a dead run. reply, if set, is told how that went.
func (f *family) sendContinue(by string, reply func(error)) {
	r := f.run
	death, _ := r.Death()
	message := agent.Message{Conversation: f.id, Ending: death.Key, Text: run.ContinueText}
	needed := conditions{workspaces: f.top.workspaces(), paths: f.paths(), away: by == history.ByYesMan}
	event := f.top.event(history.Sent, by)
	event.ID = idOf(death.Key)
	event.Kind = history.KindMessage
	event.Text = run.ContinueText
	event.Reason = death.Error
	event.Quiet = true
	f.top.startTask(func(ctx context.Context) func(*family) {
		err := f.engine.send(ctx, needed, &event.Record, func(ctx context.Context, gate agent.Gate) error {
			return f.source.Send(ctx, message, gate)
		})
		return func(f *family) {
			f.replyLater(reply, err)
			if wasKeptBack(err) {
				r.ContinueKeptBack(death.Key)
				return
			}
			r.Continued(f.now, death.Key, by == history.ByUser, err)
			f.recordContinue(event, err)
		}
	})
}

func (f *family) recordContinue(event api.Event, err error) {
	switch {
	case errors.Is(err, agent.ErrChanged):
		return
	case errors.Is(err, agent.ErrUnconfirmed):
		event.Outcome = history.Unconfirmed
		event.Reason = err.Error()
	case err != nil:
		event.Outcome = history.Failed
		event.Reason = err.Error()
	}
	if event.Outcome != history.Failed {
		f.counts.Messages++
	}
	f.emit(event)
}

func (f *family) stop(reply func(error)) {
	if !f.source.Can.Stop {
		reply(errors.New("YesMan cannot stop " + f.source.Agent.Title() + "; stop it there"))
		return
	}
	f.currentRun().Stop(!f.top.atWork())
	f.stopping++
	for _, c := range f.members {
		if c.hasTask() {
			c.cancelTask()
		}
	}
	if f.top.atWork() {
		f.callStop(reply)
	} else { // A message that is on its way must land first, or it would set the agent going again.
		f.top.whenFree(func(f *family) { f.callStop(reply) })
	}
}

func (f *family) callStop(reply func(error)) {
	e, r, workspace := f.engine, f.currentRun(), f.workspace()
	isInTouch := f.anyMember(func(c *conversation) bool { return c.Listed || c.atWork() })
	f.dropPlan(stopReason)
	r.StopSent()
	e.tasks.start(func(ctx context.Context) {
		var err error
		if isInTouch {
			failure := e.try(workspace, func() { err = f.source.Stop(ctx, f.id) })
			err = errors.Join(err, failure)
		}
		f.post(func(f *family) {
			f.stopping--
			if err != nil {
				r.StopFailed()
			}
			f.replyLater(reply, err)
		})
	})
}

func (f *family) findShown(id string) *prompt {
	for _, c := range f.members {
		if i := slices.IndexFunc(c.prompts, func(p *prompt) bool { return p.isShown() && p.id() == id }); i >= 0 {
			return c.prompts[i]
		}
	}
	return nil
}

func (f *family) settle(id string, answer agent.Answer, reply func(error)) {
	p := f.findShown(id)
	switch {
	case p == nil:
		reply(errSettled)
	case p.conversation.hasTask():
		p.conversation.whenFree(func(f *family) { f.settle(id, answer, reply) })
	case p.Kind == agent.KindPlan && !answer.Accept && answer.Reason == "":
		f.dropPlan("")
		f.replyLater(reply, nil)
	default:
		if err := p.checkAnswer(answer); err != nil {
			reply(err)
			return
		}
		t := p.newTask(p.presentSituation())
		t.answer = &answer
		t.by = history.ByUser
		p.start(t, reply)
	}
}

// dropPlan turns down the plan that waits, if any. The record keeps it so after a restart.
func (f *family) dropPlan(reason string) {
	end := f.top.Ending
	if end == nil || end.Outcome != agent.PlanWaits {
		return
	}
	for _, p := range f.top.prompts {
		if p.Kind == agent.KindPlan {
			event := p.event(history.Rejected, history.ByUser)
			event.Reason = reason
			f.emit(event)
		}
	}
	f.droppedPlan = end.Key
	f.top.syncPrompts(nil)
}
