package watcher_test

import (
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/agent/agenttest"
	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/dev/bubble"
	"yesman/internal/guard"
	"yesman/internal/history"
)

// brokenSource panics when it is told of a hold, which happens on a workspace's goroutine.
type brokenSource struct{ *agenttest.Memory }

func (brokenSource) Held(agent.Prompt, string) { panic("a broken source") }

func (w *world) expectPanicTold() {
	w.Helper()
	problems := w.Status().Problems
	w.check(len(problems) == 1 && strings.Contains(problems[0], "internal error in a,"), "the problems are %q", problems)
}

func TestAPanicOnOneWorkspacesGoroutineEndsNothing(t *testing.T) {
	t.Parallel()
	bubble.Test(t, func(t *testing.T) {
		source := agenttest.NewMemory(terminalAgent)
		runWorld(t, "", func(w *world) {
			source.Put(working("a", projectA))
			source.Put(working("b", projectB))
			source.Ask("a", agenttest.Command(destructive))
			w.wait(soon)
			w.expectPanicTold()
			w.expectPending(guard.DeleteOutside)
			source.Ask("b", agenttest.Command("make b"))
			w.wait(soon)
			source.Ask("a", agenttest.Command("make a"))
			w.wait(soon)
			w.expectAnswered(source, "accept make b", "accept make a")
		}, brokenSource{source})
	})
}

func TestAPanicInATaskHoldsItsPromptAndEndsNothing(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
		w.slowSave.panics = true
		w.slowSave.put(projectA)
		source.Put(working("a", projectA))
		source.Put(working("b", projectB))
		source.Ask("a", agenttest.Command("make a"))
		source.Ask("b", agenttest.Command("make b"))
		w.wait(soon)
		w.expectPanicTold()
		w.expectAnswered(source, "accept make b")
		w.expectPending(guard.Unreadable)
	})
}

func TestAPanicInAPassCountsAsAFailedTry(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
		const endless = 20
		var tries atomic.Int64
		source.BeforeAnswer(func(agent.Prompt) {
			if tries.Add(1) < endless {
				panic("broken")
			}
		})
		w.Pause(projectA, 0)
		source.Put(working("a", projectA))
		source.Ask("a", announced("make", true))
		w.wait(long)
		w.check(tries.Load() == 5, "it was tried %d times", tries.Load())
		w.expectAnswered(source)
	})
}

func TestAWorkspaceHasAGoroutineOnlyWhileItIsListed(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
		source.Survey(agent.Overview{Folders: []string{projectA, projectB}})
		w.wait(time.Minute)
		expect(w, "watched", w.Watched(), projectA, projectB)
		source.Survey(agent.Overview{Folders: []string{projectB}})
		w.wait(time.Minute)
		expect(w, "watched", w.Watched(), projectB)

		source.Put(working("a", projectA))
		source.Ask("a", agenttest.Command("make"))
		w.wait(time.Minute)
		w.expectAnswered(source, "accept make")
		expect(w, "watched", w.Watched(), projectA, projectB)
	})
}

func TestSettingsThatReleaseAPromptNameItFirstAndAreRecorded(t *testing.T) {
	const laxer = `guard.disable = ["delete-outside"]`
	withAgent(t, terminalAgent, `guard.hold = ["./deploy"]`, func(w *world, source *agenttest.Memory) {
		source.Put(working("a", projectA))
		source.Ask("a", agenttest.Command(destructive))
		source.Ask("a", agenttest.Command("./deploy"))
		w.wait(soon)
		settings, err := config.Parse([]byte(w.settings + "\n" + laxer))
		released := w.WouldRelease(w.Context(), settings)
		w.check(err == nil && len(released) == 1 && released[0].Text == destructive, "it would release %+v (%v)", released, err)
		w.wait(soon)
		w.expectAnswered(source)

		w.SetSettings(settings, nil)
		w.wait(soon)
		w.expectAnswered(source, "accept "+destructive)
		expect(w, "reason", []string{w.eventsOf(history.Accepted)[0].Reason}, "It was held by the rule delete-outside, until the settings changed.")
	})
}

func TestAwayAlwaysWaitsForTheNextStart(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, _ *agenttest.Memory) {
		w.settings = "away.always = true"
		w.configure(w.settings)
		w.check(!w.Status().Away, "Away went on at once")
		w.relaunch()
		w.check(w.Status().Away, "Away is off after a start")
	})
}

func TestTheAdviceOnUnaskedCommandsIsGivenOnce(t *testing.T) {
	for name, settle := range map[string]func(*world, *agenttest.Memory){
		"dismissed":                func(w *world, _ *agenttest.Memory) { w.Dismiss(w.Status().Unasked[0].ID) },
		"a sandboxed command asks": func(_ *world, source *agenttest.Memory) { source.Ask("a", agenttest.Command("ls")) },
	} {
		t.Run(name, func(t *testing.T) {
			withAgent(t, agent.Identity{Agent: agent.Antigravity, UnaskedAdvice: "Add a rule."}, "", func(w *world, source *agenttest.Memory) {
				source.Put(working("a", projectA))
				source.Finish("a", unasked("ls"))
				source.Finish("a", unasked("pwd"))
				w.wait(soon)
				leaving := agenttest.Command("npm install")
				leaving.LeavesSandbox = true
				source.Ask("a", leaving)
				w.wait(soon)
				w.relaunch()
				source.Finish("a", unasked("date"))
				w.wait(soon)
				cards := w.Status().Unasked
				w.check(len(cards) == 1 && cards[0].Advice == "Add a rule." && cards[0].Agent == agent.Antigravity, "the cards are %+v", cards)

				settle(w, source)
				w.wait(soon)
				w.relaunch()
				source.Finish("a", unasked("id"))
				w.wait(soon)
				w.check(len(w.Status().Unasked) == 0, "the card is back")
				w.check(w.Status().Workspaces[0].UnaskedAdvice == "Add a rule.", "the workspace lacks the advice")
				w.check(len(w.notices(api.RunsUnasked)) == 1, "the person was told %d times", len(w.notices(api.RunsUnasked)))
			})
		})
	}
}
