package watcher

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/run"
)

const stopReason = "you stopped the run"

var errNoRun = errors.New("no such run is listed; see 'yesman runs'")

func (e *Engine) askRun(ctx context.Context, conversation string, job func(*family, func(error))) error {
	f := e.board.familyWith(func(v view) bool { return v.run.ID == conversation })
	if f == nil || conversation == "" {
		return errNoRun
	}
	return e.ask(ctx, f, job)
}

// Continue sends Continue to a run that has died.
func (e *Engine) Continue(ctx context.Context, conversation string) error {
	err := e.askRun(ctx, conversation, func(f *family, reply func(error)) {
		f.whenFree(f.top, func(f *family) {
			if err := f.mayContinue(); err != nil {
				reply(err)
				return
			}
			f.sendContinue(history.ByUser, reply)
		})
	})
	if err != nil {
		return fmt.Errorf("cannot continue that run: %w", err)
	}
	return nil
}

// Stop stops a run. From then on nothing is sent to it, even if the call fails.
func (e *Engine) Stop(ctx context.Context, conversation string) error {
	if err := e.askRun(ctx, conversation, (*family).stop); err != nil {
		return fmt.Errorf("cannot stop that run: %w", err)
	}
	return nil
}

// StopAll is the emergency brake.
func (e *Engine) StopAll(ctx context.Context) (int, error) {
	// A run that is between two steps, or at a plan, is no longer listed once it is paused.
	runs := e.board.runs()
	e.PauseAll(0)
	maps.Copy(runs, e.board.runs())
	maps.DeleteFunc(runs, func(_ *family, r api.Run) bool { return r.State == api.RunDead })
	failures := make(chan error, len(runs))
	var stops sync.WaitGroup
	for f, r := range runs {
		stops.Go(func() {
			if err := e.ask(ctx, f, (*family).stop); err != nil {
				failures <- fmt.Errorf("cannot stop %q in %s: %w", r.Title, e.nameOf(r.Workspace), err)
			}
		})
	}
	stops.Wait()
	close(failures)
	var errs []error
	for err := range failures {
		errs = append(errs, err)
	}
	return len(runs) - len(errs), errors.Join(errs...)
}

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
	needed := conditions{workspaces: f.workspacesOf(f.top), place: f.place(), away: by == history.ByYesMan}
	event := f.event(f.top, history.Sent, by)
	event.ID = idOf(death.Key)
	event.Kind = history.KindMessage
	event.Text = run.ContinueText
	event.Reason = death.Error
	event.Quiet = true
	f.startTask(f.top, func(ctx context.Context) func(*family) {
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
		f.whenFree(f.top, func(f *family) { f.callStop(reply) })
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
