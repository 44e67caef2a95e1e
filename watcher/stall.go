package watcher

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/history"
	"yesman/internal/ui/text"
)

// minRepeats keeps a slow call that is merely tried again from counting as a loop.
const minRepeats = 2

// progress is when a conversation last got anywhere, by the engine's clock.
type progress struct {
	moved  time.Time // any new step or output
	varied time.Time // anything but the same tool call again

	call          agent.Step // the latest tool call
	repeats       int        // how often it has come again
	latestCommand int        // its step
	last          int        // the latest step
	outputs       map[int]uint64
	excused       bool // it was standing still for a known reason
}

// note takes in an update, which replaces the view before.
func (p *progress) note(now time.Time, before agent.Conversation, update agent.Update) {
	steps := slices.Concat(update.Finished, update.Underway)
	slices.SortStableFunc(steps, func(a, b agent.Step) int { return cmp.Compare(a.Index, b.Index) })
	for _, step := range steps {
		if _, known := p.outputs[step.Index]; !known {
			p.noteStep(now, step)
		}
	}
	outputs := make(map[int]uint64, len(update.Underway))
	for _, step := range update.Underway {
		outputs[step.Index] = step.Output
		// An older command is left out: a dev server's chatter must not hide a stall.
		counts := !step.Daemon && (step.Index == p.latestCommand || step.Index == p.last)
		if counts && p.outputs[step.Index] != step.Output {
			p.moved = now
			if p.call.Polls && step.Command.Line != "" {
				p.varied = now
			}
		}
	}
	p.outputs = outputs
	if len(update.Finished) > 0 {
		p.moved = now
	}
	if update.Running != before.Running || update.HasSubagents != before.HasSubagents {
		p.restart(now)
	}
}

func (p *progress) noteStep(now time.Time, step agent.Step) {
	p.moved, p.last = now, step.Index
	if step.Command.Line != "" {
		p.latestCommand = step.Index
	}
	switch {
	case step.Call != "" && step.Call == p.call.Call:
		p.repeats++
	case step.Call != "", step.FromPerson:
		p.call, p.repeats, p.varied = step, 0, now
	}
}

func (p *progress) restart(now time.Time) { p.moved, p.varied = now, now }

func (p *progress) loops() bool { return p.repeats >= minRepeats && p.varied.Before(p.moved) }

func (p *progress) lastProgress() time.Time {
	if p.loops() {
		return p.varied
	}
	return p.moved
}

// stall is a run that is running and gets nowhere.
type stall struct {
	since          time.Time // by the wall clock
	text, lastLine string
}

// reviewStall tells of a stall once, and clears it when any member moves again.
func (f *family) reviewStall(r *run) {
	limit := f.settings.StallAfter
	var last time.Time
	var hanging *conversation
	for _, c := range f.members {
		// The person knows of these already, and their time does not count.
		excused := c.waits() || c.atWork() && (!c.on || c.Fault != "")
		if excused || c.progress.excused {
			c.progress.restart(f.now)
		}
		if c.progress.excused = excused; excused {
			limit = 0
		}
		if last = later(last, c.progress.lastProgress()); c.atWork() && (hanging == nil || c.hangsBefore(hanging)) {
			hanging = c
		}
	}
	if hanging == nil || limit == 0 || !f.isDue(last.Add(limit)) {
		r.stall = nil
		return
	}
	if r.stall != nil || f.tasks > 0 { // In a task, it is YesMan that the agent waits for.
		return
	}
	stood := f.now.Sub(last)
	text, lastLine, reason := hanging.describeStall(text.Duration(stood))
	r.stall = &stall{since: time.Now().Add(-stood), text: text, lastLine: lastLine}
	event := f.event(f.top, history.Stalled, history.ByYesMan)
	event.Kind, event.Text, event.Reason = history.KindRun, cmp.Or(text, event.Title), reason
	f.engine.emit(event)
}

// hangsBefore prefers the conversation that says most about a stall: a parent only waits for its subagents.
func (c *conversation) hangsBefore(other *conversation) bool {
	if c.HasSubagents != other.HasSubagents {
		return other.HasSubagents
	}
	return c.progress.moved.After(other.progress.moved)
}

func (c *conversation) describeStall(stood string) (text, lastLine, reason string) {
	p := &c.progress
	text, reason = "", fmt.Sprintf("No new step or output for %s.", stood)
	if p.loops() {
		text, reason = cmp.Or(p.call.Command.Line, p.call.Summary), fmt.Sprintf("The same call, %d times in %s.", p.repeats+1, stood)
	}
	for _, step := range c.Underway {
		if step.Index == p.latestCommand && step.Command.Line != "" && (!p.loops() || p.call.Polls) {
			text, lastLine = step.Command.Line, step.LastLine
		} else if text == "" && step.Index == p.last {
			text = step.Summary
		}
	}
	if lastLine != "" {
		reason += " Its last line: " + lastLine
	}
	return text, lastLine, reason
}
