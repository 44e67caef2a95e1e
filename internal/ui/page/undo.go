package page

import (
	"context"
	"errors"

	"yesman/internal/api"
	"yesman/internal/checkpoint"
)

type undoRequest struct {
	selection
	Force bool `json:"force"`
	// Shown is the fingerprint of the plan to which the person agreed.
	Shown string `json:"shown"`
}

// undoPlan is what an undo would do, or has done.
type undoPlan struct {
	Fingerprint string `json:"fingerprint"`
	// Files and Git are keyed by what the steps did: what they deleted comes back.
	Files      map[checkpoint.Verb]nameList `json:"files"`
	Git        map[checkpoint.Verb]nameList `json:"git"`
	Conflicts  nameList                     `json:"conflicts"`
	Left       nameList                     `json:"left"` // for other reasons, which Force does not overcome
	Notes      []string                     `json:"notes"`
	Incomplete bool                         `json:"incomplete"`
}

type previewReply struct {
	Title string   `json:"title"`
	Plan  undoPlan `json:"plan"`
	// Forced is the plan that takes the conflicts back too, if there are any. It is made
	// along with the other, so that ticking the box cannot agree to later changes.
	Forced *undoPlan `json:"forced,omitempty"`
}

type undoReply struct {
	undoPlan
	// Outdated is set if the plan that was shown no longer holds. Nothing was written.
	Outdated bool `json:"outdated"`
	// Checkpoint takes the undo back. It is empty if nothing was written.
	Checkpoint string `json:"checkpoint,omitempty"`
	// Failure says why an undo stopped after it had written something.
	Failure string `json:"failure,omitempty"`
}

// nameList counts paths, or things in a repository, and names as many as the page can list.
type nameList struct {
	Count int          `json:"count"`
	First []listedName `json:"first"`
}

type listedName struct {
	Name string `json:"name"`
	Note string `json:"note,omitempty"`
}

func (l nameList) with(name, note string) nameList {
	l.Count++
	if l.Count <= maxFiles {
		l.First = append(l.First, listedName{shownPath(name), maskedLine(note)})
	}
	return l
}

func (p *Page) previewUndo(ctx context.Context, selected selection) (reply previewReply, err error) {
	chosen, err := p.resolve(ctx, selected)
	if err != nil {
		return reply, err
	}
	result, err := p.dryRun(ctx, chosen, false)
	if err != nil {
		return reply, err
	}
	reply = previewReply{Title: shownTitle(result.Subject), Plan: planOf(result)}
	if reply.Plan.Conflicts.Count == 0 {
		return reply, nil
	}
	forced, err := p.dryRun(ctx, chosen, true)
	reply.Forced = new(planOf(forced))
	return reply, err
}

func (p *Page) dryRun(ctx context.Context, chosen checkpoint.Selection, force bool) (checkpoint.UndoResult, error) {
	result, err := p.options.Checkpoints.Undo(ctx, checkpoint.UndoRequest{Selection: chosen, DryRun: true, Force: force})
	if p.options.Service.Status().HasRunIn(result.Of.Workspace) {
		result.Notes = append(result.Notes,
			"An agent is at work in this workspace, and is not told of an undo. YesMan answers nothing there until the undo is done.")
	}
	return result, err
}

func (p *Page) undo(ctx context.Context, r undoRequest) (undoReply, error) {
	if r.Shown == "" {
		return undoReply{}, badRequestf("an undo must name the preview that was shown")
	}
	chosen, err := p.resolve(ctx, r.selection)
	if err != nil {
		return undoReply{}, err
	}
	ctx = context.WithoutCancel(ctx) // Closing the tab must not leave an undo half done.
	result, err := p.options.Checkpoints.Undo(ctx, checkpoint.UndoRequest{Selection: chosen, Force: r.Force, Shown: r.Shown})
	switch {
	case errors.Is(err, checkpoint.ErrChanged):
		return undoReply{Outdated: true}, nil
	case result.Checkpoint == "":
		return undoReply{undoPlan: planOf(result)}, err
	}
	p.options.Record(result.Record())
	_ = p.do(ctx, api.Request{Action: api.NoteUndo}) // It cannot fail.
	reply := undoReply{undoPlan: planOf(result), Checkpoint: result.Checkpoint}
	if err != nil {
		reply.Failure = masked(err.Error())
	}
	return reply, nil
}

func planOf(result checkpoint.UndoResult) undoPlan {
	plan := undoPlan{
		Fingerprint: result.Fingerprint, Files: map[checkpoint.Verb]nameList{}, Git: map[checkpoint.Verb]nameList{},
		Notes: each(result.Notes, masked), Incomplete: result.Incomplete,
	}
	for _, change := range result.Undone {
		if change.Git == "" { // A repository's changes are named one by one below.
			plan.Files[change.Change] = plan.Files[change.Change].with(change.Path, mergeNote(change))
		}
	}
	for _, change := range result.Git {
		plan.Git[change.Change] = plan.Git[change.Change].with(masked(change.Git), repositoryNote(change))
	}
	for _, left := range result.Left {
		if left.Conflict {
			plan.Conflicts = plan.Conflicts.with(left.Path, left.Reason)
		} else {
			plan.Left = plan.Left.with(left.Path, left.Reason)
		}
	}
	return plan
}

func mergeNote(change checkpoint.Change) string {
	if change.Merged {
		return "later edits of other lines stay"
	}
	return ""
}

// repositoryNote names a repository unless it is the workspace's own.
func repositoryNote(change checkpoint.Change) string {
	if change.Path == ".git" {
		return ""
	}
	return "in " + change.Path
}
