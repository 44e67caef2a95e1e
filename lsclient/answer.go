package lsclient

import (
	"context"
	"errors"
	"net/http/httptrace"

	"google.golang.org/protobuf/reflect/protoreflect"

	"yesman/lsclient/lspb"
)

// Answer is an accept or a rejection, for this once.
type Answer struct {
	Accept bool
	Reason string // of a rejection; see [Prompt.CarriesReason]
}

// Answer answers a prompt just read from this server, and calls sent when the
// request has left. The request names only a step's index, so it must never be
// repeated without reading that step again.
func (s *Server) Answer(ctx context.Context, prompt *Prompt, answer Answer, sent func()) error {
	if !prompt.Answerable() {
		return errors.New("this prompt can be answered only in Antigravity")
	}
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{WroteRequest: func(httptrace.WroteRequestInfo) { sent() }})
	return s.call(ctx, func(ctx context.Context, l *link) error {
		_, err := l.client().HandleCascadeUserInteraction(ctx, &lspb.HandleCascadeUserInteractionRequest{
			CascadeId:   prompt.conversationID,
			Interaction: interactionFor(prompt, answer),
		})
		return err
	})
}

// interactionFor answers in the kind that was asked; any other makes the agent's
// command fail. A wider scope than once would store a grant, and later commands
// would bypass the guard.
func interactionFor(prompt *Prompt, answer Answer) *lspb.CascadeUserInteraction {
	interaction := &lspb.CascadeUserInteraction{TrajectoryId: prompt.trajectoryID, StepIndex: uint32(prompt.Index)}
	scope, reason := lspb.PermissionScope_PERMISSION_SCOPE_UNSPECIFIED, answer.Reason
	if answer.Accept {
		scope, reason = lspb.PermissionScope_PERMISSION_SCOPE_ONCE, ""
	}
	var body protoreflect.ProtoMessage
	switch prompt.asked {
	case askedPermission:
		body = &lspb.PermissionInteraction{Allow: answer.Accept, Scope: scope, UserDenyInstruction: reason}
	case askedFilePermission:
		body = &lspb.FilePermissionInteraction{Allow: answer.Accept, Scope: scope, AbsolutePathUri: prompt.fileURI}
	case askedRunCommand:
		line := prompt.Commands[0]
		body = &lspb.CascadeRunCommandInteraction{Confirm: answer.Accept, ProposedCommandLine: line, SubmittedCommandLine: line}
	default:
		body = &lspb.Confirm{Confirm: answer.Accept}
	}
	message := interaction.ProtoReflect()
	message.Set(message.Descriptor().Fields().ByName(prompt.asked), protoreflect.ValueOfMessage(body.ProtoReflect()))
	return interaction
}
