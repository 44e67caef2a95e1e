package track_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

func TestAStepThatNeverRanIsNoCommand(t *testing.T) {
	inEachGeneration(t, func(w *world, g sim.Generation, s *server) {
		push := g.Run(sim.Run{Line: "git push --force"})
		crashed := sim.NeverRan(sim.Output(10), "signal: killed")
		s.Append("a", sim.DeniedByHook(push), sim.NeverRan(push, "invalid arguments"), sim.DeniedByHook(sim.Typed("yes")),
			sim.DeniedByHook(g.Editing(project+"/.env", "a", "b")), crashed)
		w.wait(time.Second)
		var got []string
		for _, step := range w.finished()[1:] {
			got = append(got, fmt.Sprint(step.Command.Line, step.Unasked, step.Edits))
		}
		expect(w, "steps", got, "false []", "false []", "false []", "false []", "cat build.logtrue []")
	})
}

func TestANetworkErrorPasses(t *testing.T) {
	inEachGeneration(t, func(w *world, _ sim.Generation, s *server) {
		for _, step := range []*lspb.Step{
			sim.NetworkDown(), sim.NetworkError("stream reading error: unexpected EOF"),
			sim.NetworkError("read: connection reset by peer"), sim.NetworkError("dial tcp: lookup failed: no such host"),
			sim.NetworkError("net/http: TLS handshake timeout"), sim.NetworkError("context deadline exceeded"),
		} {
			s.Write("a", "Go on")
			s.End("a", sim.Errored, step)
			w.check(w.ending().Cause == agent.Passing, "the ending is %+v", w.ending())
		}
		s.Write("a", "Go on")
		s.End("a", sim.Errored, sim.ModelError("INVALID_ARGUMENT", 400, "the timeout is out of range"))
		w.check(w.ending().Cause == agent.Lasting, "the ending is %+v", w.ending())
	})
}

func TestEditsAreAbsoluteWhileUnderWayAndAfter(t *testing.T) {
	inEachGeneration(t, func(w *world, g sim.Generation, s *server) {
		files := []string{project + "/.env", "/etc/hosts", project + "/main.go"}
		for _, file := range files {
			edit := createdNow(g.Editing(file, "a", "b"))
			if g == sim.App {
				edit = createdNow(g.Editing(strings.TrimPrefix(file, project+"/"), "a", "b"))
			}
			index := s.Append("a", edit)
			w.wait(300 * time.Millisecond)
			underway := w.view().Underway
			w.check(len(underway) == 1 && slices.Equal(underway[0].Edits, []string{file}), "under way are %+v", underway)
			s.Replace("a", index, sim.Done(edit))
			w.wait(300 * time.Millisecond)
		}
		var got []string
		for _, step := range w.finished() {
			got = append(got, step.Edits...)
		}
		expect(w, "edits", got, files...)
	})
}

func TestATaskIsFollowedLongAfterItsRun(t *testing.T) {
	inEachGeneration(t, func(w *world, g sim.Generation, s *server) {
		s.SetFaults(unaided())
		task := createdNow(g.Run(sim.Run{Line: "make release", Unasked: true, Background: true}))
		started := time.Now()
		index := s.Append("a", task, sim.Output(100<<10)) - 1
		s.End("a", sim.Finished, sim.Reply("It is building."))
		w.ending()
		w.wait(20 * time.Minute)
		underway := w.view().Underway
		w.check(len(underway) == 1 && underway[0].Background && !underway[0].Daemon && underway[0].Command.Line == "make release" &&
			underway[0].Started.Equal(started), "under way are %+v", underway)

		s.Replace("a", index, sim.Done(task)) // It ends without waking the agent.
		w.wait(3 * time.Minute)
		last := w.finished()[len(w.finished())-1]
		w.check(last.Index == index && last.Background && len(w.view().Underway) == 0, "the last step is %+v", last)
	})
}

func TestATaskFromBeforeTheStartIsFoundHoweverFarBack(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.start(sim.App, sim.Faults{}, sim.App.Run(sim.Run{Line: "make release", Unasked: true, Background: true}))
		s.End("a", sim.Finished, sim.Thoughts(300)...)
		w.wait(soon)
		w.check(len(w.view().Underway) == 1, "under way are %+v", w.view().Underway)
		s.Finish("a", 0, 2)
		w.wait(time.Second)
		w.check(slices.ContainsFunc(w.finished(), func(step agent.Step) bool { return step.Index == 0 && step.Failed && !step.Earlier }),
			"its end was not delivered")
	})
}

func TestAServerThatKeepsCrashingIsATrouble(t *testing.T) {
	for generation, troubled := range map[sim.Generation]bool{sim.App: true, sim.Terminal: false} {
		t.Run(fmt.Sprint(generation), func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.start(generation, sim.Faults{})
				for range 3 {
					w.wait(time.Minute)
					w.check(len(w.troubles()) == 0, "too soon: %+v", w.troubles())
					s.Kill()
					w.wait(5 * time.Second)
					s = w.start(generation, sim.Faults{})
				}
				w.wait(soon)
				troubles := w.troubles()
				w.check(troubled == (len(troubles) == 1 && !troubles[0].Minor), "the troubles are %+v", troubles)
				w.wait(11 * time.Minute)
				w.check(len(w.troubles()) == 0, "it has been steady, yet: %+v", w.troubles())
			})
		})
	}
}

func TestEachMessageMovesItsTimeOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(sim.Faults{}, sim.Request("First"))
		for i, hidden := range []bool{false, true, true, false} {
			s.SetFaults(sim.Faults{NoMessageTime: hidden})
			w.wait(time.Minute)
			message := createdNow(sim.Request(fmt.Sprint("Message ", i)))
			w.wait(100 * time.Millisecond) // The summary's time is not quite the step's.
			s.Append("a", message)
			w.wait(soon)
			s.SetFaults(sim.Faults{})
			w.wait(time.Minute)
			var times []time.Time
			for _, update := range w.history() {
				times = append(times, update.LastMessage)
			}
			times = slices.CompactFunc(times, time.Time.Equal)
			w.check(len(times) == i+2, "after %d messages the times are %v", i+2, times)
			w.check(!hidden || times[i+1].Equal(message.GetMetadata().GetCreatedAt().AsTime()), "the step alone moved nothing")
		}
	})
}
