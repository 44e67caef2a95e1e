package watcher

import (
	"context"
	"fmt"
	"runtime/debug"
)

// contain runs work, and keeps a panic in it from ending the other workspaces.
// The panic is logged with its stack, told as a problem, and returned.
func (e *Engine) contain(workspace string, work func()) (failure error) {
	return e.containAs(problem{subject: "panic in " + workspace}, func() string { return "in " + e.nameOf(workspace) }, work)
}

// containAs is contain for work that belongs to no workspace. where words what the work was about.
func (e *Engine) containAs(found problem, where func() string, work func()) (err error) {
	defer func() {
		cause := recover()
		if cause == nil {
			return
		}
		e.options.Log.Error("panic", "subject", found.subject, "cause", cause, "stack", string(debug.Stack()))
		err = fmt.Errorf("YesMan failed on it (%v)", cause)
		found.text = fmt.Sprintf("YesMan met an internal error %s, and may have missed something there. "+
			"Restart it, and report the error with its log.", where())
		e.setProblems(found.subject, []problem{found})
	}()
	work()
	return nil
}

// startJob runs work of the engine's own in the background. what words it, as in "while reading the quota".
func (e *Engine) startJob(what string, blocking bool, work func(context.Context)) {
	e.tasks.start(func(ctx context.Context) {
		_ = e.containAs(problem{subject: "panic " + what, blocking: blocking}, func() string { return what }, func() { work(ctx) })
	})
}
