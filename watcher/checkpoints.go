package watcher

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"time"

	"yesman/internal/checkpoint"
	"yesman/internal/config"
	"yesman/internal/policy"
	"yesman/internal/run"
	"yesman/internal/secret"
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

// storeRun names a family's run for the store. [savedIn] adds what is saved for it.
func (f *family) storeRun(r *run.Run) checkpoint.Run {
	return checkpoint.Run{
		ID: r.ID(), Conversation: f.id, Agent: f.source.Agent, Asked: secret.Mask(cmp.Or(r.Asked(), f.top.Request)), Started: r.Started(),
	}
}

// savedIn reports false if undo is off for all of a place.
func savedIn(run checkpoint.Run, place policy.Place, settings *config.Settings) (checkpoint.Run, bool) {
	undo := settings.For(place.Workspace).Undo
	run.Workspace = place.Workspace
	run.Home = place.Home
	run.Limits = limitsOf(undo)
	run.Wait = undo.Wait
	for _, path := range place.Folders {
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

// save has the state before a step saved, once the store has heard of the steps before it.
func (e *Engine) save(ctx context.Context, t task, r *report) checkpoint.Cover {
	if t.reported != nil {
		select {
		case <-t.reported:
		case <-ctx.Done():
		}
	}
	return e.options.Checkpoints.StepBegins(ctx, r.run, r.step)
}

// reportWaiting tells the store of a held prompt, since the person may accept it in the agent.
func (f *family) reportWaiting(c *conversation, p *prompt) {
	if p.report != nil || !p.decision.Writes || p.pause.Holds() || c.hasTask() {
		return
	}
	if s := c.stepAskedAgain(p); s != nil {
		p.report = s.report
		s.report = nil
	}
	if p.report == nil {
		p.report = f.taskFor(c, p, p.situation).report(p.decision)
	}
	if p.report != nil {
		p.cover.ID = f.engine.options.Checkpoints.StepWaits(p.report.run, p.report.step)
	}
}

// reportNeverRan tells the store that a prompt's step will not run.
func (f *family) reportNeverRan(p *prompt) {
	if p.report != nil {
		f.engine.options.Checkpoints.StepEnds(p.report.run, p.report.step, false)
	}
	p.report = nil
	p.cover = checkpoint.Cover{}
}

// reportRun has the workspace saved in the background, so that the first prompt seldom waits for that.
func (f *family) reportRun() {
	w := f.owner.Load()
	if f.reportedIn == w || !f.top.on || !f.anyMember((*conversation).atWork) {
		return
	}
	f.reportedIn = w
	if run, on := savedIn(f.storeRun(f.run), f.place(), f.settings); on && w.path != "" {
		f.engine.options.Checkpoints.RunBegins(run)
	}
}

// reportRunEnded has the state after a run saved, and then calls done with what the run changed.
func (f *family) reportRunEnded(done func(f *family, totals checkpoint.Totals, lost int)) {
	for _, c := range f.members {
		f.endSteps(c, func(s *step) bool { return !s.background })
	}
	run, on := savedIn(f.storeRun(f.run), f.place(), f.settings)
	store, absorbed := f.engine.options.Checkpoints, f.absorbed
	f.reportedIn = nil
	f.absorbed = nil
	f.inOrder(func(ctx context.Context) func(*family) {
		ctx, cancel := context.WithTimeout(ctx, lastSaveTime)
		defer cancel()
		for _, id := range absorbed {
			part := run
			part.ID = id
			store.RunEnds(ctx, part)
		}
		totals := checkpoint.Totals{Unseen: "undo is off here"}
		if on {
			totals = store.RunEnds(ctx, run)
		}
		lost := lostIn(ctx, store, run.ID)
		return func(f *family) { done(f, totals, lost) }
	})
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

// inOrder runs slow work after the family's earlier such work, so that the store
// and the history hear of its steps in order. What it returns, if anything, is run by the family's owner.
func (f *family) inOrder(work func(context.Context) func(*family)) {
	previous, done, workspace := f.reported, make(chan struct{}), f.workspace()
	f.reported = done
	f.reporting++
	f.engine.tasks.start(func(ctx context.Context) {
		defer close(done)
		if previous != nil {
			<-previous
		}
		var finish func(*family)
		f.engine.contain(workspace, func() { finish = work(ctx) })
		f.post(func(f *family) {
			f.reporting--
			if finish != nil {
				finish(f)
			}
		})
	})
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

func (e *Engine) isUndoing(place policy.Place) bool {
	return slices.ContainsFunc(place.Folders, e.options.Checkpoints.Undoing)
}
