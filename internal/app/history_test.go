package app

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yesman/internal/api"
	"yesman/internal/history"
)

func recordedIn(t *testing.T, dir string) (lines []string) {
	t.Helper()
	records, _, err := history.Read(dir, history.Filter{})
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range records {
		lines = append(lines, record.Text+" "+string(record.Outcome))
	}
	return lines
}

func TestRecordsWaitForADiskThatFails(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "state")
	if err := os.WriteFile(dir, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	r := newRecorder(dir)
	err := r.write([]api.Event{commandEvent("first", history.Accepted, 0), exitEvent("first", 1)})
	if err == nil || !strings.Contains(err.Error(), "kept") {
		t.Fatalf("a file in the folder's place gave %v", err)
	}
	if err := os.Remove(dir); err != nil {
		t.Fatal(err)
	}
	if err := r.write([]api.Event{commandEvent("second", history.Held, 0)}); err != nil {
		t.Fatal(err)
	}
	if got, want := recordedIn(t, dir), []string{"first accepted", "second held"}; !slices.Equal(got, want) {
		t.Errorf("recorded %q, want %q", got, want)
	}
}

func TestAnAnswerWithNoRecordIsRecordedAtTheNextStart(t *testing.T) {
	dir := t.TempDir()
	run := func(r *recorder) {
		t.Helper()
		if err := r.run(ended(), func(error) {}); err != nil {
			t.Fatal(err)
		}
	}
	killed := newRecorder(dir)
	run(killed)
	taken := commandEvent("taken", history.Accepted, 0)
	killed.intend(t.Context(), taken.Record)
	killed.intend(t.Context(), commandEvent("cut off", history.Accepted, 0).Record)
	if err := killed.write([]api.Event{taken}); err != nil {
		t.Fatal(err)
	}

	run(newRecorder(dir))
	got := recordedIn(t, dir)
	slices.Sort(got)
	if want := []string{"cut off unconfirmed", "taken accepted"}; !slices.Equal(got, want) {
		t.Errorf("recorded %q, want %q", got, want)
	}
}
