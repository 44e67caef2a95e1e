package run

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/ui/text"
)

// Stall is a run that is at work and gets nowhere.
type Stall struct {
	Since    time.Time // by the wall clock
	Text     string    // what it hangs on, if that is known
	LastLine string    // of that command's output
	Reason   string
}

// reviewStall has a stall told once, and clears it when any member gets further.
func (r *Run) reviewStall(v *review) {
	stall := r.findStall(v)
	switch {
	case stall == nil:
		r.stall = nil
	case r.stall != nil:
	case v.anyMember(func(m Member) bool { return m.Acting }): // It is YesMan that the agent waits for.
	default:
		r.stall = stall
		v.due.Stall = stall
	}
}

func (r *Run) findStall(v *review) *Stall {
	if excuse(v.Situation) {
		clear(r.rut.visits)
		return nil
	}
	if v.StallAfter == 0 {
		return nil
	}
	var last time.Time
	var hanging *Member
	for _, m := range v.Members {
		last = later(last, m.Progress.lastProgress())
		if m.atWork() && (hanging == nil || m.hangsBefore(*hanging)) {
			hanging = &m
		}
	}
	stood := v.Now.Awake.Sub(last)
	if hanging == nil {
		// A task whose output does not show cannot be told from a quiet server.
		task, waits := r.awaitedTask(v.Situation)
		if !waits || !v.Top.On || task.Output == 0 || !v.isDue(last.Add(v.StallAfter)) {
			return nil
		}
		return newStall(v.Now, stood, task, "The turn has ended, and a command that it waits for has printed nothing new for %s.")
	}
	if v.isDue(last.Add(v.StallAfter)) {
		return hanging.describeStall(v.Now, stood)
	}
	if rut := r.rut.deepest(v, v.StallAfter); rut != nil {
		reason := fmt.Sprintf("The files keep returning to an earlier state, %d times in %%s.", rut.returns)
		return newStall(v.Now, v.Now.Awake.Sub(rut.first), agent.Step{Summary: r.latest}, reason)
	}
	return nil
}

// excuse reports whether a member stands still for a reason that the person knows of. That time does not count.
func excuse(s Situation) (anyExcused bool) {
	for _, m := range s.Members {
		excused := m.Waits || m.atWork() && (!m.On || m.Fault != "")
		if excused || m.Progress.excused {
			m.Progress.restart(s.Now.Awake)
		}
		m.Progress.excused = excused
		anyExcused = anyExcused || excused
	}
	return anyExcused
}

// hangsBefore prefers the conversation that says most about a stall: a parent only waits for its subagents.
func (m Member) hangsBefore(other Member) bool {
	if m.HasSubagents != other.HasSubagents {
		return other.HasSubagents
	}
	return m.Progress.moved.After(other.Progress.moved)
}

func (m Member) describeStall(now Now, stood time.Duration) *Stall {
	p := m.Progress
	command, hasCommand := m.underway(p.latestCommand)
	hasCommand = hasCommand && command.Command.Line != ""
	if kinds, rounds := p.loop(); kinds > 0 {
		step := agent.Step{Command: p.call.Command, Summary: p.call.Summary}
		if hasCommand && p.call.Polls {
			step = command
		}
		calls := "call"
		if kinds > 1 {
			calls = fmt.Sprint(kinds, " calls in turn")
		}
		return newStall(now, stood, step, fmt.Sprintf("The same %s, %d times in %%s.", calls, rounds))
	}
	if hasCommand && p.outputs[command.Index].repeats {
		return newStall(now, stood, command, "It has printed nothing but the same line for %s.")
	}
	if !hasCommand {
		last, _ := m.underway(p.last)
		command = agent.Step{Summary: last.Summary}
	}
	return newStall(now, stood, command, "No new step or output for %s.")
}

func (m Member) underway(index int) (agent.Step, bool) {
	if i := slices.IndexFunc(m.Underway, func(step agent.Step) bool { return step.Index == index }); i >= 0 {
		return m.Underway[i], true
	}
	return agent.Step{}, false
}

// newStall puts how long the run has stood into format.
func newStall(now Now, stood time.Duration, step agent.Step, format string) *Stall {
	stall := &Stall{
		Since: now.Wall.Add(-stood), Text: cmp.Or(step.Command.Line, step.Summary), LastLine: step.LastLine,
		Reason: fmt.Sprintf(format, text.Duration(stood)),
	}
	if stall.LastLine != "" {
		stall.Reason += " Its last line: " + stall.LastLine
	}
	return stall
}
