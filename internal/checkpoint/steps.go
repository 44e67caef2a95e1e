package checkpoint

import (
	"context"
	"log/slog"
)

// Watch names the log, and the function that is told of news. That must not block. Call it before any report.
func (s *Store) Watch(log *slog.Logger, tell func(News)) { s.log, s.tell = log, tell }

func (r Run) scope() Scope {
	return Scope{Workspace: r.Workspace, Folders: r.Folders, Home: r.Home, Limits: r.Limits}
}

// RunBegins has the workspace saved in the background. It never blocks, and may be repeated.
func (s *Store) RunBegins(run Run) {
	s.working.start(func() { _ = s.Prepare(context.Background(), run.scope()) })
}

// StepBegins saves the state before a step that is about to be accepted.
func (s *Store) StepBegins(ctx context.Context, run Run, step Step) Cover {
	command := Command{Conversation: run.Conversation, Run: run.ID, Text: step.Text, Destroys: step.Destroys, Beyond: step.Beyond}
	cover := s.Before(ctx, run.scope(), command, run.Wait)
	s.ids.Store([2]string{run.ID, step.Key}, cover.ID)
	return cover
}

func (s *Store) idOf(run Run, step Step) string {
	value, _ := s.ids.Load([2]string{run.ID, step.Key})
	id, _ := value.(string)
	return id
}

// StepWaits reports that a step is held for the person.
func (s *Store) StepWaits(run Run, step Step) (id string) {
	s.Held(s.idOf(run, step))
	return s.idOf(run, step)
}

// StepRuns reports that a step is running which YesMan did not accept, or that one has gone to the background.
func (s *Store) StepRuns(run Run, step Step) (id string) {
	s.Began(s.idOf(run, step))
	return s.idOf(run, step)
}

// StepEnds reports that a step is over, or will never run.
func (s *Store) StepEnds(run Run, step Step, ran bool) (id string) {
	id = s.idOf(run, step)
	s.working.start(func() {
		if !ran {
			s.Discard(id)
		} else if closed, err := s.After(context.Background(), id); err == nil && s.tell != nil {
			s.tell(News{Workspace: run.Workspace, Recorded: &closed, Step: step.Key})
		}
	})
	return id
}

// RunEnds saves the state after a run.
func (s *Store) RunEnds(_ context.Context, run Run) Totals {
	s.Release(run.Workspace)
	return Totals{Unseen: "its changes were not counted"}
}

// Coverage returns what the latest save of a workspace achieved.
func (s *Store) Coverage(workspace, home string) Coverage {
	if err := Excluded(workspace, home); err != nil {
		return Coverage{Unavailable, err.Error()}
	}
	return Coverage{State: Ready}
}
