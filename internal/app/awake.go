package app

import (
	"context"
	"slices"
	"time"

	"yesman/internal/api"
	"yesman/internal/platform/awake"
)

const (
	awakeInterval = time.Second
	awakeRetry    = time.Minute
)

// keepAwake prevents idle sleep while it would stop a run.
func (a *app) keepAwake(ctx context.Context) {
	var status api.Status
	changes := a.service.Changes(ctx)
	holdWhile(ctx, func() bool {
		select {
		case <-changes:
			status = a.service.Status()
		default:
		}
		wanted := mustStayAwake(status, a.settings.Load().KeepAwake)
		var warning error
		if wanted {
			warning = awake.Warning()
		}
		a.engine.Report("Keeping awake", warning)
		return wanted
	}, awake.Prevent, func(err error) { a.engine.Report("The computer cannot be kept awake", err) })
}

// mustStayAwake counts a run that only waits while Away is on, as Away is about to move it on.
func mustStayAwake(status api.Status, keepAwake bool) bool {
	alive := slices.ContainsFunc(status.Runs, api.Run.IsAlive)
	return status.Retrying || status.Working && (keepAwake || status.Away) || status.Away && alive
}

// holdWhile keeps what acquire gives for as long as wanted says so.
func holdWhile(ctx context.Context, wanted func() bool, acquire func(context.Context) (func(), error), report func(error)) {
	ticker := time.NewTicker(awakeInterval)
	defer ticker.Stop()
	var release func()
	var failedAt time.Time
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-ticker.C:
		}
		switch {
		case ctx.Err() != nil || !wanted():
			if release != nil {
				release()
			}
			release, failedAt = nil, time.Time{}
			report(nil)
		case release == nil && time.Since(failedAt) >= awakeRetry:
			acquired, err := acquire(ctx)
			report(err)
			if err != nil {
				failedAt = time.Now()
			} else {
				release = acquired
			}
		}
	}
}
