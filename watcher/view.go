package watcher

import (
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
)

// A conversation that shows no change for workingFor no longer keeps the computer awake.
const workingFor = 2 * time.Hour

// view is a family's part of the status. Once shown it is never changed.
type view struct {
	agent     agent.Name
	listed    []string // the workspaces that it keeps listed
	pending   []pending
	run       api.Run // with no ID if there is none
	working   bool
	unguarded []history.Record
}

// pending is hidden while any of its workspaces is paused.
type pending struct {
	api.Pending
	workspaces []string
}

func (v view) isEmpty() bool {
	return len(v.listed)+len(v.pending)+len(v.unguarded) == 0 && v.run.ID == ""
}

func (v view) hasPending(id string) bool {
	return slices.ContainsFunc(v.pending, func(p pending) bool { return p.ID == id })
}
