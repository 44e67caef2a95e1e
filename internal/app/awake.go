package app

import (
	"context"
	"time"

	"yesman/internal/awake"
)

const (
	awakeInterval = time.Second
	awakeRetry    = time.Minute
)

// keepAwake prevents idle sleep while the setting is on and an agent works.
func (a *app) keepAwake(ctx context.Context) {
	holdWhile(ctx,
		func() bool { return a.settings.Load().KeepAwake && a.engine.Snapshot().Working },
		awake.Prevent,
		func(err error) { a.engine.Report("The computer cannot be kept awake", err) })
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
			if report(err); err != nil {
				failedAt = time.Now()
			} else {
				release = acquired
			}
		}
	}
}
