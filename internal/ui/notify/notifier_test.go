package notify

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/api/apitest"
	"yesman/internal/dev/bubble"
	"yesman/internal/history"
)

type fixture struct {
	*Notifier
	engine *apitest.Engine
	screen *screen
}

func withNotifier(t *testing.T, test func(*testing.T, fixture)) {
	bubble.Test(t, func(t *testing.T) {
		service, engine := apitest.NewService(t, api.Status{})
		s := newScreen()
		n := New(service, s, func(error) {})
		go n.Run(t.Context())
		test(t, fixture{n, engine, s})
	})
}

// standingAfter lists the tags that were shown and not withdrawn, once d has passed.
func (f fixture) standingAfter(d time.Duration) []string {
	f.screen.after(d)
	f.screen.mu.Lock()
	defer f.screen.mu.Unlock()
	return slices.Sorted(maps.Keys(f.screen.standing))
}

func (f fixture) show(status api.Status) { f.engine.Update(func(s *api.Status) { *s = status }) }

func eventOf(kind string, outcome history.Outcome, changes ...func(*api.Event)) api.Event {
	event := api.Event{
		Record:        history.Record{ID: "p1", Conversation: "c1", Kind: kind, Outcome: outcome, By: history.ByYesMan, Text: "text", Reason: "reason"},
		WorkspaceName: "shop", NeedsPerson: outcome == history.Held || outcome == history.Failed || outcome == history.Stalled,
	}
	for _, change := range changes {
		change(&event)
	}
	return event
}

var oneHold = api.Status{Pending: []api.Pending{{ID: "p1", Prompt: agent.Prompt{Answerable: true}}}}

func TestANeedStaysUntilItLeavesTheStatus(t *testing.T) {
	needs := func(e *api.Event) { e.NeedsPerson = true }
	goesOn := api.Status{Runs: []api.Run{{ID: "c1", State: api.RunWorking}}}
	for name, test := range map[string]struct {
		event  api.Event
		status api.Status
	}{
		"hold":      {eventOf("command", history.Held), oneHold},
		"stall":     {eventOf("run", history.Stalled), api.Status{Runs: []api.Run{{ID: "c1", State: api.RunStalled}}}},
		"death":     {eventOf("run", history.Finished, needs, func(e *api.Event) { e.Error = "503" }), api.Status{Runs: []api.Run{{ID: "c1", State: api.RunDead}}}},
		"unguarded": {eventOf("command", history.Ran, needs), api.Status{Unguarded: []history.Record{{ID: "p1"}}}},
		"loss":      {api.Event{Notice: api.LargeLoss, Record: history.Record{Checkpoint: "k"}}, api.Status{Losses: []api.Loss{{ID: "k", Checkpoint: "k"}}}},
		"problem":   {eventOf("problem", history.Failed), api.Status{Problems: []string{"text"}}},
		"quota":     {eventOf("quota", history.Failed), api.Status{Quota: []agent.Quota{{Name: "text", Remaining: new(0.0)}}}},
	} {
		withNotifier(t, func(t *testing.T, f fixture) {
			f.Notify(test.event)
			f.screen.after(time.Millisecond) // The status follows the event.
			f.show(test.status)
			if shown := f.screen.after(0); len(shown) != 1 || !shown[0].Followed || len(f.standingAfter(8*time.Hour)) != 1 {
				t.Errorf("the %s did not come at once and stay: %+v", name, shown)
			}
			f.show(goesOn)
			if left := f.standingAfter(0); len(left) > 0 {
				t.Errorf("the %s was not withdrawn: %q", name, left)
			}
		})
	}
}

func TestWhatTheStatusNeverListsIsStillTold(t *testing.T) {
	withNotifier(t, func(t *testing.T, f fixture) {
		f.Notify(eventOf("command", history.Held))
		f.Notify(eventOf("problem", history.Failed))
		if got := f.standingAfter(listingDelay); len(got) != 2 {
			t.Errorf("told of %q", got)
		}
		if got := f.standingAfter(listingLimit); !slices.Equal(got, []string{"problem text"}) {
			t.Errorf("only the error is to stay, not %q", got)
		}
	})
}

func TestAReminderTakesThePlaceOfItsHold(t *testing.T) {
	withNotifier(t, func(t *testing.T, f fixture) {
		f.show(oneHold)
		f.Notify(eventOf("command", history.Held))
		first := f.screen.after(10 * time.Minute)
		f.Notify(eventOf("command", history.Held, func(e *api.Event) { e.Notice = api.Reminder }))
		if again := f.screen.after(0); len(first) != 1 || len(again) != 1 || again[0].Tag != first[0].Tag {
			t.Errorf("got %+v, then %+v", first, again)
		}
		f.show(api.Status{})
		if left := f.standingAfter(0); len(left) > 0 {
			t.Errorf("%q is left", left)
		}
	})
}

func TestAHoldSettledWhileTheDesktopHangsIsNeverShown(t *testing.T) {
	withNotifier(t, func(t *testing.T, f fixture) {
		f.screen.hang(true)
		f.Tell(Message{Title: "It hangs on this"})
		f.show(oneHold)
		f.Notify(eventOf("command", history.Held))
		f.screen.after(time.Second)
		f.show(api.Status{})
		f.screen.hang(false)
		wantShown(t, f.screen.after(time.Minute))
	})
}

func TestOnlyTheLatestLossesStand(t *testing.T) {
	withNotifier(t, func(t *testing.T, f fixture) {
		for i := range maxLosses + 2 {
			f.engine.Update(func(s *api.Status) {
				s.Losses = append(s.Losses, api.Loss{ID: fmt.Sprint(i), Checkpoint: fmt.Sprint(i)})
			})
			f.Notify(api.Event{Notice: api.LargeLoss, Record: history.Record{Checkpoint: fmt.Sprint(i)}})
			f.screen.after(time.Hour)
		}
		if got := f.standingAfter(0); len(got) != maxLosses || got[0] != "loss 2" {
			t.Errorf("got %q", got)
		}
	})
}
