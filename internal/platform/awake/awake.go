// Package awake keeps the machine from sleeping while it is idle. The screen locks
// and turns off as usual, except where [Warning] says otherwise.
package awake

import (
	"context"
	"sync"
)

// Prevent keeps the machine awake until release is called or the process ends,
// however it ends. ctx limits only the asking. Releasing twice is harmless.
func Prevent(ctx context.Context) (release func(), err error) {
	release, err = inhibit(ctx)
	if err != nil {
		return nil, err
	}
	return sync.OnceFunc(release), nil
}

// Warning says what the person should know about a request that was granted, or
// returns nil. It is cheap, and its answer changes, as when the power is unplugged.
func Warning() error { return warning() }
