package page

import (
	"context"
	"net/url"
	"slices"
	"time"

	"yesman/internal/checkpoint"
	"yesman/internal/history"
)

type timelineReply struct {
	Records []history.Record `json:"records"` // oldest first
	More    bool             `json:"more"`    // earlier ones were left out
	// Changes has, by id, the checkpoints whose commands changed something or have not ended.
	Changes map[string]checkpoint.Checkpoint `json:"changes"`
}

// readTimeline returns the records of a run, which the query names as readRuns did.
func (p *Page) readTimeline(_ context.Context, query url.Values) (reply timelineReply, err error) {
	started, err := time.Parse(time.RFC3339, query.Get("started"))
	if err != nil {
		return reply, badRequestf("%q is not a time", query.Get("started"))
	}
	ended, _ := time.Parse(time.RFC3339, query.Get("ended")) // A run at work has no end.
	id, conversation := query.Get("id"), query.Get("conversation")
	var records []history.Record
	_, err = p.eachRecord(history.Filter{Since: started}, func(r *history.Record) {
		if r.RunID == "" && r.Conversation == conversation && !r.Time.After(ended) || r.RunID != "" && r.RunID == id {
			if records = append(records, *r); len(records) > maxRecords {
				records, reply.More = records[1:], true
			}
		}
	})
	reply.Changes = p.changesOf(id, records)
	reply.Records = each(records, p.shownRecord)
	return reply, err
}

// changesOf returns the checkpoints of a run's records that have something to show.
// An unasked command that was recorded while it still ran is given its checkpoint.
func (p *Page) changesOf(runID string, records []history.Record) map[string]checkpoint.Checkpoint {
	named, unsaved := map[string]bool{}, map[string][]*history.Record{}
	for i := range records {
		r := &records[i]
		if named[r.Checkpoint] = true; r.Checkpoint == "" && r.Outcome == history.Ran {
			unsaved[r.Text] = append(unsaved[r.Text], r)
		}
	}
	changes, waiting := map[string]checkpoint.Checkpoint{}, p.waitingCheckpoints()
	for _, c := range slices.Backward(p.checkpoints(checkpoint.Filter{})) {
		if owners := unsaved[c.Text]; c.Run == runID && !named[c.ID] && len(owners) > 0 {
			owners[0].Checkpoint, unsaved[c.Text], named[c.ID] = c.ID, owners[1:], true
		}
		if named[c.ID] && !c.IsEmpty() && !waiting[c.ID] {
			changes[c.ID] = shownCheckpoint(c)
		}
	}
	return changes
}
