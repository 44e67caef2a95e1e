package checkpoint

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
)

// lineLock ends the name of the lock that is held while a workspace's line of states grows.
const lineLock = "-line"

// line is the end of a workspace's line of states, as a saver knows it. The log has the
// last word: the head only adds the states that differ from the last record's in nothing that is listed.
type line struct {
	loaded bool
	// logSize is the log's size as this saver left it. Any other means that somebody else has written.
	logSize int64
	seq     int64
	tip     []root // the latest state of each folder
	// recent are the roots of the latest save.
	recent []root
	marks  []runMark
	// lastOf has the place of each run's latest record.
	lastOf map[string]int64
	// others are the open steps and marked runs that the saver's owner does not know of.
	others []*author
	survey *survey // of the tip, if that is known
	// entered are the records that have been added and not yet taken.
	entered []entered
}

// entered is a closed record with its changes in each root.
type entered struct {
	*record
	changes [][]rewind.Change
}

func (e entered) written() Written {
	files := map[string]string{}
	for i, changes := range e.changes {
		for _, c := range changes {
			if len(files) < mostWritten && !c.InGit && c.Git == "" && !c.IsNone() && !onlyFolders(c) {
				files[e.Before[i].path(c.Path)] = digestOf(c.To)
			}
		}
	}
	return Written{Run: e.Run, Conversation: e.Conversation, Edit: e.Kind == KindEdit, Files: files}
}

// digestOf takes a file with no copy for one that was never there before.
func digestOf(file tree.Meta) string {
	switch {
	case file.Kind.HasContent():
		return hex.EncodeToString(file.Hash[:])
	case file.Kind.Unsaved():
		return fmt.Sprint(file.Size, file.Modified)
	}
	return ""
}

func (l *line) takeEntered() []entered {
	taken := l.entered
	l.entered = nil
	return taken
}

func (l *line) hasOrphans() bool {
	return slices.ContainsFunc(l.others, func(a *author) bool { return a.closes || a.optional })
}

func (l *line) find(r root) int { return slices.IndexFunc(l.tip, r.isSameAs) }

func (l *line) hasAll(roots []root) bool {
	return !slices.ContainsFunc(roots, func(r root) bool { return l.find(r) < 0 })
}

func (l *line) set(r root) {
	if at := l.find(r); at >= 0 {
		l.tip[at] = r
	} else {
		l.tip = append(l.tip, r)
	}
}

// onLine runs work while nothing can be pruned, and nobody else adds to the line.
func (s *saver) onLine(ctx context.Context, owner string, work func() error) error {
	return s.locked(ctx, func() error {
		leave, err := s.holdLine(ctx, owner)
		if err != nil {
			return err
		}
		defer leave()
		return work()
	})
}

// holdLine takes the line's lock and learns what others have added. The caller holds the archive's lock.
func (s *saver) holdLine(ctx context.Context, owner string) (leave func(), err error) {
	leave, err = s.store.lock(ctx, s.key+lineLock, exclusive)
	if err != nil {
		return nil, err
	}
	if !s.line.loaded || s.line.logSize != s.logSize() {
		err = s.loadLine(owner)
	}
	if err != nil {
		leave()
		return nil, err
	}
	return leave, nil
}

func (a archive) logSize() int64 {
	info, err := os.Stat(filepath.Join(a.dir, recordsFile))
	if err != nil {
		return 0
	}
	return info.Size()
}

func (s *saver) loadLine(owner string) error {
	size := s.logSize()
	records, _, err := s.records("")
	// The records may name objects that were written while this waited for the lock.
	if err := cmp.Or(err, s.store.raiseFormat(), s.objects.Flush(), s.refresh()); err != nil {
		return err
	}
	h := s.head()
	s.line = line{logSize: size, seq: max(h.Seq, 1), tip: slices.Clone(h.Roots), recent: h.Roots, marks: h.Runs, lastOf: map[string]int64{}}
	s.name = cmp.Or(s.name, h.Workspace)
	for _, r := range records {
		s.name = cmp.Or(s.name, r.Workspace)
		s.line.follow(r, h)
	}
	for i, r := range records {
		if r.Open && r.Owner != owner {
			if err := s.adopt(r, records[i+1:]); err != nil {
				return err
			}
		}
	}
	for _, m := range h.Runs {
		if m.Owner != owner && !s.store.isLocked(s.key+"."+m.Owner) {
			s.line.others = append(s.line.others, m.author("while YesMan was not running", unwatched))
		}
	}
	s.line.loaded = true
	return nil
}

// follow moves the tip to a record's state, unless the head has a later one.
func (l *line) follow(r *record, h head) {
	l.seq = max(l.seq, r.Seq)
	roots := r.Before
	if !r.Open {
		roots = r.After
		l.lastOf[r.Run] = r.Seq
	}
	roots = linedRoots(roots)
	if len(roots) > 0 && r.Seq > 0 {
		l.recent = roots
	}
	for _, state := range roots {
		inHead := slices.ContainsFunc(h.Roots, state.isSameAs)
		if !r.Open && (r.Seq > h.Seq || !inHead) || l.find(state) < 0 {
			l.set(state)
		}
	}
}

// adopt makes an author of an open record that is another's. If its owner has gone, the next walk closes it.
func (s *saver) adopt(r *record, later []*record) error {
	draft := *r
	draft.Before = slices.DeleteFunc(slices.Clone(r.Before), root.isOnLine)
	a := &author{draft: &draft, paths: stepPaths{edits: convert[string](r.Edits)}, foreground: !r.Background, idle: r.Held}
	a.from = r.Began
	a.accepted = r.Began.IsZero()
	if !s.isOwned(r) {
		a.closes = true
		a.idle = false
		a.doubt = neverEnded
		draft.Unfinished = r.Undoes != ""
	}
	if a.closes && r.Seq == 0 { // An undo, or a command of format 1: the line has not moved on from its state.
		if after, found := stateAfter(r, later); found {
			draft.Before = r.Before
			draft.Doubt = neverEnded
			closed, _, err := s.closedOrDamaged(&draft, after)
			if err != nil {
				return err
			}
			return s.write(closed)
		}
		for _, state := range linedRoots(r.Before) {
			s.line.set(state)
		}
	}
	s.line.others = append(s.line.others, a)
	return nil
}

// stateAfter returns the first states of a record's folders that were saved after it.
func stateAfter(r *record, later []*record) (after []root, found bool) {
	after = slices.Clone(r.Before)
	for i, before := range r.Before {
		for _, next := range later {
			if at := slices.IndexFunc(next.Before, before.isSameAs); at >= 0 && before.isOnLine() {
				after[i] = next.Before[at]
				found = true
				break
			}
		}
	}
	return after, found
}

// tipOf returns the latest state of a root, with its tree in memory.
func (s *saver) tipOf(r root) (state saved, known bool) {
	at := s.line.find(r)
	if at < 0 {
		return saved{r, &tree.Entry{}}, false
	}
	state.root = s.line.tip[at]
	if cached := s.latest[r.key()]; cached.entry != nil && cached.Tree == state.Tree && cached.Mode == state.Mode {
		state.entry = cached.entry
		return state, true
	}
	state.entry = tree.NewReader(s.objects).Load(state.top())
	s.latest[r.key()] = state
	return state, true
}

func (s *saver) statesOf(roots []root) (states []saved) {
	for _, r := range roots {
		state, _ := s.tipOf(r)
		states = append(states, state)
	}
	return states
}

func (s *saver) moveTip(state saved) {
	s.line.set(state.root)
	s.latest[state.key()] = state
}

// surveyed returns what the latest state of some roots holds. An edit changes too little for it to be made again.
func (s *saver) surveyed(roots []root) *survey {
	if s.line.survey == nil {
		s.line.survey = surveyOf(s.statesOf(roots))
	}
	return s.line.survey
}

// write appends a record once its objects are written.
func (s *saver) write(r *record) error {
	return s.flushThen(func() error {
		s.line.logSize += int64(len(r.line()))
		return s.append(r)
	})
}

// flushThen writes the objects before what points to them.
func (s *saver) flushThen(write func() error) error {
	if err := s.objects.Flush(); err != nil {
		return err
	}
	return write()
}

// openOnLine appends an open record, with the latest state before those that it has.
func (s *saver) openOnLine(r *record, roots []root) error {
	r.Seq = s.line.seq
	if !r.Partial {
		r.Before = slices.Concat(rootsOf(s.statesOf(roots)), r.Before)
		s.surveyed(roots).describe(r)
	}
	return s.write(r)
}

// enter appends a closed record as the line's next.
func (s *saver) enter(r *record, changes [][]rewind.Change) error {
	r.Seq = s.line.seq + 1
	r.Edits = nil
	r.Began = time.Time{}
	if err := s.write(r); err != nil {
		return err
	}
	s.line.seq = r.Seq
	s.line.lastOf[r.Run] = r.Seq
	for _, state := range linedRoots(r.After) {
		s.line.set(state)
	}
	s.line.entered = append(s.line.entered, entered{r, changes})
	s.recorded(r, tree.NewReader(s.objects))
	return nil
}

// writeHead records the tip. A failure costs only time, and the copies of large files made since the last record.
func (s *saver) writeHead() {
	h := head{Workspace: s.name, Limits: s.limits, Seq: s.line.seq, Runs: s.line.marks}
	h.Roots = slices.DeleteFunc(slices.Clone(s.line.tip), func(r root) bool {
		return time.Since(r.Looked) > s.limits.Keep && !slices.ContainsFunc(s.line.recent, r.isSameAs)
	})
	s.store.logFailure("writing the latest state", s.flushThen(func() error { return s.setHead(h) }))
}
