package checkpoint

import (
	"time"

	"yesman/internal/agent"
)

// Run is an agent's turn in one workspace, with what is saved for it. A run whose steps act
// in several workspaces is reported in each under the same ID.
type Run struct {
	ID, Conversation string
	Agent            agent.Name
	Asked            string    // the person's message, masked
	Started          time.Time // if known

	Workspace string   // "" is Global
	Folders   []string // none means the workspace alone
	LeftOut   []string // the folders whose settings switch undo off
	Home      string
	Limits    Limits
	Wait      time.Duration // bounds StepBegins
}

func (r Run) folders() []string {
	if len(r.Folders) == 0 && r.Workspace != "" {
		return []string{r.Workspace}
	}
	return r.Folders
}

// Step is a command or an edit that may write.
type Step struct {
	Key          string // unique within its run
	Conversation string // if it is not the run's own, as a subagent's is not
	Kind         Kind   // KindCommand or KindEdit
	Text         string // with secrets masked

	Edits    []string // the absolute paths that an edit writes, also outside the workspace
	Destroys []string // the absolute paths that it deletes or overwrites
	Named    []string // the absolute paths of other files that it names, for which it waits even if they are large
	MovedIn  []Move
	Beyond   []string // what else it does, such as "pushes to a remote"

	Started    time.Time     // if known
	Took       time.Duration // how long it ran, if that is known at its end
	Background bool          // the agent has gone on while it runs
}

// Totals is what a run changed in all, counting each file once. Folders and repositories are not counted.
type Totals struct {
	Added, Changed, Deleted int
	// Checkpoint is the id of the run's first checkpoint that changed something.
	Checkpoint string
	// Unseen says why the run may have changed more. It is "" if all was looked at.
	Unseen string
}

// Readiness is how far a workspace's changes could be taken back. Its values are those of "undo" in the status.
type Readiness string

// The degrees of readiness.
const (
	Ready       Readiness = "ready"
	Partial     Readiness = "partial"
	Saving      Readiness = "saving"
	Unavailable Readiness = "unavailable"
)

// Coverage is what a workspace's latest save achieved.
type Coverage struct {
	State  Readiness
	Reason string // the cause, unless it is Ready
}

// News is something that the store did or met in the background. One of its parts is set.
type News struct {
	Workspace string
	// Coverage is the workspace's, which has changed.
	Coverage *Coverage
	// Problem is a failure to save, told once until a save has worked again.
	Problem error
	// Written is what a step changed. A run's are told in their order.
	Written *Written
}

// Written is the files that one step changed, or a part of a long step.
type Written struct {
	Run, Conversation string
	Edit              bool
	// Files has a digest of each file's new content by its path, or "" if it is gone. It has the first mostWritten.
	Files map[string]string
}

const mostWritten = 200
