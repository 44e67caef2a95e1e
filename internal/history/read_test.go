package history

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"yesman/internal/ui/text"
)

// versionOne is never to be edited: every later release must read it.
const versionOne = "testdata/v1"

func mustRead(t testing.TB, dir string, f Filter) ([]Record, int) {
	t.Helper()
	records, skipped, err := Read(dir, f)
	must(t, err)
	return records, skipped
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func conversations(records []Record) string {
	var ids []string
	for _, record := range records {
		ids = append(ids, record.Conversation)
	}
	return strings.Join(ids, " ")
}

func TestVersionOneReadsAndPrintsUnchanged(t *testing.T) {
	want, err := os.ReadFile(filepath.Join(versionOne, "history-2026-03.jsonl"))
	must(t, err)
	records, _ := mustRead(t, versionOne, Filter{})
	var got strings.Builder
	must(t, WriteJSON(&got, records))
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Error(diff)
	}
}

func storedOutcome(r *Record) string { return string(r.Outcome) }

func TestTable(t *testing.T) {
	records, _ := mustRead(t, versionOne, Filter{})
	var table strings.Builder
	must(t, NewTable(&table, storedOutcome).Write(records))
	got := regexp.MustCompile(`(?m)^2026-03-0\d \d\d:\d\d`).ReplaceAllString(table.String(), "(in local time) ")
	want := `TIME                 WORKSPACE  AGENT        OUTCOME   BY      WHAT
(in local time) :00  shop/api   Antigravity  accepted  yesman  npm test && echo "ok"
(in local time) :00  App        Antigravity  held      yesman  git reset --hard  [git-discard: It drops uncommitted work.]
(in local time) :00  Global     Antigravity  rejected  user    url: https://example.com/<U+202E>⏎x  [Not that one]
(in local time) :00  blog/api   Antigravity  finished  yesman  Écrire les tests: 12 accepted, 1 held, 3 files changed in 25 min (2 min waiting)  [error: out of quota]
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestFilter(t *testing.T) {
	for filter, want := range map[Filter]string{
		{Since: time.Date(2026, 3, 2, 3, 0, 0, 0, time.UTC)}: "c3 c4",
		{Workspace: "API"}:                 "c1 c4",
		{Workspace: `shop\api`}:            "c1",
		{Workspace: "pi"}:                  "",
		{Workspace: "/api"}:                "",
		{Workspace: "/home/dev/blog/api/"}: "c4",
		{Workspace: "d:/work/app"}:         "c2",
		{Workspace: "global"}:              "c3",
		{Outcome: Held}:                    "c2",
		{Outcome: Rejected}:                "c3",
		{Text: `ECHO "`}:                   "c1",
		{Text: "écrire"}:                   "c4",
		{Text: "uncommitted"}:              "c2",
		{Text: "-discard"}:                 "c2",
		{Text: "/web"}:                     "c1",
		{Text: "yesman"}:                   "",
		{Last: 2}:                          "c3 c4",
		{Last: 1, Outcome: Held}:           "c2",
	} {
		if records, _ := mustRead(t, versionOne, filter); conversations(records) != want {
			t.Errorf("%+v finds %q, want %q", filter, conversations(records), want)
		}
	}
}

func TestDamageCostsOnlyItsLine(t *testing.T) {
	dir := t.TempDir()
	line := func(id string) string {
		return `{"conversation":"` + id + `","v":2,"new":[{}],"time":"2026-03-02T01:00:00Z"}`
	}
	content := "\uFEFF" + line("a") + "\r\n\n{}\nnull\n" + strings.Repeat("\x00", 2*maxLine) + "\n" + line("b") + "\n" + line("c")[:30]
	must(t, os.WriteFile(filepath.Join(dir, "history-2026-03.jsonl"), []byte(content), 0o600))
	if records, skipped := mustRead(t, dir, Filter{}); conversations(records) != "a b" || skipped != 4 {
		t.Errorf("got %q and %d damaged lines", conversations(records), skipped)
	}
	streamed := ""
	skipped, err := Each(dir, Filter{}, func(records []Record) error { streamed += conversations(records); return nil })
	if streamed != "a b" || skipped != 4 || err != nil {
		t.Errorf("streamed %q and %d damaged lines (error: %v)", streamed, skipped, err)
	}
	if _, skipped := mustRead(t, dir, Filter{Last: 1}); skipped != 1 {
		t.Errorf("met %d damaged lines, so it read further back than the last record", skipped)
	}
}

func TestAnyTextRoundTripsAndDamageIsSeen(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var line bytes.Buffer
		written := Record{V: 1, Time: time.Unix(1e9, 0), Text: rapid.String().Draw(t, "text"), Title: rapid.String().Draw(t, "title")}
		if err := WriteJSON(&line, []Record{written}); err != nil {
			t.Fatal(err)
		}
		words := strings.TrimSpace(line.String())
		if text.Visible(words) != words {
			t.Fatalf("%q has invisible characters", words)
		}
		at := rapid.IntRange(strings.Index(words, `,"workspace"`), len(words)).Draw(t, "at")
		damage := rapid.SampledFrom([]string{"", `\`, `"`, `\x41`, `\/`, `\ud83d`, "\x00", "\xff", "}"}).Draw(t, "damage")
		damaged := []byte(words[:at] + damage + words[at:])

		var got, want Record
		ok, err := decode(damaged, &got), json.Unmarshal(damaged, &want)
		if ok != (err == nil) || ok && !cmp.Equal(got, want) || damage == "" && !cmp.Equal(got, written) {
			t.Fatalf("%s: got %+v (%v), want %+v (%v)", damaged, got, ok, want, err)
		}
	})
}

func BenchmarkHundredThousandRecords(b *testing.B) {
	dir, start := b.TempDir(), time.Now().Add(-100_000*time.Second)
	records := make([]Record, 100_000)
	for i := range records {
		workspace := fmt.Sprintf(`C:\Users\dev\code\project-%d`, i%20)
		records[i] = Record{
			Time: start.Add(time.Duration(i) * time.Second), Workspace: workspace, Cwd: workspace,
			Conversation: "0b6f7c1e-52a4-4c7e-9d11-3f0e8a6b2c90", Kind: "command", Outcome: Accepted, By: "yesman",
			Text:  fmt.Sprintf(`go test -run 'TestStore%d' -v ./pkg/restore/ 2>&1 | grep -E "PASS|FAIL|ok "`, i),
			Title: "Repair the flaky restore tests",
		}
	}
	must(b, NewWriter(dir).Append(records...))
	writeTable := NewTable(io.Discard, storedOutcome).Write
	writeJSON := func(records []Record) error { return WriteJSON(io.Discard, records) }
	for _, c := range []struct {
		name   string
		filter Filter
		print  func([]Record) error
	}{
		{"all as a table", Filter{}, writeTable},
		{"all as JSON", Filter{}, writeJSON},
		{"text in all", Filter{Text: "FLAKY"}, writeJSON},
		{"text in none", Filter{Text: "terraform"}, writeTable},
		{"workspace", Filter{Workspace: "project-7"}, writeTable},
		{"last 200", Filter{Last: 200}, writeJSON},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				_, err := Each(dir, c.filter, c.print)
				must(b, err)
			}
		})
	}
}
