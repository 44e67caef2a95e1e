// Package awake keeps the machine from sleeping while it is idle, and lets the
// screen lock and turn off as usual.
package awake

import (
	"context"
	"fmt"
	"sync"
)

// Prevent keeps the machine awake until release is called or the process ends,
// however it ends. ctx limits only the asking. Releasing twice is harmless.
func Prevent(ctx context.Context) (release func(), err error) {
	release, err = inhibit(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot keep the machine awake: %w", err)
	}
	return sync.OnceFunc(release), nil
}
