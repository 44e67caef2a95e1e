package run_test

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/config"
	"yesman/internal/history"
	"yesman/internal/run"
)

// night plays one conversation to a run, and writes down what falls due.
type night struct {
	*run.Run
	run.Situation
	steps   int
	sendErr error // of each Continue
	due     []string
}

func newNight() *night {
	n := &night{Run: run.New("id", evening)}
	n.Now = run.Now{Awake: evening, Wall: evening}
	n.StallAfter = 10 * time.Minute
	n.Top = run.Member{Conversation: agent.Conversation{ID: "a", Listed: true}, Progress: &run.Progress{}, On: true, Followed: true}
	n.work()
	return n
}

func (n *night) update(change func(*agent.Update)) {
	update := agent.Update{Conversation: n.Top.Conversation}
	change(&update)
	n.Top.Progress.Note(n.Now, n.Top.Conversation, update)
	n.Top.Conversation = update.Conversation
	if update.Running {
		n.GoOn()
	}
	for _, step := range update.Finished {
		n.NoteStep(step)
	}
}

func (n *night) work() {
	n.update(func(u *agent.Update) {
		u.Running = true
		u.Ending = nil
	})
}

func (n *night) rest(ending agent.Ending) {
	n.steps++
	ending.Key = fmt.Sprint(n.steps)
	n.update(func(u *agent.Update) {
		u.Running = false
		u.Ending = &ending
	})
}

func (n *night) finish(steps ...agent.Step) {
	for _, step := range steps {
		n.steps++
		step.Index = n.steps
		n.update(func(u *agent.Update) { u.Finished = []agent.Step{step} })
	}
}

// show has the one command under way print a line.
func (n *night) show(step agent.Step, lastLine string) {
	n.steps++
	step.Index = 1000
	step.LastLine = lastLine
	if lastLine != "" {
		step.Output = uint64(n.steps)
	}
	n.update(func(u *agent.Update) { u.Underway = []agent.Step{step} })
}

// wait reviews the run now and whenever it asks for that, so a missing alarm shows.
func (n *night) wait(d time.Duration) {
	for end := n.Now.Awake.Add(d); n.Now.Awake.Before(end); {
		next := cmp.Or(n.review(), end)
		if next.After(end) {
			next = end
		}
		n.Now = run.Now{Awake: next, Wall: next}
	}
}

func (n *night) review() time.Time {
	n.Members = []run.Member{n.Top}
	due := n.Review(n.Situation)
	note := func(what string) { n.due = append(n.due, fmt.Sprint(n.Now.Awake.Sub(evening), " ", what)) }
	if due.Stall != nil {
		note(due.Stall.Reason)
	}
	if due.End != nil && due.End.Figures != nil {
		note(strings.TrimSpace("end " + due.End.Error + due.End.Figures.WaitsFor))
	}
	if !due.Continue {
		return due.WakeAt
	}
	note("continue")
	death, _ := n.Death()
	n.Continued(n.Now, death.Key, false, n.sendErr)
	if n.sendErr == nil {
		n.work()
	}
	return n.Now.Awake
}

func (n *night) expect(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(n.due, want) {
		t.Errorf("got %q\nwant %q", n.due, want)
	}
}

func ran(line, lastLine string) agent.Step {
	return agent.Step{Call: line, Command: agent.Command{Line: line}, LastLine: lastLine}
}

func edited(call string) agent.Step { return agent.Step{Call: call, Edited: "/a/cart.go"} }

// wrote is an edit that is worded afresh, so that only the file's content tells what it did.
func wrote(content func(minute int) string) func(*night, int) {
	return func(n *night, minute int) {
		n.finish(edited(fmt.Sprint("edit ", minute)), ran("go test", "FAIL"))
		n.NoteFiles(n.Now, true, map[string]string{"cart.go": content(minute)})
		n.NoteFiles(n.Now, false, map[string]string{"test.log": fmt.Sprint(minute)})
	}
}

func word(n int) string { return strings.Repeat("x", n+1) }

func TestStalls(t *testing.T) {
	const sameLine = "10m0s It has printed nothing but the same line for 10 min. Its last line: "
	prints := func(line func(int) string) func(*night, int) {
		return func(n *night, minute int) { n.show(ran("./job", ""), line(minute)) }
	}
	for name, c := range map[string]struct {
		each func(n *night, minute int)
		want string
	}{
		"silence":  {func(*night, int) {}, "10m0s No new step or output for 10 min."},
		"one call": {func(n *night, _ int) { n.finish(agent.Step{Call: "read"}) }, "10m0s The same call, 11 times in 10 min."},
		"one command that tells its time": {
			func(n *night, m int) { n.finish(ran("go test", fmt.Sprintf("FAIL 0.%ds", m))) }, "10m0s The same call, 11 times in 10 min.",
		},
		"two commands in turn": {
			func(n *night, _ int) { n.finish(ran("git status", ""), ran("git diff", "")) }, "10m0s The same 2 calls in turn, 11 times in 10 min.",
		},
		"numbered tries": {func(n *night, m int) { n.finish(ran(fmt.Sprint("venv env", m), "")) }, "10m0s The same call, 11 times in 10 min."},
		"edit, test, edit back": {
			func(n *night, _ int) { n.finish(edited("b"), ran("go test", "FAIL"), edited("a")) }, "10m0s The same 3 calls in turn, 11 times in 10 min.",
		},
		"a file that goes to and fro": {
			wrote(func(m int) string { return word(m % 2) }), "10m0s The files keep returning to an earlier state, 5 times in 10 min.",
		},
		"new tries that are all taken back": {
			wrote(func(m int) string { return word(m % 2 * m) }), "10m0s The files keep returning to an earlier state, 5 times in 10 min.",
		},
		"a wait loop":             {prints(func(int) string { return "no response" }), sameLine + "no response"},
		"a wait loop that counts": {prints(func(m int) string { return fmt.Sprint("Waiting, try ", m) }), sameLine + "Waiting, try 10"},
		"a wait loop with a time": {prints(func(m int) string { return fmt.Sprintf("23:%02d down", m) }), sameLine + "23:10 down"},

		"progress on a failing test": {each: wrote(word)},
		"work set aside and built on": {each: wrote(func(m int) string {
			return []string{word(m/3 + 1), "stashed", word(m/3 + 1)}[m%3]
		})},
		"a build that counts":             {each: prints(func(m int) string { return fmt.Sprintf("[%d/90] Compiling", m) })},
		"one command with new results":    {each: func(n *night, m int) { n.finish(ran("git bisect good", word(m))) }},
		"numbered commands, with results": {each: func(n *night, m int) { n.finish(ran(fmt.Sprint("gh issue view ", m), word(m))) }},
		"slow numbered commands": {each: func(n *night, m int) {
			if m%4 == 0 {
				n.finish(ran(fmt.Sprint("make part", m), ""))
			}
		}},
		"a long command after known ones": {each: func(n *night, m int) {
			if m == 0 {
				round := []agent.Step{ran("lint", ""), ran("test", ""), ran("./job", "")}
				n.finish(slices.Concat(round, []agent.Step{edited("new")}, round[:2])...)
			}
			n.show(ran("./job", ""), word(m))
		}},
		"a wait for the person": {each: func(n *night, _ int) { n.Top.Waits = true }},
		"a pause":               {each: func(n *night, _ int) { n.Top.On = false }},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNight()
			for minute := range 40 {
				c.each(n, minute)
				n.wait(time.Minute)
			}
			if c.want == "" {
				n.expect(t)
				return
			}
			n.expect(t, c.want)
			for minute := range 5 {
				n.finish(agent.Step{Call: word(minute)})
				n.wait(time.Minute)
			}
			if shown, _ := n.Status(n.Situation, nil); shown.State != "working" {
				t.Errorf("after new steps it is %s", shown.State)
			}
		})
	}
}

var away = config.Away{Retries: 2, RetryAfter: time.Minute, AfterQuota: true}

func failure(cause agent.Cause, text string) agent.Ending {
	return agent.Ending{Outcome: agent.Failed, Cause: cause, Error: text}
}

func TestWhatAwayDoesAfterAnError(t *testing.T) {
	busy := failure(agent.Passing, "busy")
	quota := func(resets time.Duration) agent.Ending {
		return agent.Ending{Outcome: agent.Failed, Cause: agent.QuotaUsedUp, Error: "resets", Resets: evening.Add(resets)}
	}
	for name, c := range map[string]struct {
		ending  agent.Ending
		deaths  int // ten minutes apart
		sendErr error
		want    []string
	}{
		"it passes":            {busy, 3, nil, []string{"1m1s continue", "12m1s continue", "20m1s end busy"}},
		"the network is down":  {failure(agent.UnknownCause, "read ECONNRESET"), 2, nil, []string{"1m1s continue", "12m1s continue"}},
		"it is unknown":        {failure(agent.UnknownCause, "odd"), 2, nil, []string{"1m1s continue", "10m1s end odd"}},
		"it lasts":             {failure(agent.Lasting, "sign in"), 1, nil, []string{"1s end sign in"}},
		"the server is lost":   {agent.Ending{Outcome: agent.Lost, Error: "gone"}, 1, nil, []string{"30s end gone"}},
		"the process is gone":  {agent.Ending{Outcome: agent.Lost, Final: true, Error: "gone"}, 1, nil, []string{"1s end gone"}},
		"a quota resets soon":  {quota(5 * time.Minute), 1, nil, []string{"6m0s continue"}},
		"a quota resets later": {quota(13 * time.Hour), 1, nil, []string{"1s end resets"}},
		"Continue is refused":  {busy, 1, agent.ErrNotSent, []string{"1m1s continue", "2m1s continue", "3m1s continue", "3m1s end busy"}},
		"its reply is lost":    {busy, 1, agent.ErrUnconfirmed, []string{"1m1s continue", "1m1s end busy"}},
		"it cannot be sent":    {busy, 1, errors.New("no model"), []string{"1m1s continue", "1m1s end busy"}},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNight()
			n.Away = &away
			n.sendErr = c.sendErr
			for range c.deaths {
				n.rest(c.ending)
				n.wait(10 * time.Minute)
			}
			n.expect(t, c.want...)
		})
	}
}

func TestASavedRunGoesOnAsPlanned(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*night)
		want   string
	}{
		"as it was":            {func(*night) {}, "1m1s continue"},
		"with Away off":        {func(n *night) { n.Away = nil }, "10s end busy"},
		"with its agent gone":  {func(n *night) { n.Top.Conversation = agent.Conversation{ID: "a"} }, "40s end busy"},
		"after another ending": {func(n *night) { n.rest(failure(agent.Lasting, "sign in")) }, "11s end sign in"},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNight()
			n.Away = &away
			n.rest(failure(agent.Passing, "busy"))
			n.wait(10 * time.Second)
			saved, _ := n.Save(n.Top, agent.Antigravity, "/a", run.Counts{})
			stored, err := json.Marshal(saved)
			var loaded run.Saved
			if err := errors.Join(err, json.Unmarshal(stored, &loaded)); err != nil {
				t.Fatal(err)
			}
			n.Run = loaded.Restore(n.Now)
			c.change(n)
			n.wait(5 * time.Minute)
			n.expect(t, c.want)
		})
	}
}

func TestATaskThatOutlastsTheTurn(t *testing.T) {
	const stuck = "10m0s The turn has ended, and a command that it waits for has printed nothing new for 10 min. Its last line: Password:"
	for name, c := range map[string]struct {
		step agent.Step
		last string
		want []string
	}{
		"tests":                {ran("npm test", ""), "", []string{"1s end npm test", "15m1s end"}},
		"one that hangs":       {ran("./deploy", ""), "Password:", []string{"1s end ./deploy", stuck, "15m1s end"}},
		"a dev server":         {ran("cd web && pnpm dev", ""), "", []string{"1s end"}},
		"a server by its line": {ran("python app.py", ""), "Running on http://127.0.0.1:5000", []string{"1s end"}},
		"a daemon":             {agent.Step{Command: agent.Command{Line: "./x"}, Daemon: true}, "up", []string{"1s end"}},
		"an earlier run's":     {agent.Step{Command: agent.Command{Line: "./x"}, Started: evening.Add(-time.Hour)}, "", []string{"1s end"}},
	} {
		t.Run(name, func(t *testing.T) {
			n := newNight()
			n.Top.LastMessage = evening
			c.step.Background = true
			n.NoteCommand(c.step.Command.Line)
			n.show(c.step, c.last)
			n.rest(agent.Ending{})
			n.wait(15 * time.Minute)
			n.update(func(u *agent.Update) { u.Underway = nil })
			n.wait(time.Minute)
			n.expect(t, c.want...)
		})
	}
}

func TestAStopHoldsWhatComesInSpiteOfIt(t *testing.T) {
	accept := history.Record{Outcome: history.Accepted, By: history.ByUser}
	for name, c := range map[string]struct {
		atRest bool
		then   func(*run.Run)
		holds  bool
	}{
		"it worked":            {false, func(*run.Run) {}, false},
		"it failed":            {false, (*run.Run).StopFailed, true},
		"a late message lands": {true, (*run.Run).GoOn, true},
		"the person writes":    {true, (*run.Run).PersonWrote, false},
		"the person accepts":   {true, func(r *run.Run) { r.NoteRecord(accept) }, false},
	} {
		r := run.New("id", evening)
		r.Stop(c.atRest)
		c.then(r)
		if r.HoldsPrompts() != c.holds {
			t.Errorf("%s: it holds prompts: %v", name, r.HoldsPrompts())
		}
	}
}

func TestWhenAHoldIsRejected(t *testing.T) {
	at := func(seconds time.Duration) time.Time { return evening.Add(seconds * time.Second) }
	for name, c := range map[string]struct {
		hold   run.Hold
		want   time.Time
		byAway bool
	}{
		"never":                 {run.Hold{AwayAfter: time.Minute, Deadline: at(60)}, time.Time{}, false},
		"by the guard":          {run.Hold{After: time.Minute}, at(60), false},
		"once Away has it":      {run.Hold{AwaySince: at(30), AwayAfter: time.Minute}, at(90), true},
		"the guard's time wins": {run.Hold{AwaySince: at(30), After: time.Hour, AwayAfter: time.Minute}, at(3600), true},
		"before a timeout":      {run.Hold{AwaySince: evening, AwayAfter: time.Hour, Deadline: at(60)}, at(50), true},
	} {
		c.hold.Since = evening
		if got, byAway := c.hold.RejectionTime(run.Now{Awake: evening, Wall: evening}); !got.Equal(c.want) || byAway != c.byAway {
			t.Errorf("%s: got %v, %v", name, got, byAway)
		}
	}
}
