package watcher

import (
	"slices"

	"yesman/internal/api"
	"yesman/internal/checkpoint"
	"yesman/internal/config"
	"yesman/internal/history"
)

// listenToStore has the store's losses, problems and coverage shown. The store calls on its own goroutines.
func (e *Engine) listenToStore() {
	e.options.Checkpoints.Watch(e.options.Log, e.hearOfSave)
	e.options.Checkpoints.Listen(checkpoint.Listener{Loss: e.tellOfLoss, Changed: e.showStoreProblems})
}

func (e *Engine) hearOfSave(news checkpoint.News) {
	subject := "saving " + news.Workspace
	switch {
	case news.Written != nil:
		e.hearOfWriting(*news.Written)
	case news.Problem != nil:
		text := "Checkpoints of " + e.nameOf(news.Workspace) + " fail: " + news.Problem.Error()
		// A problem that the store lists has called the person already.
		e.setProblems(subject, []problem{{subject: subject, text: text, silent: len(e.options.Checkpoints.Problems()) > 0}})
	case news.Coverage != nil:
		if news.Coverage.State == checkpoint.Ready || news.Coverage.State == checkpoint.Partial {
			e.setProblems(subject, nil)
		}
		e.board.changed()
	}
}

// hearOfWriting lets a run see whether its files keep returning to an earlier state.
func (e *Engine) hearOfWriting(written checkpoint.Written) {
	f := e.board.familyWith(func(v view) bool { return v.run.RunID == written.Run })
	if f == nil {
		return
	}
	f.post(func(f *family) {
		if f.run != nil && f.run.ID() == written.Run {
			f.run.NoteFiles(f.now, written.Edit, written.Files)
		}
	})
}

func (e *Engine) showStoreProblems() {
	var found []problem
	for _, p := range e.options.Checkpoints.Problems() {
		found = append(found, problem{subject: "store: " + p.Subject, text: p.Text})
	}
	e.setProblems("store", found)
	e.board.changed() // A loss may have come or gone.
}

// tellOfLoss calls the person for a serious loss. Any other is only listed.
func (e *Engine) tellOfLoss(loss checkpoint.Loss) {
	if !loss.Serious {
		return
	}
	e.emit(api.Event{Notice: api.LargeLoss, Record: history.Record{
		Workspace: loss.Workspace, Conversation: loss.Conversation, Agent: loss.Agent, RunID: loss.Run, Checkpoint: loss.ID,
		Kind: history.KindCommand, By: history.ByYesMan, Text: loss.Text, Reason: loss.Summary,
	}})
}

func (e *Engine) openLosses(listed []string) (list []api.Loss) {
	open := e.options.Checkpoints.OpenLosses()
	if len(open) == 0 {
		return nil
	}
	workspaces := slices.Clone(listed)
	for _, loss := range open {
		workspaces = append(workspaces, loss.Workspace) // A loss outlasts its workspace's listing.
	}
	names := namesOf(workspaces)
	for _, loss := range open {
		list = append(list, api.Loss{
			ID: loss.ID, Time: loss.Time, Workspace: loss.Workspace, WorkspaceName: names[loss.Workspace], Agent: loss.Agent,
			Checkpoint: loss.ID, RunID: loss.Run, Text: loss.Text, Summary: loss.Summary,
			Files: loss.Missing, NoCopy: loss.NoCopy, Paths: loss.Names, Serious: loss.Serious,
		})
	}
	return list
}

func (e *Engine) undoState(path string, settings *config.Settings) (api.UndoState, string) {
	if settings != nil && !settings.For(path).Undo.Enabled {
		return api.UndoOff, "undo.enabled is false"
	}
	coverage := e.options.Checkpoints.Coverage(path, e.options.Home)
	return api.UndoState(coverage.State), coverage.Reason
}
