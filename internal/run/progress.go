package run

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/internal/platform/lazy"
)

const (
	// minRounds keeps a slow call that is merely tried again from counting as a loop.
	minRounds = 3
	// A command that differs from the last one only in a number is the same try again
	// if it follows within numberedGap. One that takes longer is a part of a large job.
	numberedGap = 3 * time.Minute
	// maxRemembered bounds the calls that a conversation is known to have made, and maxLines the lines of one command.
	maxRemembered = 1024
	maxLines      = 8
)

var (
	digits       = lazy.Regexp(`\d+`)
	numberedWord = lazy.Regexp(`\w*\d\w*`)
	clockTime    = lazy.Regexp(`\d+:\d\d(:\d\d)?([.,]\d+)?`)
	waitingLine  = lazy.Regexp(`(?i)\b(waiting|retry|retrying|attempt|not (yet )?(ready|up)|polling|sleeping)\b`)
)

// Progress is when a conversation last got anywhere, by the awake clock. The zero value is ready.
type Progress struct {
	moved  time.Time // any new step or line of output
	varied time.Time // anything but a call that it has made before, with the same result

	calls   map[string]bool
	results map[result]time.Time // when each last came
	rounds  map[string]int       // how often each kind of call has finished since varied
	call    agent.Step           // the latest one

	latestCommand, last int // steps
	outputs             map[int]*output
	excused             bool // it was standing still for a known reason
}

// result is a call with the gist of what came of it.
type result struct{ call, lastLine string }

// output is what a step under way has printed.
type output struct {
	digest  uint64
	lines   []string // the gists of the latest last lines
	repeats bool     // it last printed one of those again
}

// take reports whether the step has printed something new.
func (o *output) take(step agent.Step) bool {
	if step.Output == o.digest {
		return false
	}
	o.digest = step.Output
	if step.Command.Line == "" || step.LastLine == "" {
		return true
	}
	line := clockTime().ReplaceAllString(step.LastLine, "")
	if waitingLine().MatchString(line) { // It may count its tries.
		line = strings.TrimRight(digits().ReplaceAllString(line, ""), ". ")
	}
	o.repeats = slices.Contains(o.lines, line)
	if !o.repeats {
		o.lines = append(o.lines[max(len(o.lines)+1-maxLines, 0):], line)
	}
	return !o.repeats
}

// WasUnderway reports whether the last update showed a step as under way.
func (p *Progress) WasUnderway(index int) bool { return p.outputs[index] != nil }

// Touch notes a movement that no step shows, such as an answer.
func (p *Progress) Touch(now Now) { p.moved = now.Awake }

// Note takes in an update, which replaces the view before.
func (p *Progress) Note(now Now, before agent.Conversation, update agent.Update) {
	steps := slices.Concat(update.Finished, update.Underway)
	slices.SortStableFunc(steps, func(a, b agent.Step) int { return cmp.Compare(a.Index, b.Index) })
	for _, step := range steps {
		if !p.WasUnderway(step.Index) {
			p.begin(now.Awake, step)
		}
	}
	for _, step := range update.Finished {
		p.finish(now.Awake, step)
	}
	outputs := make(map[int]*output, len(update.Underway))
	for _, step := range update.Underway {
		outputs[step.Index] = cmp.Or(p.outputs[step.Index], &output{})
	}
	p.outputs = outputs
	for _, step := range update.Underway {
		p.noteOutput(now.Awake, step, update.Running)
	}
	if update.Running != before.Running || update.HasSubagents != before.HasSubagents {
		p.restart(now.Awake)
	}
}

func (p *Progress) begin(now time.Time, step agent.Step) {
	p.moved = now
	p.last = step.Index
	if step.Command.Line != "" {
		p.latestCommand = step.Index
	}
	if step.FromPerson || p.calls == nil || len(p.results) > maxRemembered {
		p.calls = map[string]bool{}
		p.results = map[result]time.Time{}
		p.vary(now)
	}
	if step.Call == "" {
		return
	}
	p.call = step
	if !p.calls[kindOf(step)] {
		p.vary(now)
	}
	p.calls[kindOf(step)] = true
}

func (p *Progress) finish(now time.Time, step agent.Step) {
	p.moved = now
	if step.Call == "" {
		if step.Edited != "" { // Only its file can tell whether it is the same edit again.
			p.vary(now)
		}
		return
	}
	lastLine := numberedWord().ReplaceAllString(step.LastLine, "#")
	exact, alike := result{step.Call, lastLine}, result{kindOf(step), lastLine}
	_, isKnown := p.results[exact]
	if !isKnown && now.Sub(p.results[alike]) > numberedGap {
		p.vary(now)
	}
	p.results[exact] = now
	p.results[alike] = now
	p.rounds[alike.call]++
}

// kindOf is the same for two calls that are the same, and for commands that differ only in numbers.
func kindOf(step agent.Step) string {
	if !digits().MatchString(step.Command.Line) {
		return step.Call
	}
	return step.Command.Cwd + "\x00" + digits().ReplaceAllString(step.Command.Line, "#")
}

func (p *Progress) noteOutput(now time.Time, step agent.Step, running bool) {
	// While the agent works, an older command is left out: a dev server's chatter must not hide a stall.
	counts := !step.Daemon && (step.Index == p.latestCommand || step.Index == p.last || !running && !isMeantToLast(step))
	if isNew := p.outputs[step.Index].take(step); !isNew || !counts {
		return
	}
	p.moved = now
	if p.call.Polls && step.Command.Line != "" {
		p.varied = now
	}
}

func (p *Progress) vary(now time.Time) {
	p.varied = now
	p.rounds = map[string]int{}
}

func (p *Progress) restart(now time.Time) {
	p.moved = now
	p.vary(now)
}

// loop counts the kinds of call that have come again and again with nothing new, and their rounds.
func (p *Progress) loop() (kinds, rounds int) {
	for _, n := range p.rounds {
		rounds = max(rounds, n)
		if n > 1 {
			kinds++
		}
	}
	if rounds < minRounds || !p.varied.Before(p.moved) {
		return 0, 0
	}
	return kinds, rounds
}

func (p *Progress) lastProgress() time.Time {
	if kinds, _ := p.loop(); kinds > 0 {
		return p.varied
	}
	return p.moved
}
