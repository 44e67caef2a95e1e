package app

import (
	"context"
	"fmt"
	"slices"

	"yesman/internal/control"
	"yesman/watcher"
)

// handle carries out a request from the command line.
func (a *app) handle(ctx context.Context, request control.Request) (response control.Response, err error) {
	switch request.Command {
	case control.GetStatus:
	case control.GetPending:
		response.Pending = control.PendingOf(a.engine.Snapshot())
	case control.GetQuota:
		response.Quota = a.engine.RefreshQuota(ctx)
	case control.GetPageURL:
		response.URL, err = a.page.URL()
	case control.SetPaused:
		a.engine.SetPaused(request.Workspace, request.Paused)
	case control.SetAllPaused:
		a.engine.SetAllPaused(request.Paused)
	case control.Accept:
		err = a.withPendingHint(request.ID, a.engine.Accept(ctx, request.ID))
	case control.Reject:
		response.Pending = control.PendingOf(a.engine.Snapshot()) // It tells whether the reason will reach the agent.
		err = a.withPendingHint(request.ID, a.engine.Reject(ctx, request.ID, request.Reason))
	case control.Quit:
		a.quit()
	default:
		err = fmt.Errorf("the running YesMan %s does not know %q; restart it", a.Version, request.Command)
	}
	response.Status = control.StatusOf(a.engine.Snapshot(), a.Simulated)
	return response, err
}

// withPendingHint adds the next step to the error for an id that is stale or mistyped.
func (a *app) withPendingHint(id string, err error) error {
	if err == nil || slices.ContainsFunc(a.engine.Snapshot().Pending, func(p watcher.Pending) bool { return p.ID == id }) {
		return err
	}
	return fmt.Errorf("%w; 'yesman pending' lists what waits now", err)
}
