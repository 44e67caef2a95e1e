// Package watcher is YesMan's engine: the workspaces, their switches, and the
// decision on each prompt.
//
// The router (router.go) keeps the table of conversations and gives each
// top-level one, with its subagents, to one workspace's watcher goroutine
// (watcher.go). When a conversation is due, the watcher starts a visit
// (visit.go), which reads its steps, calls decide and sends the answer.
//
// One mutex guards all state, and is never held across a call to a server, the
// guard or a disk. Unexported methods expect it held unless they say otherwise.
// A user interface reads [Engine.Snapshot] and [Event]s, and sends requests.
package watcher
