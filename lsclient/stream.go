package lsclient

import (
	"context"
	"crypto/rand"
	"slices"
	"time"

	"google.golang.org/grpc"

	"yesman/lsclient/lspb"
)

const (
	firstReconnect = 100 * time.Millisecond
	lastReconnect  = 30 * time.Second
	// A stream that lasted steadyAfter worked, and its back-off starts over.
	steadyAfter = 5 * time.Second
)

type openFunc[Frame any] func(context.Context, lspb.LanguageServerServiceClient) (grpc.ServerStreamingClient[Frame], error)

// receive opens a stream and hands on its frames until it ends or each returns false.
func receive[Frame any](ctx context.Context, s *Server, open openFunc[Frame], each func(*Frame) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := open(ctx, s.link.Load().streamClient())
	for err == nil {
		var frame *Frame
		if frame, err = stream.Recv(); err == nil && !each(frame) {
			return nil
		}
	}
	return classify(err, s.token)
}

// keepReceiving reopens a stream with back-off until ctx ends. A stream only
// makes answers come sooner, so one that is missing, refused or cut is no problem.
func keepReceiving[Frame any](ctx context.Context, s *Server, faults *faultLog, open openFunc[Frame], each func(*Frame)) {
	for delay := firstReconnect; ; delay = min(2*delay, lastReconnect) {
		opened := time.Now()
		err := receive(ctx, s, open, func(frame *Frame) bool {
			faults.note("", nil)
			each(frame)
			return true
		})
		if ctx.Err() != nil {
			return
		}
		faults.note("", err)
		if time.Since(opened) >= steadyAfter {
			delay = firstReconnect
		}
		if !sleep(ctx, delay) {
			return
		}
	}
}

func openSummaries(ctx context.Context, client lspb.LanguageServerServiceClient) (grpc.ServerStreamingClient[lspb.JetboxSubscribeToSummariesResponse], error) {
	return client.JetboxSubscribeToSummaries(ctx, &lspb.JetboxSubscribeToSummariesRequest{})
}

func openState(c Conversation) openFunc[lspb.StreamAgentStateUpdatesResponse] {
	return func(ctx context.Context, client lspb.LanguageServerServiceClient) (grpc.ServerStreamingClient[lspb.StreamAgentStateUpdatesResponse], error) {
		return client.StreamAgentStateUpdates(ctx, &lspb.StreamAgentStateUpdatesRequest{
			ConversationId: c.ID,
			SubscriberId:   "yesman-" + rand.Text(),
			// The opening snapshot of all steps can be megabytes.
			InitialStepsPageBounds: &lspb.Slice{StartIndex: int32(max(c.StepCount-1, 0))},
		})
	}
}

// FollowConversation calls signal with the prompts that a conversation's stream
// newly shows, until ctx ends. They are only hints to read: frames lack the tool call.
func (s *Server) FollowConversation(ctx context.Context, c Conversation, signal func([]*Prompt)) {
	var previous []*Prompt
	keepReceiving(ctx, s, s.stateFaults, openState(c), func(frame *lspb.StreamAgentStateUpdatesResponse) {
		update := frame.GetUpdate().GetMainTrajectoryUpdate()
		prompts := c.promptsIn(update.GetWaitingSteps())
		indices := update.GetStepsUpdate().GetIndices()
		for i, step := range update.GetStepsUpdate().GetSteps() {
			if i < len(indices) && isWaiting(step) {
				prompts = append(prompts, newPrompt(c, int(indices[i]), step))
			}
		}
		if fresh := NewPrompts(previous, prompts); len(fresh) > 0 {
			previous = prompts
			signal(fresh)
		}
	})
}

// NewPrompts returns the prompts that are in now and were not in before.
func NewPrompts(before, now []*Prompt) []*Prompt {
	return slices.DeleteFunc(slices.Clone(now), func(prompt *Prompt) bool {
		return slices.ContainsFunc(before, func(old *Prompt) bool { return old.Key == prompt.Key })
	})
}
