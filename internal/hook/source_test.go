package hook

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/internal/agent/agenttest"
	"yesman/internal/dev/bubble"
)

func TestEachSourceKeepsTheContract(t *testing.T) {
	for _, d := range dialects() {
		t.Run(string(d.Agent), func(t *testing.T) {
			agenttest.RunWithin(t, bubble.Test, func(t *testing.T) agenttest.Subject {
				s := newScene(t, d)
				var last string
				var hooks []waiter
				var verdicts []bool
				call := func(isAfter bool) waiter {
					return s.receive(d.understand(commandPayload(d.Agent, s.workspace, last, isAfter), s.setup()))
				}
				return agenttest.Subject{
					Source: s.Source,
					Ask: func(line string) {
						last = line
						hooks = append(hooks, call(false))
					},
					Finish: func() { call(true) },
					Verdicts: func() []bool {
						for _, hook := range hooks {
							if len(hook) > 0 {
								verdicts = append(verdicts, (<-hook).Decision == Allow)
							}
						}
						return verdicts
					},
				}
			})
		})
	}
}

func claudeInTerminal(t *testing.T) *scene {
	s := newScene(t, claude())
	s.env["CLAUDE_CODE_ENTRYPOINT"] = "cli"
	s.play(sample{Event: "UserPromptSubmit", Prompt: "Tidy up"})
	return s
}

// question is Claude Code's or Codex's own, which names no call.
func question(line string) sample {
	p := bash("PermissionRequest", line)
	p.CallID = ""
	return p
}

func TestAHoldInClaudeCodesTerminalTakesYesMansAnswerWheneverItComes(t *testing.T) {
	for answer, want := range map[*agent.Answer]Decision{{Accept: true}: Allow, {Reason: "Not that"}: Deny} {
		for _, isEarly := range []bool{false, true} {
			s := claudeInTerminal(t)
			first := s.play(bash("PreToolUse", "wipe"))
			p := s.prompt()
			s.Held(p, "It wipes.")
			s.wantVerdict(first, Ask)
			if isEarly {
				s.give(p, *answer)
			}
			second := s.play(question("wipe"))
			if !isEarly {
				s.wantWaiting(second)
				s.give(p, *answer)
			}
			if got := s.wantVerdict(second, want); !strings.Contains(got.Reason, answer.Reason) {
				t.Errorf("the reason is %q", got.Reason)
			}
		}
	}
}

func TestAHeldCallIsNoLongerOneThatAPauseMayLetGo(t *testing.T) {
	s := newScene(t, codex())
	s.play(bash("PreToolUse", "wipe"))
	if !s.prompt().AsksItself {
		t.Fatal("the ordinary mode does not count as one that asks")
	}
	s.Held(s.prompt(), "It wipes.")
	if s.prompt().AsksItself {
		t.Error("a pause would hand the held command to Codex, which runs it in its sandbox unasked")
	}
}

func TestAnAcceptAnswersTheAgentsQuestionOnlyWhereThatBeatsNoRule(t *testing.T) {
	for name, test := range map[string]struct {
		dialect dialect
		rule    string
		want    Decision
	}{
		"Claude Code asks only for a rule": {claude(), "", ""},
		"Codex with no rule":               {codex(), "", Allow},
		"Codex with a rule that denies":    {codex(), `prefix_rule(pattern=["rm"], decision="forbidden")`, Allow},
		"Codex with a rule in a comment":   {codex(), `# prefix_rule(pattern=["rm"], decision="prompt")`, Allow},
		"Codex with a rule that asks":      {codex(), "prefix_rule(\r\n  pattern = ['rm'],\r\n  decision = 'prompt',\r\n)", ""},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, test.dialect)
			writeFile(t, filepath.Join(s.workspace, ".codex", "rules", "mine.rules"), test.rule)
			s.play(bash("PreToolUse", "make"))
			s.give(s.prompt(), agent.Answer{Accept: true})
			s.wantVerdict(s.play(question("make")), test.want)
		})
	}
}

func TestALateQuestionIsPutToTheWatcherAgain(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		s := newScene(t, codex())
		s.play(bash("PreToolUse", "make"))
		first := s.prompt()
		s.give(first, agent.Answer{Accept: true})
		time.Sleep(acceptLasts)
		s.wantWaiting(s.play(question("make")))
		if s.prompt().Key == first.Key {
			t.Error("it is the same prompt")
		}
	})
}

func TestTheAgentsOwnQuestionIsShownOnceItHasWaited(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		s := claudeInTerminal(t)
		s.wantVerdict(s.play(sample{Event: "PermissionRequest", Tool: "WebFetch"}), "")
		if prompts := s.view().Prompts; len(prompts) > 0 {
			t.Errorf("the person is troubled at once with %+v", prompts)
		}
		time.Sleep(askingGrace + time.Second)
		s.poll()
		if p := s.prompt(); p.Answerable || p.Text != "WebFetch" {
			t.Errorf("the prompt is %+v", p)
		}
	})
}

func TestAHoldEndsInADenialUnlessItIsAnswered(t *testing.T) {
	for name, test := range map[string]struct {
		end  func(*scene, waiter)
		want agent.Lapse
	}{
		"its turn ends":       {func(s *scene, _ waiter) { s.play(sample{Event: "Stop"}) }, agent.Withdrawn},
		"Esc":                 {func(s *scene, _ waiter) { s.play(sample{Event: "Interrupt"}) }, agent.Withdrawn},
		"its session ends":    {func(s *scene, _ waiter) { s.play(sample{Event: "SessionEnd"}) }, agent.Withdrawn},
		"the person stops it": {func(s *scene, _ waiter) { must(s.T, s.Stop(s.Context(), sessionID)) }, agent.Withdrawn},
		"its hook is killed": {func(s *scene, hook waiter) {
			ctx, cancel := context.WithCancel(s.Context())
			cancel()
			hook <- s.await(ctx, hook)
		}, agent.Withdrawn},
		"the agent would soon run it": {func(s *scene, _ waiter) {
			time.Sleep(timeout - time.Minute)
			s.poll()
		}, agent.TimedOut},
	} {
		t.Run(name, func(t *testing.T) {
			bubble.Test(t, func(t *testing.T) {
				s := newScene(t, codex())
				hook := s.play(bash("PreToolUse", "wipe"))
				p := s.prompt()
				test.end(s, hook)
				s.wantVerdict(hook, Deny)
				if len(s.view().Prompts) > 0 || !slices.Equal(s.lapses, []agent.Lapse{test.want}) {
					t.Errorf("the prompts are %+v, and the lapses %v", s.view().Prompts, s.lapses)
				}
				if err := s.Answer(t.Context(), p, agent.Answer{Accept: true}, openGate); !errors.Is(err, agent.ErrChanged) {
					t.Errorf("a late accept gives %v", err)
				}
			})
		})
	}
}

func TestOnlyThePersonsMessageEndsAStop(t *testing.T) {
	s := claudeInTerminal(t)
	must(t, s.Stop(t.Context(), sessionID))
	s.play(sample{Event: "UserPromptSubmit", Prompt: "<task-notification>\n<status>completed</status>"})
	if got := s.wantVerdict(s.play(bash("PreToolUse", "ls")), Deny); !got.Halt {
		t.Errorf("the verdict is %+v", got)
	}
	s.play(sample{Event: "UserPromptSubmit", Prompt: "Go on"})
	s.wantWaiting(s.play(bash("PreToolUse", "ls")))
}

func TestAMessageAfterAnErrorGoesOutOnceAndIsNotThePersons(t *testing.T) {
	s := claudeInTerminal(t)
	asked := s.view().LastMessage
	listener := s.play(sample{Event: "StopFailure", Error: "overloaded"})
	s.wantWaiting(listener)
	message := agent.Message{Conversation: sessionID, Ending: s.view().Ending.Key, Text: "Continue"}
	must(t, s.Send(t.Context(), message, openGate))
	if out := encodeClaude(Event{}, s.wantVerdict(listener, Continue)); out.status != 2 || out.stderr != "Continue" {
		t.Errorf("the hook leaves %+v", out)
	}
	if err := s.Send(t.Context(), message, openGate); !errors.Is(err, agent.ErrChanged) {
		t.Errorf("a second message gives %v", err)
	}
	s.play(sample{Event: "UserPromptSubmit", Prompt: "Continue"})
	if view := s.view(); !view.Running || view.LastMessage != asked || view.Request != "Tidy up" {
		t.Errorf("the conversation is %+v", view)
	}
}

func TestCodexsTranscriptTellsOfExitCodesAndErrors(t *testing.T) {
	s := newScene(t, codex())
	path := filepath.Join(t.TempDir(), "rollout.jsonl")
	s.play(sample{Event: "UserPromptSubmit", Prompt: "Tidy up", Transcript: path})
	s.play(bash("PreToolUse", "make"))
	s.give(s.prompt(), agent.Answer{Accept: true})
	const exit = `{"type":"event_msg","payload":{"type":"item_completed","item":{"type":"CommandExecution","id":"make","exit_code":2}}}` + "\n"
	const failure = `{"type":"event_msg","payload":{"type":"task_complete","error":{"message":"Busy",` +
		`"codex_error_info":{"response_too_many_failed_attempts":{"http_status_code":503}}}}}` + "\n"

	writeFile(t, path, exit+failure[:len(failure)/2])
	s.poll()
	if view := s.view(); !view.Running || describeStep(s.finished[len(s.finished)-1]) != `"make" exited with 2` {
		t.Errorf("the conversation is %+v, and its steps %+v", view, s.finished)
	}
	writeFile(t, path, exit+failure)
	s.poll()
	if ending := s.view().Ending; ending == nil || describeEnding(*ending) != `failed for now, "Busy"` {
		t.Errorf("the ending is %+v", ending)
	}
}

func TestACommandThatCodexRefusesDoesNotRunOnInTheBackground(t *testing.T) {
	s := newScene(t, codex())
	path := filepath.Join(t.TempDir(), "rollout.jsonl")
	s.play(sample{Event: "UserPromptSubmit", Prompt: "Tidy up", Transcript: path})
	for _, line := range []string{"serve", "forbidden"} {
		s.play(bash("PreToolUse", line))
		s.give(s.prompt(), agent.Answer{Accept: true})
	}
	writeFile(t, path, `{"type":"response_item","payload":{"type":"custom_tool_call_output","output":`+
		`[{"text":"Script error:\nexec_command failed: CreateProcess { message: \"Rejected"}]}}`+"\n")
	s.play(sample{Event: "Stop"})
	if underway := s.view().Underway; len(underway) != 1 || underway[0].Command.Line != "serve" {
		t.Errorf("under way are %+v", underway)
	}
}

func TestGeminisTranscriptTellsOfEscInItsOwnTurnOnly(t *testing.T) {
	const cancelled = `{"id":"1","type":"info","content":"Request cancelled."}` + "\n"
	s := newScene(t, gemini())
	message := sample{Event: "BeforeAgent", Prompt: "Tidy up", Transcript: filepath.Join(t.TempDir(), "session.jsonl")}
	s.play(message)
	s.play(sample{Event: "AfterAgent"})
	writeFile(t, message.Transcript, cancelled)
	s.play(message)
	s.poll()
	if view := s.view(); !view.Running {
		t.Errorf("the Esc of the last turn has ended this one: %+v", view.Ending)
	}
	hook := s.send(commandPayload(agent.Gemini, s.workspace, "wipe", false))
	writeFile(t, message.Transcript, cancelled+cancelled)
	s.poll()
	s.wantVerdict(hook, Deny)
}

func TestASessionThatIsOverIsForgottenAndCostsNoMoreLooks(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		s := claudeInTerminal(t)
		s.play(sample{Event: "SessionEnd"})
		time.Sleep(rememberedFor + time.Second)
		wait := s.poll()
		if _, _, gone := s.takeNews(); wait != 0 || !slices.Equal(gone, []string{sessionID}) {
			t.Errorf("the next look is in %v, and %q are forgotten", wait, gone)
		}
	})
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	must(t, os.WriteFile(path, []byte(content), 0o600))
}

func TestACommandThatWasAcceptedUnseenSaysHowLongItRan(t *testing.T) {
	s := claudeInTerminal(t)
	s.play(bash("PreToolUse", "wipe"))
	s.Held(s.prompt(), "It wipes.")
	after := bash("PostToolUse", "wipe")
	after.Milliseconds = 90_000
	s.play(after)
	step := s.finished[len(s.finished)-1]
	if step.Took != 90*time.Second || time.Since(step.Started) < step.Took {
		t.Errorf("the step is %+v", step)
	}
}
