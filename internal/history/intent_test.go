package history

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestAKillLosesNoAnswerAndDoublesNone(t *testing.T) {
	dir := t.TempDir()
	writer, intents := NewWriter(dir), NewIntents(dir)
	accept := func(id string) Record {
		return Record{ID: id, Kind: KindCommand, Text: "API_KEY=hunter2hunter2 make " + id, Outcome: Accepted, By: ByYesMan}
	}
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, id := range []string{"settled", "kept back", "recorded", "cut off", "torn"} {
		check(intents.Write(accept(id)))
	}
	check(writer.Append(accept("settled"), accept("recorded")))
	intents.Settle([]Record{accept("settled"), {ID: "cut off", Outcome: Held}})
	intents.Withdraw("kept back")
	check(os.Truncate(intents.path("torn"), 20))
	if stored, _ := os.ReadFile(intents.path("cut off")); len(stored) == 0 || strings.Contains(string(stored), "hunter2") {
		t.Errorf("the intent should be stored with its secret masked: %q", stored)
	}

	for range 2 {
		check(NewIntents(dir).Recover(writer))
	}
	records, _, err := Read(dir, Filter{})
	check(err)
	got := map[string][]Outcome{}
	for _, record := range records {
		got[record.ID] = append(got[record.ID], record.Outcome)
	}
	want := map[string][]Outcome{"settled": {Accepted}, "recorded": {Accepted}, "cut off": {Unconfirmed}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
