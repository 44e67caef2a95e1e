package watcher

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/checkpoint"
	"yesman/internal/history"
	"yesman/internal/run"
	"yesman/internal/secret"
)

const untitled = "Untitled conversation"

// currentRun returns the family's run, which it starts or takes up again if need be.
func (f *family) currentRun() *run.Run {
	if f.run == nil {
		f.setRun(run.New(run.NewID(f.id, time.Now()), time.Now()))
	}
	f.run.Stir()
	return f.run
}

func (f *family) setRun(r *run.Run) {
	f.run = r
	f.reportedIn = nil
}

// goOn notes that the family is at work.
func (f *family) goOn() {
	if f.run == nil {
		f.currentRun()
	}
	f.run.GoOn()
}

// pickUpRun is called at the first sight of a top-level conversation, whose run may have started before YesMan did.
func (f *family) pickUpRun() {
	c := f.top
	if f.run != nil && !c.atWork() {
		death, isDead := f.run.Death()
		if !isDead || !c.LastMessage.After(death.At) {
			c.wantsEnding = isDead
			return
		}
		f.setRun(nil) // The person has written since it died.
		f.counts = run.Counts{}
	}
	started := time.Now()
	if !c.LastMessage.IsZero() && c.LastMessage.Before(started) {
		started = c.LastMessage
	}
	switch {
	case f.past.IsRunOf(c.Conversation):
		r, counts := f.past.Resume(started, c.LastMessage)
		f.setRun(r)
		f.counts = counts
		c.wantsEnding = r.IsLive() && !c.atWork() // It ended while YesMan was not there to say so.
	case c.atWork():
		f.setRun(run.New(run.NewID(f.id, time.Now()), started))
	}
	if c.atWork() {
		f.goOn()
	}
}

// restore takes up a run that was dead when YesMan last ended.
func (f *family) restore(saved run.Saved) {
	f.setRun(saved.Restore(f.now))
	f.counts = saved.Counts
	f.top.Title = saved.Summary.Title
	f.saved = saved
}

// personWrote starts every limit over, and a new run if the last one has ended.
func (f *family) personWrote() {
	f.counts = run.Counts{}
	f.clearFailures()
	if f.run != nil && f.run.HasEnded() && !f.run.HasNews() {
		if f.reportedIn != nil {
			f.reportRunEnded(func(*family, checkpoint.Totals, int) {})
		}
		f.setRun(nil)
	}
	f.currentRun().PersonWrote()
}

// situation is what the run is judged by.
func (f *family) situation() run.Situation {
	s := run.Situation{
		Now: f.now, Top: f.top.asMember(), Reporting: f.reporting > 0, Stopping: f.stopping > 0,
		QuotaResets: f.engine.quota.resets(), Jitter: rand.Float64(),
	}
	for _, c := range f.members {
		s.Members = append(s.Members, c.asMember())
	}
	if f.settings == nil {
		return s
	}
	s.StallAfter = f.settings.StallAfter
	if f.engine.switches.isAway(f.workspace()) && f.mayMessage() == nil {
		s.Away = new(f.settings.For(f.workspace()).Away)
	}
	return s
}

// reviewRun does what the run says is due.
func (f *family) reviewRun() {
	if f.run == nil || f.settings == nil {
		return
	}
	due := f.run.Review(f.situation())
	if !due.WakeAt.IsZero() {
		f.isDue(due.WakeAt) // This sets the alarm.
	}
	if due.Busy {
		f.reportRun()
	}
	if due.Stall != nil {
		event := f.top.event(history.Stalled, history.ByYesMan)
		event.Kind = history.KindRun
		event.Text = cmp.Or(due.Stall.Text, event.Title)
		event.Reason = due.Stall.Reason
		f.emit(event)
	}
	if due.Died {
		f.engine.quota.want() // It is the commonest cause.
	}
	if due.End != nil {
		f.endRun(*due.End)
	}
	if due.Continue {
		f.sendContinue(history.ByYesMan, nil)
	}
}

// endRun reports the run's end to the store, and sums it up with what the store has seen.
func (f *family) endRun(end run.End) {
	f.engine.quota.noteRunEnded()
	event := f.top.event(history.Finished, history.ByYesMan)
	event.Kind = history.KindRun
	event.Text = cmp.Or(f.top.Title, untitled)
	event.Error = end.Error
	event.Reason = end.Error
	event.Run = end.Figures
	if end.Stopped {
		event.Reason = history.StoppedByUser
		event.Quiet = true
	}
	f.reportRunEnded(func(f *family, totals checkpoint.Totals, lost int) {
		if event.Run == nil {
			return
		}
		event.Run.FilesChanged = max(event.Run.FilesChanged, totals.Added+totals.Changed+totals.Deleted)
		event.Run.Unseen = totals.Unseen
		event.Run.Lost = lost
		event.Reason = cmp.Or(event.Reason, event.Run.String())
		f.engine.emit(event)
	})
}

// keepRun has a dead run stored for the next start, or dropped from there.
// It waits for the run's summary, so that a death which counts as told has its record.
func (f *family) keepRun() {
	var saved run.Saved
	if f.run != nil {
		saved, _ = f.run.Save(f.top.asMember(), f.source.Agent, f.workspace(), f.counts)
	}
	if saved != f.saved && (f.reporting == 0 || !saved.Death.Told) {
		f.saved = saved
		f.engine.keepDeadRun(f.id, saved)
	}
}

func (f *family) describeRun(waiting []pending) api.Run {
	if f.run == nil {
		return api.Run{}
	}
	var wait *run.Wait
	if len(waiting) > 0 && !f.engine.switches.paused(waiting[0].workspaces...) {
		first := slices.MinFunc(waiting, func(a, b pending) int { return a.Since.Compare(b.Since) })
		wait = &run.Wait{Since: first.Since, Text: first.Text, IsPlan: first.Kind == agent.KindPlan}
	} else if p := f.waitsWhileOff(); p != nil {
		wait = &run.Wait{Since: p.seen, Text: p.Text, Reason: p.waitsFor}
	}
	shown, isListed := f.run.Status(f.situation(), wait)
	if !isListed {
		return api.Run{}
	}
	shown.ID = f.id
	shown.Agent = f.source.Agent
	shown.Can = f.source.Can
	shown.Can.Send = shown.Can.Send && f.top.Listed
	shown.Workspace = f.workspace()
	shown.Title = cmp.Or(f.top.Title, untitled)
	return shown
}

func (f *family) sawMessage(step agent.Step) {
	f.clearFailures()
	if step.Earlier && f.run != nil {
		f.run.ForgetSteps() // Those so far belong to an earlier run.
	}
}

// waitsWhileOff returns a prompt of the family that waits for a resume, or for good settings, if any.
func (f *family) waitsWhileOff() (first *prompt) {
	for _, c := range f.members {
		for _, p := range c.prompts {
			if p.waitsFor != "" && (first == nil || p.seen.Before(first.seen)) {
				first = p
			}
		}
	}
	return first
}

// storeRun names a family's run for the store. [savedIn] adds what is saved for it.
func (f *family) storeRun(r *run.Run) checkpoint.Run {
	return checkpoint.Run{
		ID: r.ID(), Conversation: f.id, Agent: f.source.Agent, Asked: secret.Mask(cmp.Or(r.Asked(), f.top.Request)), Started: r.Started(),
	}
}

// reportRun has the workspace saved in the background, so that the first prompt seldom waits for that.
func (f *family) reportRun() {
	w := f.owner.Load()
	if f.reportedIn == w || !f.top.on || !f.anyMember((*conversation).atWork) {
		return
	}
	f.reportedIn = w
	if run, on := savedIn(f.storeRun(f.run), f.paths(), f.settings); on && w.path != "" {
		f.engine.options.Checkpoints.RunBegins(run)
	}
}

// reportRunEnded has the state after a run saved, and then calls done with what the run changed.
func (f *family) reportRunEnded(done func(f *family, totals checkpoint.Totals, lost int)) {
	for _, c := range f.members {
		c.steps.endAll(func(s *step) bool { return !s.background })
	}
	run, on := savedIn(f.storeRun(f.run), f.paths(), f.settings)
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
