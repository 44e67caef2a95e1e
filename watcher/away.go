package watcher

import (
	"slices"
	"sync"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/run"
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
	return agent.Answer{Accept: true, Replies: slices.Repeat([]agent.Reply{{Text: run.QuestionText}}, len(prompt.Questions))}
}

// awayTally counts what has happened since Away was switched on.
type awayTally struct {
	mu    sync.Mutex
	tally run.Tally
}

func (t *awayTally) count(event api.Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if event.Notice == 0 {
		t.tally.Add(event.Record)
	}
}

// take words the tally, and starts it over.
func (t *awayTally) take() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	words := t.tally.String()
	t.tally = run.Tally{}
	return words
}

// noteAway starts the tally when Away starts, and sums it up when Away ends.
func (e *Engine) noteAway(was, is bool) {
	if was == is {
		return
	}
	words := e.awayTally.take()
	if was {
		e.emit(api.Event{Notice: api.AwayEnded, Record: history.Record{By: history.ByYesMan, Text: words}})
	}
}
