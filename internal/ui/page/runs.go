package page

import (
	"context"
	"net/url"
	"slices"
	"time"

	"yesman/internal/checkpoint"
	"yesman/internal/history"
	"yesman/internal/run"
)

const (
	maxRuns = 500
	// night is how far the page's first sentence reaches back from the latest record of a run.
	night = 16 * time.Hour
)

type runsReply struct {
	extent
	Runs    []listedRun            `json:"runs"` // the latest to end first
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
	var collector run.Collector
	reply.Damaged, err = p.eachRecord(history.Filter{Since: since}, func(r *history.Record) { collector.Add(r) })
	if err != nil {
		return reply, err
	}
	runs := listRuns(collector.Runs, slices.DeleteFunc(p.checkpoints(checkpoint.Filter{Since: since}), p.hasNotRun()))
	slices.Reverse(runs)
	slices.SortStableFunc(runs, func(a, b *listedRun) int { return b.Ended.Compare(a.Ended) })
	for i, r := range runs {
		r.OfNight = runs[0].Ended.Sub(r.Ended) < night
		if r.OfNight {
			last = min(max(last, i+1), maxRuns)
		}
	}
	reply.More, reply.Capped = len(runs) > last || !since.IsZero(), last == maxRuns
	runs = runs[:min(last, len(runs))]
	reply.Folders = p.folders(each(runs, func(r *listedRun) string { return r.Workspace }))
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
		since = earlier(since, run.StartOf(&summaries[i]))
	}
	for _, live := range p.options.Service.Status().Runs {
		if !live.Started.IsZero() {
			since = earlier(since, live.Started)
		}
	}
	return since.Add(-time.Minute), nil // A summary's length is rounded.
}
