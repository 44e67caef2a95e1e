package watcher_test

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/agent/agenttest"
	"yesman/internal/api"
	"yesman/internal/dev/bubble"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/internal/policy"
)

// announced is a command as a hook tells of it.
func announced(line string, asksItself bool) agent.Prompt {
	prompt := agenttest.Command(line)
	prompt.Passable = true
	prompt.AsksItself = asksItself
	return prompt
}

func announcedEdit(path string) agent.Prompt {
	return agent.Prompt{Kind: agent.KindFileEdit, Text: path, Paths: []string{path}, Answerable: true, CarriesReason: true, Passable: true}
}

func TestSeveralAgentsShareAWorkspaceAndAreNamed(t *testing.T) {
	t.Parallel()
	bubble.Test(t, func(t *testing.T) {
		claude, gemini := agenttest.NewMemory(terminalAgent), agenttest.NewMemory(agent.Identity{Agent: agent.Gemini})
		runWorld(t, "", func(w *world) {
			w.expectState(api.NoAntigravity)
			claude.Survey(agent.Overview{Serving: true})
			claude.Put(working("c", projectA))
			gemini.Put(working("g", projectA))
			claude.Ask("c", announced("make", true))
			w.wait(soon)
			w.expectState(api.On)
			w.expectAnswered(claude, "accept make")
			w.check(w.eventsOf(history.Accepted)[0].Agent == agent.Claude, "the record names no agent")

			gemini.Ask("g", announced(destructive, false))
			w.wait(soon)
			held := w.expectPending(guard.DeleteOutside)[0]
			w.check(held.Agent == agent.Gemini, "the hold is %+v", held)
			expect(w, "holds told to the agent", gemini.Holds(), held.Reason)
			expect(w, "agents", w.Status().Workspaces[0].Agents, agent.Claude, agent.Gemini)
			for _, run := range w.Status().Runs {
				w.check(run.Can.Stop == (run.Agent == agent.Claude) && run.Agent != "", "the run is %+v", run)
			}
		}, claude, gemini)
	})
}

func TestWhatASourceCannotDoIsRefused(t *testing.T) {
	withAgent(t, agent.Identity{Agent: agent.Codex}, "", func(w *world, source *agenttest.Memory) {
		w.SetAway(true, 0)
		source.Put(working("a", projectA))
		w.wait(soon)
		err := w.Stop(w.Context(), "a")
		w.check(err != nil && strings.Contains(err.Error(), "cannot stop Codex"), "the error is %v", err)
		source.Ask("a", announced("make", true))
		w.wait(soon)
		w.expectAnswered(source, "accept make")

		source.End("a", agent.Ending{Outcome: agent.Failed, Error: "overloaded", Cause: agent.Passing})
		w.wait(soon)
		w.expectRuns("a dead")
		err = w.Continue(w.Context(), "a")
		w.check(err != nil && strings.Contains(err.Error(), "cannot send a message to Codex"), "the error is %v", err)
	})
}

func TestAPausedAgentThatAsksByItselfGetsNoOpinion(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
		w.Pause(projectA, 0)
		source.Put(working("a", projectA))
		source.Put(working("b", projectB))
		source.Ask("a", announced("make", true))
		source.Ask("a", announced(destructive, true))
		w.wait(soon)
		source.Ask("b", announced("touch "+projectA+"/x", true))
		w.wait(long)
		w.expectAnswered(source, "pass make", "pass "+destructive, "pass touch "+projectA+"/x")
		w.expectOutcomes()
		w.expectPending()
	})
}

func TestAnyOtherPausedAgentWaitsAndItsRunSaysWhy(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
		w.Pause(projectA, 0)
		source.Put(working("a", projectA))
		source.Ask("a", announced("make", false))
		w.wait(time.Hour)
		w.expectAnswered(source)
		w.expectOutcomes()
		w.expectState(api.Paused)
		run := w.Status().Runs[0]
		w.check(run.State == api.RunWaiting && run.Text == "make" && strings.Contains(run.Reason, "paused"), "the run is %+v", run)
		expect(w, "holds told to the agent", source.Holds())

		w.Resume(projectA)
		w.wait(0)
		w.expectAnswered(source, "accept make")
		w.expectRuns("a working")
	})
}

func TestAnAnnouncedEditIsSavedAndThenLeftToTheAgent(t *testing.T) {
	for name, c := range map[string]struct {
		settings string
		outside  bool
		want     string
	}{
		"by default":               {"", false, "pass "},
		"outside":                  {"", true, "pass "},
		"with file_edits":          {"accept.file_edits = true", false, "accept "},
		"outside, with file_edits": {"accept.file_edits = true", true, "pass "},
	} {
		t.Run(name, func(t *testing.T) {
			withAgent(t, terminalAgent, c.settings, func(w *world, source *agenttest.Memory) {
				workspace := w.folder("notes.txt")
				path := filepath.Join(workspace, "notes.txt")
				if c.outside {
					path = filepath.Join(w.folder("notes.txt"), "notes.txt")
				}
				source.Put(working("a", workspace))
				source.BeforeAnswer(func(agent.Prompt) { w.reports.add("answer") })
				source.Ask("a", announcedEdit(path))
				w.wait(soon)
				w.expectAnswered(source, c.want+path)
				w.expectReports("begins edit "+path, "answer")
				w.check(len(w.eventsOf(history.Accepted)) == strings.Count(c.want, "accept"), "a pass is no accept")
			})
		})
	}
}

func TestOnlyTheRuleSelfHoldsAnAnnouncedEdit(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
		source.Put(working("a", projectA))
		source.Ask("a", announcedEdit(home+"/.config/yesman/config.toml"))
		w.wait(soon)
		w.expectPending(guard.Self)
		w.expectAnswered(source)
	})
}

func TestAwayRejectsBeforeTheAgentGivesUp(t *testing.T) {
	withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
		source.Put(working("a", projectA))
		prompt := announced(destructive, false)
		prompt.Deadline = time.Now().Add(time.Minute)
		source.Ask("a", prompt)
		w.wait(soon)
		w.check(w.expectPending(guard.DeleteOutside)[0].RejectsAt.IsZero(), "it is to be rejected without Away")

		w.SetAway(true, 0)
		w.wait(0)
		at := w.expectPending(guard.DeleteOutside)[0].RejectsAt
		w.check(at.After(time.Now()) && at.Before(prompt.Deadline), "it is rejected at %v, and the deadline is %v", at, prompt.Deadline)
		w.wait(time.Until(at) - time.Second)
		w.expectAnswered(source)
		w.wait(time.Second)
		w.expectAnswered(source, "reject "+destructive)
	})
}

func TestAPromptThatLeavesIsRecordedForWhatItWas(t *testing.T) {
	for name, c := range map[string]struct {
		lapse agent.Lapse
		want  []history.Outcome
	}{
		"answered in the agent": {0, []history.Outcome{history.Held, history.AnsweredElsewhere}},
		"timed out":             {agent.TimedOut, []history.Outcome{history.Held, history.Failed}},
		"withdrawn":             {agent.Withdrawn, []history.Outcome{history.Held}},
	} {
		t.Run(name, func(t *testing.T) {
			withAgent(t, terminalAgent, "", func(w *world, source *agenttest.Memory) {
				source.Put(working("a", projectA))
				prompt := source.Ask("a", announced(destructive, false))
				w.wait(soon)
				source.Lapse(prompt, c.lapse)
				w.wait(soon)
				w.expectPending()
				w.expectOutcomes(c.want...)
				if c.lapse == agent.TimedOut {
					told := w.interruptions()[1]
					w.check(told.By == "claude" && told.Rule == string(policy.RuleTimedOut), "the person was told %+v", told)
				}
			})
		})
	}
}
