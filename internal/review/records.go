package review

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"yesman/internal/folder"
	"yesman/internal/history"
	"yesman/watcher"
)

// maxRecords is the most that one reply holds, however long the history is.
const maxRecords = 5000

type recordsView struct {
	Records []recordView `json:"records"` // newest first
	More    bool         `json:"more"`    // older ones match too
	Capped  bool         `json:"capped"`  // asking for more would bring none
	Damaged int          `json:"damaged"`
}

type recordView struct {
	ID           string       `json:"id"`
	Time         time.Time    `json:"time"`
	Workspace    string       `json:"workspace"`
	Conversation string       `json:"conversation"` // an id; "" if there is none
	Title        string       `json:"title"`
	Kind         string       `json:"kind"`
	Text         string       `json:"text"`
	Cwd          string       `json:"cwd"`
	Outcome      string       `json:"outcome"`
	ByUser       bool         `json:"byUser"`
	Rule         string       `json:"rule"`
	Reason       string       `json:"reason"`
	Error        string       `json:"error"`
	Run          *history.Run `json:"run"`
}

func (p *Page) serveHistory(w http.ResponseWriter, r *http.Request) {
	filter, err := p.parseFilter(r.URL.Query())
	if err != nil {
		fail(w, http.StatusBadRequest, err)
		return
	}
	p.serveRecords(w, r, filter)
}

func (p *Page) serveRuns(w http.ResponseWriter, r *http.Request) {
	p.serveRecords(w, r, history.Filter{Kind: watcher.KindRun, Outcome: history.Finished})
}

func (p *Page) parseFilter(query url.Values) (history.Filter, error) {
	filter := history.Filter{Text: query.Get("text"), Outcome: history.Outcome(query.Get("outcome"))}
	if filter.Outcome != "" && !slices.Contains(history.Outcomes(), filter.Outcome) {
		return filter, fmt.Errorf("%q is not an outcome", filter.Outcome)
	}
	if since := query.Get("since"); since != "" {
		age, err := time.ParseDuration(since)
		if err != nil || age <= 0 {
			return filter, fmt.Errorf("%q is not a length of time", since)
		}
		filter.Since = time.Now().Add(-age)
	}
	if id := query.Get("workspace"); id != "" {
		workspace, err := findWorkspace(p.options.Engine.Snapshot(), id)
		if err != nil {
			return filter, err
		}
		filter.Workspace = cmp.Or(workspace.Path, watcher.GlobalName)
	}
	return filter, nil
}

// serveRecords replies with as many of the newest matches as the request's "last" asks for.
func (p *Page) serveRecords(w http.ResponseWriter, r *http.Request, filter history.Filter) {
	last, err := strconv.Atoi(r.URL.Query().Get("last"))
	if err != nil || last < 1 {
		fail(w, http.StatusBadRequest, fmt.Errorf("%q is not a number of records", r.URL.Query().Get("last")))
		return
	}
	last = min(last, maxRecords)
	filter.Last = last + 1 // The spare one tells whether there are more.
	records, damaged, err := history.Read(p.options.HistoryDir, filter)
	if err != nil {
		fail(w, http.StatusInternalServerError, err)
		return
	}
	slices.Reverse(records)
	reply, err := json.Marshal(recordsView{
		Records: p.viewRecords(records[:min(last, len(records))]),
		More:    len(records) > last, Capped: last == maxRecords, Damaged: damaged,
	})
	if err != nil {
		fail(w, http.StatusInternalServerError, err)
		return
	}
	write(w, "application/json", reply)
}

// viewRecords masks again what the writer masked, since anyone may have edited the file.
func (p *Page) viewRecords(records []history.Record) []recordView {
	names := workspaceNames(records)
	return viewEach(records, func(r history.Record) recordView {
		view := recordView{
			ID:   idOf(r.Time.Format(time.RFC3339Nano) + r.Conversation + string(r.Outcome) + r.Text),
			Time: r.Time, Workspace: names[r.Workspace], Title: maskedLine(r.Title), Kind: maskedLine(r.Kind),
			Text: masked(r.Text), Cwd: p.maskedPath(r.Cwd), Outcome: maskedLine(string(r.Outcome)), ByUser: r.By == watcher.ByUser,
			Rule: maskedLine(r.Rule), Reason: masked(r.Reason), Error: masked(r.Error), Run: r.Run,
		}
		if r.Conversation != "" {
			view.Conversation = idOf(r.Conversation)
		}
		return view
	})
}

// workspaceNames names the records' workspaces by path. Many are closed, and in no snapshot.
func workspaceNames(records []history.Record) map[string]string {
	spellings := map[string][]string{} // by folder.Key
	names := map[string]string{"": watcher.GlobalName}
	for _, r := range records {
		if _, met := names[r.Workspace]; !met {
			names[r.Workspace] = ""
			key := folder.Key(r.Workspace)
			spellings[key] = append(spellings[key], r.Workspace)
		}
	}
	folders := slices.Collect(maps.Values(spellings))
	paths := viewEach(folders, func(spelt []string) string { return spelt[0] })
	for i, name := range folder.Names(paths, watcher.GlobalName) {
		for _, path := range folders[i] {
			names[path] = maskedLine(name)
		}
	}
	return names
}
