package review

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"math"
	"time"

	"yesman/internal/display"
	"yesman/internal/folder"
	"yesman/lsclient"
	"yesman/watcher"
)

// maxLine bounds, in characters, what is shown on one line.
const maxLine = 300

type stateView struct {
	State      string          `json:"state"`
	Simulated  bool            `json:"simulated"`
	Connected  bool            `json:"connected"`
	Working    bool            `json:"working"`
	AllPaused  bool            `json:"allPaused"`
	History    int             `json:"history"` // changes when the history does
	Pending    []promptView    `json:"pending"`
	DeadRuns   []deadRunView   `json:"deadRuns"`
	Problems   []problemView   `json:"problems"`
	Workspaces []workspaceView `json:"workspaces"`
	Quota      []quotaView     `json:"quota"`
}

type deadRunView struct {
	ID        string    `json:"id"`
	Workspace string    `json:"workspace"`
	Title     string    `json:"title"`
	Error     string    `json:"error"`
	Ended     time.Time `json:"ended"`
}

type problemView struct {
	Text     string `json:"text"`
	Blocking bool   `json:"blocking"`
}

type workspaceView struct {
	ID            string    `json:"id"`
	Name          string    `json:"name"`
	Path          string    `json:"path"`
	Paused        bool      `json:"paused"`
	StartedPaused bool      `json:"startedPaused"`
	Accepted      int       `json:"accepted"`
	Pending       int       `json:"pending"`
	Last          string    `json:"last"`
	LastAt        time.Time `json:"lastAt,omitzero"`
}

type quotaView struct {
	Name      string     `json:"name"`
	Remaining *float64   `json:"remaining"`
	Resets    *time.Time `json:"resets"`
}

func (p *Page) viewState(s watcher.Snapshot, historyRevision int) stateView {
	return stateView{
		State: stateIcons[s.State()].String(), Simulated: p.options.Simulated, Connected: s.Servers > 0,
		Working: s.Working, AllPaused: s.AllPaused, History: historyRevision,
		Pending:    viewEach(s.Pending, p.viewPrompt),
		DeadRuns:   viewEach(s.DeadRuns, viewDeadRun),
		Problems:   viewEach(s.Problems, viewProblem),
		Workspaces: viewEach(s.Workspaces, p.viewWorkspace),
		Quota:      viewEach(s.Quota, viewQuota),
	}
}

func viewDeadRun(run watcher.DeadRun) deadRunView {
	return deadRunView{
		ID: deadRunID(run), Workspace: maskedLine(run.WorkspaceName), Title: maskedLine(run.Title), Error: masked(run.Error), Ended: run.Ended,
	}
}

func viewProblem(problem watcher.Problem) problemView {
	return problemView{Text: masked(problem.Text), Blocking: problem.Blocking}
}

func (p *Page) viewWorkspace(w watcher.Workspace) workspaceView {
	return workspaceView{
		ID: idOf(w.Path), Name: maskedLine(w.Name), Path: p.maskedPath(w.Path), Paused: w.Paused, StartedPaused: w.StartedPaused,
		Accepted: w.Accepted, Pending: w.Pending, Last: maskedLine(w.LastAccepted), LastAt: w.LastAcceptedAt,
	}
}

func viewQuota(q lsclient.Quota) quotaView {
	// JSON has no NaN, and one bad quota must not take the whole page with it.
	if q.Remaining != nil && (math.IsNaN(*q.Remaining) || math.IsInf(*q.Remaining, 0)) {
		q.Remaining = nil
	}
	return quotaView{Name: maskedLine(q.Name), Remaining: q.Remaining, Resets: q.Resets}
}

// viewEach never returns nil, which would reach the page as null.
func viewEach[Item, View any](items []Item, view func(Item) View) []View {
	views := make([]View, len(items))
	for i, item := range items {
		views[i] = view(item)
	}
	return views
}

func masked(text string) string     { return display.Visible(display.Mask(text)) }
func maskedLine(text string) string { return display.MaskedLine(text, maxLine) }

func (p *Page) maskedPath(path string) string {
	return display.MaskedLine(folder.Abbreviate(path, p.options.Home), 0)
}

// idOf names text to the browser, which gets it only masked and so could not send it back.
func idOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

func deadRunID(run watcher.DeadRun) string {
	return idOf(run.Conversation + run.Ended.Format(time.RFC3339Nano))
}

func findWorkspace(s watcher.Snapshot, id string) (watcher.Workspace, error) {
	for _, w := range s.Workspaces {
		if idOf(w.Path) == id {
			return w, nil
		}
	}
	return watcher.Workspace{}, errors.New("that workspace is no longer listed")
}
