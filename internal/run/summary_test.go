package run_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"yesman/internal/history"
	"yesman/internal/run"
)

var evening = time.Date(2026, 3, 1, 22, 0, 0, 0, time.UTC)

func command(outcome history.Outcome, exit ...int) history.Record {
	record := history.Record{Kind: history.KindCommand, Outcome: outcome, Text: "make"}
	if len(exit) > 0 {
		record.ExitCode = &exit[0]
	}
	return record
}

func end(figures history.Run) history.Record {
	return history.Record{Kind: history.KindRun, Outcome: history.Finished, Run: &figures}
}

// collect gives each record a time, apart from the last one's.
func collect(id string, apart time.Duration, records ...history.Record) (words []string) {
	var c run.Collector
	for i, record := range records {
		record.Conversation = "a"
		record.RunID = id
		record.Time = evening.Add(time.Duration(i) * apart)
		c.Add(&record)
	}
	for _, s := range c.Runs {
		words = append(words, fmt.Sprintf("%s, %d accepted, %d failed, %s", s.State, s.Accepted, s.Failed, s.Files()))
	}
	return words
}

func TestRecordsAreSummedUp(t *testing.T) {
	passed, failed := command(history.Accepted, 0), command(history.Accepted, 1)
	died, stopped := end(history.Run{Accepted: 1, FilesChanged: 2}), end(history.Run{})
	died.Error = "No capacity"
	stopped.Reason = history.StoppedByUser
	type records = []history.Record
	for want, records := range map[string]records{
		"finished, 2 accepted, 1 failed, 3 files changed":            {failed, passed, end(history.Run{Accepted: 2, Failed: 1, FilesChanged: 3})},
		"failing, 0 accepted, 3 failed, 0 files changed":             {command(history.Ran, 1), command(history.AnsweredElsewhere, 2), command(history.Unconfirmed, 3), end(history.Run{})},
		"finished, 1 accepted, 0 failed, 0 files changed":            {passed, end(history.Run{Accepted: 1, Failed: 5})},
		"finished, 9 accepted, 5 failed, 0 files changed":            {passed, end(history.Run{Accepted: 9, Failed: 5})},
		"finished, 1 accepted, 0 failed, changes not counted":        {passed, end(history.Run{Accepted: 1, Unseen: "undo is off"})},
		"unfinished, 1 accepted, 0 failed, changes not counted":      {passed},
		"idle, 0 accepted, 0 failed, changes not counted":            {command(history.Held)},
		"stopped, 0 accepted, 0 failed, 0 files changed":             {stopped},
		"dead, 1 accepted, 0 failed, 2 files changed":                {passed, died, {Kind: history.KindUndo, Outcome: history.Undone}},
		"unfinished, 1 accepted, 0 failed, at least 2 files changed": {passed, died, {Kind: history.KindMessage, Outcome: history.Sent}},
	} {
		if got := collect("run", time.Minute, records...); !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRecordsWithNoRunIDArePartedByEndsAndSilence(t *testing.T) {
	accepted := command(history.Accepted)
	for name, c := range map[string]struct {
		apart   time.Duration
		records []history.Record
		runs    int
	}{
		"close together": {time.Hour, []history.Record{accepted, accepted}, 1},
		"an end between": {time.Hour, []history.Record{accepted, end(history.Run{}), accepted}, 2},
		"a long silence": {7 * time.Hour, []history.Record{accepted, accepted}, 2},
		"a long hold":    {7 * time.Hour, []history.Record{command(history.Held), accepted}, 1},
	} {
		if got := collect("", c.apart, c.records...); len(got) != c.runs {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
