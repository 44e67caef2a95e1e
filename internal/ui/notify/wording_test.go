package notify

import (
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/history"
	"yesman/internal/ui/text"
)

// notified writes down what an event shows: "!" if it is urgent, its lines, and its buttons.
func notified(t *testing.T, event api.Event, setting config.Notifications) (text string) {
	withNotifier(t, func(_ *testing.T, f fixture) {
		f.service.Settings = func() config.Settings { return config.Settings{Notifications: setting} }
		f.engine.Update(func(s *api.Status) {
			s.Pending = []api.Pending{
				{ID: "p1", Prompt: agent.Prompt{Answerable: true, Questions: make([]agent.Question, 1)}, Since: time.Now().Add(-10 * time.Minute)},
				{ID: "ide-only"},
				{ID: "grant", Prompt: agent.Prompt{RejectOnly: true}, RejectsAt: time.Now().Add(time.Hour)},
			}
			able := agent.Abilities{Stop: true, Send: true}
			s.Runs = []api.Run{
				{ID: "c1", RunID: "r1", State: api.RunStalled, Can: able},
				{ID: "no-quota", State: api.RunDead, Resumes: time.Now().Add(time.Hour), Can: able},
				{ID: "unable", State: api.RunDead},
			}
			s.Unasked = []api.UnaskedCard{{Agent: agent.Antigravity}}
		})
		f.Notify(event)
		for _, m := range f.screen.after(listingDelay) {
			if m.Urgent {
				text += "!"
			}
			text += m.Title + "|" + strings.ReplaceAll(m.Body, "\n", "|")
			for _, b := range m.Buttons {
				text += " [" + b.Label + " " + b.key() + "]"
			}
		}
	})
	return text
}

func TestWhatEachEventShows(t *testing.T) {
	const rejectAndOpen = " [Reject reject:p1] [Open open:#prompt=p1]"
	sandbox := func(e *api.Event) { e.LeavesSandbox = true }
	run := &history.Run{Accepted: 2, Seconds: 60, Said: "All done.\n\nUse API_KEY=0123456789abcdef"}
	waits := history.Run{WaitsFor: "npm run build"}
	finished := func(e *api.Event) { e.Run = run }
	dead := func(e *api.Event) { e.Error, e.NeedsPerson = "overloaded", true }
	unguarded := func(e *api.Event) { e.By, e.NeedsPerson = history.ByAntigravity, true }
	byUser := func(e *api.Event) { e.By = history.ByUser }
	start := time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Local() // of every synctest bubble

	for _, test := range []struct {
		event  api.Event
		needed bool
		want   string
	}{
		{eventOf("command", history.Accepted), false, "Accepted in shop|text"},
		{eventOf("command", history.Accepted, sandbox), false, "Accepted in shop|text|It asks to leave the sandbox."},
		{eventOf("command", history.Accepted, byUser), false, ""},
		{eventOf("command", history.Accepted, func(e *api.Event) { e.Agent = agent.Claude }), false, "Accepted in shop (Claude Code)|text"},
		{
			eventOf("run", history.Finished, dead, func(e *api.Event) { e.Agent, e.Conversation = agent.Codex, "unable" }), true,
			"!Run ended on an error in shop (Codex)|text|overloaded [Open open:#run=unable] [Dismiss dismiss:unable]",
		},
		{
			eventOf("other", history.Held, func(e *api.Event) { e.ID = "grant" }), true,
			"!shop needs you|text|reason|It will be rejected at " + text.Clock(start.Add(time.Hour), start) +
				" unless you answer. [Reject reject:grant] [Open open:#prompt=grant]",
		},
		{
			eventOf("command", history.Ran, func(e *api.Event) { e.Notice, e.Agent = api.RunsUnasked, agent.Antigravity }), true,
			"!Antigravity runs commands without asking|reason [Open open:]",
		},
		{eventOf("command", history.Unconfirmed), false, ""},
		{eventOf("command", history.AnsweredElsewhere), false, ""},
		{eventOf("command", history.Ran), false, ""},
		{eventOf("message", history.Sent), false, ""},
		{eventOf("command", history.Held, func(e *api.Event) { e.Quiet = true }), false, ""},
		{
			eventOf("command", history.Held, sandbox, func(e *api.Event) { e.Part = "part" }), true,
			"!Held in shop: needs you|part|reason|It asks to leave the sandbox." + rejectAndOpen,
		},
		{
			eventOf("command", history.Held, func(e *api.Event) { e.Notice = api.Reminder }), true,
			"!Reminder: Held in shop: needs you|text|reason|It has waited since " + text.Clock(start.Add(-10*time.Minute), start) + "." + rejectAndOpen,
		},
		{eventOf("url", history.Held), true, "!shop needs you|text|reason" + rejectAndOpen},
		{eventOf("other", history.Held, func(e *api.Event) { e.ID = "ide-only" }), true, "!shop needs you|text|reason [Open open:#prompt=ide-only]"},
		{eventOf("question", history.Held), true, "!A question in shop needs you|text|reason [Answer… open:#prompt=p1]"},
		{eventOf("plan", history.Held), true, "!A plan in shop needs you|text|reason [Review… open:#prompt=p1]"},
		{eventOf("command", history.Failed), true, "!Cannot answer in shop|text|reason [Open open:#prompt=p1]"},
		{eventOf("command", history.Rejected), true, "Rejected in shop|text|Nobody settled it in time, so the agent was told to skip it."},
		{eventOf("command", history.Rejected, byUser), false, ""},
		{eventOf("problem", history.Failed), true, "!YesMan has a problem|text [Open open:]"},
		{eventOf("quota", history.Failed), true, "!Quota used up|text|reason [Open open:]"},
		{eventOf("run", history.Stalled), true, "!Stalled in shop: needs you|text|reason [Stop stop:c1] [Open open:#run=c1]"},
		{eventOf("run", history.Finished, finished), false, "Run finished in shop|text|" + run.String() + "|“All done. Use API_KEY=•••”"},
		{
			eventOf("run", history.Finished, func(e *api.Event) { e.Run = &waits }), false,
			"Run waits for a command in shop|text|" + waits.String(),
		},
		{
			eventOf("run", history.Finished, finished, dead), true,
			"!Run ended on an error in shop|text|overloaded|" + run.String() + " [Continue continue:c1] [Open open:#run=c1] [Dismiss dismiss:c1]",
		},
		{
			eventOf("run", history.Finished, dead, func(e *api.Event) { e.Conversation = "no-quota" }), true,
			"!Run ended on an error in shop|text|overloaded|The quota resets at " + text.Clock(start.Add(time.Hour), start) +
				". [Continue continue:no-quota] [Open open:#run=no-quota] [Dismiss dismiss:no-quota]",
		},
		{
			eventOf("command", history.Ran, unguarded, func(e *api.Event) { e.Checkpoint, e.RunID, e.Conversation = "k1", "r1", "subagent" }), true,
			"!Ran unguarded in shop: needs you|text|Antigravity ran it without asking. The guard would have held it.|reason" +
				" [Stop stop:c1] [Undo… open:#checkpoint=k1] [Dismiss dismiss:p1]",
		},
		{
			eventOf("command", history.Accepted, byUser, func(e *api.Event) { e.Notice, e.Checkpoint = api.LargeLoss, "k1" }), true,
			"!Files lost in shop|text|reason [Undo… open:#checkpoint=k1]",
		},
		{eventOf("", "", func(e *api.Event) { e.Notice = api.AwayEnded }), true, "Away has ended|text [Open open:]"},
	} {
		want := map[config.Notifications]string{config.NotifyEach: test.want, config.NotifyAttention: "", config.NotifyOff: ""}
		if test.needed {
			want[config.NotifyAttention] = test.want
		}
		for setting, want := range want {
			if got := notified(t, test.event, setting); got != want {
				t.Errorf("with %q: got %q, want %q", setting, got, want)
			}
		}
	}
}

func TestACommandCannotPushTheReasonOutOfSight(t *testing.T) {
	event := eventOf("command", history.Held)
	event.Text = "API_KEY=0123456789abcdef rm" + strings.Repeat("\nx", 1000)
	got, _, _ := strings.Cut(notified(t, event, config.NotifyEach), " [")
	if lines := strings.Split(got, "|"); len(lines) != 3 || !strings.HasPrefix(lines[1], "API_KEY=••• rm⏎x") || !strings.HasSuffix(got, "…|reason") {
		t.Errorf("got %q", got)
	}
}

func TestNoButtonCanAccept(t *testing.T) {
	for key, want := range map[string]api.Action{"reject:a:b": api.Reject, "stop:a:b": api.Stop, "accept:a:b": "", "accept-and-allow:a:b": "", "resume-all:a:b": ""} {
		action, _ := parseKey(key)
		if request, ok := action.Request(); request.Action != want || request.ID != "a:b" || ok != (want != "") {
			t.Errorf("%q asks for %+v", key, request)
		}
	}
}
