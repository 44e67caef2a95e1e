package watcher_test

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"yesman/internal/api"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
	"yesman/lsclient/sim/recorded"
)

func TestEachGenerationIsServedOverEachTransport(t *testing.T) {
	for name, generation := range map[string]sim.Generation{"app": sim.App, "later": sim.LaterIDE, "early": sim.EarlyIDE} {
		for transport, faults := range map[string]sim.Faults{
			"gRPC over TLS": {}, "Connect over TLS": {NoGRPC: true}, "Connect over plain HTTP": {NoTLS: true},
		} {
			t.Run(name+" "+transport, func(t *testing.T) {
				inWorld(t, "", func(w *world) {
					w.wait(time.Millisecond)
					w.expectState(api.NoAntigravity)
					s := w.start(sim.Options{Generation: generation, Folders: []string{projectA}})
					s.SetFaults(faults)
					s.Put(in("a", projectA))
					s.Append("a", generation.Command("waited already", projectA))
					w.wait(soon)
					s.Append("a", generation.Command("a | b && c", projectA))
					w.wait(0) // A stream signals it, so the clock need not move.
					w.expectAnswers(s, "waited already", "a | b && c")
					w.expectOutcomes(history.Accepted, history.Accepted)
					w.expectState(api.On)
					w.check(strings.Contains(w.logged(), transport), "the log does not name the transport")
				})
			})
		}
	}
}

func TestOnePollAnswersEveryConversationOnce(t *testing.T) {
	inWorld(t, "", func(w *world) {
		faults := sim.NoStreams()
		faults.HideWaiting = true
		s := w.serve(faults)
		s.Put(sim.Conversation{ID: "sub", Parent: "a"})
		s.Append("a", command("first"), command("second"))
		s.Append("b", command("third"))
		s.Append("sub", command("fourth"))
		w.wait(500 * time.Millisecond)
		w.expectAnswers(s, "first", "second", "third", "fourth")
		w.wait(long)
		w.expectAnswers(s, "first", "second", "third", "fourth")
		workspaces := w.Status().Workspaces
		w.check(workspaces[0].Accepted == 3 && workspaces[1].LastAccepted == "third", "the counts are %+v", workspaces)
	})
}

func TestWeaklyAttestedCommandsAreAccepted(t *testing.T) {
	unasked := command("no interaction")
	unasked.RequestedInteraction = nil
	generic := sim.Permission("command", "generic")
	generic.Step = &lspb.Step_Generic{Generic: &lspb.CortexStepGeneric{Args: map[string]string{"CommandLine": "generic"}}}
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		s.Append("a", unasked, generic, sim.Permission("unsandboxed", "outside"))
		w.wait(soon)
		w.expectAnswers(s, "no interaction", "generic", "outside")
		w.check(w.eventsOf(history.Accepted)[2].LeavesSandbox, "leaving the sandbox is not reported")
	})
}

func TestWhatIsNotAWaitingCommandIsNeverAnswered(t *testing.T) {
	newKind := command("asked in a new way")
	newKind.RequestedInteraction = &lspb.RequestedInteraction{}
	newKind.RequestedInteraction.ProtoReflect().SetUnknown(protowire.AppendBytes(protowire.AppendTag(nil, 99, protowire.BytesType), nil))
	deploy := sim.Asking(&lspb.RequestedInteraction{Interaction: &lspb.RequestedInteraction_Deploy{Deploy: &lspb.EmptySpec{}}})
	inWorld(t, "guard.enabled = false", func(w *world) {
		s := w.serve(sim.Faults{})
		s.Append("a", sim.Done(command("done")), command(" \n"), sim.Question("Which?"), newKind, deploy,
			sim.Permission("read_url", "https://example.com"), sim.Permission("teleport", "ls"))
		w.wait(long)
		w.expectAnswers(s)
		w.expectPending(policy.RuleEmptyCommand, policy.RuleIDEOnly, policy.RuleIDEOnly, policy.RuleIDEOnly, policy.RuleNotACommand, policy.RuleNotACommand)
		w.check(len(w.interruptions()) == 6, "want one signal each, got %+v", w.interruptions())
	})
}

func TestIdleConversationsAreLeftAlone(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.start(sim.Options{})
		for id := range strings.FieldsSeq("1 2 3 4 5 6") {
			s.Put(sim.Conversation{ID: id, Idle: true, Age: time.Hour, Folders: []string{projectA}})
		}
		w.wait(time.Minute)
		calls := s.Calls()
		w.check(calls[sim.Steps]+calls[sim.StateStream] == 0, "idle conversations were loaded: %v", calls)

		s.Put(idle(in("3", projectA)))
		s.Append("3", command("waits though idle"))
		w.wait(time.Second)
		w.expectAnswers(s, "waits though idle")
	})
}

func TestABusyStreamIsNoStormOfReads(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		s.Put(idle(in("b", projectB)))
		s.Append("a", command(destructive))
		before := s.Calls()[sim.Steps]
		for range 1000 {
			s.Append("a", sim.Thoughts(1)...)
			w.wait(2 * time.Millisecond)
		}
		reads := s.Calls()[sim.Steps] - before
		w.check(reads <= 20, "%d reads for 1000 updates in two seconds", reads)
		s.Append("a", command("at once"))
		w.wait(0)
		w.expectAnswers(s, "at once")
	})
}

func TestRecordedSteps(t *testing.T) {
	want := recorded.Step("steps/run_command_done").GetCompletedInteractions()[0].GetResponse()
	want.GetPermission().Scope = lspb.PermissionScope_PERMISSION_SCOPE_ONCE
	steps := append(sim.Thoughts(int(want.GetStepIndex())), recorded.Step("steps/run_command_waiting"))
	for _, name := range recorded.Names() {
		if name != "steps/run_command_waiting" && strings.HasPrefix(name, "steps/") {
			steps = append(steps, recorded.Step(name))
		}
	}
	inWorld(t, "", func(w *world) {
		s := w.start(sim.Options{})
		s.Put(sim.Conversation{ID: "recorded", Trajectory: want.GetTrajectoryId()})
		s.Append("recorded", steps...)
		w.wait(long)
		w.expectAnswers(s, "pwd")
		var got lspb.CascadeUserInteraction
		err := proto.Unmarshal(s.Answers(0, 0)[0].Interaction, &got)
		w.check(err == nil && proto.Equal(&got, want), "the answer is %v, want %v", &got, want)
		question := w.expectPending(policy.RuleIDEOnly)[0]
		w.check(strings.HasPrefix(question.Text, "What type of project"), "the question reads %q", question.Text)
	})
}

func TestClassesOfPrompt(t *testing.T) {
	mcp := sim.Asking(&lspb.RequestedInteraction{Interaction: &lspb.RequestedInteraction_Mcp{Mcp: &lspb.EmptySpec{}}})
	click := sim.Asking(&lspb.RequestedInteraction{Interaction: &lspb.RequestedInteraction_ClickBrowserPixel{ClickBrowserPixel: &lspb.EmptySpec{}}})
	fetch := sim.Asking(&lspb.RequestedInteraction{Interaction: &lspb.RequestedInteraction_ReadUrlContent{ReadUrlContent: &lspb.EmptySpec{}}})
	fetch.Step = &lspb.Step_ReadUrlContent{ReadUrlContent: &lspb.CortexStepReadUrlContent{Url: "https://docs.python.org/3/"}}
	forced := sim.Permission("mcp", "github/create_issue")
	forced.GetRequestedInteraction().GetPermission().TriggerSource = &lspb.PermissionInteractionSpec_TriggerSource{
		Type: lspb.PermissionInteractionSpec_TriggerSource_TYPE_FORCE_ASK_HOOK,
	}
	for name, c := range map[string]struct {
		accept string
		step   *lspb.Step
		held   guard.Rule
	}{
		"read":              {"file_reads = true", sim.Read("/usr/include/stdio.h"), ""},
		"read of a key":     {"file_reads = true", sim.Read(home + "/.ssh/id_rsa"), guard.ReadCredentials},
		"edit":              {"file_edits = true", sim.Edit(projectA+"/x.go", "a", "b"), ""},
		"edit is no read":   {"file_reads = true", sim.Edit(projectA+"/x.go", "a", "b"), policy.RuleNotACommand},
		"edit outside":      {"file_edits = true", sim.Permission("write_file", home+"/.bashrc"), guard.EditOutside},
		"edit of settings":  {"file_edits = true", sim.Edit(home+"/.config/yesman/config.toml", "a", "b"), guard.Self},
		"any URL":           {"urls = true", fetch, ""},
		"listed host":       {`url_hosts = ["*.python.org"]`, fetch, ""},
		"other host":        {`url_hosts = ["python.org.example"]`, fetch, policy.RuleNotACommand},
		"key by a file URL": {"urls = true", sim.Permission("read_url", "file://"+home+"/.ssh/id_rsa"), guard.ReadCredentials},
		"browser":           {"browser = true", click, ""},
		"MCP":               {"mcp = true", mcp, ""},
		"MCP by a hook":     {"mcp = true", forced, guard.IDEForced},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, "", func(w *world) {
				s := w.serve(sim.Faults{})
				s.Append("a", c.step)
				w.wait(soon)
				if c.held == guard.IDEForced {
					w.expectPending(policy.RuleNotACommand)
				} else { // A danger is named whether its class is on or not.
					w.expectPending(cmp.Or(c.held, policy.RuleNotACommand))
				}
				w.configure("[accept]\n" + c.accept)
				w.wait(soon)
				if c.held != "" {
					w.expectPending(c.held)
					w.expectAnswers(s)
					return
				}
				w.expectPending()
				answers := s.Answers(0, 0)
				w.check(len(answers) == 1 && answers[0].Accept && answers[0].Refusal == "", "the answers are %+v", answers)
			})
		})
	}
}

func TestNothingIsAnsweredUntilTheSettingsAreGood(t *testing.T) {
	inWorld(t, "start = maybe", func(w *world) {
		s := w.serve(sim.Faults{})
		s.Append("a", command("ls"))
		w.wait(long)
		w.expectAnswers(s)
		w.expectState(api.Error)

		w.configure(`guard.hold = ["make*"]`)
		w.configure("start = maybe")
		s.Append("a", command("make"))
		w.wait(soon)
		w.expectAnswers(s, "ls")
		w.expectPending(guard.UserHold)
		problems := w.Status().Problems
		w.check(len(problems) == 1 && w.Status().Blocking == 0, "the problems are %+v", problems)
	})
}

func TestAStepThatStillShowsWaitingIsNotAnsweredAgain(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{KeepWaiting: true})
		s.Append("a", command("ls"))
		w.wait(soon)
		w.expectOutcomes(history.Accepted)
		w.wait(long)
		w.expectPending(policy.RuleRefused)
		w.expectAnswers(s, "ls")
	})
}
