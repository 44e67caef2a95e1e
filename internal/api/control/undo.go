package control

import (
	"yesman/internal/api"
	"yesman/internal/checkpoint"
)

// UndoMade returns the request that tells of an undo which wrote something. err is that undo's.
func UndoMade(selection checkpoint.Selection, result checkpoint.UndoResult, err error) api.Request {
	request := api.Request{Action: api.NoteUndo}
	switch {
	case err != nil || len(selection.Paths) > 0 || !selection.Since.IsZero():
	case (selection.Run || result.Run) && result.Of.Run != "":
		request.ID = result.Of.Run
	default:
		request.ID = result.Of.ID
	}
	return request
}
