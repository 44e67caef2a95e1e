package watcher

import (
	"context"
	"log/slog"
	"slices"
	"time"

	"yesman/internal/checkpoint"
	"yesman/internal/config"
	"yesman/internal/policy"
)

// lastSaveTime bounds how long the state after a run can delay its summary.
const lastSaveTime = 30 * time.Second

// Checkpoints is what a watcher needs of a [checkpoint.Store]. The watcher reports
// that a run or a step begins or ends. The store decides what to save, and whose change it is.
type Checkpoints interface {
	RunBegins(run checkpoint.Run)
	StepBegins(ctx context.Context, run checkpoint.Run, step checkpoint.Step) checkpoint.Cover
	StepWaits(run checkpoint.Run, step checkpoint.Step) (id string)
	StepRuns(run checkpoint.Run, step checkpoint.Step) (id string)
	StepEnds(run checkpoint.Run, step checkpoint.Step, ran bool) (id string)
	RunEnds(ctx context.Context, run checkpoint.Run) checkpoint.Totals
	OwnWork(ctx context.Context, run checkpoint.Run, paths []string) bool

	Watch(log *slog.Logger, tell func(checkpoint.News))
	Listen(listener checkpoint.Listener)
	SetLimits(limits checkpoint.Limits)
	Coverage(workspace, home string) checkpoint.Coverage
	Problems() []checkpoint.Problem
	OpenLosses() []checkpoint.Loss
	Losses(ctx context.Context, filter checkpoint.Filter) ([]checkpoint.Loss, error)
	Dismiss(id string) error
	Undoing(workspace string) bool
	Close(ctx context.Context) error
}

// report is a step that may write, as the store is told of it.
type report struct {
	run  checkpoint.Run
	step checkpoint.Step
}

// savedIn adds to a run the folders and the limits that undo has in these paths. It reports false if undo is off in all of them.
func savedIn(run checkpoint.Run, paths policy.Paths, settings *config.Settings) (checkpoint.Run, bool) {
	undo := settings.For(paths.Workspace).Undo
	run.Workspace = paths.Workspace
	run.Home = paths.Home
	run.Limits = limitsOf(undo)
	run.Wait = undo.Wait
	for _, path := range paths.Folders {
		if settings.For(path).Undo.Enabled {
			run.Folders = append(run.Folders, path)
		} else {
			run.LeftOut = append(run.LeftOut, path)
		}
	}
	return run, undo.Enabled || len(run.Folders) > 0
}

func limitsOf(undo config.Undo) checkpoint.Limits {
	return checkpoint.Limits{Keep: undo.Keep, MaxSize: undo.MaxSize, MaxFile: undo.MaxFile, MaxFiles: undo.MaxFiles, Exclude: undo.Exclude}
}

// awaitEarlierSteps returns once the store has heard of the steps before the task's, or ctx has ended.
func (t task) awaitEarlierSteps(ctx context.Context) {
	if t.reported == nil {
		return
	}
	select {
	case <-t.reported:
	case <-ctx.Done():
	}
}

// save has the state before a step saved.
func (e *Engine) save(ctx context.Context, t task, r *report) checkpoint.Cover {
	t.awaitEarlierSteps(ctx)
	return e.options.Checkpoints.StepBegins(ctx, r.run, r.step)
}

// ownWork lets the guard ask the store whether a task's run made the work that its command would discard.
func (e *Engine) ownWork(t task) policy.OwnWork {
	return func(ctx context.Context, resolved policy.Paths, discarded []string) bool {
		t.awaitEarlierSteps(ctx)
		run, on := savedIn(t.run, resolved, t.settings)
		return on && e.options.Checkpoints.OwnWork(ctx, run, discarded)
	}
}

// lostIn counts the files that a run lost and that are not back. It waits for the run's last steps to be judged.
func lostIn(ctx context.Context, store Checkpoints, run string) (count int) {
	losses, err := store.Losses(ctx, checkpoint.Filter{Run: run})
	if err != nil {
		losses = store.OpenLosses()
	}
	for _, loss := range losses {
		if loss.Run == run {
			count += loss.Missing
		}
	}
	return count
}

// closeCheckpoints records the state after the steps that still run, if that is quick.
func (e *Engine) closeCheckpoints() {
	const patience = 500 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	if err := e.options.Checkpoints.Close(ctx); err != nil {
		e.options.Log.Warn("the last state was not saved", "error", err)
	}
}

func (e *Engine) isUndoing(paths policy.Paths) bool {
	return slices.ContainsFunc(paths.Folders, e.options.Checkpoints.Undoing)
}
