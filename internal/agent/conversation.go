package agent

import "time"

// Update is the present view of a conversation, and what has happened since the last one.
type Update struct {
	Conversation
	// Finished has each step once, when it has finished, and no later than the
	// prompts that follow it. An index comes again only after a revert.
	Finished []Step
	// LateExits are the exit codes, by step index, that only a later step gave away.
	LateExits map[int]int
	// Lapsed names, by key, the prompts that have left without anybody's answer.
	Lapsed map[string]Lapse
}

// Lapse is why a prompt ended unanswered.
type Lapse int

// The lapses.
const (
	TimedOut  Lapse = iota + 1 // the agent gave up waiting
	Withdrawn                  // its turn, or the process that asked, ended
)

// Conversation is the one true view of a conversation, whichever server runs it.
// A subagent is a conversation with a parent. Its slices are never changed.
type Conversation struct {
	ID, ParentID string
	Title        string
	Folders      []string // its own, if it names any
	Window       Window   // that runs it, if it names no folder
	Home         string   // the user's, if the server names it
	Temp         []string // the agent's own temp folders
	Process      int      // the agent's process id, if known
	Server       string   // names the server in messages

	Listed       bool      // some server still lists it
	Changed      time.Time // when it last changed
	Running      bool      // also while a prompt waits
	HasSubagents bool      // subagents are at work; a background task does not count
	HasTasks     bool      // a background task is listed, and may wake the agent
	Unread       bool      // it is followed, and has news that is yet to be read
	// Fault says why a running conversation has long been unreadable.
	Fault string

	// LastMessage is the time of the person's last message, by the server's clock,
	// and Request its text, if known. It changes once for each message, and one from Send changes neither.
	LastMessage time.Time
	Request     string

	Prompts  []Prompt // in order. One leaves only when a read shows that it no longer waits.
	Underway []Step   // the steps that run, in order, background tasks too
	// Ending is set while the conversation is idle, once its last steps are read.
	// It may be missing for one that was never seen running.
	Ending *Ending
}

// Window is an editor window.
type Window struct {
	Folders []string
	// Fits is set if the window gave only a lossy id, and tells whether a folder could be meant.
	Fits func(folder string) bool
}

// Step is one thing that the agent or the person did.
type Step struct {
	Index int
	// Earlier is set if it had finished before the conversation was first followed.
	Earlier    bool
	FromPerson bool // it is a message from the person, and not one from Send
	// Call is the same for two calls of one tool with the same arguments, and
	// empty if the step calls no tool. Summary words that call.
	Call, Summary string
	// Polls is set if the call only asks after a command or a task.
	Polls  bool
	Edited string // the project's file that it changed, if any
	// Edits are the absolute paths of all files that an edit writes or wrote, also outside the project.
	Edits []string
	// OwnNotes is set if those are the agent's own plans or notes.
	OwnNotes bool

	Command    Command       // that it runs or ran; none if that was rejected or never started
	Unasked    bool          // the command ran without a prompt
	Background bool          // the agent has gone on while the command runs
	Started    time.Time     // if known
	Took       time.Duration // how long it ran once it was let go, if known
	Daemon     bool          // the command is meant to last
	ExitCode   *int
	Failed     bool // the command or the tool failed

	// Output changes whenever the step's output or text does, and LastLine is that output's end.
	Output   uint64
	LastLine string
}

// Command is a command line. Its directory and shell may be unknown.
type Command struct{ Line, Cwd, Shell string }
