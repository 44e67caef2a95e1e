package lsclient

import (
	"context"
	"errors"
	"fmt"
	"net/http/httptrace"
	"slices"
	"strings"

	"google.golang.org/protobuf/reflect/protoreflect"

	"yesman/internal/agent"
	"yesman/lsclient/lspb"
)

// Answer answers a waiting step just read from this server, and calls sent when
// the request has left. The request names only the step's index, so it must never
// be repeated without reading that step again.
func (s *Server) Answer(ctx context.Context, step Step, answer agent.Answer, sent func()) error {
	interaction, err := interactionFor(step, answer)
	if err != nil {
		return err
	}
	return s.call(reportingSent(ctx, sent), func(ctx context.Context, l *link) error {
		_, err := l.client().HandleCascadeUserInteraction(ctx, &lspb.HandleCascadeUserInteractionRequest{
			CascadeId: step.Prompt.Conversation, Interaction: interaction,
		})
		return err
	})
}

func reportingSent(ctx context.Context, sent func()) context.Context {
	return httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { sent() }})
}

// interactionFor answers in the kind that was asked; any other makes the agent's
// command fail. A wider scope than once would store a grant, and later commands
// would bypass the guard.
func interactionFor(step Step, answer agent.Answer) (*lspb.CascadeUserInteraction, error) {
	request := step.request
	switch p := step.Prompt; {
	case p.RejectOnly && answer.Accept:
		return nil, errors.New("a standing permission can be given only in Antigravity")
	case !p.Answerable && !p.RejectOnly && len(p.Questions) == 0:
		return nil, errors.New("this prompt can be answered only in Antigravity")
	}
	scope, reason := lspb.PermissionScope_PERMISSION_SCOPE_UNSPECIFIED, answer.Reason
	if answer.Accept {
		scope = lspb.PermissionScope_PERMISSION_SCOPE_ONCE
		reason = ""
	}
	var body protoreflect.ProtoMessage
	switch request.asked {
	case askedPermission:
		body = &lspb.PermissionInteraction{Allow: answer.Accept, Scope: scope, UserDenyInstruction: reason}
	case askedFilePermission:
		body = &lspb.FilePermissionInteraction{Allow: answer.Accept, Scope: scope, AbsolutePathUri: request.fileURI}
	case askedRunCommand:
		line := step.Prompt.Commands[0]
		body = &lspb.CascadeRunCommandInteraction{Confirm: answer.Accept, ProposedCommandLine: line, SubmittedCommandLine: line}
	case askedQuestion:
		responses, err := responsesTo(request.questions, answer)
		if err != nil {
			return nil, err
		}
		body = &lspb.AskQuestionInteraction{Responses: responses, Cancelled: !answer.Accept}
	default:
		body = &lspb.Confirm{Confirm: answer.Accept}
	}
	interaction := &lspb.CascadeUserInteraction{TrajectoryId: request.trajectory, StepIndex: uint32(step.Index)}
	message := interaction.ProtoReflect()
	message.Set(message.Descriptor().Fields().ByName(request.asked), protoreflect.ValueOfMessage(body.ProtoReflect()))
	return interaction, nil
}

func responsesTo(questions []*lspb.AskQuestionEntry, answer agent.Answer) (responses []*lspb.AskQuestionEntry, err error) {
	if !answer.Accept {
		return nil, nil
	}
	if len(answer.Replies) != len(questions) {
		return nil, fmt.Errorf("it needs one reply for each of its questions: it has %d, and %d came", len(questions), len(answer.Replies))
	}
	for i, question := range questions {
		reply, options := answer.Replies[i], question.GetOptions()
		chosen := slices.Compact(slices.Sorted(slices.Values(reply.Options)))
		response := &lspb.AskQuestionEntry{Question: question.GetQuestion(), WriteInResponse: reply.Text}
		switch {
		case len(chosen) == 0 && strings.TrimSpace(reply.Text) == "":
			return nil, fmt.Errorf("question %d needs an option or a text", i+1)
		case len(chosen) > 1 && !question.GetIsMultiSelect():
			return nil, fmt.Errorf("question %d takes only one option", i+1)
		}
		for _, number := range chosen {
			if number < 1 || number > len(options) {
				return nil, fmt.Errorf("question %d has %d options, so there is no option %d", i+1, len(options), number)
			}
			response.SelectedOptionIds = append(response.SelectedOptionIds, options[number-1].GetId())
		}
		responses = append(responses, response)
	}
	return responses, nil
}
