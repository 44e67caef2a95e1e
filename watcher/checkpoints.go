package watcher

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"yesman/internal/api"
	"yesman/internal/checkpoint"
	"yesman/internal/config"
	"yesman/internal/platform/paths"
	"yesman/internal/policy"
	"yesman/internal/secret"
	"yesman/internal/ui/text"
)

// afterTime bounds how long the state after a command can delay a run's summary.
const afterTime = 30 * time.Second

// Checkpoints is what a watcher needs of a [checkpoint.Store].
type Checkpoints interface {
	Prepare(ctx context.Context, scope checkpoint.Scope) error
	Before(ctx context.Context, scope checkpoint.Scope, command checkpoint.Command, wait time.Duration) checkpoint.Cover
	After(ctx context.Context, id string) (checkpoint.Checkpoint, error)
	Unasked(ctx context.Context, scope checkpoint.Scope, command checkpoint.Command) (checkpoint.Checkpoint, error)
	Changes(ctx context.Context, selection checkpoint.Selection) ([]checkpoint.Change, error)
	Held(id string)
	Began(id string)
	Discard(id string)
	Release(workspace string)
	Undoing(workspace string) bool
	Prune(ctx context.Context) error
	Close(ctx context.Context) error
}

// saving is what is saved for a target, and how long that may take.
type saving struct {
	scope   checkpoint.Scope
	wait    time.Duration
	leftOut []string // the folders whose settings switch undo off
}

// savingFor reports false if undo is off for all of a target.
func savingFor(target policy.Target, settings *config.Settings) (saving, bool) {
	undo := settings.For(target.Workspace).Undo
	s := saving{wait: undo.Wait, scope: checkpoint.Scope{
		Workspace: target.Workspace, Home: target.Home,
		Limits: checkpoint.Limits{Keep: undo.Keep, MaxSize: undo.MaxSize, MaxFile: undo.MaxFile, MaxFiles: undo.MaxFiles, Exclude: undo.Exclude},
	}}
	for _, path := range target.Folders {
		if settings.For(path).Undo.Enabled {
			s.scope.Folders = append(s.scope.Folders, path)
		} else {
			s.leftOut = append(s.leftOut, path)
		}
	}
	return s, undo.Enabled || len(s.scope.Folders) > 0
}

func (s saving) command(t task, decision policy.Decision) checkpoint.Command {
	destroys := slices.DeleteFunc(slices.Clone(decision.Destroys), func(path string) bool {
		return slices.ContainsFunc(s.leftOut, func(off string) bool { return paths.Holds(off, path) })
	})
	return checkpoint.Command{
		Conversation: t.prompt.Conversation, Run: t.runID, Text: secret.Mask(t.prompt.Text), Destroys: destroys, Beyond: decision.Beyond,
	}
}

// save brings the checkpoint up to date before a prompt's command may run.
func (e *Engine) save(ctx context.Context, t task, target policy.Target, decision policy.Decision) checkpoint.Cover {
	s, on := savingFor(target, t.settings)
	if !on {
		return checkpoint.Cover{}
	}
	if t.saved != nil {
		select {
		case <-t.saved: // Otherwise this checkpoint would swallow what an unasked command did.
		case <-ctx.Done():
		}
	}
	return e.options.Checkpoints.Before(ctx, s.scope, s.command(t, decision), s.wait)
}

// saveUnasked records what a command that has already run changed.
func (e *Engine) saveUnasked(ctx context.Context, t task, target policy.Target, decision policy.Decision) checkpoint.Checkpoint {
	s, on := savingFor(target, t.settings)
	if !on || !decision.Writes {
		return checkpoint.Checkpoint{}
	}
	ctx, cancel := context.WithTimeout(ctx, s.wait)
	defer cancel()
	saved, err := e.options.Checkpoints.Unasked(ctx, s.scope, s.command(t, decision))
	e.logUnsaved(err)
	return saved
}

func (e *Engine) logUnsaved(err error) {
	if _, calm := errors.AsType[*checkpoint.UnavailableError](err); err != nil && !calm && !errors.Is(err, context.Canceled) {
		e.options.Log.Warn("saving the state after a command failed", "error", err)
	}
}

// saveForHold makes a checkpoint for a held prompt, since the person may accept it in Antigravity.
func (f *family) saveForHold(c *conversation, p *prompt) {
	if p.hold.saved || c.hasTask() || !p.decision.Writes || p.situation.PausedTarget != "" || p.situation.MayBePaused {
		return
	}
	if p.hold.saved = true; p.cover.ID != "" {
		return
	}
	t, target, decision := f.taskFor(c, p, p.situation), p.target, p.decision
	f.startTask(c, func(ctx context.Context) func(*family) {
		cover := f.engine.save(ctx, t, target, decision)
		f.engine.options.Checkpoints.Held(cover.ID)
		return func(*family) { p.cover = cover }
	})
}

// saveAfter records the state after a command, once.
func (f *family) saveAfter(cmd *command) {
	id, event, e := cmd.checkpoint, cmd.event, f.engine
	if cmd.checkpoint = ""; id == "" {
		return
	}
	f.unsaved++
	e.tasks.start(func(ctx context.Context) {
		ctx, cancel := context.WithTimeout(ctx, afterTime)
		defer cancel()
		saved, err := e.options.Checkpoints.After(ctx, id)
		e.logUnsaved(err)
		e.tellOfLoss(event, saved)
		files := e.filesChangedIn(ctx, saved)
		f.post(func(f *family) {
			f.unsaved--
			f.countFiles(saved.Run, files)
		})
	})
}

// filesChangedIn returns the keys of the files that a checkpoint's command changed.
func (e *Engine) filesChangedIn(ctx context.Context, saved checkpoint.Checkpoint) (keys []string) {
	if saved.ID == "" || saved.IsEmpty() {
		return nil
	}
	changes, _ := e.options.Checkpoints.Changes(ctx, checkpoint.Selection{ID: saved.ID}) // Only a count would be too low.
	for _, change := range changes {
		if !change.Folder && change.Git == "" {
			keys = append(keys, paths.Key(saved.Workspace+"/"+change.Path))
		}
	}
	return keys
}

func (f *family) countFiles(runID string, keys []string) {
	if r := f.run; r != nil && r.id == runID {
		for _, key := range keys {
			r.files[key] = true
		}
	}
}

func (e *Engine) tellOfLoss(event api.Event, saved checkpoint.Checkpoint) {
	if saved.LargeLoss {
		event.Notice, event.Checkpoint, event.Quiet, event.Rule = api.LargeLoss, saved.ID, false, ""
		event.Reason = fmt.Sprintf("It deleted %s and changed %d.", text.Count(saved.Deleted, "file"), saved.Changed)
		e.emit(event)
	}
}

// discard drops the checkpoint of a command that never ran.
func (f *family) discard(id string) {
	if id != "" {
		f.engine.tasks.start(func(context.Context) { f.engine.options.Checkpoints.Discard(id) })
	}
}

// prepareCheckpoints makes the first checkpoint in the background, so that the first prompt seldom waits for it.
func (f *family) prepareCheckpoints(r *run) {
	w, e := f.owner.Load(), f.engine
	if r.saving == w || !f.top.on || !f.anyMember((*conversation).atWork) {
		return
	}
	f.release(r)
	r.saving = w
	w.saving++
	s, on := savingFor(policy.Target{Workspace: w.path, Folders: f.scopeOf(f.top), Home: f.originOf(f.top).Home}, f.settings)
	if !on || w.path == "" {
		return
	}
	w.count(func(c *counts) { c.firstSaves++ })
	e.tasks.start(func(ctx context.Context) {
		var unavailable string
		if err := e.options.Checkpoints.Prepare(ctx, s.scope); err != nil {
			unavailable = err.Error()
		}
		w.count(func(c *counts) { c.firstSaves, c.unavailable = c.firstSaves-1, unavailable })
	})
}

// release lets the store free a workspace's memory once its last run is over.
func (f *family) release(r *run) {
	if r == nil || r.saving == nil {
		return
	}
	w := r.saving
	r.saving = nil
	w.inbox.Push(func() {
		if w.saving--; w.saving == 0 {
			w.engine.options.Checkpoints.Release(w.path)
		}
	})
}

func (e *Engine) pruneCheckpoints(ctx context.Context) {
	if err := e.options.Checkpoints.Prune(ctx); err != nil && ctx.Err() == nil {
		e.options.Log.Warn("dropping old checkpoints failed", "error", err)
	}
}

// closeCheckpoints records the state after the commands that still run, if that is quick.
func (e *Engine) closeCheckpoints() {
	const patience = 500 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	e.logUnsaved(e.options.Checkpoints.Close(ctx))
}

func (e *Engine) isUndoing(target policy.Target) bool {
	return slices.ContainsFunc(target.Folders, e.options.Checkpoints.Undoing)
}
