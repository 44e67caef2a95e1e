package api

import "yesman/internal/history"

// Notice marks an event that is only told, and has no place in the history.
type Notice int

// The notices.
const (
	// Reminder repeats the event of a prompt that still waits.
	Reminder Notice = iota + 1
	// LargeLoss says that the step in Text caused a serious loss. Reason
	// says what was lost, and Checkpoint takes it back.
	LargeLoss
	// AwayEnded sums up, in Text, what Away did.
	AwayEnded
	// Exited gives the ExitCode of the command whose record has this ID. It
	// amends that record, and nobody is told.
	Exited
	// RunsUnasked says, once for each agent, that it ran the command in Text without asking. Reason has the advice.
	RunsUnasked
)

// Event is something that happened. Its text is raw. A prompt's events carry
// its id in ID, and a run's its conversation in Conversation.
type Event struct {
	history.Record
	Notice        Notice
	WorkspaceName string
	Part          string // the offending part of a held command
	LeavesSandbox bool
	// Quiet is set if the person must not be interrupted: the workspace is paused,
	// Away has settled it, or they have been told of the cause already.
	Quiet bool
	// NeedsPerson is set for a hold, a plan, a stall, a dead run, an unguarded command and an error.
	NeedsPerson bool
}
