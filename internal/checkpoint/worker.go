package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

const (
	// retryAfter is how long a limit that was passed is taken to hold.
	retryAfter = 15 * time.Minute
	// roomAfter is how long it takes before room is sought again, once none was found.
	roomAfter = time.Minute
)

var (
	errGaveWay   = errors.New("the walk gave way to a prompt")
	errWantsRoom = errors.New("room must be made first")
)

// worker saves for a session. Only the session's working goroutine uses it.
type worker struct {
	*saver
	session *session
	layout  layout
	// crowded is until when the workspace is taken to have too many files, and noRoom
	// until when the files that did not fit are not tried again.
	crowded, noRoom time.Time
	soughtRoom      time.Time
	roomError       error // why files were last refused
	copying         *largeCopy
}

// save carries out a plan, and makes room once if that is short.
func (w *worker) save(p *plan) error {
	w.limits = p.limits
	w.layOut(p)
	w.resolve()
	if w.layout.refusal != nil && !w.hasPathsApart() {
		return nil // No store is made for it.
	}
	owner, err := w.session.owner.take(w.session.ctx, w.archive)
	if err != nil {
		return err
	}
	attempt := func() error {
		w.wanted = 0
		return w.onLine(w.session.ctx, owner, func() error { return w.advance(p, owner) })
	}
	err = attempt()
	if errors.Is(err, errWantsRoom) {
		w.soughtRoom = time.Now()
		made := w.store.makeRoom(w.session.ctx, w.limits, ordinary, w.wanted)
		err = attempt()
		if made && w.refusal == nil {
			w.soughtRoom = time.Time{}
		}
	}
	return err
}

// layOut finds the folders to save, unless the runs and their settings are the same as before.
func (w *worker) layOut(p *plan) {
	key := fmt.Sprint(p.limits)
	for _, run := range p.runs {
		key += fmt.Sprint(run.ID, run.Folders, run.LeftOut, run.Home)
	}
	if key == w.layout.key && w.layout.refusal == nil {
		return
	}
	if key != w.layout.key {
		w.crowded = time.Time{}
		w.noRoom = time.Time{}
	} else if time.Now().Before(w.crowded) {
		return
	}
	fresh := w.store.layoutOf(p.runs, true)
	if fresh.refusal != nil && len(w.layout.roots) > 0 && !exists(w.session.workspace) {
		fresh = w.layout // A step has deleted the workspace, and that must be recorded.
	}
	w.layout = fresh
	w.layout.key = key
	p.walk = true
}

// resolve follows the links in the paths of the steps that have not had that done.
func (w *worker) resolve() {
	w.store.mu.Lock()
	steps := slices.Clone(w.session.steps)
	w.store.mu.Unlock()
	for _, st := range steps {
		w.session.pathsOf(st)
	}
}

func (w *worker) hasPathsApart() bool {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	return slices.ContainsFunc(w.session.steps, func(st *stepState) bool { return len(st.apart) > 0 })
}

// advance looks at the workspace, records who changed what, and answers those who wait. The line is locked.
func (w *worker) advance(p *plan, owner string) error {
	p.walk = p.walk || w.line.hasOrphans()
	seen, err := w.look(p)
	if err != nil {
		return err
	}
	w.resolve()
	steps, authors := w.authors(p, seen)
	err = w.record(w.session.ctx, seen, authors)
	w.takeIn(steps, authors)
	if err != nil {
		return err
	}
	w.noteCoverage(nil)
	if err := w.open(p, owner); err != nil {
		return err
	}
	w.store.mu.Lock()
	w.line.marks = slices.DeleteFunc(w.line.marks, func(m runMark) bool { return m.Owner == owner })
	for _, r := range w.session.runs {
		if !r.over || slices.ContainsFunc(w.session.steps, func(st *stepState) bool { return st.run == r && st.Background && (!st.isOver() || w.session.quitting) }) {
			w.line.marks = append(w.line.marks, r.mark(owner))
		}
	}
	w.store.mu.Unlock()
	w.writeHead()
	return nil
}

// look saves what the plan needs of the line's roots.
func (w *worker) look(p *plan) (interval, error) {
	how := w.effortFor(p)
	seen, err := w.lookAt(p.ctx, w.layout.roots, how)
	if errors.Is(err, tree.ErrTooManyFiles) {
		w.crowded = time.Now().Add(retryAfter)
		seen, err = w.lookAtFewer(p, how)
	}
	w.store.mu.Lock()
	w.session.giveWay = nil
	w.store.mu.Unlock()
	switch {
	case err != nil && p.ctx.Err() != nil && w.session.ctx.Err() == nil:
		return seen, errGaveWay
	case (w.refusal != nil || errors.Is(err, errNoRoom)) && time.Since(w.soughtRoom) > roomAfter:
		return seen, errWantsRoom
	case err == nil && !how.keepNoRoom:
		w.noRoom = time.Now().Add(retryAfter)
	}
	w.roomError = cmp.Or(w.refusal, w.largeRefusal, w.roomError)
	return seen, err
}

func (w *worker) effortFor(p *plan) effort {
	how := effort{lenient: true, hurry: true, keepNoRoom: time.Now().Before(w.noRoom), namesOnly: !p.walk}
	how.knownOnly = time.Now().Before(w.crowded) && !w.layout.narrowed
	how.anyNumber = how.knownOnly
	if _, onDisk := w.store.rooms(w.limits, ordinary); how.keepNoRoom && onDisk > w.limits.packSize() && time.Since(w.soughtRoom) < roomAfter {
		how.need = urgent // Files that filled the store must not keep the next small change out of it.
	}
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	for _, st := range p.before {
		how.reread = append(how.reread, st.paths().lost()...)
		how.needed = slices.Concat(how.needed, st.paths().lost(), st.paths().named)
	}
	for _, st := range slices.Concat(p.before, p.after) {
		how.names = append(how.names, st.paths().edits...)
	}
	how.reread = append(how.reread, how.names...)
	return how
}

// lookAtFewer is the look at a workspace with too many files. If it was saved before, those
// names go on being saved. If not, the repository around it is left out, and then all of it.
func (w *worker) lookAtFewer(p *plan, how effort) (interval, error) {
	if w.line.hasAll(w.layout.roots) {
		how.knownOnly = true
		how.anyNumber = true
		w.layout.narrowed = false
		return w.lookAt(p.ctx, w.layout.roots, how)
	}
	key := w.layout.key
	if narrow := w.store.layoutOf(p.runs, false); !slices.EqualFunc(narrow.roots, w.layout.roots, root.isSameAs) {
		w.layout = narrow
		w.layout.key = key
		w.layout.narrowed = true
		w.layout.leftOut = "the repository around it, since " + w.tooManyFiles()
		seen, err := w.lookAt(p.ctx, narrow.roots, how)
		if !errors.Is(err, tree.ErrTooManyFiles) {
			return seen, err
		}
	}
	w.layout = layout{key: key, refusal: &UnavailableError{w.tooManyFiles()}}
	return interval{walked: true}, nil
}

func (w *worker) tooManyFiles() string {
	return fmt.Sprintf("it has more files than undo.max_files (%d)", w.limits.MaxFiles)
}

// authors lists who may have made the changes that a look found. It is asked after the look, so that
// a step that was reported meanwhile counts. The first of them stand for the steps returned.
func (w *worker) authors(p *plan, seen interval) (steps stepList, authors []*author) {
	s := w.session
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	w.noteRoots(seen)
	for _, st := range s.steps {
		a := st.author()
		a.closes = st.isOver() && slices.Contains(p.closing, st)
		a.neverRan = st.phase == dropped && !st.hasParts
		if !st.accepted && seen.looked().Before(st.run.heard) && !st.run.walked {
			a.doubt = olderThanRun
			a.from = cmp.Or(a.from, st.run.Started)
		}
		if seen.walked && st.Background && slices.Contains(p.after, st) {
			st.foreground = false
		}
		steps = append(steps, st)
		authors = append(authors, a)
	}
	for _, r := range p.begun {
		if !r.Started.IsZero() {
			early := r.mark("").author("before its first checkpoint", olderThanRun)
			early.from = r.Started
			authors = append(authors, early)
		}
	}
	for _, st := range s.foreign {
		if st.mayHaveRun() {
			a := st.author()
			a.foreground = a.foreground || !st.Background
			a.elsewhere = st.run.session.savedRoots()
			authors = append(authors, a)
		}
	}
	return steps, append(authors, w.line.others...)
}

// savedRoots returns the session's roots, or its workspace while those are not known. The caller holds Store.mu.
func (s *session) savedRoots() []root {
	if len(s.saved.roots) == 0 {
		return []root{{Folder: exactText(s.workspace)}}
	}
	return s.saved.roots
}

// noteRoots tells the session of a look. The caller holds Store.mu.
func (w *worker) noteRoots(seen interval) {
	s := w.session
	s.saved.roots = w.layout.roots
	if !seen.isFirst {
		return
	}
	s.saved.first = time.Now()
	for _, st := range s.steps {
		if st.mayHaveRun() {
			st.run.unseen = ranBeforeFirstSave
			st.uncovered = cmp.Or(st.uncovered, beforeFirstSave)
		}
	}
}

// takeIn notes in the steps and their runs what has been recorded.
func (w *worker) takeIn(steps stepList, authors []*author) {
	s := w.session
	records := w.line.takeEntered()
	for _, entered := range records {
		if written := entered.written(); written.Run != "" && len(written.Files) > 0 {
			w.store.tell(News{Workspace: s.workspace, Written: &written})
		}
	}
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	for _, entered := range records {
		if r := s.runOf(entered.Run); r != nil {
			for i, changes := range entered.changes {
				r.count(entered.record, entered.Before[i], changes)
			}
		}
	}
	for i, st := range steps {
		st.hasParts = st.hasParts || authors[i].hasParts
		if authors[i].closed && st.isOver() {
			s.steps = slices.DeleteFunc(s.steps, func(other *stepState) bool { return other == st })
		} else if authors[i].closed { // It has begun again meanwhile.
			st.id = newID()
			st.run.ids[st.Key] = st.id
		}
	}
}

// open writes the open records of the steps that go on, and answers those that wait to begin.
func (w *worker) open(p *plan, owner string) error {
	s := w.session
	if w.layout.refusal != nil {
		return nil // Each step that begins is saved in haste.
	}
	covers := map[*stepState]Cover{}
	for _, st := range p.before {
		covers[st] = w.cover(st)
	}
	w.store.mu.Lock()
	var drafts []*record
	for _, st := range s.steps {
		if st.unwritten && !st.isOver() {
			drafts = append(drafts, st.draft())
		}
	}
	w.store.mu.Unlock()
	for _, r := range drafts {
		r.Owner = owner
		if err := w.openOnLine(r, w.layout.roots); err != nil {
			return err
		}
	}
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	for _, st := range s.steps {
		st.unwritten = false
	}
	for _, st := range p.before {
		p.answer(st, reply{cover: covers[st]})
	}
	return nil
}

// answer lets a step begin, unless it has been announced again meanwhile. The caller holds Store.mu.
func (p *plan) answer(st *stepState, with reply) {
	if with.err == nil && len(st.replies) == 0 {
		st.release()
	}
	for _, replies := range p.replies[st] {
		replies <- with
	}
	delete(p.replies, st)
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

// finish answers whoever still waits for a plan, and forgets what is done.
func (w *worker) finish(p *plan, err error) {
	s := w.session
	defer p.cancel()
	if !errors.Is(err, errGaveWay) && s.ctx.Err() == nil {
		w.noteSave(s.workspace, cmp.Or(err, w.refusal))
		w.noteCoverage(err)
	}
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	s.giveWay = nil
	if errors.Is(err, errGaveWay) {
		s.wantsWalk = true
		for _, st := range p.after {
			st.wantsAfter = true
		}
		return
	}
	s.saved.refused = w.layout.refusal != nil
	if err == nil {
		s.forget(p)
	}
	err = cmp.Or(w.layout.refusal, err)
	for st := range p.replies {
		p.answer(st, reply{err: cmp.Or(err, errNotInTime)})
	}
	for r, ends := range p.ends {
		for _, totals := range ends {
			totals <- r.totals(err)
		}
	}
	for _, done := range p.walks {
		close(done)
	}
	s.runs = slices.DeleteFunc(s.runs, func(r *runState) bool {
		return r.over && len(r.ends) == 0 && !slices.ContainsFunc(s.steps, func(st *stepState) bool { return st.run == r })
	})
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
	if err != nil {
		w.store.tell(News{Workspace: w.session.workspace, Problem: err})
	}
}

func (w *worker) coverageAfter(err error) Coverage {
	if err = cmp.Or(w.layout.refusal, err); err != nil {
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
		return Coverage{Saving, "its large files are still being copied"}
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

// rest frees the workspace's state once no run needs it.
func (w *worker) rest() {
	w.forgetAll()
	w.store.working.start(freeMemory)
}

func (w *worker) forgetAll() {
	w.saver = w.session.newSaver(Limits{})
	w.name = w.session.workspace
	w.copying = nil
}
