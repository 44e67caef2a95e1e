package checkpoint

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"yesman/internal/platform/crash"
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
	if err := w.countEarlier(); err != nil {
		return err
	}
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
	w.markRuns(owner)
	w.writeHead()
	return nil
}

// markRuns notes on the line which runs are under way, in case this process ends before them.
func (w *worker) markRuns(owner string) {
	s := w.session
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	w.line.marks = slices.DeleteFunc(w.line.marks, func(m runMark) bool { return m.Owner == owner })
	for _, r := range s.runs {
		goesOn := func(st *stepState) bool { return st.run == r && st.Background && (!st.isOver() || s.quitting) }
		if !r.over || slices.ContainsFunc(s.steps, goesOn) {
			w.line.marks = append(w.line.marks, r.mark(owner))
		}
	}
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
			r.count(entered)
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

// try contains a panic, after which nothing that the worker remembers is trusted.
func (w *worker) try(job func() error) (err error) {
	if panicked := crash.Catch(func() { err = job() }); panicked != nil {
		w.forgetAll()
		return panicked
	}
	return err
}
