// Package policy says whether a prompt may be accepted. [Resolve] works out the paths in which the
// prompt acts, and [Policy.Judge] gives the verdict under their settings. Both may look at the disk,
// so both have a deadline, and neither lets a panic out. The package knows no agent by name, and keeps no prompts.
package policy

import (
	"context"
	"errors"
	"time"

	"yesman/internal/guard"
	"yesman/internal/platform/deadline"
)

// timeLimit is far more than the guard's own looks may take together.
const timeLimit = 10 * time.Second

// Policy is safe for concurrent use.
type Policy struct {
	disk   guard.Disk
	finder *DirsFinder
}

// New returns a policy that looks at disk, and protects YesMan's own folders.
func New(disk guard.Disk, own []string) *Policy {
	return &Policy{disk: disk, finder: &DirsFinder{Own: own}}
}

var errTooSlow = errors.New("the disk did not answer in time")

// bounded gives up on work that takes too long or panics.
func bounded[T any](ctx context.Context, work func(context.Context) T) (T, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeLimit, errTooSlow)
	defer cancel()
	return deadline.Run(ctx, func(ctx context.Context) (T, error) { return work(ctx), nil })
}
