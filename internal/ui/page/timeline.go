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
	// Changes has, by id, the checkpoints of Records that changed something or have not ended.
	Changes map[string]checkpoint.Checkpoint `json:"changes"`
	// Unrecorded are the run's other changes, oldest first. Most are edits, which raise no prompt and so leave no record.
	Unrecorded []checkpoint.Checkpoint `json:"unrecorded"`
	// Checkpoint stands for the whole run in an undo. It is empty if the run changed nothing.
	Checkpoint string `json:"checkpoint"`
}

// readTimeline returns the steps of a run, which the query names as readRuns did.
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
			records = append(records, *r)
		}
		if len(records) > maxRecords {
			records = records[1:]
			reply.More = true
		}
	})
	checkpoints := slices.DeleteFunc(p.checkpoints(checkpoint.Filter{}), p.hasNotRun())
	reply.addChanges(id, records, checkpoints)
	reply.Checkpoint = checkpointOfRun(checkpoints, id, query.Get("workspace"))
	reply.Records = each(records, p.shownRecord)
	return reply, err
}

// addChanges shares out the checkpoints, which are newest first. The first release recorded
// an unasked command without its checkpoint while it still ran, so such a record is given it.
func (t *timelineReply) addChanges(runID string, records []history.Record, checkpoints []checkpoint.Checkpoint) {
	named, unsaved := map[string]bool{}, map[string][]*history.Record{}
	for i := range records {
		r := &records[i]
		named[r.Checkpoint] = true
		if r.Checkpoint == "" && r.Outcome == history.Ran {
			unsaved[r.Text] = append(unsaved[r.Text], r)
		}
	}
	t.Changes = map[string]checkpoint.Checkpoint{}
	var unrecorded []checkpoint.Checkpoint
	for _, c := range slices.Backward(checkpoints) {
		isOwn := c.Run != "" && c.Run == runID
		if owners := unsaved[c.Text]; isOwn && !named[c.ID] && len(owners) > 0 {
			owners[0].Checkpoint = c.ID
			unsaved[c.Text] = owners[1:]
			named[c.ID] = true
		}
		switch {
		case c.IsEmpty():
		case named[c.ID]:
			t.Changes[c.ID] = shownCheckpoint(c)
		case isOwn && (!t.More || c.Time.After(records[0].Time)):
			unrecorded = append(unrecorded, c)
		}
	}
	t.More = t.More || len(unrecorded) > maxRecords
	t.Unrecorded = each(unrecorded[max(len(unrecorded)-maxRecords, 0):], shownCheckpoint)
}

// checkpointOfRun prefers a checkpoint in the run's own workspace, since an undo keeps to one.
func checkpointOfRun(checkpoints []checkpoint.Checkpoint, runID, workspaceID string) (id string) {
	for _, c := range checkpoints {
		switch {
		case c.Run == "" || c.Run != runID || c.Kind == checkpoint.KindUndo || c.IsEmpty():
		case idOf(c.Workspace) == workspaceID:
			return c.ID
		default:
			id = c.ID
		}
	}
	return id
}
