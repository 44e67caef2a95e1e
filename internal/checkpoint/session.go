package checkpoint

import (
	"context"
	"runtime"
	"runtime/debug"
	"slices"
	"sync/atomic"
	"time"

	"yesman/internal/platform/paths"
)

// session is a workspace while runs or background commands are at work in it. Reports change
// it under Store.mu and wake its worker, the one goroutine that saves. All that is asked
// for while the worker is busy is served by its next save.
type session struct {
	archive
	workspace string
	ctx       context.Context
	cancel    context.CancelFunc

	// Store.mu guards these.
	limits Limits
	runs   []*runState
	steps  stepList // in the order heard
	// foreign are the steps of other workspaces that may have run since the last walk here.
	foreign   stepList
	wantsWalk bool
	walks     []chan<- struct{} // are closed after the next walk
	quitting  bool
	busy      bool
	// giveWay cancels a walk for which nobody waits.
	giveWay func()
	saved   savedSoFar

	// called is set by each report, so that a large file's copy pauses.
	called atomic.Bool
	owner  ownership
	worker worker
}

// savedSoFar is what reports need to know of a session's saves.
type savedSoFar struct {
	roots []root
	// first is when the line got its first state. It is the zero time if it had one before the session.
	first time.Time
	// refused is set while the workspace gets no whole checkpoints.
	refused bool
}

func (s savedSoFar) isImpossible(run Run) bool {
	return s.refused || Excluded(run.Workspace, run.Home) != nil
}

func (s savedSoFar) cameAfter(moment time.Time) bool { return s.first.After(moment) }

// session returns a workspace's session, which it begins if need be. The caller holds s.mu.
func (s *Store) session(workspace string) *session {
	key := paths.Key(workspace)
	if s.sessions[key] != nil {
		return s.sessions[key]
	}
	ctx, cancel := context.WithCancel(context.Background())
	begun := &session{archive: s.archive(workspace), workspace: workspace, ctx: ctx, cancel: cancel}
	begun.worker.session = begun
	begun.worker.forgetAll()
	for _, other := range s.sessions {
		begun.foreign = append(begun.foreign, other.steps...)
	}
	s.sessions[key] = begun
	if s.coverage[key].State == "" {
		s.coverage[key] = firstSave
	}
	return begun
}

func (s *session) runOf(id string) *runState {
	if at := slices.IndexFunc(s.runs, func(r *runState) bool { return r.ID == id }); at >= 0 {
		return s.runs[at]
	}
	return nil
}

// wake has the worker look at what is wanted. The caller holds Store.mu, as for the next two.
func (s *session) wake() {
	s.called.Store(true)
	if !s.busy {
		s.busy = true
		s.store.working.start(s.work)
	}
}

// hurry is wake for a prompt. A walk after the last step gives way, so that the prompt waits for one walk and not two.
func (s *session) hurry() {
	if s.giveWay != nil {
		s.giveWay()
	}
	s.wake()
}

func (s *session) quit() {
	s.quitting = true
	for _, st := range s.steps {
		if !st.isOver() {
			st.end(st.phase == running)
		}
	}
	s.wake()
}

// walk has the workspace saved whole, and waits for that.
func (s *session) walk(ctx context.Context) {
	done := make(chan struct{})
	s.store.mu.Lock()
	if s.store.sessions[paths.Key(s.workspace)] != s {
		s.store.mu.Unlock()
		return
	}
	s.walks = append(s.walks, done)
	s.wantsWalk = true
	s.wake()
	s.store.mu.Unlock()
	select {
	case <-done:
	case <-ctx.Done():
	}
}

func (s *session) work() {
	for job := s.next(); job != nil; job = s.next() {
		job()
	}
}

// next returns the worker's next job. With nil, the worker has stopped.
func (s *session) next() (job func()) {
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	s.called.Store(false)
	if p := s.plan(); p != nil {
		return func() { s.worker.finish(p, s.worker.try(func() error { return s.worker.save(p) })) }
	}
	atWork := !s.quitting && slices.ContainsFunc(s.runs, func(r *runState) bool { return !r.over })
	switch {
	case atWork && s.worker.hasLargeFiles():
		return s.worker.copyLarge
	case !atWork && s.worker.line.loaded:
		return s.worker.rest
	}
	s.busy = false
	if !atWork && !slices.ContainsFunc(s.steps, func(st *stepState) bool { return st.phase == running }) {
		s.end()
	}
	return nil
}

// end forgets the session. A step whose save failed stays open, and is closed in doubt by the next.
func (s *session) end() {
	key := paths.Key(s.workspace)
	delete(s.store.sessions, key)
	switch s.store.coverage[key] {
	case firstSave:
		delete(s.store.coverage, key)
	case copyingLarge:
		s.store.coverage[key] = largeLeft
	}
	s.cancel()
	quitting := s.quitting
	s.store.working.start(func() {
		if s.owner.giveUp() && !quitting {
			s.tidy()
			freeMemory()
		}
	})
}

func freeMemory() {
	runtime.GC() // Pooled buffers outlive one collection.
	debug.FreeOSMemory()
}

// savedRoots returns the session's roots, or its workspace while those are not known. The caller holds Store.mu.
func (s *session) savedRoots() []root {
	if len(s.saved.roots) == 0 {
		return []root{{Folder: exactText(s.workspace)}}
	}
	return s.saved.roots
}

// forget drops what a save that worked has dealt with. The caller holds Store.mu.
func (s *session) forget(p *plan) {
	for _, r := range p.begun {
		r.walked = true
	}
	if p.walk {
		s.foreign = slices.DeleteFunc(s.foreign, func(st *stepState) bool { return slices.Contains(p.foreign, st) })
	}
	s.steps = slices.DeleteFunc(s.steps, func(st *stepState) bool { return st.isOver() && slices.Contains(p.closing, st) })
}
