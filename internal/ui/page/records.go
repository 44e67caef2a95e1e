package page

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"time"

	"yesman/internal/history"
)

// maxRecords is the most that one reply holds, however long the history is.
const maxRecords = 5000

type recordsReply struct {
	extent
	Records []history.Record       `json:"records"` // newest first
	Folders map[string]shownFolder `json:"folders"`
	// LastDay counts every match on the day of the oldest record, by conversation
	// and outcome, if Records may hold only a part of that day.
	LastDay map[string]map[history.Outcome]int `json:"last_day,omitempty"`
}

// readHistory returns as many of the newest matches as the query's "last" asks for.
func (p *Page) readHistory(_ context.Context, query url.Values) (reply recordsReply, err error) {
	last, err := lastOf(query, "records", maxRecords)
	if err != nil {
		return reply, err
	}
	filter, err := p.parseFilter(query)
	if err != nil {
		return reply, err
	}
	filter.Last = last + 1 // The spare one tells whether there are more.
	records, damaged, err := history.Read(p.options.HistoryDir, filter)
	if err != nil {
		return reply, err
	}
	slices.Reverse(records)
	reply.extent = extent{More: len(records) > last, Capped: last == maxRecords, Damaged: damaged}
	records = records[:min(last, len(records))]
	reply.Records = each(records, p.shownRecord)
	reply.Folders = p.folders(each(records, func(r history.Record) string { return r.Workspace }))
	if reply.More {
		reply.LastDay, err = p.countDay(filter, records[last-1].Time.In(browserZone(query)))
	}
	return reply, err
}

// fateReach is how far back readFate looks. It is asked as soon as a prompt has gone.
const fateReach = 2 * time.Minute

// readFate returns the record that says what became of the prompt with the query's id, or nil if there is none yet.
func (p *Page) readFate(_ context.Context, query url.Values) (fate *history.Record, err error) {
	id := query.Get("id")
	_, err = p.eachRecord(history.Filter{Since: time.Now().Add(-fateReach)}, func(r *history.Record) {
		if id != "" && r.ID == id && r.Outcome != history.Held {
			fate = new(p.shownRecord(*r))
		}
	})
	return fate, err
}

func (p *Page) parseFilter(query url.Values) (history.Filter, error) {
	filter := history.Filter{Text: query.Get("text"), Outcome: history.Outcome(query.Get("outcome")), Home: p.options.Home}
	if filter.Outcome != "" && !slices.Contains(history.Outcomes(), filter.Outcome) {
		return filter, badRequestf("%q is not an outcome", filter.Outcome)
	}
	if since := query.Get("since"); since != "" {
		age, err := time.ParseDuration(since)
		if err != nil || age <= 0 {
			return filter, badRequestf("%q is not a length of time", since)
		}
		filter.Since = time.Now().Add(-age)
	}
	if id := query.Get("workspace"); id != "" {
		path, err := p.workspacePath(id)
		if err != nil {
			return filter, badRequest{err}
		}
		filter.Workspace = cmp.Or(path, history.GlobalName)
	}
	return filter, nil
}

// browserZone is where the browser's days begin. Windows has no table of zones,
// and there the browser's is the machine's.
func browserZone(query url.Values) *time.Location {
	if zone, err := time.LoadLocation(cmp.Or(query.Get("zone"), "Local")); err == nil {
		return zone
	}
	return time.Local
}

func (p *Page) countDay(filter history.Filter, within time.Time) (map[string]map[history.Outcome]int, error) {
	start := time.Date(within.Year(), within.Month(), within.Day(), 0, 0, 0, 0, within.Location())
	end := start.AddDate(0, 0, 1)
	filter.Since, filter.Last = later(filter.Since, start), 0
	counts := map[string]map[history.Outcome]int{}
	_, err := p.eachRecord(filter, func(r *history.Record) {
		if r.Time.Before(end) {
			if counts[r.Conversation] == nil {
				counts[r.Conversation] = map[history.Outcome]int{}
			}
			counts[r.Conversation][r.Outcome]++
		}
	})
	return counts, err
}

// eachRecord passes the matches to take, oldest first, and counts the damaged lines.
func (p *Page) eachRecord(filter history.Filter, take func(*history.Record)) (damaged int, err error) {
	return history.Each(p.options.HistoryDir, filter, func(records []history.Record) error {
		for i := range records {
			take(&records[i])
		}
		return nil
	})
}

func earlier(a, b time.Time) time.Time { return slices.MinFunc([]time.Time{a, b}, time.Time.Compare) }
func later(a, b time.Time) time.Time   { return slices.MaxFunc([]time.Time{a, b}, time.Time.Compare) }
