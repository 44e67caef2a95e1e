// Package watcher answers the prompts of each workspace, and follows its runs. It
// knows agents only as an [agent.Source], and tells the checkpoint store only that
// a run or a step begins or ends.
//
// Start at [Engine.handle], which is a prompt's whole way: switch, policy,
// checkpoint, answer. What a run needs is decided in package run. Each kind of state has one owner:
//
//   - A source's router, on that source's goroutine, owns which family a conversation
//     is in. A family is a top-level conversation with its subagents.
//   - A workspace's goroutine owns its counts and its families, with their prompts, steps
//     and runs, and takes no lock for them. Others reach them by [family.post].
//   - The switches, the board that [Engine.Status] reads, the problems, the advice and the
//     dead runs each have a small mutex, which is never held across a call to anything else.
//
// A workspace's goroutine never waits for a disk or an agent. Such work runs in a task,
// which posts its outcome back: at most one a conversation that answers ([conversation.startTask]),
// and one a family that reports what was not answered ([family.inOrder]).
// A panic in any of them ends only that piece of work.
package watcher
