package app

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/history"
	"yesman/internal/platform/backlog"
	"yesman/internal/platform/paths"
)

// newIdleApp returns a headless app of which nothing runs.
func newIdleApp(t *testing.T) *app {
	return newApp(Options{Dirs: paths.Under(t.TempDir()), Headless: true}, nil, nil, func() {})
}

func ended() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

func queued[T any](queue *backlog.Backlog[T]) (items []T) {
	queue.Drain(ended(), func(batch []T) { items = append(items, batch...) })
	return items
}

func commandEvent(id string, outcome history.Outcome, notice api.Notice) api.Event {
	return api.Event{
		Record: history.Record{ID: id, Kind: history.KindCommand, Text: id, Outcome: outcome},
		Notice: notice, NeedsPerson: outcome == history.Held,
	}
}

func exitEvent(id string, code int) api.Event {
	return api.Event{Record: history.Record{ID: id, ExitCode: &code}, Notice: api.Exited}
}

func TestNoticesAreToldButNotRecorded(t *testing.T) {
	a := newIdleApp(t)
	settings := config.Defaults()
	settings.OnAttention = []string{"pager"}
	a.applySettings(settings, nil)
	quiet := commandEvent("quiet", history.Held, 0)
	quiet.Quiet = true
	for _, event := range []api.Event{
		commandEvent("first", history.Accepted, 0), commandEvent("held", history.Held, 0), exitEvent("first", 2), exitEvent("unknown", 1),
		commandEvent("held", history.Held, api.Reminder), quiet, commandEvent("last", history.Ran, 0), exitEvent("last", 0),
	} {
		a.dispatch(event)
	}
	a.writeHistory(ended())

	var recorded []string
	_, err := history.Each(a.Dirs.State, history.Filter{}, func(records []history.Record) error {
		for _, r := range records {
			if r.ExitCode != nil {
				r.Text += fmt.Sprint(" exit ", *r.ExitCode)
			}
			recorded = append(recorded, r.Text)
		}
		return nil
	})
	if want := []string{"first exit 2", "held", "quiet", "last exit 0"}; err != nil || !slices.Equal(recorded, want) {
		t.Errorf("recorded %q, %v; want %q", recorded, err, want)
	}
	if problems := a.service.Status().Problems; len(problems) > 0 {
		t.Errorf("problems: %q", problems)
	}
	if alerts := queued(a.alerts); len(alerts) != 2 || alerts[0].ID != "held" || alerts[1].Notice != api.Reminder {
		t.Errorf("want an alert for the hold and one for its reminder, got %+v", alerts)
	}
	if lines := queued(a.consoleLines); len(lines) != 5 || !strings.Contains(lines[2], "reminder") {
		t.Errorf("want a line for each event but the exit codes, got %q", lines)
	}
}

func TestThePersonIsStillReachedWhenTheSettingsAreGone(t *testing.T) {
	a := newIdleApp(t)
	settings, gone := config.Defaults(), config.Defaults()
	settings.OnAttention, gone.Gone = []string{"pager"}, true
	a.applySettings(settings, nil)
	a.applySettings(gone, nil)
	if got := a.service.Settings().OnAttention; len(got) != 1 {
		t.Errorf("with the file gone, on_attention is %q", got)
	}
	a.applySettings(config.Defaults(), nil)
	if got := a.service.Settings().OnAttention; len(got) != 0 {
		t.Errorf("after an edit, on_attention is %q", got)
	}
}

func TestWhichNoticesReachOnAttention(t *testing.T) {
	settings := config.Defaults()
	settings.OnAttention = []string{"pager"}
	for event, want := range map[api.Event]int{
		commandEvent("a", history.Accepted, api.LargeLoss): 1,
		commandEvent("a", history.Ran, api.LargeLoss):      1,
		commandEvent("a", history.Held, api.Reminder):      1,
		{Notice: api.AwayEnded}:                            0,
		exitEvent("a", 1):                                  0,
	} {
		a := newIdleApp(t)
		a.applySettings(settings, nil)
		a.dispatch(event)
		if got := queued(a.alerts); len(got) != want {
			t.Errorf("%+v raised %d alerts, want %d", event, len(got), want)
		}
	}
}
