package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"time"

	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

const (
	// retryAfter is how long a workspace that passed a limit is left alone.
	retryAfter = 15 * time.Minute
	// releaseTime bounds the work at a run's end.
	releaseTime = 5 * time.Minute
)

// session is a workspace's state from a run's start until Release.
type session struct {
	archive
	workspace string
	started   time.Time
	ctx       context.Context // of background saves
	cancel    context.CancelFunc
	// turn is held by the one goroutine that may use saver.
	turn  chan struct{}
	saver *saver

	mu      sync.Mutex
	owner   string
	disown  func()
	ended   bool
	refusal refusal
	created map[runPath]bool
	// closing is the After that has the turn.
	closing closing
}

// refusal is the reason why a workspace got no whole checkpoint, and the scope for which that holds.
type refusal struct {
	err   *UnavailableError
	scope string
	until time.Time
}

// runPath is a file that a run's commands made.
type runPath struct{ run, path string }

func (s *Store) session(workspace string) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	key := paths.Key(workspace)
	if s.sessions[key] == nil {
		a := s.archive(workspace)
		ctx, cancel := context.WithCancel(context.Background())
		s.sessions[key] = &session{
			archive: a, workspace: workspace, started: time.Now(), ctx: ctx, cancel: cancel,
			turn: make(chan struct{}, 1), saver: a.newSaver(Limits{}), created: map[runPath]bool{},
		}
	}
	return s.sessions[key]
}

// takeTurn waits for the session's saver.
func (s *session) takeTurn(ctx context.Context, limits Limits) (done func(), err error) {
	select {
	case s.turn <- struct{}{}: // A free turn is taken even if the caller has left, so that the save begins.
	default:
		select {
		case s.turn <- struct{}{}:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	s.saver.limits = limits
	return func() { <-s.turn }, nil
}

// ownerName takes the session's lock the first time, which keeps its latest state and open checkpoints from being pruned.
func (s *session) ownerName(ctx context.Context) (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return "", context.Canceled
	}
	if s.owner == "" {
		owner, disown, err := s.own(ctx)
		if err != nil {
			return "", err
		}
		s.owner, s.disown = owner, disown
	}
	return s.owner, nil
}

// saveWhole saves the scope's folders, and calls then while they are safe from
// pruning. It waits for its turn only as long as the caller does, but once begun it goes on.
func (s *session) saveWhole(caller context.Context, scope Scope, then func(earlier, now []saved) error) error {
	if err := s.refused(scope); err != nil {
		return err
	}
	done, err := s.takeTurn(caller, scope.Limits)
	if err != nil {
		return err
	}
	defer done()
	if err := s.refused(scope); err != nil {
		return err
	}
	roots, err := s.store.wholeRoots(scope)
	if err != nil {
		return err
	}
	if _, err := s.ownerName(s.ctx); err != nil {
		return err
	}
	err = s.saver.makingRoom(s.ctx, func() error {
		earlier, now := s.saver.latestOf(roots), make([]saved, len(roots))
		for i := range roots {
			if now[i], err = s.saver.save(s.ctx, earlier[i].root, effort{}); err != nil {
				return err
			}
		}
		if err := then(earlier, now); err != nil {
			return err
		}
		s.saver.remember(s.workspace, rootsOf(now))
		return nil
	})
	s.noteSave(s.workspace, err)
	return s.refuse(scope, err)
}

func (s *session) refused(scope Scope) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.refusal.err != nil && time.Now().Before(s.refusal.until) && s.refusal.scope == fmt.Sprint(scope) {
		return s.refusal.err
	}
	return nil
}

// refuse turns a limit that was passed into an UnavailableError, and remembers it.
func (s *session) refuse(scope Scope, err error) error {
	unavailable := &UnavailableError{}
	switch {
	case errors.Is(err, tree.ErrTooManyFiles):
		unavailable.Reason = fmt.Sprintf("it has more files than undo.max_files (%d)", scope.Limits.MaxFiles)
	case errors.Is(err, errNoRoom):
		unavailable.Reason = "it does not fit within undo.max_size, with 2 GB of the disk left free"
	default:
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.refusal = refusal{unavailable, fmt.Sprint(scope), time.Now().Add(retryAfter)}
	return unavailable
}

// Prepare saves a workspace at a run's start, so that the first command need not wait.
// If ctx ends first, the save goes on until Release.
func (s *Store) Prepare(ctx context.Context, scope Scope) error {
	session := s.session(scope.Workspace)
	scope.Limits = scope.Limits.withDefaults()
	_, err := await(ctx, s, func(call[struct{}]) error {
		return session.saveWhole(session.ctx, scope, func(_, _ []saved) error { return nil })
	})
	return err
}

// Release ends a workspace's run. In the background it closes the checkpoints that are still open, frees memory and prunes.
func (s *Store) Release(workspace string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if session := s.sessions[paths.Key(workspace)]; session != nil {
		delete(s.sessions, paths.Key(workspace))
		session.cancel()
		s.working.start(session.end)
	}
}

func (s *session) end() {
	ctx, cancel := context.WithTimeout(context.Background(), releaseTime)
	defer cancel()
	for _, p := range s.pending(func(*record) bool { return true }) {
		_, _ = s.store.After(ctx, p.id) // One that stays open can still be undone.
		s.store.takeOpen(p.id)
	}
	if done, err := s.takeTurn(ctx, Limits{}); err == nil {
		s.saver = s.newSaver(Limits{})
		done()
	}
	s.mu.Lock()
	disown := s.disown
	s.ended, s.created = true, map[runPath]bool{}
	s.mu.Unlock()
	if disown != nil {
		disown()
		s.tidy()
		runtime.GC() // Pooled buffers outlive one collection.
		debug.FreeOSMemory()
	}
}

// Close releases every workspace, and waits for the work in the background until ctx ends.
func (s *Store) Close(ctx context.Context) error {
	s.mu.Lock()
	var workspaces []string
	for _, session := range s.sessions {
		workspaces = append(workspaces, session.workspace)
	}
	s.mu.Unlock()
	for _, workspace := range workspaces {
		s.Release(workspace)
	}
	s.keeper.stop()
	return s.working.wait(ctx)
}
