//go:build windows || darwin

package desktop

import "context"

// TrayHost returns nil: the tray is part of this system.
func TrayHost() error { return nil }

// Ended is never closed: this system ends a session's programs itself.
func Ended(context.Context) <-chan struct{} { return nil }
