package checkpoint

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// plan is what one save is to do: all that had been asked for when it began.
type plan struct {
	ctx    context.Context // ends if the walk is to give way
	cancel context.CancelFunc
	limits Limits
	runs   []Run
	// walk is set if every name is looked at, and not only those that edits name.
	walk bool

	before  stepList // need the state before them
	after   stepList // have ended, or have gone to the background
	closing stepList // are over
	foreign stepList // were over
	begun   []*runState
	ends    map[*runState][]chan<- Totals
	walks   []chan<- struct{}
	replies map[*stepState][]chan<- reply
}

// plan takes up what is wanted, and returns nil if nothing is. The caller holds Store.mu.
func (s *session) plan() *plan {
	if !s.wantsWalk && !slices.ContainsFunc(s.steps, func(st *stepState) bool { return st.wantsBefore || st.wantsAfter || st.stale }) {
		return nil
	}
	p := &plan{
		limits: s.limits, walk: s.wantsWalk, walks: s.walks,
		ends: map[*runState][]chan<- Totals{}, replies: map[*stepState][]chan<- reply{},
	}
	p.ctx, p.cancel = context.WithCancel(s.ctx)
	s.wantsWalk = false
	s.walks = nil
	for _, r := range s.runs {
		p.addRun(r)
	}
	for _, st := range s.steps {
		p.addStep(st)
	}
	p.foreign = slices.DeleteFunc(slices.Clone(s.foreign), func(st *stepState) bool { return !st.isOver() })
	if len(p.before)+len(p.begun)+len(p.ends)+len(p.walks) == 0 {
		s.giveWay = p.cancel
	}
	return p
}

func (p *plan) addRun(r *runState) {
	p.runs = append(p.runs, r.Run)
	if !r.walked {
		p.begun = append(p.begun, r)
		p.walk = true
	}
	if len(r.ends) > 0 {
		p.ends[r] = r.ends
		r.ends = nil
	}
}

func (p *plan) addStep(st *stepState) {
	needsWalk := !st.isEdit() || len(st.Edits) == 0
	if st.wantsBefore {
		p.before = append(p.before, st)
		p.walk = p.walk || needsWalk
	}
	if st.wantsAfter || st.phase == ended {
		p.after = append(p.after, st)
		p.walk = p.walk || needsWalk
	}
	if st.isOver() {
		p.closing = append(p.closing, st)
	}
	if len(st.replies) > 0 {
		p.replies[st] = st.replies
	}
	st.unwritten = st.unwritten || st.stale
	st.replies = nil
	st.wantsBefore = false
	st.wantsAfter = false
	st.stale = false
}

// answer lets a step begin, unless it has been announced again meanwhile. The caller holds Store.mu.
func (p *plan) answer(st *stepState, with reply) {
	if with.err == nil && len(st.replies) == 0 {
		st.release(true)
	}
	for _, replies := range p.replies[st] {
		replies <- with
	}
	delete(p.replies, st)
}

// layoutKey is the same for as long as the runs and their settings are.
func (p *plan) layoutKey() string {
	var key strings.Builder
	fmt.Fprint(&key, p.limits)
	for _, run := range p.runs {
		fmt.Fprint(&key, run.ID, run.Folders, run.LeftOut, run.Home)
	}
	return key.String()
}
