package apitest

import (
	"context"
	"slices"
	"sync"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
)

// Engine is an [api.Engine] that writes down its calls and changes its status
// in the obvious way: a pause pauses, and an answered prompt leaves the list.
// It never changes Status.State. The zero value is ready for concurrent use.
type Engine struct {
	mu          sync.Mutex
	status      api.Status
	requests    []api.Request
	intercept   func(context.Context, api.Request) error
	subscribers map[chan struct{}]bool
}

// Update changes the status, and signals the change.
func (e *Engine) Update(change func(*api.Status)) {
	e.mu.Lock()
	defer e.mu.Unlock()
	// Statuses that were handed out share these slices.
	s := &e.status
	s.Workspaces, s.Pending, s.Problems = slices.Clone(s.Workspaces), slices.Clone(s.Pending), slices.Clone(s.Problems)
	s.Runs, s.DeadRuns, s.Unguarded, s.Quota = slices.Clone(s.Runs), slices.Clone(s.DeadRuns), slices.Clone(s.Unguarded), slices.Clone(s.Quota)
	change(s)
	for changes := range e.subscribers {
		select {
		case changes <- struct{}{}:
		default:
		}
	}
}

// Requests returns the calls so far, each as the request that leads to it.
func (e *Engine) Requests() []api.Request {
	e.mu.Lock()
	defer e.mu.Unlock()
	return slices.Clone(e.requests)
}

// Intercept has each later call that takes a context ask f first, which may
// block. After an error from f the call fails, and the status stays as it is.
func (e *Engine) Intercept(f func(context.Context, api.Request) error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.intercept = f
}

// Status implements [api.Engine].
func (e *Engine) Status() api.Status {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.status
}

// Changes implements [api.Engine].
func (e *Engine) Changes(ctx context.Context) <-chan struct{} {
	changes := make(chan struct{}, 1)
	changes <- struct{}{}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.subscribers == nil {
		e.subscribers = map[chan struct{}]bool{}
	}
	e.subscribers[changes] = true
	context.AfterFunc(ctx, func() {
		e.mu.Lock()
		defer e.mu.Unlock()
		delete(e.subscribers, changes)
	})
	return changes
}

func (e *Engine) flip(request api.Request, change func(*api.Status)) {
	e.Update(func(s *api.Status) {
		e.requests = append(e.requests, request)
		change(s)
	})
}

func (e *Engine) call(ctx context.Context, request api.Request, change func(*api.Status)) error {
	e.mu.Lock()
	e.requests = append(e.requests, request)
	intercept := e.intercept
	e.mu.Unlock()
	if intercept != nil {
		if err := intercept(ctx, request); err != nil {
			return err
		}
	}
	e.Update(change)
	return nil
}

func until(limit time.Duration) time.Time {
	if limit == 0 {
		return time.Time{}
	}
	return time.Now().Add(limit)
}

func setOne(s *api.Status, path string, state api.State, limit time.Duration) {
	if i := slices.IndexFunc(s.Workspaces, func(w api.Workspace) bool { return w.Path == path }); i >= 0 {
		w := &s.Workspaces[i]
		w.State, w.PausedUntil, w.StartedPaused = state, until(limit), false
	}
}

func setAll(s *api.Status, state api.State, limit time.Duration) {
	s.AllPaused, s.AllPausedUntil = state == api.Paused, until(limit)
	for _, w := range s.Workspaces {
		setOne(s, w.Path, state, limit)
	}
}

func dropRun(s *api.Status, id string) {
	matches := func(run api.Run) bool { return run.ID == id }
	s.Runs, s.DeadRuns = slices.DeleteFunc(s.Runs, matches), slices.DeleteFunc(s.DeadRuns, matches)
}

// Pause implements [api.Engine].
func (e *Engine) Pause(path string, limit time.Duration) {
	e.flip(api.Request{Action: api.Pause, Workspace: path, For: limit}, func(s *api.Status) { setOne(s, path, api.Paused, limit) })
}

// Resume implements [api.Engine].
func (e *Engine) Resume(path string) {
	e.flip(api.Request{Action: api.Resume, Workspace: path}, func(s *api.Status) { setOne(s, path, api.On, 0) })
}

// PauseAll implements [api.Engine].
func (e *Engine) PauseAll(limit time.Duration) {
	e.flip(api.Request{Action: api.PauseAll, For: limit}, func(s *api.Status) { setAll(s, api.Paused, limit) })
}

// ResumeAll implements [api.Engine].
func (e *Engine) ResumeAll() {
	e.flip(api.Request{Action: api.ResumeAll}, func(s *api.Status) { setAll(s, api.On, 0) })
}

// EndPauseAll implements [api.Engine]. Unlike the real one, it resumes every workspace.
func (e *Engine) EndPauseAll() {
	e.flip(api.Request{Action: api.EndPauseAll}, func(s *api.Status) { setAll(s, api.On, 0) })
}

// SetAway implements [api.Engine].
func (e *Engine) SetAway(on bool, limit time.Duration) {
	e.flip(api.Request{Action: api.SetAway, On: on, For: limit}, func(s *api.Status) { s.Away, s.AwayUntil = on, until(limit) })
}

// Answer implements [api.Engine]. It is written down as Accept, Reject or Answer.
func (e *Engine) Answer(ctx context.Context, id string, answer agent.Answer) error {
	request := api.Request{Action: api.Reject, ID: id, Reason: answer.Reason, Replies: answer.Replies}
	if len(answer.Replies) > 0 {
		request.Action = api.Answer
	} else if answer.Accept {
		request.Action = api.Accept
	}
	return e.call(ctx, request, func(s *api.Status) {
		s.Pending = slices.DeleteFunc(s.Pending, func(p api.Pending) bool { return p.ID == id })
	})
}

// Stop implements [api.Engine].
func (e *Engine) Stop(ctx context.Context, id string) error {
	return e.call(ctx, api.Request{Action: api.Stop, ID: id}, func(s *api.Status) { dropRun(s, id) })
}

// StopAll implements [api.Engine].
func (e *Engine) StopAll(ctx context.Context) (stopped int, err error) {
	err = e.call(ctx, api.Request{Action: api.StopAll}, func(s *api.Status) {
		setAll(s, api.Paused, 0)
		stopped, s.Runs = len(s.Runs)-len(s.DeadRuns), s.DeadRuns
	})
	return stopped, err
}

// Continue implements [api.Engine]. The run leaves the status.
func (e *Engine) Continue(ctx context.Context, id string) error {
	return e.call(ctx, api.Request{Action: api.Continue, ID: id}, func(s *api.Status) { dropRun(s, id) })
}

// Dismiss implements [api.Engine].
func (e *Engine) Dismiss(id string) {
	e.flip(api.Request{Action: api.Dismiss, ID: id}, func(s *api.Status) {
		dropRun(s, id)
		s.Unguarded = slices.DeleteFunc(s.Unguarded, func(r history.Record) bool { return r.ID == id })
		s.Losses = slices.DeleteFunc(slices.Clone(s.Losses), func(loss api.Loss) bool { return loss.ID == id })
	})
}

// RefreshQuota implements [api.Engine]. It returns the status's quota.
func (e *Engine) RefreshQuota(ctx context.Context) []agent.Quota {
	if e.call(ctx, api.Request{Action: api.RefreshQuota}, func(*api.Status) {}) != nil {
		return nil
	}
	return e.Status().Quota
}
