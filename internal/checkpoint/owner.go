package checkpoint

import (
	"context"
	"sync"
)

// ownership is a session's lock, which keeps its latest state and open checkpoints from being pruned.
type ownership struct {
	mu      sync.Mutex
	name    string
	release func()
	givenUp bool
}

// take returns the lock's name, and takes it the first time.
func (o *ownership) take(ctx context.Context, a archive) (string, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.givenUp {
		return "", context.Canceled
	}
	if o.name == "" {
		name, release, err := a.own(ctx)
		if err != nil {
			return "", err
		}
		o.name = name
		o.release = release
	}
	return o.name, nil
}

// giveUp reports whether the lock was held.
func (o *ownership) giveUp() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.givenUp = true
	if o.release != nil {
		o.release()
	}
	return o.release != nil
}
