package lsclient

import (
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/types/known/timestamppb"

	"yesman/internal/agent"
	"yesman/lsclient/lspb"
	"yesman/lsclient/sim"
)

func TestEveryPartOfAPromptIsInItsKey(t *testing.T) {
	keys := map[string]string{}
	for name, change := range map[string]func(*Summary, *lspb.Step){
		"nothing":      func(*Summary, *lspb.Step) {},
		"conversation": func(c *Summary, _ *lspb.Step) { c.ID = "other" },
		"trajectory":   func(c *Summary, _ *lspb.Step) { c.Trajectory = "other" },
		"time":         func(_ *Summary, s *lspb.Step) { s.Metadata.CreatedAt = timestamppb.Now() },
		"kind":         func(_ *Summary, s *lspb.Step) { s.RequestedInteraction = nil },
		"answers":      func(_ *Summary, s *lspb.Step) { s.CompletedInteractions = []*lspb.CompletedInteraction{{}} },
		"line":         func(_ *Summary, s *lspb.Step) { s.GetRunCommand().ProposedCommandLine = "a && b && c" },
		"part":         func(_ *Summary, s *lspb.Step) { s.GetRequestedInteraction().GetPermission().Resource.Target = "b" },
		"directory":    func(_ *Summary, s *lspb.Step) { s.GetRunCommand().Cwd = "/" },
		"sandbox":      func(_ *Summary, s *lspb.Step) { s.GetRunCommand().SandboxOverride = true },
	} {
		c, step := Summary{ID: "c"}, sim.Chain("/app", "a", "b")
		change(&c, step)
		key := newStep(c, 3, step).Prompt.Key
		if same, taken := keys[key]; taken {
			t.Errorf("changing %s and changing %s give one key", name, same)
		}
		keys[key] = name
	}
}

func TestAGenericStepsCommandComesFromItsToolCall(t *testing.T) {
	step := sim.Permission("command", "make")
	step.Metadata = &lspb.CortexStepMetadata{ToolCall: &lspb.ChatToolCall{
		ArgumentsJson: `{"CommandLine":"cd x && make","Cwd":"d:/work","BypassSandbox":true}`,
	}}
	p := newStep(Summary{}, 0, step).Prompt
	if !slices.Equal(p.Commands, []string{"cd x && make"}) || p.Cwd != `D:\work` || !p.LeavesSandbox {
		t.Errorf("got %+v", p)
	}
}

func TestAnotherToolsCommandLineIsNoCommand(t *testing.T) {
	step := sim.Asking(nil)
	step.Metadata = &lspb.CortexStepMetadata{ToolCall: &lspb.ChatToolCall{Name: "schedule", ArgumentsJson: `{"CommandLine":"ls"}`}}
	if p := newStep(Summary{}, 0, step).Prompt; p.Kind != agent.KindOther || p.Answerable {
		t.Errorf("got %+v", p)
	}
}

func TestEveryAnswerableKindHasItsAnswer(t *testing.T) {
	kinds := (&lspb.RequestedInteraction{}).ProtoReflect().Descriptor().Fields()
	var unanswerable []string
	for i := range kinds.Len() {
		step := sim.Command("ls", "")
		step.GetRequestedInteraction().ProtoReflect().Mutable(kinds.Get(i))
		p := newStep(Summary{}, 0, step).Prompt
		if !p.Answerable {
			unanswerable = append(unanswerable, string(kinds.Get(i).Name()))
			continue
		}
		interaction, err := interactionFor(newStep(Summary{}, 0, step), agent.Answer{Accept: true})
		if err != nil {
			t.Fatal(err)
		}
		answer := interaction.ProtoReflect()
		if got := answer.WhichOneof(answer.Descriptor().Oneofs().Get(0)).Name(); got != kinds.Get(i).Name() {
			t.Errorf("%s is answered as %s", kinds.Get(i).Name(), got)
		}
	}
	if want := []string{"deploy", "send_command_input", "elicitation", "ask_question"}; !slices.Equal(unanswerable, want) {
		t.Errorf("only the IDE answers %q, want %q", unanswerable, want)
	}
}

func TestALongDiffIsCutAndSaysSo(t *testing.T) {
	diff := diffOf(toolCallOf(sim.Edit("/x", "", strings.Repeat("line\r\n", agent.MaxDiffLines+7))))
	if last := diff[len(diff)-1]; len(diff) != agent.MaxDiffLines+1 || diff[0] != (agent.DiffLine{Change: agent.Added, Text: "line"}) || !strings.HasPrefix(last.Text, "7 more") {
		t.Errorf("got %d lines, from %v to %v", len(diff), diff[0], last)
	}
}
