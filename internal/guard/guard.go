// Package guard decides whether a command may run unattended. It works out what
// the shell would really do to which path, and writes and runs nothing of the workspace's.
//
// Start at Examine. It has package trace turn the text into simple commands
// (package shell), with one reader for each shell (posix, powershell, cmd), for
// task files (task) and for programs (code). Package effect adds what each command
// does to files, for which package machine looks at the disk. The rules (package rules) judge the result.
//
// Every function is safe for concurrent use.
package guard

import "yesman/internal/guard/disk"

// Trigger is why Antigravity asked about a command.
type Trigger int

// The reasons for a prompt that the guard tells apart.
const (
	NoTrigger Trigger = iota
	TriggerAskRule
	TriggerHook
	TriggerSecureMode
	TriggerIsolation
)

// Dirs are the folders that matter to a command. Their paths are absolute and of one style,
// POSIX or Windows, which need not be that of the running system.
type Dirs struct {
	Cwd string
	// Inside has the workspace folders first, then the repository
	// around them, its linked worktrees and also_inside. Empty for Global.
	Inside []string
	Home   string
	Temp   []string // temp folders beyond the standard ones
	Own    []string // YesMan's own folders and the files that register its hook, beyond the default ones
}

// Request is a command and what the agent said about it.
type Request struct {
	Command       string
	Shell         Shell // "" for the usual shell of the paths' style
	Dirs          Dirs
	Trigger       Trigger
	LeavesSandbox bool
	Disk          Disk // nil to judge the text alone

	// Agent is the name of the agent that asks, such as "claude", and AgentPID its process. Either may be missing.
	Agent    string
	AgentPID int
	// UnseenInput is set if the agent can type into a running command without asking again.
	UnseenInput bool

	// Checkpointed is set if the caller holds the command unless a checkpoint covers all of Report.Destroys.
	Checkpointed bool
	// OwnWork reports whether all the uncommitted work in these real paths was made by the run that asks. It may be nil.
	OwnWork func(paths []string) bool
}

// Policy is the user's changes to the built-in rules.
type Policy struct {
	Disable, Enable []Rule
	Allow, Hold     []string // patterns, each matched against one simple command
	AllowExact      []string // whole command lines, compared literally
}

// Verdict is the guard's answer. The zero Verdict accepts.
type Verdict struct {
	Hold   bool
	Rule   Rule
	Reason string // one plain line that names the real target
	Part   string // the offending simple command, as it stands in the request
}

// Report is a verdict, and what the command does to files whether it is held or not.
type Report struct {
	Verdict
	// Allowed is set when an allow or allow_exact entry covers the command.
	Allowed bool
	// Writes is false only when the command surely only reads.
	Writes bool
	// Destroys has the real, absolute paths inside that the command would delete or overwrite.
	Destroys []string
	// Beyond has a short phrase for each known effect that undo cannot take back.
	Beyond []string

	// Dirs has the real paths of the directories that the command enters or works in. The one in which it starts may be left out.
	Dirs []string
	// Written has the real paths, inside or outside, that it is seen to make, change, move or delete. A folder stands for all in it.
	Written []string
	// Named has the real paths of the existing files that are named by a part of it that may write, with wildcards carried out.
	Named []string
	// MovedIn has the existing files and folders that it moves in from outside.
	MovedIn []Move
}

// Move is a file or a folder that goes from one real path to another.
type Move struct{ From, To string }

// Disk is the guard's read-only view of a machine.
type Disk = disk.Disk

// LocalDisk returns the view of this machine. Every look at it is bounded in time.
func LocalDisk() Disk { return localDisk }

var localDisk = new(disk.Local)
