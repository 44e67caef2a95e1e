package watcher

import (
	"cmp"
	"slices"
	"strings"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/platform/paths"
	"yesman/internal/secret"
)

// Status returns the present state.
func (e *Engine) Status() api.Status {
	board := e.board.read()
	status := api.Status{Servers: board.servers, Serving: board.serving, Quota: e.quota.latest(), Unasked: e.unaskedCards()}
	for _, p := range e.problems.list() {
		status.Problems = append(status.Problems, secret.Mask(p.text))
		if p.blocking {
			status.Blocking++
		}
	}
	listed := e.listed()
	status.Losses = e.openLosses(listed)
	e.addViews(&status, board.views, listed)

	names, pending := namesOf(listed), map[string]int{}
	for _, p := range status.Pending {
		pending[p.Workspace]++
	}
	settings := e.switches.currentSettings()
	for _, path := range listed {
		c := board.counts[path]
		w := api.Workspace{
			Name: names[path], Path: path, Accepted: c.accepted, Pending: pending[path], Unasked: c.unasked, UnaskedAdvice: c.unaskedAdvice,
			LastAccepted: c.lastAccepted, LastAcceptedAt: c.lastAcceptedAt, Agents: slices.Compact(slices.Sorted(slices.Values(board.agents[path]))),
		}
		w.Undo, w.UndoReason = e.undoState(path, settings)
		w.EditsWait = settings != nil && e.asksBeforeEdits(w.Agents) && !settings.For(path).Accept.FileEdits
		status.Workspaces = append(status.Workspaces, w)
	}
	slices.SortFunc(status.Workspaces, func(a, b api.Workspace) int {
		return cmp.Or(cmp.Compare(min(len(b.Path), 1), min(len(a.Path), 1)), strings.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)))
	})
	e.switches.fillIn(&status)
	status.State = stateOf(status)
	return status
}

func (e *Engine) asksBeforeEdits(agents []agent.Name) bool {
	return slices.ContainsFunc(e.sources, func(s *source) bool { return s.AsksBeforeEdits && slices.Contains(agents, s.Agent) })
}

func (e *Engine) addViews(status *api.Status, views []view, listed []string) {
	for _, v := range views {
		if v.run.ID != "" {
			listed = append(listed, v.run.Workspace) // A dead run outlasts its workspace's listing.
		}
	}
	names := namesOf(listed)
	for _, v := range views {
		status.Working = status.Working || v.working
		status.Unguarded = append(status.Unguarded, v.unguarded...)
		for _, p := range v.pending {
			p.WorkspaceName = names[p.Workspace]
			if !e.switches.paused(p.workspaces...) {
				status.Pending = append(status.Pending, p.Pending)
			}
		}
		v.run.WorkspaceName = names[v.run.Workspace]
		if v.run.ID != "" {
			status.Runs = append(status.Runs, v.run)
		}
	}
	slices.SortFunc(status.Pending, func(a, b api.Pending) int { return cmp.Or(a.Since.Compare(b.Since), strings.Compare(a.ID, b.ID)) })
	slices.SortFunc(status.Runs, func(a, b api.Run) int { return cmp.Or(a.Started.Compare(b.Started), strings.Compare(a.ID, b.ID)) })
	slices.SortFunc(status.Unguarded, func(a, b history.Record) int { return cmp.Or(a.Time.Compare(b.Time), strings.Compare(a.ID, b.ID)) })
	for _, r := range status.Runs {
		status.Retrying = status.Retrying || r.State == api.RunRetrying && !e.switches.paused(r.Workspace)
		if r.State == api.RunDead {
			status.DeadRuns = append(status.DeadRuns, r)
		}
	}
}

func stateOf(s api.Status) api.State {
	stalled := slices.ContainsFunc(s.Runs, func(r api.Run) bool { return r.State == api.RunStalled })
	lost := slices.ContainsFunc(s.Losses, func(loss api.Loss) bool { return loss.Serious })
	switch {
	case s.Blocking > 0:
		return api.Error
	case stalled || lost || len(s.Pending)+len(s.DeadRuns)+len(s.Unguarded) > 0:
		return api.NeedsYou
	case s.AllPaused || slices.ContainsFunc(s.Workspaces, func(w api.Workspace) bool { return w.State == api.Paused && !w.StartedPaused }):
		return api.Paused
	case s.HasAgent():
		return api.On
	}
	return api.NoAntigravity
}

// listed returns the workspaces to show. One that the person paused stays, so that they can resume it.
func (e *Engine) listed() []string {
	list := append(e.board.listed(), e.switches.pausedByName()...)
	slices.Sort(list)
	return slices.Compact(list)
}

func (e *Engine) nameOf(workspace string) string {
	return namesOf(append(e.listed(), workspace))[workspace]
}

func namesOf(workspaces []string) map[string]string {
	list := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(workspaces))), func(path string) bool { return path == "" })
	names := map[string]string{"": history.GlobalName}
	for i, name := range paths.Names(list, history.GlobalName) {
		names[list[i]] = name
	}
	return names
}
