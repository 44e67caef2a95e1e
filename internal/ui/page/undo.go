package page

import (
	"context"
	"net/http"

	"yesman/internal/api/control"
	"yesman/internal/checkpoint"
)

// maxListed is how many paths of one kind an undo's reply names.
const maxListed = 200

type undoRequest struct {
	selection
	// Confirmed makes it an undo. Without it, the reply is a preview.
	Confirmed bool `json:"confirmed"`
	Force     bool `json:"force"`
}

type undoReply struct {
	// Checkpoint takes the undo back. It is empty if nothing was written.
	Checkpoint string                       `json:"checkpoint,omitempty"`
	Undone     map[checkpoint.Verb]pathList `json:"undone"` // by what the command did to them
	Conflicts  pathList                     `json:"conflicts"`
	Left       pathList                     `json:"left"` // for other reasons, which Force does not overcome
	Notes      []string                     `json:"notes"`
	// Failure says why an undo stopped after it had written something.
	Failure string `json:"failure,omitempty"`
}

// pathList names the first of some paths.
type pathList struct {
	Count int         `json:"count"`
	First []namedPath `json:"first"`
}

type namedPath struct {
	Path string `json:"path"`
	Note string `json:"note,omitempty"`
}

func (l pathList) with(path, note string) pathList {
	if l.Count++; l.Count <= maxListed {
		l.First = append(l.First, namedPath{shownPath(path), maskedLine(note)})
	}
	return l
}

func (p *Page) serveUndo(w http.ResponseWriter, r *http.Request) {
	request, err := decode[undoRequest](w, r)
	if err != nil {
		fail(w, err)
		return
	}
	reply, err := p.undo(r.Context(), request)
	respond(w, reply, err)
}

func (p *Page) undo(ctx context.Context, r undoRequest) (undoReply, error) {
	request := checkpoint.UndoRequest{Selection: checkpoint.Selection{ID: r.Checkpoint, Run: r.Run}, DryRun: !r.Confirmed, Force: r.Force}
	if r.File != "" {
		path, err := p.pathOf(ctx, r.selection)
		if err != nil {
			return undoReply{}, err
		}
		request.Paths = []string{path}
	}
	if r.Confirmed {
		ctx = context.WithoutCancel(ctx) // Closing the tab must not leave an undo half done.
	}
	result, err := p.options.Checkpoints.Undo(ctx, request)
	if err != nil && result.Checkpoint == "" {
		return undoReply{}, err
	}
	reply := shownResult(result)
	if err != nil {
		reply.Failure = masked(err.Error())
	}
	if result.Checkpoint != "" {
		p.options.Record(result.Record())
		_ = p.do(ctx, control.UndoMade(request.Selection, result, err)) // It cannot fail.
	}
	if !r.Confirmed && p.options.Service.Status().HasRunIn(result.Of.Workspace) {
		reply.Notes = append(reply.Notes, "An agent is at work in this workspace, and is not told of an undo. YesMan answers nothing there until the undo is done.")
	}
	return reply, nil
}

func shownResult(result checkpoint.UndoResult) undoReply {
	reply := undoReply{Checkpoint: result.Checkpoint, Undone: map[checkpoint.Verb]pathList{}, Notes: each(result.Notes, masked)}
	for _, change := range result.Undone {
		reply.Undone[change.Change] = reply.Undone[change.Change].with(change.Path, change.Git)
	}
	for _, left := range result.Left {
		list := &reply.Left
		if left.Conflict {
			list = &reply.Conflicts
		}
		*list = list.with(left.Path, left.Reason)
	}
	return reply
}
