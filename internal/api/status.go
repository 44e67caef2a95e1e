package api

import (
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/history"
	"yesman/internal/platform/paths"
)

// State sums up a status or a workspace.
type State string

// The states, from the least to the most pressing. A workspace is On or Paused.
const (
	NoAntigravity State = "no-antigravity"
	On            State = "on"
	Paused        State = "paused"
	NeedsYou      State = "needs-you"
	Error         State = "error"
)

// Status is all that the running app shows, at one moment. It has the keys of
// "yesman status --json". Secrets are masked everywhere but in Pending, on which
// the person is asked to decide. No text has been made visible yet.
type Status struct {
	State   State `json:"state"`
	Servers int   `json:"servers"`
	// Serving is set while an agent that has no server, such as one in a terminal, is in touch.
	Serving    bool        `json:"serving"`
	Workspaces []Workspace `json:"workspaces"` // by name, Global last
	// AllPaused means that workspaces that appear will be paused too.
	AllPaused      bool      `json:"all_paused"`
	AllPausedUntil time.Time `json:"all_paused_until,omitzero"`
	// Problems are the things that do not work. The first Blocking of them keep prompts from being answered.
	Problems []string `json:"problems"`
	Blocking int      `json:"blocking"`
	DeadRuns []Run    `json:"dead_runs"` // those of Runs that are dead
	// Unguarded are the commands that an agent ran without asking and that the
	// guard would have held. Each needs the person until it is dismissed.
	Unguarded []history.Record `json:"unguarded"`
	// Losses are listed until their files are back or they are dismissed, oldest first.
	Losses  []Loss          `json:"losses"`
	Unasked []UnaskedCard   `json:"unasked"`
	Agents  []TerminalAgent `json:"agents"`

	Away      bool      `json:"away"`
	AwayUntil time.Time `json:"away_until,omitzero"`
	// Working is set while an agent works, rather than waits, in a workspace that is on.
	Working bool `json:"working"`
	// Retrying is set while Away waits to continue a run.
	Retrying  bool `json:"retrying"`
	Simulated bool `json:"simulated"`
	// DemoFolder holds the demo's own settings, history and checkpoints.
	DemoFolder string `json:"demo_folder,omitempty"`

	Pending []Pending     `json:"pending,omitempty"` // oldest first
	Runs    []Run         `json:"runs"`              // oldest first
	Quota   []agent.Quota `json:"quota"`
}

// HasAgent reports whether an agent of any kind is in touch.
func (s Status) HasAgent() bool { return s.Servers > 0 || s.Serving }

// FindPending returns the prompt that waits under id.
func (s Status) FindPending(id string) (Pending, bool) {
	if i := slices.IndexFunc(s.Pending, func(p Pending) bool { return p.ID == id }); i >= 0 {
		return s.Pending[i], true
	}
	return Pending{}, false
}

// Folders returns the paths of the workspaces, which leaves Global out.
func (s Status) Folders() (paths []string) {
	for _, w := range s.Workspaces {
		if w.Path != "" {
			paths = append(paths, w.Path)
		}
	}
	return paths
}

// HasRunIn reports whether a live run may be using a workspace's files: one of
// that workspace, of one inside it or of one around it.
func (s Status) HasRunIn(workspace string) bool {
	return slices.ContainsFunc(s.Runs, func(run Run) bool {
		return run.IsAlive() && (run.Workspace == workspace || paths.Holds(workspace, run.Workspace) || paths.Holds(run.Workspace, workspace))
	})
}

// UndoState says whether a workspace's commands can be taken back.
type UndoState string

// The states of undo.
const (
	UndoReady       UndoState = "ready"
	UndoPartial     UndoState = "partial"
	UndoSaving      UndoState = "saving"
	UndoOff         UndoState = "off"
	UndoUnavailable UndoState = "unavailable"
)

// Workspace is a listed folder.
type Workspace struct {
	Name  string `json:"name"`
	Path  string `json:"path"` // "" for Global
	State State  `json:"state"`
	// Agents are those that have it open, or have worked in it lately.
	Agents []agent.Name `json:"agents"`
	// StartedPaused is set if the pause comes from the settings, not from a request.
	StartedPaused bool      `json:"started_paused"`
	PausedUntil   time.Time `json:"paused_until,omitzero"`

	Accepted       int       `json:"accepted"`
	Pending        int       `json:"pending"`
	LastAccepted   string    `json:"last_accepted,omitempty"`
	LastAcceptedAt time.Time `json:"last_accepted_at,omitzero"`
	// Unasked counts the commands that an agent ran without asking, which bypassed the guard.
	Unasked int `json:"unasked"`
	// UnaskedAdvice gives the steps that make that agent ask.
	UnaskedAdvice string `json:"unasked_advice,omitempty"`
	// EditsWait is set if one of its agents asks before an edit, and the settings leave that to the person.
	EditsWait bool `json:"-"`

	Undo       UndoState `json:"undo"`
	UndoReason string    `json:"undo_reason"`
}

// IsPaused reports whether the workspace is paused.
func (w Workspace) IsPaused() bool { return w.State == Paused }

// TerminalAgent is an agent that is served through its hooks. It has the keys of "yesman connect --json".
type TerminalAgent struct {
	Name      agent.Name `json:"name"`
	Installed bool       `json:"installed"`
	Connected bool       `json:"connected"`
	LastSeen  *time.Time `json:"last_seen"` // nil if its hook has never called
}

// UnaskedCard says that an agent runs commands without asking, and how to change that.
type UnaskedCard struct {
	ID     string     `json:"id"` // for Dismiss
	Agent  agent.Name `json:"agent"`
	Advice string     `json:"advice"`
	Since  time.Time  `json:"since"`
}

// Loss is files that one step destroyed, and that are not back.
type Loss struct {
	ID            string     `json:"id"` // for Dismiss
	Time          time.Time  `json:"time"`
	Workspace     string     `json:"workspace"`
	WorkspaceName string     `json:"workspace_name"`
	Agent         agent.Name `json:"agent"`
	Checkpoint    string     `json:"checkpoint"` // undoing it brings the files back
	RunID         string     `json:"run_id"`
	Text          string     `json:"text"`    // the command or the edit
	Summary       string     `json:"summary"` // in whole sentences
	// Files counts those that are missing, and NoCopy those of them that undo cannot bring back.
	Files  int      `json:"files"`
	NoCopy int      `json:"no_copy"`
	Paths  []string `json:"paths"` // the first few, relative to the workspace
	// Serious is set if it needs the person.
	Serious bool `json:"serious"`
}

// Pending is a prompt that waits for the person. It has the keys of "yesman pending --json".
type Pending struct {
	ID string `json:"id"`
	agent.Prompt
	Agent         agent.Name `json:"agent"`
	Workspace     string     `json:"workspace"`
	WorkspaceName string     `json:"workspace_name"`
	Title         string     `json:"title"` // of its conversation
	Rule          string     `json:"rule"`
	Reason        string     `json:"reason"`
	Part          string     `json:"part,omitempty"` // the offending part, usually a substring of Text
	Since         time.Time  `json:"since"`
	// RejectsAt is when it will be rejected for want of anybody to ask, if it will.
	RejectsAt time.Time `json:"rejects_at,omitzero"`
	// Allowable is set if listing Text under guard.allow_exact would let it pass. That
	// is for Workspace, or for AllowIn, the one whose settings held it.
	Allowable bool   `json:"allowable"`
	AllowIn   string `json:"-"`
	// Checkpoint is set once the workspace has been saved for this prompt. It
	// covers files inside the workspace only, and not what Uncovered names.
	Checkpoint string `json:"checkpoint,omitempty"`
	Uncovered  string `json:"uncovered,omitempty"`
}

// RunState is what a run is doing.
type RunState string

// The states of a run.
const (
	RunWorking  RunState = "working"
	RunWaiting  RunState = "waiting"
	RunPlan     RunState = "plan"
	RunStalled  RunState = "stalled"
	RunDead     RunState = "dead"
	RunRetrying RunState = "retrying"
)

// Run is a top-level conversation at work or in trouble. It has the keys of "yesman runs --json".
type Run struct {
	ID            string          `json:"id"`     // the conversation's
	RunID         string          `json:"run_id"` // that of its records and checkpoints
	Agent         agent.Name      `json:"agent"`
	Can           agent.Abilities `json:"can"`
	Workspace     string          `json:"workspace"`
	WorkspaceName string          `json:"workspace_name"`
	Title         string          `json:"title"`
	State         RunState        `json:"state"`
	Since         time.Time       `json:"since"` // when it came into this state; for a stall, when it last moved
	Started       time.Time       `json:"started"`
	Asked         string          `json:"asked,omitempty"`     // the person's message
	Text          string          `json:"text"`                // the latest command, or what a stall hangs on
	Reason        string          `json:"reason,omitempty"`    // why it waits, where no pending prompt says so
	LastLine      string          `json:"last_line,omitempty"` // of a stalled command's output
	Error         string          `json:"error,omitempty"`     // of a run that is dead or retrying
	// Resumes is when Away continues it or, for a dead run, when its quota resets.
	Resumes time.Time `json:"resumes,omitzero"`
}

// IsAlive reports whether the run has not died.
func (r Run) IsAlive() bool { return r.State != RunDead }
