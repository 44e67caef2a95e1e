package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"time"
)

// Watch names the log, and the function that is told of news. That must not block. Call it before any report.
func (s *Store) Watch(log *slog.Logger, tell func(News)) {
	s.log = log
	s.tell = tell
}

// RunBegins has the workspace saved in the background, so that the first step seldom waits.
// It never blocks, and may be repeated. The first report of a step does the same.
func (s *Store) RunBegins(run Run) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = s.ended.without(run.ID)
	s.runState(run).session.wake()
}

// StepBegins saves the state before a step that is about to be accepted, and from then on counts it as
// running. It may be repeated. If the workspace is not saved within run.Wait, that goes on in
// the background, and just what the step is seen to destroy is saved.
func (s *Store) StepBegins(ctx context.Context, run Run, step Step) Cover {
	replies := make(chan reply, 1)
	s.mu.Lock()
	r := s.runState(run)
	if r.session.steps.find(r, step.Key) == nil {
		delete(r.ids, step.Key) // A key that has ended begins anew.
	}
	st := r.stepState(step)
	st.announce(replies)
	s.mu.Unlock()

	timeout := time.NewTimer(run.Wait)
	defer timeout.Stop()
	var answer reply
	select {
	case answer = <-replies:
	case <-timeout.C:
		answer.err = errNotInTime
	case <-ctx.Done():
		answer.err = errNotInTime
	}
	if answer.err != nil {
		answer.cover = r.session.saveInHaste(ctx, st, answer.err)
	}
	return answer.cover
}

var errNotInTime = errors.New("the checkpoint was not ready in time")

// StepWaits reports that a step is held for the person, who may accept it in the agent. What changes
// until StepRuns is not its work. Like the next two it never blocks, and returns the checkpoint's id.
func (s *Store) StepWaits(run Run, step Step) (id string) {
	return s.report(run, step, (*stepState).hold)
}

// StepRuns reports that a step is running which YesMan did not accept, or that one has gone to the background.
func (s *Store) StepRuns(run Run, step Step) (id string) {
	return s.report(run, step, (*stepState).start)
}

// StepEnds reports that a step is over, or will never run. It may be the first report of the step, and may follow RunEnds.
func (s *Store) StepEnds(run Run, step Step, ran bool) (id string) {
	return s.report(run, step, func(st *stepState) { st.end(ran) })
}

func (s *Store) report(run Run, step Step, change func(*stepState)) (id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r := s.runState(run)
	if st := r.stepState(step); st != nil && !st.isOver() {
		change(st)
	}
	r.session.wake()
	if r.session.saved.isImpossible(run) {
		return ""
	}
	return r.ids[step.Key]
}

// RunEnds saves the state after a run in each workspace in which it acted, and ends
// its steps but for those in the background. It waits for the totals until ctx ends, and may be repeated.
func (s *Store) RunEnds(ctx context.Context, run Run) (sum Totals) {
	s.mu.Lock()
	if earlier, _ := s.ended.find(run.ID); earlier.wasSaved {
		s.runState(run)
	}
	var waits []<-chan Totals
	for _, key := range slices.Sorted(maps.Keys(s.sessions)) {
		if r := s.sessions[key].runOf(run.ID); r != nil {
			waits = append(waits, r.end())
		}
	}
	s.ended = s.ended.with(endedRun{run.ID, len(waits) > 0})
	s.mu.Unlock()
	if len(waits) == 0 {
		sum.Unseen = "nothing was saved before it"
	}
	for _, wait := range waits {
		var more Totals
		select {
		case more = <-wait:
		case <-ctx.Done():
			more.Unseen = "the state after it was not saved in time"
		}
		sum = Totals{
			Added: sum.Added + more.Added, Changed: sum.Changed + more.Changed, Deleted: sum.Deleted + more.Deleted,
			Checkpoint: cmp.Or(sum.Checkpoint, more.Checkpoint), Unseen: cmp.Or(sum.Unseen, more.Unseen),
		}
	}
	return sum
}

// Close records what the steps that still run have done so far, and waits for the work in the
// background until ctx ends. Their runs stay marked, since the agents may go on unwatched.
func (s *Store) Close(ctx context.Context) error {
	s.keeper.stop()
	s.mu.Lock()
	sessions := slices.Collect(maps.Values(s.sessions))
	for _, session := range sessions {
		session.quit()
	}
	s.mu.Unlock()
	err := s.working.wait(ctx)
	for _, session := range sessions {
		session.cancel()
	}
	return err
}
