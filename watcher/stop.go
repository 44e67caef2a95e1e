package watcher

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"sync"

	"yesman/internal/api"
)

const stopReason = "you stopped the run"

// halt is what came of the person's stop, until the run is set going again.
type halt int

const (
	notHalted  halt = iota
	halted          // its ending is the stop's doing, and no death
	haltFailed      // it runs on, so its prompts are held
)

// Stop stops a run. From then on nothing is sent to it, even if the call fails.
func (e *Engine) Stop(ctx context.Context, conversation string) error {
	if err := e.askRun(ctx, conversation, (*family).stop); err != nil {
		return fmt.Errorf("cannot stop that run: %w", err)
	}
	return nil
}

func (f *family) stop(reply func(error)) {
	if !f.source.Can.Stop {
		reply(errors.New("YesMan cannot stop " + f.source.Agent.Title() + "; stop it there"))
		return
	}
	r := f.currentRun()
	r.stopped = true
	r.halt = halted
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
	needsCall := f.anyMember(func(c *conversation) bool { return c.atWork() || c.HasTasks }) || f.messages > 0 && f.top.Listed
	f.dropPlan(stopReason)
	r.revive()
	e.tasks.start(func(ctx context.Context) {
		var err error
		if needsCall {
			failure := e.try(workspace, func() { err = f.source.Stop(ctx, f.id) })
			err = errors.Join(err, failure)
		}
		f.post(func(f *family) {
			f.stopping--
			if err != nil && r.halt == halted {
				r.halt = haltFailed
			}
			f.replyLater(reply, err)
		})
	})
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
