package watcher

import (
	"context"

	"yesman/internal/policy"
)

// ownWork lets the guard ask the store whether a task's run made the work that its command would discard.
func (e *Engine) ownWork(t task) policy.OwnWork {
	return func(ctx context.Context, place policy.Paths, paths []string) bool {
		if t.reported != nil {
			select {
			case <-t.reported:
			case <-ctx.Done():
			}
		}
		run, on := savedIn(t.run, place, t.settings)
		return on && e.options.Checkpoints.OwnWork(ctx, run, paths)
	}
}
