package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"yesman/internal/platform/deadline"
)

// hasteTime is how long saving just what a step destroys may take.
const hasteTime = 10 * time.Second

// saveInHaste saves just what a step destroys, since the workspace was not saved, and lets the step begin.
func (s *session) saveInHaste(ctx context.Context, st *stepState, why error) Cover {
	s.store.mu.Lock()
	run := st.run.Run
	lost := slices.Concat(st.Destroys, st.Edits)
	s.store.mu.Unlock()
	cause := causeOf(why)
	cover, err := deadline.Within(ctx, hasteTime, func(ctx context.Context) (Cover, error) {
		defer s.store.working.add()()
		return s.saveLost(ctx, st, run, cause), nil
	})
	if err != nil {
		cover = Cover{Uncovered: "all files, because " + cause, AtRisk: lost, Cause: cause}
	}
	if !errors.Is(why, errNotInTime) {
		cover.Unavailable = cause
	}
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	st.uncovered = cover.Uncovered
	st.release(false)
	return cover
}

// saveLost has a saver of its own, because the worker's may be busy with the whole workspace.
func (s *session) saveLost(ctx context.Context, st *stepState, run Run, cause string) Cover {
	saver := s.newSaver(run.Limits)
	lost := s.pathsOf(st).lost()
	roots := slices.DeleteFunc(s.store.rootsApart(run, lost, nil), func(r root) bool { return !exists(string(r.Folder)) })
	cover := Cover{Uncovered: "files other than those it deletes or overwrites, because " + cause}
	mayMakeRoom := true
	attempt := func() error {
		all, missed, err := saver.saveEach(ctx, roots)
		err = cmp.Or(err, saver.refusal)
		if len(all) == 0 || mayMakeRoom && errors.Is(err, errNoRoom) {
			return err
		}
		cover.AtRisk, cover.Cause = s.atRisk(ctx, saver, st.run, lost, all, missed, cmp.Or(err, saver.largeRefusal))
		cover.ID, err = s.openInHaste(ctx, st, all, cover.Uncovered)
		return err
	}
	var err error
	if len(roots) > 0 {
		err = saver.locked(ctx, attempt)
	}
	if errors.Is(err, errNoRoom) {
		mayMakeRoom = false
		s.store.makeRoom(ctx, run.Limits, ordinary, saver.wanted)
		err = saver.locked(ctx, attempt)
	}
	if cover.ID == "" {
		cover = Cover{Uncovered: "all files, because " + cause}
		cover.AtRisk, cover.Cause = s.atRisk(ctx, saver, st.run, lost, nil, roots, cmp.Or(err, errNotInTime))
	}
	return cover
}

func (s *session) openInHaste(ctx context.Context, st *stepState, all []saved, uncovered string) (id string, err error) {
	owner, err := s.owner.take(ctx, s.archive)
	if err != nil {
		return "", err
	}
	s.store.mu.Lock()
	if ctx.Err() != nil || st.isOver() { // The step has gone ahead, so this may not be the state before it.
		s.store.mu.Unlock()
		return "", cmp.Or(ctx.Err(), errNotInTime)
	}
	st.apart = rootsOf(all)
	st.partial = true
	st.uncovered = uncovered
	r := st.draft()
	s.store.mu.Unlock()
	r.Owner = owner
	r.Seq = 1 // Its place is given when it is closed.
	r.Unsaved = surveyOf(all).shown(r.base())
	if err := s.store.raiseFormat(); err != nil {
		return "", err
	}
	if err := s.append(r); err != nil {
		return "", err
	}
	return r.ID, nil
}
