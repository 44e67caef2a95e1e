package watcher

import (
	"context"
	"maps"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
)

// Some agents learn an exit code only steps later, which is waited for over maxAwaitedExits steps.
const maxAwaitedExits = 50

// lastEffectsTime is how long into a pause a running command's changes are still taken for its own.
const lastEffectsTime = 5 * time.Second

// step is a command or an edit, from its answer or its first sight until its exit code is known.
type step struct {
	id, text  string
	recorded  bool // the history has a record that takes its exit code
	mayNotRun bool // somebody else answered, and may have rejected it
	// report is nil if the store has no interest. That of a step which YesMan did not
	// answer is known only after a look at the disk, so it belongs to [family.inOrder].
	report     *report
	unanswered bool          // YesMan first saw it running or finished, not as a prompt
	took       time.Duration // if the agent has told

	background bool // the store knows that the agent has gone on without it
	closed     bool // the store knows that it is over, or can no longer be watched
	finished   bool // only its exit code is still to come
}

// steps are those of one conversation that the store or the history has yet to hear more of.
type steps struct {
	conversation *conversation
	byIndex      map[int]*step
}

// at returns what is known of a step, if anything. After a revert, a new step may
// have the index of an older one. That older one is then ended and dropped.
func (all *steps) at(seen agent.Step) *step {
	s := all.byIndex[seen.Index]
	if s == nil || seen.Earlier || !s.finished && (!seen.Unasked || s.text == seen.Command.Line) {
		return s
	}
	all.drop(seen.Index)
	return nil
}

func (all *steps) drop(index int) {
	if s := all.byIndex[index]; s != nil {
		all.end(s, true)
		delete(all.byIndex, index)
	}
}

// expect notes that a prompt has been answered, here or in the agent, so that its step may run.
// accepted is set if the agent took YesMan's answer to a step that the store already counts as running.
func (all *steps) expect(p *prompt, accepted bool) {
	f := all.conversation.family
	isCommand := p.Kind == agent.KindCommand
	if isCommand && f.run != nil {
		f.run.NoteCommand(p.Text)
	}
	// Its hold or its unconfirmed answer has a record, which takes the exit code.
	recorded := isCommand && (accepted || p.hold != nil || p.unconfirmed)
	if !accepted && p.report == nil && !recorded {
		return // It is reported once it is seen to run.
	}
	if !accepted && p.report != nil {
		f.engine.options.Checkpoints.StepRuns(p.report.run, p.report.step)
	}
	if s := all.conversation.stepAskedAgain(p); s != nil && s.report == nil {
		s.report = p.report
		s.mayNotRun = isCommand
		return
	}
	if earlier := all.byIndex[p.Index]; earlier != nil && earlier.id != p.id() {
		all.drop(p.Index)
	}
	if isCommand || p.Kind == agent.KindFileEdit || p.report != nil {
		all.byIndex[p.Index] = &step{id: p.id(), text: p.Text, report: p.report, recorded: recorded, mayNotRun: !accepted && isCommand}
	}
}

// watchUnderway reports the commands that run, and those that the agent has gone on without.
func (all *steps) watchUnderway() {
	c := all.conversation
	for _, seen := range c.Underway {
		s := all.at(seen)
		if s == nil && seen.Command.Line != "" {
			s = all.noteUnanswered(seen, false)
		}
		if s == nil || s.background || s.closed || !seen.Background && !seen.Daemon && c.Running {
			continue
		}
		s.background = true
		all.tellStore(s, func(store Checkpoints, r report) {
			r.step.Background = true
			store.StepRuns(r.run, r.step)
		})
	}
}

// finish reports a step's end, and gives its record the exit code.
func (all *steps) finish(seen agent.Step) {
	s := all.at(seen)
	switch {
	case s != nil:
		s.took = seen.Took
		all.end(s, !s.mayNotRun || seen.Command.Line != "")
		if seen.ExitCode != nil {
			all.recordExit(s, *seen.ExitCode)
		}
	case !seen.Earlier:
		s = all.noteUnanswered(seen, true)
	}
	if s == nil {
		return
	}
	s.finished = true
	if seen.ExitCode != nil || !s.recorded {
		delete(all.byIndex, seen.Index)
	}
	all.limit()
}

// limit gives up on the oldest step, but not on one that runs in the background.
func (all *steps) limit() {
	if len(all.byIndex) <= maxAwaitedExits {
		return
	}
	for _, index := range slices.Sorted(maps.Keys(all.byIndex)) {
		if s := all.byIndex[index]; s.closed || !s.background {
			all.drop(index)
			if run := all.conversation.family.run; run != nil {
				run.GiveUpExit(s.id)
			}
			return
		}
	}
}

func (all *steps) lateExit(index, code int) {
	if s := all.byIndex[index]; s != nil {
		all.recordExit(s, code)
		all.drop(index)
	}
}

// recordExit amends the command's record, which must have been written first.
func (all *steps) recordExit(s *step, code int) {
	f := all.conversation.family
	event := api.Event{Notice: api.Exited, Record: history.Record{ID: s.id, ExitCode: &code}}
	switch {
	case !s.recorded:
	case s.unanswered:
		f.inOrder(func(context.Context) func(*family) { return func(f *family) { f.emit(event) } })
	default:
		f.emit(event)
	}
}

// endAll reports the end of those steps that can be watched no further.
func (all *steps) endAll(which func(*step) bool) {
	for _, index := range slices.Sorted(maps.Keys(all.byIndex)) {
		if s := all.byIndex[index]; which(s) {
			all.end(s, true)
		}
	}
}

func everyStep(*step) bool { return true }

func (all *steps) end(s *step, ran bool) {
	if s.closed {
		return
	}
	s.closed = true
	background, took := s.background, s.took
	all.tellStore(s, func(store Checkpoints, r report) {
		r.step.Took = took
		r.step.Background = r.step.Background || background
		store.StepEnds(r.run, r.step, ran)
	})
}

func (all *steps) tellStore(s *step, tell func(Checkpoints, report)) {
	f := all.conversation.family
	send := func() {
		if s.report != nil {
			tell(f.engine.options.Checkpoints, *s.report)
		}
	}
	if !s.unanswered {
		send()
		return
	}
	f.inOrder(func(context.Context) func(*family) {
		send()
		return nil
	})
}
