package watcher

import (
	"slices"
	"strings"
	"sync"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/ui/text"
)

// What Away says in the person's name.
const (
	continueText = "Continue"
	questionText = "Nobody is here to answer. Take the safest choice, say which one you took, and go on."
	rejectText   = "Nobody is at the computer to approve this command. Skip this step and go on with the rest. " +
		"Do not work around it or try another command with the same effect; mention it in your summary."
)

// awaySwitch leaves it to away.always, as that was at the start, until the person has set it.
type awaySwitch struct {
	set, on bool
	until   time.Time
}

// SetAway switches Away for every workspace.
func (e *Engine) SetAway(on bool, limit time.Duration) {
	e.flip(func(s *switches) { s.away = awaySwitch{set: true, on: on, until: deadlineAfter(limit)} })
}

// acceptance is what YesMan answers to a prompt that may pass.
func acceptance(prompt agent.Prompt) agent.Answer {
	return agent.Answer{Accept: true, Replies: slices.Repeat([]agent.Reply{{Text: questionText}}, len(prompt.Questions))}
}

// awayTally counts what has happened since Away was switched on.
type awayTally struct {
	mu sync.Mutex
	awayCounts
}

type awayCounts struct {
	finished, dead, accepted, continued, plans, questions, rejected int
}

func (t *awayTally) count(event api.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case event.Notice != 0, event.By != history.ByYesMan:
	case event.IsDead():
		t.dead++
	case event.Outcome == history.Finished:
		t.finished++
	case event.Outcome == history.Sent && event.Text == continueText:
		t.continued++
	case event.Outcome == history.Sent:
		t.plans++
	case event.Outcome == history.Accepted && event.Kind == string(agent.KindQuestion):
		t.questions++
	case event.Outcome == history.Accepted:
		t.accepted++
	case event.Outcome == history.Rejected:
		t.rejected++
	}
}

// noteAway starts the tally when Away starts, and sums it up when Away ends.
func (e *Engine) noteAway(was, is bool) {
	if was == is {
		return
	}
	e.awayTally.mu.Lock()
	counts := e.awayTally.awayCounts
	e.awayTally.awayCounts = awayCounts{}
	e.awayTally.mu.Unlock()
	if was {
		e.emit(api.Event{Notice: api.AwayEnded, Record: history.Record{By: history.ByYesMan, Text: counts.String()}})
	}
}

func (c awayCounts) String() string {
	var parts []string
	add := func(n int, noun, what string) {
		if n > 0 {
			parts = append(parts, text.Count(n, noun)+" "+what)
		}
	}
	add(c.finished, "run", "finished")
	add(c.dead, "run", "died")
	add(c.accepted, "prompt", "accepted")
	add(c.continued, "error", "retried")
	add(c.plans, "plan", "approved")
	add(c.questions, "question", "answered")
	add(c.rejected, "held command", "skipped")
	if len(parts) == 0 {
		return "Nothing happened meanwhile."
	}
	return strings.Join(parts, ", ") + "."
}
