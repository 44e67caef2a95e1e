// Package lsclient finds Antigravity's language servers and talks to them.
//
// Start at [Follower.Run], which keeps one feed a server and reports its summaries
// as plain values. A [Server] reads steps, answers, sends messages and stops runs,
// each on request. Package track decides when. This package remembers no prompts,
// and no protobuf type or token leaves it. docs/dev/protocol.md describes the server.
package lsclient
