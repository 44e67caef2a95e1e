package watcher

import (
	"context"

	"yesman/internal/platform/crash"
)

// contain runs work, and keeps a panic in it from ending the other workspaces.
// The panic is logged with its stack, and told as a problem.
func (e *Engine) contain(workspace string, work func()) { _ = e.try(workspace, work) }

// try is contain for a caller that has to know of the panic.
func (e *Engine) try(workspace string, work func()) error {
	err := crash.Catch(work)
	if err != nil {
		e.tellOfPanic("in "+e.nameOf(workspace), false)
	}
	return err
}

// startJob runs the engine's own work in the background. doing words it, as in "while reading the quota".
func (e *Engine) startJob(doing string, blocking bool, work func(context.Context)) {
	e.tasks.start(func(ctx context.Context) {
		if crash.Catch(func() { work(ctx) }) != nil {
			e.tellOfPanic(doing, blocking)
		}
	})
}

func (e *Engine) tellOfPanic(where string, blocking bool) {
	subject := "panic " + where
	e.setProblems(subject, []problem{{subject: subject, blocking: blocking, text: "YesMan met an internal error " + where +
		", and may have missed something. Restart it, and report the error with its log."}})
}
