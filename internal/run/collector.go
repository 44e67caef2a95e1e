package run

import (
	"time"

	"yesman/internal/history"
)

// Gap is the silence that ends a run whose records have no run id, unless a prompt was waiting.
const Gap = 6 * time.Hour

// Collector sorts records, oldest first, into runs. The zero value is ready.
type Collector struct {
	Runs []*Summary // in the order of their first records

	byID map[string]*Summary
	// Records of the first release have no run id. These are their latest runs, by conversation.
	byConversation map[string]*Summary
}

// Add takes in the next record, and returns the run that it belongs to, or nil.
func (c *Collector) Add(record *history.Record) *Summary {
	if record.Kind == history.KindUndo { // It is the person's work, and may come days later.
		return nil
	}
	s := c.find(record)
	if s == nil && record.Conversation == "" {
		return nil
	}
	if s == nil {
		s = c.begin(record)
	}
	s.Add(record)
	return s
}

// Get returns the run with a run id, or nil.
func (c *Collector) Get(id string) *Summary { return c.byID[id] }

func (c *Collector) begin(record *history.Record) *Summary {
	if c.Runs == nil {
		c.byID = map[string]*Summary{}
		c.byConversation = map[string]*Summary{}
	}
	s := NewSummary(record)
	c.Runs = append(c.Runs, s)
	if record.RunID != "" {
		c.byID[s.ID] = s
	} else {
		c.byConversation[record.Conversation] = s
	}
	return s
}

func (c *Collector) find(record *history.Record) *Summary {
	if record.RunID != "" {
		return c.byID[record.RunID]
	}
	s := c.byConversation[record.Conversation]
	if s == nil || s.State != Unfinished && s.State != Idle {
		return nil
	}
	if s.isHeld || record.Outcome == history.Finished || record.Time.Sub(s.Ended) <= Gap {
		return s
	}
	return nil
}
