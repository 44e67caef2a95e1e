// Package control connects the command line to the running app, through a Unix
// socket in a folder that only the user can enter. A connection carries one
// [Request] and its [Response], as JSON.
package control

import (
	"time"

	"yesman/internal/display"
	"yesman/lsclient"
	"yesman/watcher"
)

// Command is what a request asks for.
type Command string

// The commands.
const (
	GetStatus    Command = "status"
	GetPending   Command = "pending"
	GetQuota     Command = "quota"
	GetPageURL   Command = "page"
	SetPaused    Command = "set-paused"
	SetAllPaused Command = "set-all-paused"
	Accept       Command = "accept"
	Reject       Command = "reject"
	Quit         Command = "quit"
)

// Request has the fields that its command needs.
type Request struct {
	Command    Command
	Workspace  string // a path
	Paused     bool
	ID, Reason string
}

// Response has the fields that the request asked for, or an error.
type Response struct {
	Error   string
	Status  Status
	Pending []Pending
	Quota   []lsclient.Quota
	URL     string
}

// Status has the keys of "yesman status --json".
type Status struct {
	Workspaces []Workspace `json:"workspaces"`
	Problems   []string    `json:"problems"`
	State      string      `json:"state"`
	Servers    int         `json:"servers"`
	AllPaused  bool        `json:"all_paused"`
	DeadRuns   []DeadRun   `json:"dead_runs"`
	Simulated  bool        `json:"simulated"`
}

// Failing reports whether a problem keeps prompts from being answered.
func (s Status) Failing() bool { return s.State == stateNames[watcher.Error] }

// Workspace is one workspace in a status.
type Workspace struct {
	Name     string `json:"name"`
	Path     string `json:"path"`
	State    string `json:"state"`
	Accepted int    `json:"accepted"`
	Pending  int    `json:"pending"`
}

// Paused reports whether the workspace is paused.
func (w Workspace) Paused() bool { return w.State == stateNames[watcher.Paused] }

// DeadRun is a run that ended on an error and has not been seen.
type DeadRun struct {
	Workspace string `json:"workspace"`
	Title     string `json:"title"`
	Error     string `json:"error"`
}

// Pending has the keys of "yesman pending --json". Its text is not masked,
// because the person is asked to decide on it.
type Pending struct {
	ID            string    `json:"id"`
	Workspace     string    `json:"workspace"`
	Kind          string    `json:"kind"`
	Text          string    `json:"text"`
	Rule          string    `json:"rule"`
	Reason        string    `json:"reason"`
	Cwd           string    `json:"cwd"`
	Since         time.Time `json:"since"`
	Answerable    bool      `json:"answerable"`
	CarriesReason bool      `json:"carries_reason"`
	LeavesSandbox bool      `json:"leaves_sandbox"`
}

var stateNames = map[watcher.State]string{
	watcher.NoAntigravity: "no-antigravity", watcher.On: "on", watcher.Paused: "paused",
	watcher.NeedsYou: "needs-you", watcher.Error: "error",
}

// StatusOf describes a snapshot. Its lists are never nil, so they print as [].
func StatusOf(snapshot watcher.Snapshot, simulated bool) Status {
	status := Status{
		Workspaces: []Workspace{}, Problems: []string{}, DeadRuns: []DeadRun{},
		State: stateNames[snapshot.State()], Servers: snapshot.Servers, AllPaused: snapshot.AllPaused, Simulated: simulated,
	}
	for _, w := range snapshot.Workspaces {
		state := watcher.On
		if w.Paused {
			state = watcher.Paused
		}
		status.Workspaces = append(status.Workspaces, Workspace{w.Name, w.Path, stateNames[state], w.Accepted, w.Pending})
	}
	for _, problem := range snapshot.Problems {
		status.Problems = append(status.Problems, display.Mask(problem.Text))
	}
	for _, run := range snapshot.DeadRuns {
		status.DeadRuns = append(status.DeadRuns, DeadRun{run.Workspace, display.Mask(run.Title), display.Mask(run.Error)})
	}
	return status
}

// PendingOf lists what waits in a snapshot.
func PendingOf(snapshot watcher.Snapshot) []Pending {
	pending := []Pending{}
	for _, p := range snapshot.Pending {
		pending = append(pending, Pending{
			ID: p.ID, Workspace: p.Workspace, Kind: string(p.Kind), Text: p.Text, Rule: string(p.Rule), Reason: p.Reason,
			Cwd: p.Cwd, Since: p.Since, Answerable: p.Answerable, CarriesReason: p.CarriesReason, LeavesSandbox: p.LeavesSandbox,
		})
	}
	return pending
}
