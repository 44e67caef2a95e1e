package history

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"testing"
	"time"

	"yesman/internal/dev/bubble"
)

func command(id string, outcome Outcome) Record {
	return Record{ID: id, Conversation: id, Kind: KindCommand, Outcome: outcome, Text: `echo "id":"a" }`}
}

func exitCodes(t *testing.T, dir string) string {
	t.Helper()
	records, skipped := mustRead(t, dir, Filter{})
	text := fmt.Sprint(skipped, " damaged")
	for _, r := range records {
		if text += ", " + r.ID; r.ExitCode != nil {
			text += fmt.Sprint("=", *r.ExitCode)
		}
	}
	return text
}

func TestAmendChangesOneLineInPlace(t *testing.T) {
	dir := t.TempDir()
	w := NewWriter(dir)
	must(t, w.Append(command("a", Held), command("a", Accepted), command("ab", Ran), command(`"é\`, Ran), command("d", Rejected)))
	before, err := os.ReadFile(currentFile(dir))
	must(t, err)
	must(t, w.Amend("a", 0))
	must(t, w.Amend("a", 7))
	must(t, w.Amend("ab", -1073741510))
	must(t, w.Amend(`"é\`, 130))
	for _, id := range []string{"d", "b", ""} {
		if err := w.Amend(id, 1); !errors.Is(err, ErrNoRecord) {
			t.Errorf("amending %q gave %v", id, err)
		}
	}
	if got, want := exitCodes(t, dir), `0 damaged, a, a=0, ab=-1073741510, "é\=130, d`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	after, err := os.ReadFile(currentFile(dir))
	must(t, err)
	if len(after) != len(before) {
		t.Errorf("the file went from %d to %d bytes", len(before), len(after))
	}
	for line := range bytes.Lines(after) {
		if !json.Valid(line) {
			t.Errorf("%q is no JSON", line)
		}
	}
}

func TestAmendAfterARestartInANewMonth(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		must(t, NewWriter(dir).Append(command("a", Accepted)))
		time.Sleep(32 * 24 * time.Hour)
		restarted := NewWriter(dir)
		must(t, restarted.Append(command("b", Accepted)))
		must(t, restarted.Amend("a", 2))
		if got := exitCodes(t, dir); got != "0 damaged, a=2, b" {
			t.Error(got)
		}
	})
}

func TestWritersBesideEachOtherLoseNothing(t *testing.T) {
	const writers, each = 3, 50
	dir := t.TempDir()
	var group sync.WaitGroup
	for i := range writers {
		group.Go(func() {
			w := NewWriter(dir)
			for n := range each {
				id := fmt.Sprint(i, "-", n)
				if err := errors.Join(w.Append(command(id, Accepted)), w.Amend(id, n)); err != nil {
					t.Error(err)
				}
			}
		})
	}
	group.Wait()
	records, skipped := mustRead(t, dir, Filter{})
	if len(records) != writers*each || skipped > 0 {
		t.Errorf("%d records and %d damaged lines", len(records), skipped)
	}
	for _, r := range records {
		if r.ExitCode == nil || r.ID[2:] != fmt.Sprint(*r.ExitCode) {
			t.Errorf("%s has the exit code %v", r.ID, r.ExitCode)
		}
	}
}
