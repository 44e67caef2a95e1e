package track_test

import (
	"errors"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

// awaitPrompt returns at the very instant at which "a" shows a prompt.
func (w *world) awaitPrompt(add func()) agent.Prompt {
	found := make(chan agent.Prompt, 1)
	w.locked(func() {
		w.onUpdate = func(update agent.Update) {
			if len(update.Prompts) > 0 {
				w.onUpdate = nil
				found <- update.Prompts[0]
			}
		}
	})
	add()
	prompt := <-found
	w.wait(0)
	return prompt
}

func (w *world) expectChanged(s *server, prompt agent.Prompt, answers ...string) {
	w.Helper()
	err := w.Answer(w.Context(), prompt, accept, open)
	w.check(errors.Is(err, agent.ErrChanged), "the answer gave %v", err)
	w.expectAnswers(s, answers...)
}

func TestAPromptJustFoundIsAnsweredWithoutAnotherRead(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(sim.Faults{})
		prompt := w.awaitPrompt(func() { s.Append("a", command("ls")) })
		before := s.Calls()[sim.Steps]
		w.check(w.Answer(w.Context(), prompt, accept, func() (func(), error) {
			w.check(s.Calls()[sim.Steps] == before, "it was read again")
			return open()
		}) == nil, "the answer failed")
	})
}

func TestAnotherCommandAtTheIndexIsNotAnswered(t *testing.T) {
	replace := func(s *server) { s.Replace("a", 0, command("rm -rf ~")) }
	t.Run("after slow judging", func(t *testing.T) {
		inWorld(t, func(w *world) {
			s := w.serve(unaided())
			prompt := w.awaitPrompt(func() { s.Append("a", command("ls")) })
			w.wait(11 * time.Millisecond)
			replace(s)
			w.expectChanged(s, prompt)
		})
	})
	t.Run("on a second try", func(t *testing.T) {
		inWorld(t, func(w *world) {
			s := w.serve(unaided())
			prompt := w.awaitPrompt(func() { s.Append("a", command("ls")) })
			w.expectError(w.Answer(w.Context(), prompt, accept, func() (func(), error) {
				s.SetFaults(sim.Faults{Calls: unaided().Calls, HideWaiting: true, StepDelay: time.Millisecond})
				return nil, errors.New("paused")
			}), "paused")
			replace(s)
			w.expectChanged(s, prompt)
		})
	})
	t.Run("after a slow read", func(t *testing.T) {
		inWorld(t, func(w *world) {
			faults := unaided()
			faults.StepDelay = 600 * time.Millisecond
			s := w.serve(faults)
			w.expectChanged(s, w.awaitPrompt(func() {
				s.Append("a", command("ls"))
				w.wait(1050 * time.Millisecond)
				replace(s)
			}))
		})
	})
	t.Run("after many summaries during the read", func(t *testing.T) {
		inWorld(t, func(w *world) {
			faults := failing(sim.StateStream, sim.Missing)
			faults.StepDelay = 4 * time.Millisecond
			s := w.serve(faults)
			w.expectChanged(s, w.awaitPrompt(func() {
				s.Append("a", command("ls"))
				for range 20 {
					w.wait(time.Microsecond)
					s.Append("a")
				}
				w.wait(time.Microsecond)
				replace(s)
			}))
		})
	})
	for name, missing := range map[string]sim.Method{"a frame": sim.SummaryStream, "a summary": sim.StateStream} {
		faults := failing(missing, sim.Missing)
		faults.StepDelay = 4 * time.Millisecond
		t.Run("once "+name+" has cast doubt", func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.serve(faults)
				prompt := w.awaitPrompt(func() { s.Append("a", command("ls")) })
				replace(s)
				w.wait(0)
				w.expectChanged(s, prompt)
			})
		})
		t.Run("once "+name+" has cast doubt during the read", func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.serve(faults)
				w.expectChanged(s, w.awaitPrompt(func() {
					s.Append("a", command("ls"))
					w.wait(time.Millisecond)
					replace(s)
				}))
			})
		})
	}
}

func TestEachCopyIsReadBeforeItIsAnswered(t *testing.T) {
	inWorld(t, func(w *world) {
		faults := unaided()
		faults.StaleSaysNotRegistered = true
		stale, other := w.startStale(faults, false), w.start(sim.App, unaided())
		w.wait(soon)
		prompt := w.awaitPrompt(func() { stale.Append("a", command("ls")) })
		other.Append("a", command("rm -rf ~"))
		w.expectError(w.Answer(w.Context(), prompt, accept, open), "not registered")
		w.expectAnswers(other)
	})
}

func TestAPromptIsAnsweredOnce(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(sim.Faults{KeepWaiting: true}, command("ls"))
		prompt := w.expectPrompts("ls")[0]
		w.check(w.Answer(w.Context(), prompt, accept, func() (func(), error) {
			w.expectChanged(s, prompt) // while the first is under way
			return open()
		}) == nil, "the answer failed")
		w.wait(time.Second)
		w.expectChanged(s, prompt, "ls")
	})
}

func TestAPromptOutOfReachIsNotAnswered(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.startStale(sim.Faults{}, false, command("ls"))
		w.wait(soon)
		prompt := w.expectPrompts("ls")[0]
		w.expectError(w.Answer(w.Context(), prompt, accept, open), "does not run")
		w.expectChanged(s, prompt, "refused")
	})
}

func TestAPromptStaysListedWhileItIsBeingAnswered(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(sim.Faults{}, command("ls"))
		s.OnAccept(func(sim.Answer) { time.Sleep(2 * time.Second) }) // The reply waits for it.
		prompt, result := w.expectPrompts("ls")[0], make(chan error)
		go func() { result <- w.Answer(w.Context(), prompt, accept, open) }()
		w.wait(time.Second)
		listed := len(w.view().Prompts)
		w.check(<-result == nil && listed == 1, "it left the list before its reply")
	})
}

func TestALostReplyIsNotTriedOnAnotherCopy(t *testing.T) {
	inWorld(t, func(w *world) {
		step := createdNow(command("ls"))
		live := w.serve(failing(sim.Interaction, sim.LoseReply), step)
		stale := w.startStale(sim.Faults{}, false, step)
		w.wait(soon)
		err := w.Answer(w.Context(), w.expectPrompts("ls")[0], accept, open)
		w.check(errors.Is(err, agent.ErrUnconfirmed), "the answer gave %v", err)
		w.expectAnswers(live, "ls")
		w.expectAnswers(stale)
	})
}

func TestNothingIsSentWhenTheStepCannotBeReadOrAnswered(t *testing.T) {
	inWorld(t, func(w *world) {
		elicitation := sim.Asking(&lspb.RequestedInteraction{Interaction: &lspb.RequestedInteraction_Elicitation{
			Elicitation: &lspb.ElicitationInteractionSpec{Message: "Sign in"},
		}})
		s := w.serve(sim.Faults{}, command("ls"), sim.Grant("command", "git"), elicitation)
		prompts := w.view().Prompts
		for _, prompt := range prompts[1:] {
			w.expectError(w.Answer(w.Context(), prompt, accept, open), "only in Antigravity")
		}
		s.SetFaults(sim.Faults{Unloadable: "a"})
		w.expectError(w.Answer(w.Context(), prompts[0], accept, open), "cannot be read again")
		w.expectAnswers(s)
	})
}

func TestQuestions(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(sim.Faults{}, sim.Choice("One?", false, "a", "b"), sim.Choice("Some?", true, "a", "b", "c"), sim.Question("Why?"))
		prompts := w.expectPrompts("One?", "Some?", "Why?")
		reply := func(i int, replies ...agent.Reply) error {
			return w.Answer(w.Context(), prompts[i], agent.Answer{Accept: true, Replies: replies}, open)
		}
		w.expectError(reply(0), "one reply for each")
		w.expectError(reply(0, agent.Reply{}), "an option or a text")
		w.expectError(reply(0, agent.Reply{Options: []int{1, 2}}), "only one option")
		w.expectError(reply(0, agent.Reply{Options: []int{3}}), "no option 3")
		err := errors.Join(reply(0, agent.Reply{Options: []int{2}}), reply(1, agent.Reply{Options: []int{3, 1}}), reply(2, agent.Reply{Text: "Because"}))
		w.check(err == nil, "the replies gave %v", err)
		var got []string
		for _, answer := range s.Answers(0, 0) {
			got = append(got, answer.Replies...)
		}
		expect(w, "replies", got, "b", "a", "c", "Because")
	})
}
