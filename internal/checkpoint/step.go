package checkpoint

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// seenLate is by how much YesMan may be late in hearing that a step runs.
const seenLate = 5 * time.Second

const (
	beforeFirstSave    = "what it changed before the workspace was first saved"
	ranBeforeFirstSave = "a step ran before the workspace was first saved"
)

// phase is where a step stands.
type phase int

const (
	unheardOf phase = iota
	announced       // its accept waits for a save
	held
	running
	ended
	dropped // it never ran
)

// stepState is a step from its first report until its checkpoint is closed. Store.mu guards it.
type stepState struct {
	Step
	run   *runState
	id    string
	heard time.Time

	phase phase
	// from is the earliest time at which it may have run, if that is known, and until is when its end was heard of.
	from, until time.Time
	// accepted is set if it began right after a save, so that no time is needed to tell its changes.
	accepted bool
	// foreground is set if the agent has waited for it since the last walk.
	foreground bool
	doubt      string

	// wantsBefore and wantsAfter ask for a save. One that fails is not repeated for their sake.
	wantsBefore, wantsAfter bool
	replies                 []chan<- reply
	// real has its paths with their links resolved, once a save has needed them.
	real *stepPaths
	// apart are its paths that were saved off the line: outside the workspace, or in haste.
	apart     []root
	partial   bool // they are all that was saved
	uncovered string
	// stale asks for its open record to be written again, and unwritten is set until that has worked.
	stale, unwritten bool
	// hasParts is set once a part of its changes is on record.
	hasParts bool
}

// reply answers StepBegins. With an error, the workspace was not saved.
type reply struct {
	cover Cover
	err   error
}

type stepList []*stepState

func (l stepList) find(r *runState, key string) *stepState {
	if at := slices.IndexFunc(l, func(st *stepState) bool { return st.run == r && st.Key == key }); at >= 0 {
		return l[at]
	}
	return nil
}

func (st *stepState) isOver() bool { return st.phase >= ended }

func (st *stepState) mayHaveRun() bool { return st.phase == running || st.phase == ended }

func (st *stepState) isEdit() bool { return st.Kind == KindEdit }

// update takes in what a later report adds. An agent may leave out at a step's end what it said at its start.
func (st *stepState) update(step Step) {
	st.Started = cmp.Or(st.Started, step.Started)
	// A yes that was given in the agent may have gone unnoticed for longer than seenLate.
	if began := time.Now().Add(-step.Took); st.phase == running && !st.accepted && began.Before(st.from) {
		st.from = began
	}
	if slices.ContainsFunc(step.Edits, func(path string) bool { return !slices.Contains(st.Edits, path) }) {
		st.Edits = slices.Compact(slices.Sorted(slices.Values(slices.Concat(st.Edits, step.Edits))))
		st.real = nil
	}
	if step.Background && !st.Background {
		st.Background = true
		st.stale = true
		st.wantsAfter = st.wantsAfter || st.phase == running // What it did until now is beyond doubt.
	}
}

func (st *stepState) announce(replies chan<- reply) {
	st.phase = announced
	st.wantsBefore = true
	st.stale = true
	st.replies = append(st.replies, replies)
	st.run.session.hurry()
}

// release lets an announced step count as running. saved says whether the workspace has just been saved.
func (st *stepState) release(saved bool) {
	if st.phase == announced {
		st.phase = running
		st.from = time.Now()
		st.accepted = saved
		st.foreground = !st.Background
	}
}

func (st *stepState) hold() {
	st.wantsBefore = st.wantsBefore || st.phase == unheardOf
	st.stale = st.stale || st.phase != held
	st.phase = held
	st.accepted = false
}

func (st *stepState) start() {
	switch st.phase {
	case unheardOf:
		st.from = st.Started
	case held, announced:
		st.from = time.Now().Add(-seenLate)
		if st.Started.After(st.from) {
			st.from = st.Started
		}
	default:
		return
	}
	if st.phase == unheardOf && st.run.session.saved.cameAfter(cmp.Or(st.Started, st.heard)) {
		st.uncovered = beforeFirstSave
		st.run.unseen = ranBeforeFirstSave
	}
	st.phase = running
	st.foreground = !st.Background
	st.wantsBefore = false
	st.stale = true
}

func (st *stepState) end(ran bool) {
	st.until = time.Now()
	st.wantsBefore = false
	st.stale = true
	if !ran {
		st.phase = dropped
		return
	}
	wasHeld := st.phase == held
	st.start()
	if wasHeld { // Nobody saw when it began.
		st.from = time.Time{}
		st.doubt = whileWaiting
	}
	st.phase = ended
	st.wantsAfter = true
}

// title is its text, in which an edit names its files from the workspace.
func (st *stepState) title() string {
	if !st.isEdit() || st.run.Workspace == "" {
		return st.Text
	}
	return strings.ReplaceAll(st.Text, st.run.Workspace+string(filepath.Separator), "")
}

// draft returns its open record, but for what a save adds.
func (st *stepState) draft() *record {
	run := st.run.Run
	r := newRecord(run.Workspace, cmp.Or(st.Kind, KindCommand), st.title())
	r.ID = st.id
	r.Time = st.heard
	r.Run = run.ID
	r.Agent = run.Agent
	r.Asked = shortened(run.Asked)
	r.Conversation = cmp.Or(st.Conversation, run.Conversation)
	r.Beyond = st.Beyond
	r.MovedIn = st.MovedIn
	r.Held = st.phase == held
	r.Background = st.Background
	r.Partial = st.partial
	r.Uncovered = st.uncovered
	r.Before = st.apart
	r.Edits = convert[exactText](st.paths().edits)
	if st.mayHaveRun() && !st.accepted {
		r.Began = st.from
	}
	return r
}

// paths returns its paths as far as they are resolved.
func (st *stepState) paths() stepPaths {
	if st.real != nil {
		return *st.real
	}
	return stepPaths{edits: st.Edits, destroys: st.Destroys, named: st.Named}
}

// author describes it to a save.
func (st *stepState) author() *author {
	return &author{
		draft: st.draft(), paths: st.paths(), from: st.from, until: st.until, accepted: st.accepted,
		foreground: st.foreground, doubt: st.doubt, idle: !st.mayHaveRun(),
	}
}
