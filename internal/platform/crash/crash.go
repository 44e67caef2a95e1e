// Package crash makes a panic leave evidence, and keeps it from ending more than it must.
package crash

import (
	"fmt"
	"log/slog"
	"runtime/debug"
)

// Error is a panic that was caught.
type Error struct{ Cause string }

func (e *Error) Error() string { return "YesMan failed on it (" + e.Cause + ")" }

// Catch runs work. It logs a panic with its stack to the default logger, and returns it as an [*Error].
func Catch(work func()) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			caught := &Error{Cause: fmt.Sprint(cause)}
			slog.Error("panic", "cause", caught.Cause, "stack", string(debug.Stack()))
			err = caught
		}
	}()
	work()
	return nil
}
