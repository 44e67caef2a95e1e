package watcher_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

const (
	always = "away.always = true\n"
)

// expectMessages checks all messages so far. An approval counts as "Proceed".
func (w *world) expectMessages(s *server, want ...string) {
	w.Helper()
	var got []string
	for _, sent := range s.Messages(0, 0) {
		w.check(!sent.TookOver && !sent.WhileRunning && !sent.ToSubagent, "this should never have been sent: %+v", sent)
		got = append(got, cmp.Or(sent.Text, "Proceed"))
	}
	expect(w, "messages", got, want...)
}

func continues(n int) []string { return slices.Repeat([]string{"Continue"}, n) }

// dieAgain has the run end on an error now, and after each message.
func dieAgain(s *server, steps ...*lspb.Step) {
	s.OnMessage(func(sim.Sent) { s.End("a", sim.Errored, steps...) })
	s.End("a", sim.Errored, steps...)
}

func TestAwayGoesOnAfterPassingErrors(t *testing.T) {
	inEachGeneration(t, "guard.turn_limit = 8", func(w *world, s *server, g sim.Generation) {
		w.SetAway(true, 0)
		for range 8 {
			w.play(s, "a", g.Run(sim.Run{Line: "make"}))
			s.End("a", sim.Errored, sim.NoCapacity())
			w.wait(25 * time.Second)
			w.expectRuns("a retrying")
			w.check(w.Status().Retrying && w.Status().State == api.On, "the status is %+v", w.Status())
			w.wait(20 * time.Second)
			w.expectRuns("a working")
		}
		w.expectMessages(s, continues(8)...)
		w.expectTold()

		w.play(s, "a", g.Run(sim.Run{Line: "make"}))
		w.check(w.accept(w.expectPending(policy.RuleTurnLimit)[0].ID) == nil, "the accept failed") // Its own messages reset no limit.
		s.End("a", sim.Finished, sim.Reply("Done."))
		w.wait(soon)
		runs := w.eventsOf(history.Finished)
		w.check(len(runs) == 1 && runs[0].Error == "" && runs[0].Run.Accepted == 9 && runs[0].Run.Asked == "Fix the build", "the runs are %+v", runs)
		w.SetAway(false, 0)
		w.SetAway(false, 0)
		summaries := w.notices(api.AwayEnded)
		w.check(len(summaries) == 1 && summaries[0].Text == "1 run finished, 8 prompts accepted, 8 errors retried.", "the summaries are %+v", summaries)
	})
}

func TestAwayGivesUpAndTells(t *testing.T) {
	progress := sim.Tool("read_file", "Path", "x")
	for name, c := range map[string]struct {
		settings string
		steps    []*lspb.Step
		messages int
	}{
		"after its retries":      {"", []*lspb.Step{sim.NoCapacity()}, 5},
		"with no retries":        {"away.retries = 0", []*lspb.Step{sim.NoCapacity()}, 0},
		"after twenty messages":  {"", []*lspb.Step{progress, sim.NoCapacity()}, 20},
		"on a sign-in":           {"", []*lspb.Step{sim.SignedOut()}, 0},
		"on an unknown, twice":   {"", []*lspb.Step{sim.Failure("Something odd.")}, 1},
		"on a weekly quota":      {"", []*lspb.Step{sim.QuotaReached(80 * time.Hour)}, 0},
		"on a quota, by setting": {"away.after_quota = false", []*lspb.Step{sim.QuotaReached(time.Hour)}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			inEachGeneration(t, always+"away.retry_after = '1s'\n"+c.settings, func(w *world, s *server, _ sim.Generation) {
				dieAgain(s, c.steps...)
				w.wait(aWhile)
				w.expectMessages(s, continues(c.messages)...)
				w.expectTold(history.Finished)
				w.expectRuns("a dead")
			})
		})
	}
}

func TestRetriesWaitTwiceAsLongEachTime(t *testing.T) {
	inWorld(t, slowPolls+always, func(w *world) {
		s := w.work(sim.App)
		last, wait := time.Now(), 30*time.Second
		dieAgain(s, sim.NoCapacity())
		w.wait(25 * time.Minute)
		w.expectMessages(s, continues(5)...)
		for _, sent := range w.eventsOf(history.Sent) {
			gap := sent.Time.Sub(last)
			w.check(wait <= gap && gap <= wait*5/4+soon && sent.Kind == history.KindMessage, "it waited %v, want about %v", gap, wait)
			last, wait = sent.Time, 2*wait
		}
	})
}

func TestAwayGoesOnOnceTheQuotaHasReset(t *testing.T) {
	inWorld(t, slowPolls+always, func(w *world) {
		s := w.work(sim.App)
		s.End("a", sim.Errored, sim.QuotaReached(4*time.Hour))
		w.wait(4*time.Hour - time.Second)
		w.expectMessages(s)
		w.expectRuns("a retrying")
		w.wait(time.Minute)
		w.expectMessages(s, "Continue")
		w.expectTold()
	})
}

func TestWhatKeepsARetryBack(t *testing.T) {
	for name, c := range map[string]struct {
		meanwhile func(*world, *server)
		runs      []string
	}{
		"a pause":           {func(w *world, _ *server) { w.Pause(projectA, 0) }, []string{"a retrying"}},
		"Away ends":         {func(w *world, _ *server) { w.SetAway(true, time.Second) }, []string{"a dead"}},
		"the person stops":  {func(w *world, _ *server) { w.check(w.Stop(w.Context(), "a") == nil, "the stop failed") }, nil},
		"the window closes": {func(_ *world, s *server) { s.Kill() }, []string{"a dead"}},
		"the person writes": {func(_ *world, s *server) {
			s.Write("a", "Leave it")
			s.End("a", sim.Finished, sim.Reply("Fine."))
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			inEachGeneration(t, "", func(w *world, s *server, _ sim.Generation) {
				w.SetAway(true, 0)
				s.End("a", sim.Errored, sim.NoCapacity())
				w.wait(10 * time.Second)
				c.meanwhile(w, s)
				w.wait(aWhile)
				w.expectMessages(s)
				w.expectRuns(c.runs...)
			})
		})
	}
}

func TestAMessageIsCheckedAgainRightBeforeItLeaves(t *testing.T) {
	for name, meanwhile := range map[string]func(*world){
		"a pause":   func(w *world) { w.Pause(projectA, 0) },
		"Away ends": func(w *world) { w.SetAway(false, 0) },
		"a stop":    func(w *world) { go func() { _ = w.Stop(w.Context(), "a") }() },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, slowPolls+always, func(w *world) {
				s := w.work(sim.App)
				s.End("a", sim.Errored, sim.NoCapacity())
				w.wait(soon)
				s.SetFaults(sim.Faults{StepDelay: time.Second})
				w.wait(time.Until(w.Status().Runs[0].Resumes) + time.Second)
				meanwhile(w)
				w.wait(aWhile)
				w.expectMessages(s)
			})
		})
	}
}

func TestAMessageThatGoesWrongIsNeverSentAgain(t *testing.T) {
	for fault, runs := range map[sim.Fault]string{sim.LoseReply: "a working", sim.Ignore: "a dead"} {
		t.Run(string(fault), func(t *testing.T) {
			inEachGeneration(t, always, func(w *world, s *server, _ sim.Generation) {
				s.SetFaults(failing(sim.SendMessage, fault))
				s.End("a", sim.Errored, sim.NoCapacity())
				w.wait(aWhile)
				w.check(s.Calls()[sim.SendMessage] == 1, "the calls are %v", s.Calls())
				w.expectRuns(runs)
				status := w.Status()
				if fault == sim.Ignore {
					w.expectError(w.Continue(w.Context(), "a"), "had no effect")
				}
				w.check(len(w.interruptions()) == len(status.DeadRuns) && len(status.Problems) == len(status.DeadRuns), "the status is %+v", status)
			})
		})
	}
}

func TestThePersonContinuesADeadRun(t *testing.T) {
	inEachGeneration(t, "", func(w *world, s *server, _ sim.Generation) {
		w.expectError(w.Continue(w.Context(), "a"), "has not died")
		w.expectError(w.Continue(w.Context(), "z"), "no such run")
		s.End("a", sim.Errored, sim.NoCapacity())
		w.wait(soon)
		w.Pause(projectA, 0)
		w.expectError(w.Continue(w.Context(), "a"), "paused")
		w.Resume(projectA)
		w.check(w.Continue(w.Context(), "a") == nil, "it failed")
		w.expectRuns("a working")
		w.expectError(w.Continue(w.Context(), "a"), "has not died")
		s.End("a", sim.Finished, sim.Reply("Done."))
		w.wait(soon)
		w.expectMessages(s, "Continue")
		w.expectOutcomes(history.Finished, history.Sent, history.Finished)
		w.expectState(api.On)
	})
}

func TestAPlanWaitsForProceed(t *testing.T) {
	for name, c := range map[string]struct {
		settle   func(w *world, s *server, id string) error
		messages []string
		runs     []string
	}{
		"accept":           {func(w *world, _ *server, id string) error { return w.accept(id) }, []string{"Proceed"}, []string{"a working"}},
		"reject, with why": {func(w *world, _ *server, id string) error { return w.reject(id, "Use SQLite") }, []string{"Use SQLite"}, []string{"a working"}},
		"reject":           {func(w *world, _ *server, id string) error { return w.reject(id, "") }, nil, nil},
		"Away":             {func(w *world, _ *server, _ string) error { w.SetAway(true, 0); return nil }, []string{"Proceed"}, []string{"a working"}},
		"in Antigravity":   {func(_ *world, s *server, _ string) error { s.Write("a", "Go"); return nil }, nil, []string{"a working"}},
	} {
		t.Run(name, func(t *testing.T) {
			inEachGeneration(t, "", func(w *world, s *server, g sim.Generation) {
				s.End("a", sim.Finished, g.Plan("Move to Postgres"))
				w.wait(aWhile)
				plan := w.expectPending(policy.RulePlan)[0]
				w.check(plan.Kind == agent.KindPlan && plan.Text == "Move to Postgres", "the plan is %+v", plan)
				w.expectRuns("a plan")
				w.check(c.settle(w, s, plan.ID) == nil, "settling failed")
				w.wait(time.Minute)
				w.expectMessages(s, c.messages...)
				w.expectPending()
				w.expectRuns(c.runs...)
				w.expectTold(history.Held)
			})
		})
	}
}

func TestAwaySettlesPlansQuestionsAndHoldsQuietly(t *testing.T) {
	inWorld(t, slowPolls+always, func(w *world) {
		s := w.work(sim.App)
		s.End("a", sim.Finished, sim.App.Plan("Move to Postgres"))
		w.wait(soon)
		w.play(s, "a", sim.Choice("Which port?", false, "5432", "5433"), sim.Grant("command", "git"))
		w.check(strings.Contains(s.Answers(0, 0)[0].Replies[0], "safest"), "the answers are %+v", s.Answers(0, 0))
		w.expectTold(history.Held) // Only the person gives a standing permission.
		s.AcceptInIDE("a", s.State("a").Steps-1)
		for range 2 {
			w.play(s, "a", command(destructive))
			w.wait(2*time.Minute + soon)
		}
		w.expectMessages(s, "Proceed")
		w.expectTold(history.Held)
		w.check(len(w.eventsOf(history.Rejected)) == 2, "the holds were not rejected")

		w.play(s, "a", command(destructive))
		w.expectTold(history.Held, history.Held)
		w.wait(5 * time.Minute)
		w.expectPending(guard.DeleteOutside)
	})
}

func TestWhatAwayDropsIsTold(t *testing.T) {
	inWorld(t, slowPolls+"away.plans = false\naway.questions = false\n"+block(projectA, "away.always = true"), func(w *world) {
		s := w.work(sim.App)
		s.Put(in("b", projectB), in("c", projectA), in("d", projectA))
		s.End("c", sim.Finished, sim.App.Plan("A plan"))
		w.play(s, "d", sim.Choice("Which?", false, "This"))
		w.play(s, "b", command(destructive))
		w.play(s, "a", command(destructive))
		w.expectTold(history.Held, history.Held, history.Held)
		w.SetAway(false, 0)
		w.wait(5 * time.Minute)
		w.expectTold(history.Held, history.Held, history.Held, history.Held)
		w.expectAnswers(s)
		w.expectMessages(s)
	})
}

func TestThePersonAnswersAQuestion(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.work(sim.App)
		w.play(s, "a", sim.Choice("Which port?", false, "5432", "5433"))
		id := w.expectPending(policy.RuleIDEOnly)[0].ID
		w.check(w.Answer(w.Context(), id, agent.Answer{Accept: true, Replies: []agent.Reply{{Options: []int{2}}}}) == nil, "it failed")
		expect(w, "replies", s.Answers(0, 0)[0].Replies, "5433")
		w.check(w.eventsOf(history.Accepted)[0].Reason == "Answered: 5433", "the record is %+v", w.eventsOf(history.Accepted))
	})
}

func TestStop(t *testing.T) {
	inEachGeneration(t, always, func(w *world, s *server, g sim.Generation) {
		s.Put(sim.Conversation{ID: "sub", Parent: "a"}, in("b", projectB), in("c", projectB))
		w.play(s, "a", g.Run(sim.Run{Line: "make", Lasts: true}), g.Run(sim.Run{Line: destructive}))
		w.check(w.Stop(w.Context(), "a") == nil && s.State("a").Idle && s.State("sub").Idle && !s.State("b").Idle, "it has not stopped")
		w.wait(soon)
		w.expectRuns("b working", "c working")
		w.expectOutcomes(history.Accepted, history.Held, history.Rejected, history.Finished)

		stopped, err := w.StopAll(w.Context())
		w.check(stopped == 2 && err == nil && s.State("b").Idle && s.State("c").Idle && w.Status().AllPaused, "it stopped %d: %v", stopped, err)
		w.ResumeAll()
		w.wait(aWhile)
		w.expectRuns()
		w.expectMessages(s)
		w.check(!slices.ContainsFunc(w.interruptions(), api.Event.IsDead), "a run that was stopped is called dead")
	})
}

func TestAStopWithNoEffectIsAnErrorAndStillEndsMessages(t *testing.T) {
	inWorld(t, slowPolls+always, func(w *world) {
		s := w.work(sim.App)
		s.SetFaults(sim.Faults{Calls: map[sim.Method]sim.Fault{sim.CancelRun: sim.Ignore, sim.StopTree: sim.Ignore}})
		w.expectError(w.Stop(w.Context(), "a"), "cannot stop")
		w.expectRuns("a working")
		s.End("a", sim.Finished, sim.App.Plan("The next part"))
		w.wait(aWhile)
		w.expectMessages(s)
	})
}
