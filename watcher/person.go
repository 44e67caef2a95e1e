package watcher

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"yesman/internal/agent"
	"yesman/internal/history"
	"yesman/internal/ui/text"
)

var errSettled = errors.New("no such prompt waits (it may have been answered or changed), so nothing was sent")

// ask has a family's owner run a job, and waits for the job to call reply.
func (e *Engine) ask(ctx context.Context, f *family, job func(f *family, reply func(error))) error {
	replies := make(chan error, 1)
	f.post(func(f *family) { job(f, func(err error) { replies <- err }) })
	select {
	case err := <-replies:
		return err
	case <-ctx.Done():
		return ctx.Err()
	case <-e.tasks.ctx.Done():
		return errors.New("YesMan is quitting")
	}
}

// sendReplies comes after show, so that whoever gets a reply also sees its effect.
func (f *family) sendReplies() {
	for _, reply := range f.replies {
		reply()
	}
	f.replies = nil
}

func (f *family) replyLater(reply func(error), err error) {
	if reply != nil {
		f.replies = append(f.replies, func() { reply(err) })
	}
}

// Answer settles a pending prompt for the person.
func (e *Engine) Answer(ctx context.Context, id string, answer agent.Answer) error {
	err := errSettled
	if f := e.board.familyWith(func(v view) bool { return v.hasPending(id) }); f != nil {
		err = e.ask(ctx, f, func(f *family, reply func(error)) { f.settle(id, answer, reply) })
	}
	switch {
	case err == nil:
		return nil
	case errors.Is(err, agent.ErrUnconfirmed):
		return fmt.Errorf("prompt %s: %w", id, err)
	case errors.Is(err, agent.ErrChanged):
		err = errSettled
	}
	return fmt.Errorf("cannot answer prompt %s: %w", id, err)
}

func (f *family) findShown(id string) (*conversation, *prompt) {
	for _, c := range f.members {
		if i := slices.IndexFunc(c.prompts, func(p *prompt) bool { return p.isShown() && p.id() == id }); i >= 0 {
			return c, c.prompts[i]
		}
	}
	return nil, nil
}

func (f *family) settle(id string, answer agent.Answer, reply func(error)) {
	c, p := f.findShown(id)
	switch {
	case p == nil:
		reply(errSettled)
	case c.hasTask():
		f.whenFree(c, func(f *family) { f.settle(id, answer, reply) })
	case p.Kind == agent.KindPlan && !answer.Accept && answer.Reason == "":
		f.dropPlan("")
		f.replyLater(reply, nil)
	default:
		if err := f.checkAnswer(p, answer); err != nil {
			reply(err)
			return
		}
		t := f.taskFor(c, p, f.situationOf(c, p))
		t.answer = &answer
		t.by = history.ByUser
		f.start(c, p, t, reply)
	}
}

func (f *family) checkAnswer(p *prompt, answer agent.Answer) error {
	switch {
	case p.Kind == agent.KindPlan:
		return f.mayMessage()
	case len(p.Questions) > 0 && (!answer.Accept || len(answer.Replies) != len(p.Questions)):
		return fmt.Errorf("it has %s: use 'yesman answer'; it can be skipped only in %s", text.Count(len(p.Questions), "question"), f.source.Agent.Title())
	case len(p.Questions) > 0:
	case len(answer.Replies) > 0:
		return errors.New("it is no question; accept or reject it")
	case p.RejectOnly && answer.Accept:
		return errors.New("this kind of prompt can be rejected here, but accepted only in " + f.source.Agent.Title())
	case !p.Answerable && !p.RejectOnly:
		return errors.New("this kind of prompt can be answered only in " + f.source.Agent.Title())
	}
	return nil
}

// dropPlan turns down the plan that waits, if any. The record keeps it so after a restart.
func (f *family) dropPlan(reason string) {
	end := f.top.Ending
	if end == nil || end.Outcome != agent.PlanWaits {
		return
	}
	for _, p := range f.top.prompts {
		if p.Kind == agent.KindPlan {
			event := f.promptEvent(f.top, p, history.Rejected, history.ByUser)
			event.Reason = reason
			f.emit(event)
		}
	}
	f.droppedPlan = end.Key
	f.syncPrompts(f.top, nil)
}

// Dismiss drops a dead run, an unguarded command, a card or a loss from the status.
func (e *Engine) Dismiss(id string) {
	if name, isCard := strings.CutPrefix(id, cardPrefix); isCard {
		e.settleAdvice(agent.Name(name))
	}
	if e.options.Checkpoints.Dismiss(id) == nil {
		e.board.changed()
	}
	isIt := func(record history.Record) bool { return record.ID == id }
	f := e.board.familyWith(func(v view) bool { return v.run.ID == id || slices.ContainsFunc(v.unguarded, isIt) })
	if f == nil {
		return
	}
	_ = e.ask(context.Background(), f, func(f *family, reply func(error)) { // It fails only when YesMan quits.
		f.unguarded = slices.DeleteFunc(slices.Clone(f.unguarded), isIt)
		if id == f.id && f.run != nil {
			f.run.Dismiss()
		}
		f.replyLater(reply, nil)
	})
}
