package checkpoint

import (
	"cmp"
	"slices"
	"time"
)

// runState is a run in one workspace, until it and all its steps have ended. Store.mu guards it.
type runState struct {
	Run
	session *session
	heard   time.Time
	over    bool
	// walked is set once the workspace has been saved whole since the run was heard of.
	walked bool
	ids    map[string]string // of its checkpoints, by the step's key
	ends   []chan<- Totals

	// files are its net changes, by path.
	files map[string]*netChange
	first string // checkpoint that changed something
	// counted is the place on the line of the last record that files holds.
	counted int64
	// unseen says why it may have changed more.
	unseen string
}

// runState returns the state of a run in its workspace, and takes over the settings. The caller holds s.mu.
func (s *Store) runState(run Run) *runState {
	run.Limits = run.Limits.withDefaults()
	session := s.session(run.Workspace)
	session.limits = run.Limits
	r := session.runOf(run.ID)
	isNew := r == nil
	if isNew {
		r = &runState{session: session, heard: time.Now(), ids: map[string]string{}, files: map[string]*netChange{}}
		session.runs = append(session.runs, r)
	}
	ending, hasEnded := s.ended.find(run.ID)
	r.over = hasEnded
	r.walked = r.walked || ending.wasSaved
	session.wantsWalk = session.wantsWalk || isNew && !hasEnded
	// A step that acts in fewer folders must not take the others off the line.
	run.Folders = slices.Concat(r.Folders, slices.DeleteFunc(slices.Clone(run.folders()), func(path string) bool { return slices.Contains(r.Folders, path) }))
	run.Folders = slices.DeleteFunc(run.Folders, func(path string) bool { return slices.Contains(run.LeftOut, path) })
	run.Asked = cmp.Or(run.Asked, r.Asked)
	r.Run = run
	return r
}

// stepState returns the state of a step, or nil if its checkpoint is closed.
func (r *runState) stepState(step Step) *stepState {
	s := r.session
	if st := s.steps.find(r, step.Key); st != nil {
		st.update(step)
		return st
	}
	if r.ids[step.Key] != "" {
		return nil
	}
	st := &stepState{Step: step, run: r, id: newID(), heard: time.Now()}
	r.ids[step.Key] = st.id
	s.steps = append(s.steps, st)
	for _, other := range s.store.sessions {
		if other != s {
			other.foreign = append(other.foreign, st)
		}
	}
	return st
}

// end asks for the run's last save, after which its totals come.
func (r *runState) end() <-chan Totals {
	totals := make(chan Totals, 1)
	r.ends = append(r.ends, totals)
	r.over = true
	for _, st := range r.session.steps {
		if st.run == r && !st.isOver() && (!st.Background || st.phase != running) {
			st.end(st.phase == running)
		}
	}
	r.session.wantsWalk = true
	r.session.wake()
	return totals
}

func (r *runState) mark(owner string) runMark {
	return runMark{ID: r.ID, Conversation: r.Conversation, Agent: r.Agent, Asked: shortened(r.Asked), Workspace: r.Workspace, Owner: owner}
}

// rememberedRuns is how many ended runs are known as such, so that a late report does not begin one again.
const rememberedRuns = 256

// endedRun is a run whose end has been reported. wasSaved is set if anything else of it had been.
type endedRun struct {
	id       string
	wasSaved bool
}

// endedRuns has the latest last.
type endedRuns []endedRun

func (e endedRuns) find(id string) (endedRun, bool) {
	if at := slices.IndexFunc(e, func(r endedRun) bool { return r.id == id }); at >= 0 {
		return e[at], true
	}
	return endedRun{}, false
}

func (e endedRuns) without(id string) endedRuns {
	return slices.DeleteFunc(e, func(r endedRun) bool { return r.id == id })
}

func (e endedRuns) with(r endedRun) endedRuns {
	return append(e[max(len(e)-rememberedRuns, 0):].without(r.id), r)
}
