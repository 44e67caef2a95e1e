// Package deadline bounds work that cannot be cut short, such as a system call on a dead drive.
package deadline

import (
	"context"
	"time"

	"yesman/internal/platform/crash"
)

// Run runs work in a goroutine, and leaves it behind once ctx ends. The error is then the
// cause of that end. A panic in work is logged, and comes back as a [*crash.Error].
func Run[T any](ctx context.Context, work func(context.Context) (T, error)) (T, error) {
	type result struct {
		value T
		err   error
	}
	var none T
	if ctx.Err() != nil {
		return none, context.Cause(ctx)
	}
	results := make(chan result, 1)
	go func() {
		var r result
		if err := crash.Catch(func() { r.value, r.err = work(ctx) }); err != nil {
			r.err = err
		}
		results <- r
	}()
	select {
	case r := <-results:
		return r.value, r.err
	case <-ctx.Done():
		return none, context.Cause(ctx)
	}
}

// Within is [Run] with a limit of its own, after which the error is [context.DeadlineExceeded].
func Within[T any](ctx context.Context, limit time.Duration, work func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	return Run(ctx, work)
}
