package watcher_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

// slowPolls makes long waits cheap. The streams still show each change at once.
const slowPolls = "poll_interval = \"30s\"\n"

const (
	stallAfter = 10 * time.Minute
	// aWhile outlasts a first retry, and the wait for a message's effect or a lost server.
	aWhile = 2 * time.Minute
)

// work starts a server whose conversation "a" is at work on the person's request.
func (w *world) work(generation sim.Generation) *server {
	s := w.start(sim.Options{Generation: generation})
	s.Put(idle(in("a", projectA)))
	w.wait(soon)
	s.Write("a", "Fix the build")
	w.wait(soon)
	return s
}

func run(r sim.Run) *lspb.Step { return sim.App.Run(r) }

func (w *world) expectTold(want ...history.Outcome) []api.Event {
	w.Helper()
	var got []history.Outcome
	told := w.interruptions()
	for _, event := range told {
		got = append(got, event.Outcome)
	}
	expect(w, "interruptions", got, want...)
	return told
}

func TestACommandThatWaitsForAKeyIsAStall(t *testing.T) {
	for line, last := range map[string]string{
		"sudo apt install jq": "[sudo] password for dev:",
		"npx vitest":          "press h to show help, press q to quit",
		"git log":             ":",
	} {
		for _, background := range []bool{false, true} {
			t.Run(fmt.Sprint(line, " in the background ", background), func(t *testing.T) {
				inWorld(t, slowPolls, func(w *world) {
					s := w.work(sim.App)
					index := s.Append("a", run(sim.Run{Line: line, Output: "First line\n" + last, Lasts: true, Background: background}))
					w.wait(stallAfter - time.Minute)
					w.expectRuns("a working")
					w.wait(2 * stallAfter)
					stall, listed := w.expectTold(history.Stalled)[0], w.Status().Runs[0]
					w.check(stall.Text == line && strings.HasSuffix(stall.Reason, last) && strings.Contains(stall.Reason, "10 min"), "the stall is %+v", stall)
					w.check(listed.State == api.RunStalled && listed.Text == line && listed.LastLine == last, "the run is %+v", listed)
					w.expectState(api.NeedsYou)
					w.check(!s.State("a").Idle, "it was cancelled")

					s.Print("a", index, "\nGoing on")
					w.wait(soon)
					w.expectRuns("a working")
					w.expectState(api.On)
				})
			})
		}
	}
}

func TestTheSameCallWithoutEndIsAStall(t *testing.T) {
	for name, call := range map[string]*lspb.Step{
		"polling a finished command": sim.Status("make", "done", new(int32)),
		"reading one file":           sim.Tool("read_file", "Path", projectA+"/main.go"),
		"one command":                run(sim.Run{Line: "curl localhost/ready"}),
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, slowPolls, func(w *world) {
				s := w.work(sim.App)
				server := s.Append("a", run(sim.Run{Line: "npm run dev", Background: true}))
				w.wait(time.Second)
				w.play(s, "a", run(sim.Run{Line: "make"}))
				for range 40 {
					s.Print("a", server, "GET / 200\n")
					s.Append("a", sim.Reply("Let me look again."), call)
					w.wait(30 * time.Second)
				}
				w.check(strings.Contains(w.expectTold(history.Stalled)[0].Reason, "The same call"), "the reason is not the loop")
				w.expectRuns("a stalled")
				w.play(s, "a", sim.Tool("read_file", "Path", projectA+"/other.go"))
				w.expectRuns("a working")
			})
		})
	}
}

func TestWhatIsNoStall(t *testing.T) {
	build := run(sim.Run{Line: "make world", Background: true})
	for name, c := range map[string]struct {
		settings string
		first    *lspb.Step
		each     func(w *world, s *server, minute int)
	}{
		"a long build":   {"", build, func(_ *world, s *server, minute int) { s.Print("a", 1, fmt.Sprintln("compiling file", minute)) }},
		"stalls are off": {`stall_after = "0s"`, build, func(*world, *server, int) {}},
		"a pause":        {"", build, func(w *world, _ *server, _ int) { w.Pause(projectA, 0) }},
		"polling a build that goes on": {"", build, func(_ *world, s *server, minute int) {
			s.Print("a", 1, fmt.Sprintln("compiling file", minute))
			s.Append("a", sim.Status("make world", "", nil))
		}},
		"a quiet server beside work": {"", build, func(_ *world, s *server, minute int) {
			s.Append("a", sim.Tool("read_file", "Path", fmt.Sprint(minute)))
		}},
		"a subagent at work": {"", sim.Reply("Over to you."), func(_ *world, s *server, minute int) {
			s.Put(sim.Conversation{ID: "sub", Parent: "a"})
			s.Append("sub", sim.Tool("read_file", "Path", fmt.Sprint(minute)))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, slowPolls+c.settings, func(w *world) {
				s := w.work(sim.App)
				w.play(s, "a", c.first)
				for minute := range 30 {
					c.each(w, s, minute)
					w.wait(time.Minute)
				}
				w.Resume(projectA)
				w.wait(time.Minute)
				w.expectTold()
				w.expectRuns("a working")
			})
		})
	}
}

func TestTimeAsleepDoesNotCount(t *testing.T) {
	inWorld(t, slowPolls+`guard.reject_after = "20m"`, func(w *world) {
		s := w.work(sim.App)
		s.Put(in("b", projectB))
		w.play(s, "b", command(destructive))
		w.wait(5 * time.Minute)
		w.Oversleep(time.Hour)
		w.Resume(projectA) // It has everything looked at again, as waking does.
		w.wait(4 * time.Minute)
		w.expectTold(history.Held)
		w.expectAnswers(s)
		w.wait(90 * time.Second)
		w.expectRuns("a stalled", "b waiting")
	})
}

func TestWhatWaitsIsNoStallAndIsToldAgain(t *testing.T) {
	inWorld(t, slowPolls, func(w *world) {
		s := w.work(sim.App)
		w.play(s, "a", command(destructive))
		held := w.expectPending(guard.DeleteOutside)[0]
		w.wait(90 * time.Minute)
		told := w.expectTold(history.Held, history.Held, history.Held)
		for i, after := range []time.Duration{0, 10 * time.Minute, time.Hour} {
			w.check(told[i].ID == held.ID && told[i].Time.Sub(held.Since) == after && (told[i].Notice == api.Reminder) == (i > 0), "told %+v", told[i])
		}
		w.check(w.accept(held.ID) == nil, "the accept failed")
		w.wait(stallAfter - time.Minute)
		w.expectRuns("a working")
	})
}

func TestASlowCheckpointIsNoStall(t *testing.T) {
	inWorld(t, `stall_after = "5s"`, func(w *world) {
		s := w.work(sim.App)
		w.slowSave.put(projectA)
		s.Append("a", run(sim.Run{Line: "make", Lasts: true}))
		w.wait(8 * time.Second)
		w.slowSave.clear()
		w.wait(soon)
		w.expectOutcomes(history.Accepted)
	})
}

func TestNobodyIsRemindedOfAPromptWhoseServerHasGone(t *testing.T) {
	inWorld(t, slowPolls, func(w *world) {
		s := w.work(sim.App)
		w.play(s, "a", command(destructive))
		w.wait(10*time.Minute - long)
		s.Kill()
		w.wait(aWhile)
		w.expectTold(history.Held, history.Finished)
	})
}
