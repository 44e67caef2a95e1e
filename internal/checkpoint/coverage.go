package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"yesman/internal/platform/paths"
)

// The coverage of a workspace whose files are yet to be saved.
var (
	firstSave    = Coverage{Saving, "the first checkpoint is being made"}
	copyingLarge = Coverage{Saving, "its large files are still being copied"}
	largeLeft    = Coverage{Partial, "some large files have no copy yet, and get one during the next run"}
)

// Coverage returns what the latest save of a workspace achieved. It touches no disk.
func (s *Store) Coverage(workspace, home string) Coverage {
	if err := Excluded(workspace, home); err != nil {
		return Coverage{Unavailable, err.Error()}
	}
	if problem := s.ownProblem(); problem != "" {
		return Coverage{Unavailable, problem}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return cmp.Or(s.coverage[paths.Key(workspace)], Coverage{State: Ready})
}

// ownProblem returns the listed problem that keeps the store from saving anything, or "".
func (s *Store) ownProblem() string {
	s.keeper.mu.Lock()
	defer s.keeper.mu.Unlock()
	return s.keeper.troubles[storeSubject].text
}

// cover saves what a step destroys outside the line, and says how far the step can be taken back.
func (w *worker) cover(st *stepState) Cover {
	s := w.session
	lost := s.pathsOf(st).lost()
	w.store.mu.Lock()
	cover := Cover{ID: st.id}
	run := st.run.Run
	begun := st.mayHaveRun() // It gave up waiting, and was saved in haste.
	w.store.mu.Unlock()
	if begun {
		return cover
	}
	apart, missed, err := w.saveEach(s.ctx, w.store.rootsApart(run, lost, w.layout.roots))
	all := slices.Concat(w.statesOf(w.layout.roots), apart)
	cover.AtRisk, cover.Cause = s.atRisk(s.ctx, w.saver, st.run, lost, all, missed, cmp.Or(err, w.refusal, w.roomError))
	// What the line lacks is noted when a record is written, since a large file may have its copy by then.
	uncovered := cmp.Or(w.layout.leftOut, surveyOf(apart).uncovered(s.workspace))
	cover.Uncovered = cmp.Or(uncovered, w.surveyed(w.layout.roots).uncovered(s.workspace))
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	if !st.mayHaveRun() {
		st.apart = rootsOf(apart)
		st.partial = false
		st.uncovered = uncovered
	}
	return cover
}

// noteCoverage tells how far the workspace is covered now, if that has changed.
func (w *worker) noteCoverage(err error) {
	now := w.coverageAfter(err)
	key := paths.Key(w.session.workspace)
	w.store.mu.Lock()
	earlier := w.store.coverage[key]
	w.store.coverage[key] = now
	w.store.mu.Unlock()
	if now == earlier {
		return
	}
	w.store.tell(News{Workspace: w.session.workspace, Coverage: &now})
	if err != nil && w.store.ownProblem() == "" { // That one names the cause for every workspace at once.
		w.store.tell(News{Workspace: w.session.workspace, Problem: err})
	}
}

func (w *worker) coverageAfter(err error) Coverage {
	err = cmp.Or(w.layout.refusal, err)
	if err != nil {
		return Coverage{Unavailable, causeOf(err)}
	}
	if slices.ContainsFunc(w.statesOf(w.layout.roots), func(s saved) bool { return s.Tree.IsZero() }) {
		return Coverage{Unavailable, errNoFolder.Error()}
	}
	found := w.surveyed(w.layout.roots)
	_, onDisk := w.store.rooms(w.limits, ordinary)
	switch {
	case found.lacking > 0:
		return Coverage{Partial, found.lacks(w.session.workspace, w.roomError)}
	case onDisk < 0:
		return Coverage{Partial, "the store's disk is full"}
	case w.layout.leftOut != "":
		return Coverage{Partial, "it leaves out " + w.layout.leftOut}
	case time.Now().Before(w.crowded):
		return Coverage{Partial, "new files get no copy, since " + w.tooManyFiles()}
	case len(found.waiting) > 0:
		return copyingLarge
	}
	return Coverage{State: Ready}
}

// causeOf words why a workspace was not saved.
func causeOf(err error) string {
	if _, calm := errors.AsType[*UnavailableError](err); calm || errors.Is(err, errNotInTime) || errors.Is(err, errNoRoom) {
		return err.Error()
	}
	if errors.Is(err, context.Canceled) {
		return "YesMan was stopping"
	}
	return "the checkpoint failed: " + err.Error()
}
