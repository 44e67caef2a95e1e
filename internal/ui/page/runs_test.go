package page

import (
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"yesman/internal/history"
	"yesman/internal/run"
)

func (f *fixture) runs(last int) runsReply {
	f.tb.Helper()
	return decoded[runsReply](f.tb, f.get(fmt.Sprint("runs?last=", last)))
}

func (f *fixture) timeline(r listedRun) timelineReply {
	f.tb.Helper()
	query := url.Values{"id": {r.ID}, "conversation": {r.Conversation}, "started": {r.Started.Format(time.RFC3339Nano)}, "ended": {r.Ended.Format(time.RFC3339Nano)}}
	return decoded[timelineReply](f.tb, f.get("timeline?"+query.Encode()))
}

// summedUp ends a run, whose id may be empty, without any figures.
func summedUp(conversation, runID, failure string, age time.Duration) history.Record {
	summary := acceptedCommand(conversation, "the end", age)
	summary.Kind, summary.Outcome, summary.RunID, summary.Error, summary.Run = history.KindRun, history.Finished, runID, failure, &history.Run{}
	return summary
}

func TestRecordsAreSortedIntoRuns(t *testing.T) {
	const h = time.Hour
	held := acceptedCommand("c", "held", 20*h)
	held.Outcome = history.Held
	stop := summedUp("r", "r", "", h)
	stop.Reason = history.StoppedByUser
	ofSubagent := ranCommand("r", "sub", 0, 3*h)
	ofSubagent.Conversation = "sub"
	for name, test := range map[string]struct {
		records []history.Record
		want    []string // each run's state and the texts of its timeline
	}{
		"a failed last command": {
			[]history.Record{ranCommand("r", "a", 0, 3*h), ranCommand("r", "b", 1, 2*h), summedUp("r", "r", "", h)}, []string{"failing [a b the end]"}},
		"a failure that was mended": {
			[]history.Record{ranCommand("r", "a", 1, 3*h), ranCommand("r", "b", 0, 2*h), summedUp("r", "r", "", h)}, []string{"finished [a b the end]"}},
		"stopped":        {[]history.Record{ranCommand("r", "a", 0, 3*h), stop}, []string{"stopped [a the end]"}},
		"no command ran": {[]history.Record{held}, []string{"idle [held]"}},
		"a subagent's commands": {
			[]history.Record{ofSubagent, summedUp("r", "r", "boom", h)}, []string{"dead [sub the end]"}},
		"dead, continued and finished": {
			[]history.Record{summedUp("r", "r", "boom", 3*h), ranCommand("r", "a", 0, 2*h), summedUp("r", "r", "", h)}, []string{"finished [the end a the end]"}},
		"dead, continued and left": {
			[]history.Record{summedUp("r", "r", "boom", 3*h), ranCommand("r", "a", 0, 2*h)}, []string{"unfinished [the end a]"}},
		"no ids, two summaries": {
			[]history.Record{acceptedCommand("c", "a", 4*h), summedUp("c", "", "", 3*h), acceptedCommand("c", "b", 2*h), summedUp("c", "", "boom", h)},
			[]string{"dead [b the end]", "finished [a the end]"}},
		"no ids, a long silence": {
			[]history.Record{acceptedCommand("c", "a", 20*h), acceptedCommand("c", "b", h)}, []string{"unfinished [b]", "unfinished [a]"}},
		"no ids, a long wait": {
			[]history.Record{held, acceptedCommand("c", "b", h)}, []string{"unfinished [held b]"}},
		"no run": {
			[]history.Record{{Kind: history.KindProblem, Outcome: history.Failed}, {Kind: history.KindUndo, Outcome: history.Undone, Conversation: "c"}}, []string{}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.record(test.records...)
			got := each(f.runs(9).Runs, func(r listedRun) string {
				return fmt.Sprint(r.State, " ", each(f.timeline(r).Records, func(r history.Record) string { return r.Text }))
			})
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestRunsArePagedButTheNightIsWhole(t *testing.T) {
	f := newFixture(t)
	for _, hours := range []time.Duration{200, 100, 50, 40, 15, 3, 2, 1} {
		id := fmt.Sprint("r", int(hours))
		f.record(ranCommand(id, "make", 0, hours*time.Hour), summedUp(id, id, "", hours*time.Hour-time.Second))
	}
	for last, want := range map[int]string{1: "4 4 true", 5: "5 4 true", 7: "7 4 true", 8: "8 4 false"} {
		reply, ofNight := f.runs(last), 0
		for _, r := range reply.Runs {
			if r.OfNight {
				ofNight++
			}
			if r.Accepted != 1 {
				t.Errorf("last=%d: %s has %d accepts, want 1", last, r.ID, r.Accepted)
			}
		}
		if got := fmt.Sprint(len(reply.Runs), ofNight, reply.More); got != want {
			t.Errorf("last=%d: runs, those of the night, and more are %s, want %s", last, got, want)
		}
	}
	f.get("runs?last=none").want(t, http.StatusBadRequest, "number of runs")
	f.get("timeline?started=soon").want(t, http.StatusBadRequest, "not a time")
}

func TestRunsAreMasked(t *testing.T) {
	const text = "PASSWORD=hunter2hunter2 \u202e"
	got := shownSummary(&listedRun{Summary: run.Summary{Conversation: text, Title: text, Error: text, LastCommand: text, Run: history.Run{Asked: text, Said: text}}})
	const hidden = "PASSWORD=••• <U+202E>"
	want := run.Summary{Conversation: hidden, Workspace: idOf(""), Title: hidden, Error: hidden, LastCommand: hidden, Run: history.Run{Asked: hidden, Said: hidden}}
	if diff := cmp.Diff(want, got.Summary, cmp.AllowUnexported(run.Summary{})); diff != "" {
		t.Error(diff)
	}
}
