// Package lsclient finds Antigravity's language servers and talks to them.
//
// Start at [Follower.Run], which keeps one feed a server and reports its conversations
// as plain values. [Server.ReadSteps] reads on request and [Server.Answer]
// answers. The package remembers no prompts, and no protobuf type or token
// leaves it. docs/protocol.md describes the server.
package lsclient
