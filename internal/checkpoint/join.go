package checkpoint

import (
	"context"
	"errors"
	"slices"

	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

// joinLine records all that has changed up to the present, and keeps all others from adding to
// the line until leave is called. It is for an undo, in any process. The caller holds the archive's lock.
func (s *saver) joinLine(ctx context.Context) (leave func(), err error) {
	s.store.mu.Lock()
	var live *session
	for _, session := range s.store.sessions {
		if session.key == s.key {
			live = session
		}
	}
	s.store.mu.Unlock()
	if live != nil { // It knows more of who is at work than the log does.
		live.walk(ctx)
	}
	s.line = line{}
	leave, err = s.holdLine(ctx, "none")
	if err != nil {
		return nil, err
	}
	if err := s.recordUpToNow(ctx); err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

func (s *saver) recordUpToNow(ctx context.Context) error {
	seen, err := s.walkAgain(ctx, s.line.recent)
	if err != nil {
		return err
	}
	if err := s.record(ctx, seen, s.line.others); err != nil {
		return err
	}
	s.line.entered = nil
	if len(seen.to) > 0 {
		s.writeHead()
	}
	return nil
}

// walkAgain walks roots that are on the line, whatever limit they have passed since.
func (s *saver) walkAgain(ctx context.Context, roots []root) (interval, error) {
	how := effort{need: urgent, lenient: true, hurry: true, keepNoRoom: true}
	seen, err := s.lookAt(ctx, roots, how)
	if errors.Is(err, tree.ErrTooManyFiles) {
		how.knownOnly = true
		how.anyNumber = true
		return s.lookAt(ctx, roots, how)
	}
	return seen, err
}

// extendLine appends an undo's closed record. The caller has joined the line.
func (s *saver) extendLine(r *record) error {
	if err := s.bridgeTo(r); err != nil {
		return err
	}
	if err := s.enter(r, nil); err != nil {
		return err
	}
	// Where the undo saved only some paths of a folder, the folder's state must not show its changes once more.
	behind := slices.DeleteFunc(slices.Clone(s.line.recent), func(state root) bool {
		return slices.ContainsFunc(r.After, state.isSameAs) || !slices.ContainsFunc(r.After, func(written root) bool {
			return paths.Holds(string(state.Folder), string(written.Folder)) || paths.Holds(string(written.Folder), string(state.Folder))
		})
	})
	seen, err := s.walkAgain(context.Background(), behind)
	for _, state := range seen.to {
		s.moveTip(state)
	}
	s.writeHead()
	return err
}

// bridgeTo records what changed in the moment between joining the line and an undo's own save.
func (s *saver) bridgeTo(r *record) error {
	gap := newRecord(r.Workspace, KindOther, notAnAgent)
	var after []root
	for _, state := range linedRoots(r.Before) {
		if at := s.line.find(state); at >= 0 {
			gap.Before = append(gap.Before, s.line.tip[at])
			after = append(after, state)
		}
	}
	closed, changes, err := s.closedOrDamaged(gap, after)
	if err != nil || closed.IsEmpty() {
		return err
	}
	return s.enter(closed, changes)
}
