package track_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

// fail ends the run on a passing error, and returns the message that continues it.
func (w *world) fail(s *server) agent.Message {
	w.Helper()
	s.End("a", sim.Errored, sim.NoCapacity())
	return agent.Message{Conversation: "a", Ending: w.ending().Key, Text: "Continue"}
}

func (w *world) expectError(err error, want string) {
	w.Helper()
	w.check(err != nil && strings.Contains(err.Error(), want), "the error is %v, want %q", err, want)
}

func TestOwnMessagesAreNotThePersons(t *testing.T) {
	inEachGeneration(t, func(w *world, g sim.Generation, s *server) {
		before := w.view()
		for range 2 {
			w.check(w.Send(w.Context(), w.fail(s), open) == nil, "the message failed")
		}
		s.End("a", sim.Finished, g.Plan("Use Redis"))
		w.check(w.Send(w.Context(), agent.Message{Conversation: "a", Ending: w.ending().Key}, open) == nil, "the approval failed")
		w.wait(time.Minute)
		for _, update := range w.history() {
			w.check(update.LastMessage.Equal(before.LastMessage), "the time of the last message moved")
		}
		w.check(w.view().Request == "Fix the build" && w.view().Running, "the view is %+v", w.view())
		again := sim.Sent{Conversation: "a", Text: "Continue"}
		expect(w, "messages", s.Messages(0, 0), again, again, sim.Sent{Conversation: "a", Approves: sim.PlanURI})

		s.Write("a", "Continue")
		w.wait(time.Second)
		w.check(w.view().LastMessage.After(before.LastMessage) && w.view().Request == "Continue", "the view is %+v", w.view())
		fromPerson := slices.DeleteFunc(w.finished(), func(step agent.Step) bool { return !step.FromPerson })
		w.check(len(fromPerson) == 2, "from the person are %+v", fromPerson)
	})
}

func TestAMessageNeedsTheEndingThatItNames(t *testing.T) {
	for name, change := range map[string]func(*server){
		"the person wrote":       func(s *server) { s.Write("a", "Wait") },
		"it ran and ended again": func(s *server) { s.Write("a", "Go"); s.End("a", sim.Errored, sim.NoCapacity()) },
		"it runs, with no step":  func(s *server) { s.Put(sim.Conversation{ID: "a"}) },
		"the person stopped it":  func(s *server) { s.End("a", sim.Cancelled) },
		"its step was replaced":  func(s *server) { s.Replace("a", 1, sim.NoCapacity()) },
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.serve(unaided(), sim.Request("Go"))
				message := w.fail(s)
				w.wait(100 * time.Millisecond)
				change(s) // No poll sees this.
				err := w.Send(w.Context(), message, open)
				w.check(errors.Is(err, agent.ErrChanged) && len(s.Messages(0, 0)) == 0, "it gave %v and %+v", err, s.Messages(0, 0))
			})
		})
	}
}

func TestAMessageForAnEarlierEndingIsNotEvenChecked(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(sim.Faults{}, sim.Request("Go"))
		message := w.fail(s)
		s.Write("a", "Again")
		w.fail(s)
		reads := s.Calls()[sim.Steps]
		err := w.Send(w.Context(), message, open)
		w.check(errors.Is(err, agent.ErrChanged) && s.Calls()[sim.Steps] == reads, "it gave %v and %v", err, s.Calls())
	})
}

func TestAMessageIsKeptBackIfASecondServerAppearsMeanwhile(t *testing.T) {
	inWorld(t, func(w *world) {
		steps := []*lspb.Step{createdNow(sim.Request("Go")), createdNow(sim.NoCapacity())}
		s := w.startStale(sim.Faults{}, true, steps...)
		w.wait(soon)
		message := agent.Message{Conversation: "a", Ending: w.ending().Key, Text: "Continue"}
		s.SetFaults(sim.Faults{StepDelay: 2 * time.Second})
		w.startStale(sim.Faults{}, true, steps...)
		err := w.Send(w.Context(), message, open)
		w.check(errors.Is(err, agent.ErrChanged) && len(s.Messages(0, 0)) == 0, "it gave %v", err)
	})
}

func TestAMessageIsNeverSentTwice(t *testing.T) {
	for fault, arrives := range map[sim.Fault]bool{sim.LoseReply: true, sim.Ignore: false} {
		t.Run(string(fault), func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.serve(failing(sim.SendMessage, fault), sim.Request("Go"))
				message := w.fail(s)
				err := w.Send(w.Context(), message, open)
				w.check(arrives && err == nil || !arrives && errors.Is(err, agent.ErrUnconfirmed), "it gave %v", err)
				w.check(errors.Is(w.Send(w.Context(), message, open), agent.ErrChanged) && len(s.Messages(0, 0)) == 1, "it was sent again")
				troubles := w.troubles()
				w.check(arrives == (len(troubles) == 0) && (arrives || troubles[0].Minor), "the troubles are %+v", troubles)
			})
		})
	}
}

func TestAMessageThatWasKeptBackOrRefusedCanBeSentLater(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(failing(sim.SendMessage, sim.Missing), sim.Request("Go"))
		message := w.fail(s)
		w.expectError(w.Send(w.Context(), message, func() (func(), error) { return nil, errors.New("paused") }), "paused")
		w.check(s.Calls()[sim.SendMessage] == 0 && len(w.troubles()) == 0, "the gate kept nothing back")
		w.expectError(w.Send(w.Context(), message, open), "lacks the call")
		w.check(len(w.troubles()) == 1, "the troubles are %+v", w.troubles())
		s.SetFaults(sim.Faults{})
		w.check(w.Send(w.Context(), message, open) == nil && len(w.troubles()) == 0, "the troubles are %+v", w.troubles())
	})
}

func TestWhereAMessageMustNotGo(t *testing.T) {
	noModel := sim.Request("Go")
	noModel.GetUserInput().UserConfig = nil
	for want, arrange := range map[string]func(*world) (*server, agent.Message){
		"subagent": func(w *world) (*server, agent.Message) {
			s := w.serve(sim.Faults{}, sim.Request("Go"))
			s.Put(sim.Conversation{ID: "a", Parent: "parent"})
			return s, w.fail(s)
		},
		"names a model": func(w *world) (*server, agent.Message) {
			s := w.serve(sim.Faults{}, noModel)
			return s, w.fail(s)
		},
		"no plan": func(w *world) (*server, agent.Message) {
			s := w.serve(sim.Faults{}, sim.Request("Go"))
			return s, agent.Message{Conversation: "a", Ending: w.fail(s).Ending}
		},
		"cannot be read again": func(w *world) (*server, agent.Message) {
			s := w.serve(sim.Faults{}, sim.Request("Go"))
			defer s.SetFaults(failing(sim.Summaries, sim.Refuse))
			return s, w.fail(s)
		},
		"servers runs it": func(w *world) (*server, agent.Message) {
			steps := []*lspb.Step{createdNow(sim.Request("Go")), createdNow(sim.NoCapacity())}
			stale, s := w.startStale(sim.Faults{}, false, steps...), w.serve(sim.Faults{}, steps...)
			stale.End("a", sim.Errored)
			s.End("a", sim.Errored)
			return s, agent.Message{Conversation: "a", Ending: w.ending().Key, Text: "Continue"}
		},
		"which of Antigravity's servers": func(w *world) (*server, agent.Message) {
			steps := []*lspb.Step{createdNow(sim.Request("Go")), createdNow(sim.NoCapacity())}
			w.startStale(sim.Faults{}, true, steps...)
			s := w.startStale(sim.Faults{}, true, steps...)
			w.wait(soon)
			return s, agent.Message{Conversation: "a", Ending: w.ending().Key, Text: "Continue"}
		},
	} {
		t.Run(want, func(t *testing.T) {
			inWorld(t, func(w *world) {
				s, message := arrange(w)
				w.expectError(w.Send(w.Context(), message, open), want)
				expect(w, "messages", s.Messages(0, 0))
			})
		})
	}
}

func TestAMessageGoesToTheServerThatRanItWithTheLastModelNamed(t *testing.T) {
	inWorld(t, func(w *world) {
		noModel := sim.Request("More")
		noModel.GetUserInput().UserConfig = nil
		steps := slices.Concat([]*lspb.Step{sim.Request("Go")}, sim.Thoughts(200), []*lspb.Step{noModel})
		disk := w.startStale(sim.Faults{}, true, append(steps, sim.NoCapacity())...)
		live := w.serve(sim.Faults{}, steps...)
		live.Append("a", sim.Output(1))
		w.wait(time.Second)
		w.check(w.Send(w.Context(), w.fail(live), open) == nil, "the message failed")
		expect(w, "messages", append(disk.Messages(0, 0), live.Messages(0, 0)...), sim.Sent{Conversation: "a", Text: "Continue"})
	})
}

func TestStopEndsTheRunItsSubagentsAndItsTasks(t *testing.T) {
	inEachGeneration(t, func(w *world, g sim.Generation, s *server) {
		s.Put(sim.Conversation{ID: "sub", Parent: "a"}, sim.Conversation{ID: "subsub", Parent: "sub"}, sim.Conversation{ID: "other"})
		w.wait(time.Second)
		w.Follow("a", false)
		s.Append("a", g.Run(sim.Run{Line: "npm run dev", Unasked: true, Daemon: true}), sim.Reply("Working"))
		err := w.Stop(w.Context(), "a")
		w.check(err == nil, "the stop gave %v", err)
		expect(w, "states", []sim.State{s.State("a"), s.State("sub"), s.State("subsub"), s.State("other")},
			sim.State{Idle: true, Steps: 3}, sim.State{Idle: true}, sim.State{Idle: true}, sim.State{})
		w.Follow("a", true)
		w.check(w.ending().Outcome == agent.Stopped, "the ending is %+v", w.ending())
	})
}

func TestAStopWithoutEffectIsATrouble(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(failing(sim.AnyMethod, sim.Ignore))
		w.expectError(w.Stop(w.Context(), "a"), "no visible effect")
		w.check(len(w.troubles()) == 1 && w.troubles()[0].Minor, "the troubles are %+v", w.troubles())
		s.SetFaults(sim.Faults{})
		w.check(w.Stop(w.Context(), "a") == nil && len(w.troubles()) == 0, "the troubles are %+v", w.troubles())
	})
}

func TestARefusedMessageWasSurelyNotSent(t *testing.T) {
	for _, fault := range []sim.Fault{sim.Unavailable, sim.Overloaded, sim.Refuse} {
		for _, noGRPC := range []bool{false, true} {
			t.Run(fmt.Sprint(fault, noGRPC), func(t *testing.T) {
				inWorld(t, func(w *world) {
					faults := failing(sim.SendMessage, fault)
					faults.NoGRPC = noGRPC
					s := w.serve(faults, sim.Request("Go"))
					message := w.fail(s)
					err := w.Send(w.Context(), message, open)
					w.check(errors.Is(err, agent.ErrNotSent) && !errors.Is(err, agent.ErrUnconfirmed), "it gave %v", err)
					s.SetFaults(sim.Faults{NoGRPC: noGRPC})
					err = w.Send(w.Context(), message, open)
					w.check(err == nil && len(s.Messages(0, 0)) == 1, "the second try gave %v", err)
				})
			})
		}
	}
}

func TestAMessageToAServerThatIsGoneWasNotSent(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(sim.Faults{}, sim.Request("Go"))
		message := w.fail(s)
		s.Kill()
		err := w.Send(w.Context(), message, open)
		w.check(errors.Is(err, agent.ErrNotSent), "it gave %v", err)
	})
}

func TestStopAlsoEndsWhatASlowMessageStarts(t *testing.T) {
	for _, delay := range []time.Duration{3 * time.Second, 30 * time.Second} {
		t.Run(delay.String(), func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.serve(sim.Faults{MessageDelay: delay}, sim.Request("Go"))
				s.OnMessage(func(sim.Sent) { s.Append("a", command("make deploy")) })
				w.locked(func() {
					w.onUpdate = func(update agent.Update) {
						for _, p := range update.Prompts {
							go func() { _ = w.Answer(w.Context(), p, accept, open) }()
						}
					}
				})
				message := w.fail(s)
				go func() { _ = w.Send(w.Context(), message, open) }()
				w.wait(time.Second)
				err := w.Stop(w.Context(), "a")
				w.check(err == nil && s.State("a").Idle, "the stop gave %v", err)
				w.wait(delay + soon)
				w.check(len(s.Messages(0, 0)) == 1 && s.State("a").Idle, "it runs: %+v", s.State("a"))
				w.expectAnswers(s)
				w.check(w.ending().Outcome == agent.Stopped, "the ending is %+v", w.ending())
			})
		})
	}
}

func TestThePersonCanStartAgainAfterStoppingALostMessage(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(failing(sim.SendMessage, sim.Ignore), sim.Request("Go"))
		w.expectError(w.Send(w.Context(), w.fail(s), open), "did not show up")
		w.check(w.Stop(w.Context(), "a") == nil, "the stop failed")
		s.Write("a", "Try the other way")
		s.Append("a", command("make"))
		w.wait(soon)
		err := w.Answer(w.Context(), w.expectPrompts("make")[0], accept, open)
		w.check(err == nil && !s.State("a").Idle, "the answer gave %v", err)
	})
}
