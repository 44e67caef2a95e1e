package sim

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"yesman/lsclient/lspb"
)

const chainSeparator = " && "

// OnAccept has hook called when an accept lets a step run. The step shows as
// running until the hook returns, so the hook can play what a command does.
func (s *Server) OnAccept(hook func(Answer)) {
	s.locked(func() { s.onAccept, s.awaitsHook = hook, true })
}

func (s *Server) handleInteraction(_ context.Context, request *lspb.HandleCascadeUserInteractionRequest) (*lspb.HandleCascadeUserInteractionResponse, error) {
	interaction := request.GetInteraction()
	answer := Answer{
		Conversation: request.GetCascadeId(),
		Index:        int(interaction.GetStepIndex()),
		Accept:       accepts(interaction),
		Reason:       interaction.GetPermission().GetUserDenyInstruction(),
	}
	answer.Interaction, _ = proto.Marshal(interaction)
	s.mu.Lock()
	err, hook := s.take(&answer, interaction), s.onAccept
	if err != nil {
		answer.Refusal = err.Error()
	}
	s.answers = append(s.answers, answer)
	s.announce()
	s.mu.Unlock()
	if answer.Runs && hook != nil {
		hook(answer)
		s.proceed(answer.Conversation, answer.Index)
	}
	return &lspb.HandleCascadeUserInteractionResponse{}, err
}

func (s *Server) take(answer *Answer, interaction *lspb.CascadeUserInteraction) error {
	c := s.conversations[answer.Conversation]
	if c == nil || c.Stale && !s.faults.StaleSaysNotRegistered {
		return errors.New("run state not found")
	}
	since, waits := c.waitingSince[answer.Index]
	if !waits || c.Stale || interaction.GetTrajectoryId() != c.Trajectory || s.faults.NeedSubscription && !s.isFollowed(c.ID) {
		return fmt.Errorf("input not registered for step %d", answer.Index)
	}
	step := c.steps[answer.Index]
	answer.Waited = time.Since(since)
	answer.Text = cmp.Or(step.GetRequestedInteraction().GetPermission().GetResource().GetTarget(), step.GetRunCommand().GetCommandLine())
	var wrongReply error
	answer.Replies, wrongReply = repliesIn(step, interaction.GetAskQuestion())
	err := cmp.Or(checkAnswer(step, interaction), wrongReply)
	if !s.faults.KeepWaiting {
		answer.Runs = s.complete(c, answer.Index, interaction, answer.Accept && err == nil)
	}
	if answer.Runs && !s.awaitsHook {
		s.run(c, answer.Index)
	}
	return err
}

func repliesIn(step *lspb.Step, answer *lspb.AskQuestionInteraction) (replies []string, err error) {
	questions := step.GetRequestedInteraction().GetAskQuestion().GetQuestions()
	if answer == nil || answer.GetCancelled() {
		return nil, nil
	}
	if !slices.EqualFunc(questions, answer.GetResponses(), func(question, response *lspb.AskQuestionEntry) bool {
		return question.GetQuestion() == response.GetQuestion() && (question.GetIsMultiSelect() || len(response.GetSelectedOptionIds()) <= 1)
	}) {
		return nil, errors.New("the responses do not match the questions")
	}
	for i, response := range answer.GetResponses() {
		options := questions[i].GetOptions()
		for _, id := range response.GetSelectedOptionIds() {
			at := slices.IndexFunc(options, func(option *lspb.AskQuestionOption) bool { return option.GetId() == id })
			if at < 0 {
				return nil, fmt.Errorf("there is no option %q", id)
			}
			replies = append(replies, options[at].GetText())
		}
		if response.GetWriteInResponse() != "" {
			replies = append(replies, response.GetWriteInResponse())
		}
	}
	return replies, nil
}

// checkAnswer is stricter than the real server in one way: it also refuses what
// that one would obey to the person's cost, such as a lasting grant.
func checkAnswer(step *lspb.Step, interaction *lspb.CascadeUserInteraction) error {
	asked, _ := chosen(step.GetRequestedInteraction())
	given, body := chosen(interaction)
	asked = cmp.Or(asked, "run_command")
	if given != asked {
		return fmt.Errorf("unexpected user interaction type: not %s", asked)
	}
	scope := cmp.Or(interaction.GetPermission().GetScope(), interaction.GetFilePermission().GetScope())
	run, line := interaction.GetRunCommand(), cmp.Or(step.GetRunCommand().GetProposedCommandLine(), step.GetGeneric().GetArgs()["CommandLine"])
	switch {
	case len(body.GetUnknown()) > 0, len(interaction.ProtoReflect().GetUnknown()) > 0, interaction.GetTimedOut():
		return errors.New("the answer sets a field that widens it")
	case strings.HasSuffix(string(asked), "permission") && accepts(interaction) && scope != lspb.PermissionScope_PERMISSION_SCOPE_ONCE:
		return errors.New("the scope is not ONCE")
	case run.GetConfirm() && (run.GetProposedCommandLine() != line || run.GetSubmittedCommandLine() != line):
		return errors.New("the command line was changed")
	case interaction.GetFilePermission().GetAbsolutePathUri() != step.GetRequestedInteraction().GetFilePermission().GetAbsolutePathUri():
		return errors.New("the path was changed")
	}
	return nil
}

// chosen returns the name and value of the member that a message's only oneof holds.
func chosen(message proto.Message) (protoreflect.Name, protoreflect.Message) {
	reflected := message.ProtoReflect()
	field := reflected.WhichOneof(reflected.Descriptor().Oneofs().Get(0))
	if field == nil {
		return "", nil
	}
	return field.Name(), reflected.Get(field).Message()
}

// accepts reads field 1, which is "confirm" or "allow" in every kind of answer but a question's.
func accepts(interaction *lspb.CascadeUserInteraction) bool {
	if answer := interaction.GetAskQuestion(); answer != nil {
		return !answer.GetCancelled()
	}
	_, body := chosen(interaction)
	return body != nil && body.Get(body.Descriptor().Fields().ByNumber(1)).Bool()
}

// complete ends a step's wait, or moves on to the next part of its chain. It reports whether the step may run.
func (s *Server) complete(c *conversation, index int, response *lspb.CascadeUserInteraction, accepted bool) bool {
	step := proto.CloneOf(c.steps[index])
	step.CompletedInteractions = append(step.CompletedInteractions,
		&lspb.CompletedInteraction{Request: c.steps[index].GetRequestedInteraction(), Response: response})
	resource := step.GetRequestedInteraction().GetPermission().GetResource()
	parts := strings.Split(step.GetRunCommand().GetCommandLine(), chainSeparator)
	switch next := len(step.CompletedInteractions); {
	case !accepted && resource != nil:
		setStatus(step, lspb.CortexStepStatus_CORTEX_STEP_STATUS_ERROR)
		step.Error = &lspb.CortexErrorDetails{ShortError: "permission check failed for " + resource.GetAction() + ": user denied permission"}
	case !accepted:
		step.Status = lspb.CortexStepStatus_CORTEX_STEP_STATUS_CANCELED
	case next < len(parts) && resource != nil && slices.Contains(parts, resource.GetTarget()):
		resource.Target = parts[next]
		setStatus(step, waiting)
	default:
		step.Status = running
	}
	s.store(c, index, step)
	s.touch(c)
	return step.GetStatus() == running
}

// run plays an accepted step.
func (s *Server) run(c *conversation, index int) {
	step := proto.CloneOf(c.steps[index])
	if script := c.scripts[index]; script != nil {
		script.start(step)
	} else {
		step.Status = done
	}
	s.store(c, index, step)
	s.touch(c)
}

// proceed plays a step that has been waiting for a hook, unless it was stopped or reverted meanwhile.
func (s *Server) proceed(id string, index int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.conversations[id]; c != nil && index < len(c.steps) && c.steps[index].GetStatus() == running {
		s.run(c, index)
	}
}
