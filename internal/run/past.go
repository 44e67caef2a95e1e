package run

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"
	"time"

	"yesman/internal/agent"
	"yesman/internal/history"
	"yesman/internal/secret"
)

const prefixLength = 8

// prefixOf starts the id of each run of a conversation, so that the history tells which were its.
func prefixOf(conversation string) string {
	sum := sha256.Sum256([]byte(conversation))
	return hex.EncodeToString(sum[:prefixLength/2])
}

// NewID names a top-level conversation's run.
func NewID(conversation string, started time.Time) string {
	return prefixOf(conversation) + strconv.FormatInt(started.UnixNano(), 36)
}

// Pasts is what the history says of each conversation's latest run.
// With it a restart in mid-run gives one summary, and no hold twice.
type Pasts map[string]*Past

// Past is one run in the history. It is nil for a conversation that has none.
type Past struct {
	summary  *Summary
	summedUp bool
	hasNews  bool
	messages int
	// These are the times of what YesMan did by itself, and what counts towards its limits.
	turns, rejections []time.Time

	holds      map[string]time.Time // by prompt
	recorded   map[string]bool      // the unasked commands, and the plans that were turned down
	awaitsExit map[string]string    // the commands that have no exit code, by their records' ids
}

// Of returns a top-level conversation's latest run.
func (all Pasts) Of(conversation string) *Past { return all[prefixOf(conversation)] }

// Add takes in the history's next record.
func (all Pasts) Add(record history.Record) {
	if len(record.RunID) <= prefixLength || record.Kind == history.KindUndo {
		return
	}
	prefix := record.RunID[:prefixLength]
	if p := all[prefix]; p == nil || p.summary.ID != record.RunID {
		all[prefix] = &Past{summary: NewSummary(&record), holds: map[string]time.Time{}, recorded: map[string]bool{}, awaitsExit: map[string]string{}}
	}
	all[prefix].add(record)
}

// Dead returns the runs that the history leaves dead. An earlier release kept no more of them than that.
func (all Pasts) Dead() (dead []Saved) {
	for _, p := range all {
		if s := p.summary; s.State == Dead {
			dead = append(dead, Saved{
				Summary: *s, Counts: p.countsSince(time.Time{}), HasEnded: true, Death: Death{Error: s.Error, At: s.Ended, Told: true},
			})
		}
	}
	return dead
}

func (p *Past) add(record history.Record) {
	p.summary.Add(&record)
	p.summedUp = record.Outcome == history.Finished
	if awaitsExit(record) {
		p.awaitsExit[record.ID] = record.Text
	}
	switch record.Outcome {
	case history.Accepted:
		p.hasNews = true
	case history.Held:
		p.holds[record.ID] = record.Time
	case history.Ran:
		p.recorded[record.ID] = true
		p.hasNews = true
	case history.Rejected:
		p.recorded[record.ID] = record.Kind == history.KindPlan
	case history.Sent:
		p.messages++
	case history.Finished:
		p.hasNews = false
	default:
	}
	switch {
	case record.By == history.ByUser && record.Kind != history.KindMessage:
		p.turns = nil
	case record.Outcome == history.Accepted:
		p.turns = append(p.turns, record.Time)
	case record.Outcome == history.Rejected:
		p.rejections = append(p.rejections, record.Time)
	}
}

// HeldSince returns when a prompt was held, if it was.
func (p *Past) HeldSince(id string) (since time.Time, held bool) {
	if p != nil {
		since, held = p.holds[id]
	}
	return since, held
}

// HasRecorded reports whether the history has an unasked command, or a plan's rejection.
func (p *Past) HasRecorded(id string) bool { return p != nil && p.recorded[id] }

// RecordOf returns the id of the record that still lacks the exit code of a command from before the restart.
func (p *Past) RecordOf(step agent.Step) (id string, found bool) {
	const startTime = 5 * time.Second // from its record until it runs
	if p == nil || step.Started.After(p.summary.Ended.Add(startTime)) {
		return "", false
	}
	line := secret.Mask(step.Command.Line)
	for id, text := range p.awaitsExit {
		if text == line {
			return id, true
		}
	}
	return "", false
}

// IsRunOf reports whether the conversation is still at this run, as the person has not written since.
func (p *Past) IsRunOf(c agent.Conversation) bool {
	return p != nil && !p.summary.Ended.Before(c.LastMessage) && (!p.summedUp || !c.LastMessage.IsZero())
}

// Resume takes the run up again. It is live unless it has been summed up. lastMessage is the time of the person's, if known.
func (p *Past) Resume(started, lastMessage time.Time) (*Run, Counts) {
	r := New(p.summary.ID, started)
	r.summary.Accepted = p.summary.Accepted
	r.summary.Held = p.summary.Held
	r.summary.Failed = p.summary.Failed
	r.hasNews = p.hasNews
	r.hasEnded = p.summedUp
	r.provisional = p.summary.WaitsFor != ""
	r.live = !p.summedUp || r.provisional
	for id := range p.awaitsExit {
		r.awaitsExit[id] = true
	}
	return r, p.countsSince(lastMessage)
}

func (p *Past) countsSince(start time.Time) Counts {
	count := func(times []time.Time) (n int) {
		for _, t := range times {
			if !t.Before(start) {
				n++
			}
		}
		return n
	}
	return Counts{Turns: count(p.turns), Rejections: count(p.rejections), Messages: p.messages}
}
