package page

import (
	"context"
	"errors"
	"slices"
	"time"

	"yesman/internal/checkpoint"
)

// checkpoints lists what it can, newest first: runs must still be shown when the
// store is damaged, and opening a change then tells the cause.
func (p *Page) checkpoints(filter checkpoint.Filter) []checkpoint.Checkpoint {
	list, _ := p.options.Checkpoints.List(filter)
	return list
}

// hasNotRun returns a test for the checkpoints of held commands, which have changed nothing.
func (p *Page) hasNotRun() func(checkpoint.Checkpoint) bool {
	waiting := map[string]bool{}
	for _, prompt := range p.options.Service.Status().Pending {
		waiting[prompt.Checkpoint] = true
	}
	return func(c checkpoint.Checkpoint) bool { return c.Held || waiting[c.ID] }
}

// latestChange returns the newest checkpoint whose step changed something in a
// workspace, listed or not. A run's id keeps it to that run.
func (p *Page) latestChange(ctx context.Context, workspaceID, runID string) (string, error) {
	all, err := p.options.Checkpoints.List(checkpoint.Filter{Run: runID})
	if err != nil {
		return "", err
	}
	for _, c := range slices.DeleteFunc(all, p.hasNotRun()) {
		if c.IsEmpty() || idOf(c.Workspace) != workspaceID {
			continue
		}
		if c.Open { // It has no counts yet, and may be a server that changes nothing.
			if changes, err := p.options.Checkpoints.Changes(ctx, checkpoint.Selection{ID: c.ID}); err == nil && len(changes) == 0 {
				continue
			}
		}
		return c.ID, nil
	}
	if runID != "" {
		return "", errors.New("no checkpoint of this run has a change to take back")
	}
	return "", errors.New("no checkpoint of this workspace has a change to take back")
}

// undoneAt returns when the person last used Undo on a checkpoint, or on any of its run.
func (p *Page) undoneAt(of checkpoint.Checkpoint, wholeRun bool) (at time.Time) {
	for _, c := range p.checkpoints(checkpoint.Filter{Workspace: of.Workspace}) {
		if c.ID == of.ID || wholeRun && of.Run != "" && c.Run == of.Run {
			at = later(at, c.UndoneAt)
		}
	}
	return at
}
