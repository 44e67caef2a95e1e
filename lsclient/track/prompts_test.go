package track_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

func TestTheAdviceIsTheAskRule(t *testing.T) {
	inWorld(t, func(w *world) {
		advice := w.Identity().UnaskedAdvice
		w.check(strings.Contains(advice, "command(*)") && strings.Contains(advice, "Settings > General > Global Permissions"), "it is %q", advice)
		w.check(!strings.Contains(advice, "Request Review") && !strings.Contains(advice, "Auto Execution"), "it is %q", advice)
	})
}

func TestOnlyARuleThatSinglesSomethingOutIsThePersons(t *testing.T) {
	inWorld(t, func(w *world) {
		s := w.serve(sim.Faults{})
		for rule, want := range map[string]agent.Trigger{
			"command(*)": agent.ByDefault, "write_file(/)": agent.ByDefault, "read_file(*)": agent.ByDefault,
			"command(helm)": agent.ByAskRule, "command(helm *)": agent.ByAskRule, "write_file(/etc)": agent.ByAskRule,
			"unsandboxed(*)": agent.ByAskRule, "mcp(*)": agent.ByAskRule,
		} {
			index := s.Append("a", sim.AskedByRule(command("helm list"), rule))
			w.wait(time.Second)
			got := w.expectPrompts("helm list")[0].Trigger
			w.check(got == want, "%s gave the trigger %d", rule, got)
			s.AcceptInIDE("a", index)
		}
	})
}

func TestEveryPermissionCanBeSettledByThePerson(t *testing.T) {
	for _, action := range []string{"read_url", "execute_url", "download_url", "custom", "escalate_admin", "newer_than_this"} {
		t.Run(action, func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.serve(sim.Faults{}, sim.Permission(action, "first"), sim.Permission(action, "second"))
				for i, p := range w.view().Prompts {
					known := action == "read_url" || action == "execute_url"
					w.check(p.Answerable && p.CarriesReason && known == (p.Kind != agent.KindOther), "the prompt is %+v", p)
					w.check(known || strings.Contains(p.Text, action), "%q does not name its action", p.Text)
					err := w.Answer(w.Context(), p, agent.Answer{Accept: i == 0, Reason: "No"}, open)
					w.check(err == nil, "the answer gave %v", err)
				}
				w.expectAnswers(s, "first", "second")
				answers := s.Answers(0, 0)
				w.check(answers[0].Accept && !answers[1].Accept && answers[1].Reason == "No", "the answers are %+v", answers)
			})
		})
	}
}

func TestAStandingGrantCanOnlyBeRejected(t *testing.T) {
	for name, step := range map[string]*lspb.Step{
		"ask_permission": sim.Grant("command", "git"), "a command with no line": sim.Permission("command", "git"),
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.serve(sim.Faults{}, step)
				p := w.view().Prompts[0]
				w.check(p.Grant && p.RejectOnly && p.CarriesReason && !p.Answerable, "the prompt is %+v", p)
				p.Answerable = true // What a caller claims must not count.
				w.expectError(w.Answer(w.Context(), p, accept, open), "only in Antigravity")
				w.expectAnswers(s)
				err := w.Answer(w.Context(), p, agent.Answer{Reason: "Ask each time"}, open)
				w.check(err == nil && s.Answers(0, 0)[0].Reason == "Ask each time", "the rejection gave %v", err)
			})
		})
	}
}

func (w *world) lapses() map[string]agent.Lapse {
	all := map[string]agent.Lapse{}
	for _, update := range w.history() {
		maps.Copy(all, update.Lapsed)
	}
	return all
}

func TestASubagentsPromptTimesOut(t *testing.T) {
	for _, timeout := range []sim.Timeout{sim.TimeoutAsError, sim.TimeoutAsFlag} {
		t.Run(string(timeout), func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.start(sim.App, sim.Faults{SubagentTimeout: timeout})
				s.Put(sim.Conversation{ID: "a", Parent: "top"})
				s.Append("a", sim.App.Run(sim.Run{Line: "git push --force"}))
				asked := time.Now()
				w.wait(soon)
				p := w.expectPrompts("git push --force")[0]
				w.check(p.Deadline.Equal(asked.Add(time.Minute)), "the deadline is %v after it asked", p.Deadline.Sub(asked))
				w.wait(time.Minute)
				w.expectPrompts()
				w.check(maps.Equal(w.lapses(), map[string]agent.Lapse{p.Key: agent.TimedOut}), "the lapses are %v", w.lapses())
				w.check(w.finished()[0].Command.Line == "", "it ran: %+v", w.finished())
			})
		})
	}
}

func TestAPromptLapsesOnlyIfNobodyAnswered(t *testing.T) {
	inEachGeneration(t, func(w *world, g sim.Generation, s *server) {
		s.Append("a", g.Command("in the IDE", ""), g.Command("rejected", ""), g.Command("left", ""))
		w.wait(time.Second)
		prompts := w.expectPrompts("in the IDE", "rejected", "left")
		w.check(prompts[0].Deadline.IsZero(), "only a subagent's prompt has a deadline")
		s.AcceptInIDE("a", prompts[0].Index)
		w.check(w.Answer(w.Context(), prompts[1], agent.Answer{}, open) == nil, "the rejection failed")
		s.End("a", sim.Cancelled)
		w.ending()
		w.check(maps.Equal(w.lapses(), map[string]agent.Lapse{prompts[2].Key: agent.Withdrawn}), "the lapses are %v", w.lapses())
	})
}

func TestALargeEditKeepsItsCounts(t *testing.T) {
	inWorld(t, func(w *world) {
		w.serve(sim.Faults{}, sim.Edit(project+"/big.txt", "old\n", strings.Repeat("new\n", 3000)))
		diff := w.view().Prompts[0].Diff
		counts := map[agent.Change]int{}
		for _, line := range diff {
			counts[line.Change]++
			counts[agent.Added] += line.Added
			counts[agent.Removed] += line.Removed
		}
		w.check(counts[agent.Added] == 3000 && counts[agent.Removed] == 1 && len(diff) <= agent.MaxDiffLines+1, "the counts are %v", counts)
	})
}

func TestTheScratchFolderIsTemporary(t *testing.T) {
	for generation, folder := range map[sim.Generation]string{
		sim.App: "antigravity", sim.Hub: "antigravity", sim.LaterIDE: "antigravity-ide", sim.Terminal: "antigravity-cli",
	} {
		t.Run(fmt.Sprint(generation), func(t *testing.T) {
			inWorld(t, func(w *world) {
				s := w.machine.Start(sim.Options{Generation: generation, Home: "/home/dev"})
				s.Put(sim.Conversation{ID: "a", Parent: "../../.."})
				w.wait(soon)
				want := []string{"/home/dev/.gemini/" + folder + "/brain/a/scratch"}
				w.check(slices.Equal(w.view().Temp, want), "the temp folders are %q", w.view().Temp)
			})
		})
	}
}
