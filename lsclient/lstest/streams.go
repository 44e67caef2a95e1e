package lstest

import (
	"context"
	"errors"
	"maps"
	"slices"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/proto"

	"yesman/lsclient/lspb"
)

const noStep = -1

var errCut = errors.New("stream cut")

// subscriber gathers what has changed since its last frame.
type subscriber struct {
	conversation string // "" for the stream of summaries
	summaries    map[string]bool
	steps        map[int]bool
	changed      chan struct{}
}

func (s *Server) publish(id string, index int) {
	for sub := range s.subscribers {
		switch {
		case sub.conversation == "":
			sub.summaries[id] = true
		case sub.conversation == id && index != noStep:
			sub.steps[index] = true
		default:
			continue
		}
		select {
		case sub.changed <- struct{}{}:
		default:
		}
	}
}

func (s *Server) isFollowed(id string) bool {
	for sub := range s.subscribers {
		if sub.conversation == id {
			return true
		}
	}
	return false
}

// stream sends a first frame, then one for each change. frame runs under the lock.
func stream[Frame any](ctx context.Context, s *Server, id string, out *connect.ServerStream[Frame], frame func(sub *subscriber, first bool) *Frame) error {
	sub := &subscriber{conversation: id, summaries: map[string]bool{}, steps: map[int]bool{}, changed: make(chan struct{}, 1)}
	s.mu.Lock()
	s.subscribers[sub] = true
	cut := s.faultsChanged
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.subscribers, sub)
	}()
	for first := true; ; first = false {
		s.mu.Lock()
		next := frame(sub, first)
		clear(sub.summaries)
		clear(sub.steps)
		s.mu.Unlock()
		if err := out.Send(next); err != nil {
			return err
		}
		select {
		case <-sub.changed:
		case <-cut:
			return errCut
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (s *Server) streamSummaries(ctx context.Context, _ *lspb.JetboxSubscribeToSummariesRequest, out *connect.ServerStream[lspb.JetboxSubscribeToSummariesResponse]) error {
	return stream(ctx, s, "", out, func(sub *subscriber, first bool) *lspb.JetboxSubscribeToSummariesResponse {
		updates := map[string]*lspb.CascadeTrajectorySummary{}
		if first {
			updates = s.allSummaries()
		}
		for id := range sub.summaries {
			updates[id] = s.summarize(s.conversations[id])
		}
		if s.faults.SparseFrames {
			for id, whole := range updates {
				updates[id] = &lspb.CascadeTrajectorySummary{LastModifiedTime: whole.GetLastModifiedTime(), WaitingSteps: whole.GetWaitingSteps()}
			}
		}
		return &lspb.JetboxSubscribeToSummariesResponse{Updates: updates}
	})
}

func (s *Server) streamState(ctx context.Context, request *lspb.StreamAgentStateUpdatesRequest, out *connect.ServerStream[lspb.StreamAgentStateUpdatesResponse]) error {
	s.mu.Lock()
	c := s.conversations[request.GetConversationId()]
	s.mu.Unlock()
	if c == nil {
		return errors.New("trajectory not found")
	}
	return stream(ctx, s, request.GetConversationId(), out, func(sub *subscriber, first bool) *lspb.StreamAgentStateUpdatesResponse {
		for index := int(request.GetInitialStepsPageBounds().GetStartIndex()); first && index < len(c.steps); index++ {
			sub.steps[index] = true
		}
		update := &lspb.StepsUpdate{}
		for _, index := range slices.Sorted(maps.Keys(sub.steps)) {
			if index < len(c.steps) {
				step := proto.CloneOf(c.steps[index])
				step.Metadata.ToolCall = nil
				update.Indices, update.Steps = append(update.Indices, uint32(index)), append(update.Steps, step)
			}
		}
		return &lspb.StreamAgentStateUpdatesResponse{Update: &lspb.AgentStateUpdate{
			MainTrajectoryUpdate: &lspb.TrajectoryUpdate{StepsUpdate: update},
		}}
	})
}
