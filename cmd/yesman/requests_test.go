package main

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/api/apitest"
	"yesman/internal/history"
	"yesman/internal/platform/paths"
)

const (
	stalledID = "7d1c42aa-0000-4000-8000-000000000001"
	deadID    = "7d1c99bb-0000-4000-8000-000000000002"
)

// troubledNight has one of everything that the commands show.
func troubledNight() api.Status {
	able := agent.Abilities{Accept: true, Stop: true, Send: true}
	dead := api.Run{ID: deadID, WorkspaceName: "shop", Title: "Tidy", State: api.RunDead, Error: "No capacity", Can: able, Since: time.Now()}
	pending := func(id string, kind agent.Kind, text string, questions ...agent.Question) api.Pending {
		return api.Pending{ID: id, Since: time.Now(), Prompt: agent.Prompt{Kind: kind, Text: text, Questions: questions, Answerable: true}}
	}
	which := agent.Question{Text: "Which?", Options: []string{"npm", "yarn\x1b", "pnpm"}, Multiple: true}
	return api.Status{
		State: api.NeedsYou, Servers: 1, DeadRuns: []api.Run{dead},
		Workspaces: []api.Workspace{
			{Name: "shop", Path: "/shop", State: api.On, Pending: 4, Unasked: 2, UnaskedAdvice: "Add an Ask rule.", Undo: api.UndoReady},
			{Name: "site", Path: "/site", State: api.Paused, PausedUntil: time.Now().Add(time.Hour), Undo: api.UndoUnavailable, UndoReason: "too large"},
		},
		Runs: []api.Run{dead, {
			ID: stalledID, WorkspaceName: "shop", Title: "Install\x1b", State: api.RunStalled, Can: able,
			Text: "sudo apt install jq", LastLine: "password:", Since: time.Now().Add(-12 * time.Minute),
		}},
		Unguarded: []history.Record{{ID: "e5e5", Text: "git clean -fdx", Rule: "git-discard"}},
		Pending: []api.Pending{
			pending("cmd", agent.KindCommand, "TOKEN=hunter2hunter2 deploy"), pending("plan", agent.KindPlan, "Split the module"),
			pending("one", agent.KindQuestion, "Which?", which), pending("two", agent.KindQuestion, "Which?", which, agent.Question{Text: "Port?"}),
		},
	}
}

// fakeApp has the commands of this process reach a fake engine.
func fakeApp(t *testing.T, status api.Status) (engine *apitest.Engine, stop func()) {
	home := t.TempDir()
	t.Setenv(paths.HomeVariable, home)
	service, engine := apitest.NewService(t, status)
	return engine, apitest.Serve(t, service, paths.Under(home).Run)
}

// wantOutput runs a command line, and returns all that it printed.
func wantOutput(t *testing.T, line string, status int, parts ...string) string {
	t.Helper()
	var output strings.Builder
	root := newRootCommand()
	root.SetArgs(strings.Fields(line))
	root.SetOut(&output)
	if got := execute(root, &output); got != status {
		t.Errorf("yesman %s: exit status %d, want %d\n%s", line, got, status, &output)
	}
	for _, part := range parts {
		if !strings.Contains(output.String(), part) {
			t.Errorf("yesman %s: %q is missing from:\n%s", line, part, &output)
		}
	}
	return output.String()
}

func TestCommandsSendTheirRequests(t *testing.T) {
	answer := func(id string, replies ...agent.Reply) []api.Request {
		return []api.Request{{Action: api.Answer, ID: id, Replies: replies}}
	}
	firstAndThird, yes := agent.Reply{Options: []int{1, 3}}, agent.Reply{Text: "yes"}
	for _, test := range []struct {
		line   string
		status int
		output string
		sent   []api.Request
	}{
		{"pause shop --for 30m", 0, "Paused shop. The pause ends at ", []api.Request{{Action: api.Pause, Workspace: "/shop", For: 30 * time.Minute}}},
		{"pause --all --for 1d", 0, "The pause ends at ", []api.Request{{Action: api.PauseAll, For: 24 * time.Hour}}},
		{"resume --all --keep-pauses", 0, "that were on", []api.Request{{Action: api.EndPauseAll}}},
		{"resume --keep-pauses", 2, "goes with --all", nil},
		{"resume --all", 0, "Resumed all", []api.Request{{Action: api.ResumeAll}}},
		{"away on", 0, "Away is on. YesMan will retry", []api.Request{{Action: api.SetAway, On: true}}},
		{"away ON --for 8h", 0, "Away is on until ", []api.Request{{Action: api.SetAway, On: true, For: 8 * time.Hour}}},
		{"away off", 0, "Away is off.", []api.Request{{Action: api.SetAway}}},
		{"away", 0, "Away is off.", nil},
		{"stop 7D1C4", 0, "Stopped “Install␛” in shop.", []api.Request{{Action: api.Stop, ID: stalledID}}},
		{"stop 7d1c", 1, "more than one id: " + deadID + ", " + stalledID, nil},
		{"stop beef", 1, `no run has the id "beef"; 'yesman runs' lists them`, nil},
		{"stop --all", 0, "Paused all workspaces, and stopped 1 run.", []api.Request{{Action: api.StopAll}}},
		{"continue " + deadID, 0, "Continued “Tidy” in shop.", []api.Request{{Action: api.Continue, ID: deadID}}},
		{"dismiss 7d1c", 0, "Dismissed.", []api.Request{{Action: api.Dismiss, ID: deadID}}},
		{"dismiss --all", 0, "Dismissed.", []api.Request{{Action: api.Dismiss, ID: deadID}, {Action: api.Dismiss, ID: "e5e5"}}},
		{"dismiss 7d1c4", 1, "no thing to dismiss has the id", nil},
		{"accept plan", 0, "told to proceed", []api.Request{{Action: api.Accept, ID: "plan"}}},
		{"accept pla", 1, "'yesman pending' lists what waits now", nil},
		{"accept one", 1, "use 'yesman answer one'", nil},
		{"reject plan", 0, "still waits in Antigravity", []api.Request{{Action: api.Reject, ID: "plan"}}},
		{"reject plan --reason no", 0, "as a message", []api.Request{{Action: api.Reject, ID: "plan", Reason: "no"}}},
		{"reject cmd --reason no", 0, "carries no reason", []api.Request{{Action: api.Reject, ID: "cmd", Reason: "no"}}},
		{"answer one --option 1,3", 0, "Answered.", answer("one", firstAndThird)},
		{"answer one --option 1 3", 0, "Answered.", answer("one", firstAndThird)},
		{"answer one --option 1 --option 3", 0, "Answered.", answer("one", firstAndThird)},
		{"answer one --text yes", 0, "Answered.", answer("one", yes)},
		{"answer two --option 1,3 --text yes", 0, "Answered.", answer("two", firstAndThird, yes)},
		{"answer two --text yes", 0, "Answered.", answer("two", yes, yes)},
		{"answer one --option 1 --text yes", 2, "either options or one text", nil},
		{"answer one --option 4", 1, "choose from 1 to 3", nil},
		{"answer two --option 1", 1, "has 2 questions, but got 1 answer", nil},
		{"answer cmd --text yes", 1, "not a question", nil},
	} {
		engine, stop := fakeApp(t, troubledNight())
		wantOutput(t, test.line, test.status, test.output)
		if got := engine.Requests(); !reflect.DeepEqual(got, test.sent) {
			t.Errorf("yesman %s sent %+v", test.line, got)
		}
		stop()
	}
}

func TestWhatTheCommandsShow(t *testing.T) {
	engine, _ := fakeApp(t, troubledNight())
	engine.SetAway(true, 0)
	shown := wantOutput(t, "status", 0, "Away is on.", "paused until ", "ready", "site: Undo is unavailable: too large", "4 prompts",
		"Run 7d1c42aa in shop is stalled: sudo apt install jq (last line: password:)", "Run ended on an error: Tidy: No capacity (7d1c99bb in shop)",
		"git clean -fdx (e5e5)", "shop: 2 commands ran unasked, past the guard. Add an Ask rule.") +
		wantOutput(t, "runs", 0, "7d1c42aa  Antigravity  shop       stalled            12 min  Install␛", "ended on an error", "'yesman stop ID'", "'yesman continue ID'") +
		wantOutput(t, "runs --json", 0, `"id":"`+stalledID+`"`, `"state":"stalled"`) +
		wantOutput(t, "status --json", 0, `"away":true`, `"paused_until":"`, `"undo":"unavailable"`)
	if strings.Contains(shown, "hunter2") {
		t.Errorf("a prompt is shown unmasked:\n%s", shown)
	}
	shown += wantOutput(t, "pending", 0, "| TOKEN=hunter2hunter2 deploy", "plan in Global", "| Split the module",
		"  | Which?\n    1. npm\n    2. yarn␛\n    3. pnpm\n  several", "question 2 of 2\n  | Port?", "to proceed", "'yesman answer ID") +
		wantOutput(t, "pending --json", 0, `"kind":"plan"`, `{"text":"Port?","options":[]`)
	if strings.Contains(shown, "\x1b") {
		t.Errorf("an agent's text can act on the terminal:\n%q", shown)
	}
}

func TestTerminalAgentsAreNamedAndOfferedOnlyWhatTheyCanDo(t *testing.T) {
	fakeApp(t, api.Status{
		State: api.NeedsYou, Serving: true, Problems: []string{"The checkpoint store is full"},
		Workspaces: []api.Workspace{{Name: "shop", Path: "/shop", Agents: []agent.Name{agent.Codex}, Undo: api.UndoPartial, UndoReason: "film.mov has no copy"}},
		Runs:       []api.Run{{ID: "s", Agent: agent.Codex, State: api.RunStalled}, {ID: "d", Agent: agent.Codex, State: api.RunDead}},
		Pending:    []api.Pending{{ID: "p", Agent: agent.Codex, Since: time.Now(), RejectsAt: time.Now().Add(time.Minute)}},
		Unasked:    []api.UnaskedCard{{ID: "card", Agent: agent.Codex, Advice: "Take these steps."}},
		Agents:     []api.TerminalAgent{{Name: agent.Claude, Installed: true}, {Name: agent.Codex, Connected: true}},
	})
	shown := wantOutput(t, "status", 0, "Problem: The checkpoint store is full", "partial  Codex", "shop: Undo is partial: film.mov has no copy",
		"Codex runs commands without asking. Take these steps.", "'yesman connect claude'", "Codex: Connected, not heard from yet") +
		wantOutput(t, "runs", 0, "Look at a stalled run in Codex.", "Carry on in Codex") +
		wantOutput(t, "pending", 0, "from Codex", "It will be rejected at ", "Answer in Codex.") +
		wantOutput(t, "dismiss card", 0, "Dismissed.")
	for _, wrong := range []string{"Antigravity", "Waiting for an agent", "yesman stop", "yesman continue"} {
		if strings.Contains(shown, wrong) {
			t.Errorf("%q is in:\n%s", wrong, shown)
		}
	}
}

func TestEmptyListsAreNotNull(t *testing.T) {
	fakeApp(t, api.Status{})
	if got := wantOutput(t, "status --json", 0, `"workspaces":[]`, `"problems":[]`, `"dead_runs":[]`); strings.Contains(got, "null") {
		t.Errorf("got %s", got)
	}
	for _, command := range []string{"pending", "runs", "quota"} {
		wantOutput(t, command+" --json", 0, "[]\n")
	}
}

// lineFunc is a writer that gets one line a call.
type lineFunc func(string)

func (f lineFunc) Write(line []byte) (int, error) {
	f(string(line))
	return len(line), nil
}

func TestFollowPrintsALineAtEachChange(t *testing.T) {
	engine, stop := fakeApp(t, troubledNight())
	var lines []string
	root := newRootCommand()
	root.SetArgs([]string{"status", "--follow"})
	root.SetOut(lineFunc(func(line string) {
		if lines = append(lines, line); len(lines) == 1 {
			engine.SetAway(true, 0)
		} else {
			stop()
		}
	}))
	var stderr strings.Builder
	const counts = "4 pending, 1 unguarded, 1 dead, 1 stalled, 2 workspaces, 1 paused\n"
	want := []string{"needs-you, " + counts, "needs-you, away, " + counts, "not-running\n"}
	if status := execute(root, &stderr); status != exitNotRunning || !reflect.DeepEqual(lines, want) || !strings.Contains(stderr.String(), "has ended") {
		t.Errorf("exit status %d after %q and %q", status, lines, &stderr)
	}
}

func TestIDsThatShareAStartAreShownWhole(t *testing.T) {
	twin := stalledID[:30] + "ffffff"
	short := shortIDs([]string{stalledID, deadID, "shop-api-tests"}, []string{twin, deadID})
	for id, want := range map[string]string{stalledID: stalledID, twin: twin, deadID: "7d1c99bb", "shop-api-tests": "shop-api-tests"} {
		if got := short(id); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
