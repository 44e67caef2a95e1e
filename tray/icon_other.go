//go:build !windows && (!darwin || cgo)

package tray

import "context"

// keepIcon does nothing: only on Windows does systray lose the icon without a word.
func keepIcon(_ context.Context, _, _ <-chan struct{}, _ func(error)) {}
