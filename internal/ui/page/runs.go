package page

import (
	"context"
	"net/url"
	"slices"
	"time"

	"yesman/internal/checkpoint"
	"yesman/internal/history"
)

const (
	maxRuns = 500
	// night is how far the page's first sentence reaches back from the latest record of a run.
	night = 16 * time.Hour
)

type runsReply struct {
	extent
	Runs    []run                  `json:"runs"` // the latest to end first
	Folders map[string]shownFolder `json:"folders"`
}

// readRuns returns the query's "last" runs, and more if the night had more.
func (p *Page) readRuns(_ context.Context, query url.Values) (reply runsReply, err error) {
	last, err := lastOf(query, "runs", maxRuns)
	if err != nil {
		return reply, err
	}
	since, err := p.reach(last)
	if err != nil {
		return reply, err
	}
	collector := newRunCollector()
	if reply.Damaged, err = p.eachRecord(history.Filter{Since: since}, collector.add); err != nil {
		return reply, err
	}
	checkpoints := p.checkpoints(checkpoint.Filter{Since: since})
	undone, waiting := undosInForce(checkpoints), p.waitingCheckpoints()
	for _, c := range checkpoints {
		if r := collector.byID[c.Run]; r != nil && !waiting[c.ID] {
			r.addCheckpoint(c, !undone[c.ID].IsZero())
		}
	}
	runs := collector.runs
	slices.Reverse(runs)
	slices.SortStableFunc(runs, func(a, b *run) int { return b.Ended.Compare(a.Ended) })
	for i, r := range runs {
		if r.OfNight = runs[0].Ended.Sub(r.Ended) < night; r.OfNight {
			last = min(max(last, i+1), maxRuns)
		}
	}
	reply.More, reply.Capped = len(runs) > last || !since.IsZero(), last == maxRuns
	runs = runs[:min(last, len(runs))]
	reply.Folders = p.folders(each(runs, func(r *run) string { return r.Workspace }))
	reply.Runs = each(runs, shownSummary)
	return reply, nil
}

// reach returns how far back the history must be read for the last n runs, the
// night's and those at work. It is zero if that is all the way.
func (p *Page) reach(n int) (time.Time, error) {
	summaries, _, err := history.Read(p.options.HistoryDir, history.Filter{Outcome: history.Finished, Last: n + 1})
	if err != nil || len(summaries) <= n {
		return time.Time{}, err
	}
	since := summaries[n].Time.Add(-night)
	for i := range summaries {
		since = earlier(since, startOf(&summaries[i]))
	}
	for _, live := range p.options.Service.Status().Runs {
		if !live.Started.IsZero() {
			since = earlier(since, live.Started)
		}
	}
	return since.Add(-time.Minute), nil // A summary's length is rounded.
}

func shownSummary(r *run) run {
	shown := *r
	shown.Workspace = idOf(r.Workspace)
	apply(maskedLine, &shown.Conversation, &shown.Title, &shown.LastCommand)
	apply(masked, &shown.Error, &shown.Asked, &shown.Said)
	return shown
}
