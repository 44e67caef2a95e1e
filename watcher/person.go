package watcher

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
)

var (
	errSettled = errors.New("no such prompt waits (it may have been answered or changed), so nothing was sent")
	errNoRun   = errors.New("no such run is listed; see 'yesman runs'")
)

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
		f.top.whenFree(func(f *family) {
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
