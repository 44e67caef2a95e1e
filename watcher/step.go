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
	unanswered bool

	background bool // the store knows that the agent has gone on without it
	closed     bool // the store knows that it is over, or can no longer be watched
	finished   bool // only its exit code is still to come
}

// stepAt returns what is known of a step, if anything. After a revert, it may
// have the index of an older one, which is then closed.
func (f *family) stepAt(c *conversation, seen agent.Step) *step {
	s := c.steps[seen.Index]
	if s == nil || seen.Earlier || !s.finished && (!seen.Unasked || s.text == seen.Command.Line) {
		return s
	}
	f.dropStep(c, seen.Index)
	return nil
}

func (f *family) dropStep(c *conversation, index int) {
	if s := c.steps[index]; s != nil {
		f.endStep(s, true)
		delete(c.steps, index)
	}
}

// expectStep notes that a prompt has been answered, here or in the agent, so that its step may run.
func (f *family) expectStep(c *conversation, p *prompt, accepted bool) {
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
	if s := c.stepAskedAgain(p); s != nil && s.report == nil {
		s.report = p.report
		s.mayNotRun = isCommand
		return
	}
	if earlier := c.steps[p.Index]; earlier != nil && earlier.id != p.id() {
		f.dropStep(c, p.Index)
	}
	if isCommand || p.Kind == agent.KindFileEdit || p.report != nil {
		c.steps[p.Index] = &step{id: p.id(), text: p.Text, report: p.report, recorded: recorded, mayNotRun: !accepted && isCommand}
	}
}

// watchUnderway reports the commands that run, and those that the agent has gone on without.
func (f *family) watchUnderway(c *conversation) {
	for _, seen := range c.Underway {
		s := f.stepAt(c, seen)
		if s == nil && seen.Command.Line != "" {
			s = f.noteUnanswered(c, seen, false)
		}
		if s == nil || s.background || s.closed || !seen.Background && !seen.Daemon && c.Running {
			continue
		}
		s.background = true
		f.tellStore(s, func(r report) {
			r.step.Background = true
			f.engine.options.Checkpoints.StepRuns(r.run, r.step)
		})
	}
}

// stepFinished reports a step's end, and gives its record the exit code.
func (f *family) stepFinished(c *conversation, seen agent.Step) {
	s := f.stepAt(c, seen)
	switch {
	case s != nil:
		f.endStep(s, !s.mayNotRun || seen.Command.Line != "")
		if seen.ExitCode != nil {
			f.exited(s, *seen.ExitCode)
		}
	case !seen.Earlier:
		s = f.noteUnanswered(c, seen, true)
	}
	if s == nil {
		return
	}
	s.finished = true
	if seen.ExitCode != nil || !s.recorded {
		delete(c.steps, seen.Index)
	}
	f.limitSteps(c)
}

// limitSteps gives up on the oldest step, but not on one that runs in the background.
func (f *family) limitSteps(c *conversation) {
	if len(c.steps) <= maxAwaitedExits {
		return
	}
	for _, index := range slices.Sorted(maps.Keys(c.steps)) {
		if s := c.steps[index]; s.closed || !s.background {
			f.dropStep(c, index)
			return
		}
	}
}

func (f *family) lateExit(c *conversation, index, code int) {
	if s := c.steps[index]; s != nil {
		f.exited(s, code)
		f.dropStep(c, index)
	}
}

// exited amends the command's record, which must have been written first.
func (f *family) exited(s *step, code int) {
	event := api.Event{Notice: api.Exited, Record: history.Record{ID: s.id, ExitCode: &code}}
	switch {
	case !s.recorded:
	case s.unanswered:
		f.inOrder(func(context.Context) func(*family) { return func(f *family) { f.emit(event) } })
	default:
		f.emit(event)
	}
}

// endSteps reports the end of those steps that can be watched no further.
func (f *family) endSteps(c *conversation, which func(*step) bool) {
	for _, index := range slices.Sorted(maps.Keys(c.steps)) {
		if s := c.steps[index]; which(s) {
			f.endStep(s, true)
		}
	}
}

func everyStep(*step) bool { return true }

func (f *family) endStep(s *step, ran bool) {
	if s.closed {
		return
	}
	s.closed = true
	background := s.background
	f.tellStore(s, func(r report) {
		r.step.Background = r.step.Background || background
		f.engine.options.Checkpoints.StepEnds(r.run, r.step, ran)
	})
}

func (f *family) tellStore(s *step, tell func(report)) {
	send := func() {
		if s.report != nil {
			tell(*s.report)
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
