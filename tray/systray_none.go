//go:build darwin && !cgo

package tray

import (
	"context"
	"errors"
)

// Run fails: on macOS, systray needs cgo.
func Run(context.Context, Options) error {
	return errors.New("this build has no tray; build it on a Mac with CGO_ENABLED=1")
}
