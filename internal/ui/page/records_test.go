package page

import (
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"yesman/internal/history"
)

func (f *fixture) records(route string) recordsReply {
	f.tb.Helper()
	return decoded[recordsReply](f.tb, f.get(route))
}

func TestHistoryFilters(t *testing.T) {
	f := newFixture(t)
	held, global := acceptedCommand("c1", "held", 2*time.Minute), acceptedCommand("c2", "global", time.Minute)
	held.Outcome, global.Workspace = history.Held, ""
	f.record(acceptedCommand("c1", "old", 3*time.Hour), held, global, finishedRun("run", ""))
	for route, want := range map[string][]string{
		"history?last=9":                       {"run", "global", "held", "old"},
		"history?last=2":                       {"run", "global"},
		"history?last=9&since=1h":              {"run", "global", "held"},
		"history?last=9&outcome=held":          {"held"},
		"history?last=9&text=OLD":              {"old"},
		"history?last=9&workspace=" + idOf(""): {"global"},
	} {
		got := each(f.records(route).Records, func(r history.Record) string { return r.Text })
		if !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", route, got, want)
		}
	}
	if !f.records("history?last=3").More || f.records("history?last=4").More {
		t.Error("of four records, there should be more after three and none after four")
	}
}

func TestHistoryRefusesBadFilters(t *testing.T) {
	f := newFixture(t)
	for query, words := range map[string]string{
		"last=0": "number of records", "last=1&since=soon": "length of time", "last=1&outcome=won": "not an outcome",
		"last=1&workspace=" + idOf("/elsewhere"): "no longer listed",
	} {
		f.get("history?"+query).want(t, http.StatusBadRequest, words)
	}
}

func TestHistoryReplyIsBounded(t *testing.T) {
	f := newFixture(t)
	f.record(acceptedCommands(maxRecords + 1)...)
	if got := f.records("history?last=1000000"); len(got.Records) != maxRecords || !got.More || !got.Capped {
		t.Errorf("got %d records, more %t, capped %t", len(got.Records), got.More, got.Capped)
	}
}

func TestLastDayIsCountedWholeInTheBrowsersZone(t *testing.T) {
	f := newFixture(t)
	midnight := time.Now().UTC().Truncate(24 * time.Hour).Add(-24 * time.Hour)
	records := acceptedCommands(5)
	for i, after := range []time.Duration{-time.Second, 0, time.Hour, 23 * time.Hour, 24 * time.Hour} {
		records[i].Time = midnight.Add(after)
	}
	f.record(records...)
	want := map[string]map[history.Outcome]int{"c0": {history.Accepted: 3}}
	if diff := cmp.Diff(want, f.records("history?last=2&zone=UTC").LastDay); diff != "" {
		t.Error(diff)
	}
}

func TestEditedHistoryIsMaskedAndItsDamageCounted(t *testing.T) {
	f := newFixture(t)
	f.record(acceptedCommand("c1", "ls", 0))
	files, _ := filepath.Glob(filepath.Join(f.options.HistoryDir, "*"))
	const lines = `{"v":1,"time":"2026-01-02T03:04:05Z","outcome":"held","text":"PASSWORD=hunter2hunter2 run \u202e"}` + "\n" + `{"v":1,"ti`
	if err := os.WriteFile(files[0], []byte(lines), 0o600); err != nil {
		t.Fatal(err)
	}
	if got := f.records("history?last=9"); len(got.Records) != 1 || got.Records[0].Text != "PASSWORD=••• run <U+202E>" || got.Damaged != 1 {
		t.Errorf("got %+v", got)
	}
}

func TestWorkspaceNames(t *testing.T) {
	got := workspaceNames([]string{"/a/api", "/b/api", `C:\Shop`, `C:\shop`, ""})
	want := map[string]string{"/a/api": "a/api", "/b/api": "b/api", `C:\Shop`: "Shop", `C:\shop`: "Shop", "": "Global"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

// BenchmarkHistory times the page's requests on 100,000 records of one day, so that each reads them all.
func BenchmarkHistory(b *testing.B) {
	f := newFixture(b)
	f.record(acceptedCommands(100_000)...)
	for _, bench := range []struct{ name, route string }{
		{"newest", "history?last=200"},
		{"search", "history?last=200&text=nowhere"},
		{"runs", "runs?last=12"},
	} {
		b.Run(bench.name, func(b *testing.B) {
			for b.Loop() {
				f.get(bench.route).want(b, http.StatusOK, `"folders"`)
			}
		})
	}
}
