package api

import (
	"time"

	"yesman/internal/agent"
)

// Action is what a request asks for.
type Action string

// The actions, each with the fields of [Request] that it reads.
const (
	Pause       Action = "pause"         // Workspace, For
	Resume      Action = "resume"        // Workspace
	PauseAll    Action = "pause-all"     // For
	ResumeAll   Action = "resume-all"    // switches every workspace on
	EndPauseAll Action = "end-pause-all" // only takes back PauseAll
	SetAway     Action = "set-away"      // On, For

	Accept         Action = "accept"           // ID; for a plan this is Proceed
	AcceptAndAllow Action = "accept-and-allow" // ID; also saves the command as always allowed
	Reject         Action = "reject"           // ID, Reason
	Answer         Action = "answer"           // ID, Replies

	Stop     Action = "stop"     // ID of a conversation
	StopAll  Action = "stop-all" // also pauses every workspace
	Continue Action = "continue" // ID of a conversation
	Dismiss  Action = "dismiss"  // ID of a dead run's conversation, or of an unguarded command, a loss or a card

	SetSetting     Action = "set-setting"      // Key and Value, of an everyday setting or launch
	SetRule        Action = "set-rule"         // Key, which is one of the guard's rules, and On
	SetStartPaused Action = "set-start-paused" // Workspace, On
	RemoveAllowed  Action = "remove-allowed"   // Workspace and Value, as the list of what is allowed has them

	ConnectAgent Action = "connect-agent" // ID, which is a terminal agent's name
	RemoveAgent  Action = "remove-agent"  // ID

	// NoteUndo tells of an undo that the page or the command line has made.
	NoteUndo Action = "note-undo"
	// NoteAgents tells that the command line has connected or removed terminal agents.
	NoteAgents Action = "note-agents"

	RefreshQuota  Action = "refresh-quota"
	GetPageURL    Action = "get-page-url"     // the lasting address, for the person to paste
	GetOneTimeURL Action = "get-one-time-url" // an address to start a browser with
	Quit          Action = "quit"
)

// Request is an action and its arguments.
type Request struct {
	Action    Action        `json:"action"`
	Workspace string        `json:"workspace,omitempty"` // a path; "" is Global
	For       time.Duration `json:"for,omitempty"`       // zero is until further notice
	On        bool          `json:"on,omitempty"`
	ID        string        `json:"id,omitempty"`
	Reason    string        `json:"reason,omitempty"`
	Replies   []agent.Reply `json:"replies,omitempty"` // one for each question
	Key       string        `json:"key,omitempty"`
	Value     string        `json:"value,omitempty"`
}

// Reply is what came of a request.
type Reply struct {
	Status  Status        `json:"status"`            // after the request
	Note    string        `json:"note,omitempty"`    // what Away will do, or what is left to do to connect an agent
	Stopped int           `json:"stopped,omitempty"` // of StopAll: how many runs
	Quota   []agent.Quota `json:"quota,omitempty"`   // of RefreshQuota
	URL     string        `json:"url,omitempty"`     // of GetPageURL and GetOneTimeURL; it carries a token, so never log it
}
