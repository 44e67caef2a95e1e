package watcher

import (
	"context"
	"time"

	"yesman/internal/agent"
	"yesman/internal/history"
	"yesman/internal/platform/deadline"
)

// recallTime bounds how long a slow disk can delay the first answer.
const recallTime = 2 * time.Second

// past is what the history says of each conversation's latest run, by [runPrefix].
// With it a restart in mid-run gives one summary, and no hold twice. It never changes.
type past map[string]*pastRun

// pastRun may be nil, for a conversation with no history.
type pastRun struct {
	id                       string
	last                     time.Time
	summedUp                 bool
	accepted, held, messages int
	hasNews                  bool

	// These are the times of what YesMan did by itself, and what counts towards its limits.
	turns, rejections []time.Time

	holds    map[string]time.Time // by prompt
	recorded map[string]bool      // the unasked commands, and the plans that were turned down
}

func (p past) of(conversation string) *pastRun { return p[runPrefix(conversation)] }

// recall reads the last day of the history, and the advice that was given.
func (e *Engine) recall(ctx context.Context) past {
	runs, err := deadline.Within(ctx, recallTime, func(ctx context.Context) (past, error) {
		if err := e.advice.load(e.options.HistoryDir); err != nil {
			e.options.Log.Warn("the advice on unasked commands may be given again", "error", err)
		}
		runs := past{}
		_, err := history.Each(e.options.HistoryDir, history.Filter{Since: time.Now().Add(-listedFor)}, func(records []history.Record) error {
			for _, record := range records {
				runs.add(record)
			}
			return ctx.Err()
		})
		return runs, err
	})
	if err != nil && ctx.Err() == nil {
		e.options.Log.Warn("runs from before the start are counted anew", "error", err)
	}
	return runs
}

func (p past) add(record history.Record) {
	if len(record.RunID) <= runPrefixLength || record.Kind == history.KindUndo {
		return
	}
	prefix := record.RunID[:runPrefixLength]
	r := p[prefix]
	if r == nil || r.id != record.RunID {
		r = &pastRun{id: record.RunID, holds: map[string]time.Time{}, recorded: map[string]bool{}}
		p[prefix] = r
	}
	r.last, r.summedUp = record.Time, record.Outcome == history.Finished
	switch record.Outcome {
	case history.Accepted:
		r.accepted, r.hasNews = r.accepted+1, true
	case history.Held:
		r.held++
		r.holds[record.ID] = record.Time
	case history.Ran:
		r.recorded[record.ID], r.hasNews = true, true
	case history.Rejected:
		r.recorded[record.ID] = record.Kind == string(agent.KindPlan)
	case history.Sent:
		r.messages++
	case history.Finished:
		r.hasNews = false
	default:
	}
	switch {
	case record.By == history.ByUser && record.Kind != history.KindMessage:
		r.turns = nil
	case record.Outcome == history.Accepted:
		r.turns = append(r.turns, record.Time)
	case record.Outcome == history.Rejected:
		r.rejections = append(r.rejections, record.Time)
	}
}

func countSince(times []time.Time, start time.Time) (n int) {
	for _, t := range times {
		if !t.Before(start) {
			n++
		}
	}
	return n
}

func (r *pastRun) heldSince(id string) (since time.Time, held bool) {
	if r != nil {
		since, held = r.holds[id]
	}
	return since, held
}

func (r *pastRun) hasRecorded(id string) bool { return r != nil && r.recorded[id] }

// pickUpRun is called at the first sight of a top-level conversation, whose run
// may have started before YesMan did.
func (f *family) pickUpRun() {
	c, past := f.top, f.past
	same := past != nil && !past.last.Before(c.LastMessage) && (!past.summedUp || !c.LastMessage.IsZero())
	if !c.atWork() && (!same || f.run != nil) {
		return
	}
	f.run = nil // It may have been forgotten while dead.
	r := f.currentRun()
	if !c.LastMessage.IsZero() && c.LastMessage.Before(r.started) {
		r.started = c.LastMessage
	}
	if same {
		r.id, r.accepted, r.held, r.hasNews, r.hasEnded = past.id, past.accepted, past.held, past.hasNews, past.summedUp
		f.messages, f.turns, f.rejections = past.messages, countSince(past.turns, c.LastMessage), countSince(past.rejections, c.LastMessage)
	}
	switch {
	case c.atWork():
		f.goOn()
	case past.summedUp:
		r.live = false
	default: // It ended while YesMan was not there to say so.
		c.wantsEnding = true
	}
}
