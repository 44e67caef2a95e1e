package control

import (
	"yesman/internal/api"
	"yesman/internal/checkpoint"
)

// UndoMade returns the request that tells of an undo which wrote something.
func UndoMade(checkpoint.Selection, checkpoint.UndoResult, error) api.Request {
	return api.Request{Action: api.NoteUndo}
}
