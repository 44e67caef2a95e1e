package sim

import (
	"context"
	"errors"
	"maps"
	"slices"

	"connectrpc.com/connect"
	"google.golang.org/protobuf/encoding/protowire"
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
	muted        bool
}

// Mute makes the open streams fall silent without ending.
func (s *Server) Mute() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for sub := range s.subscribers {
		sub.muted = true
	}
}

func (s *Server) publish(id string, index int) {
	for sub := range s.subscribers {
		switch {
		case sub.muted:
			continue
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
			if c := s.conversations[id]; c != nil {
				updates[id] = s.summarize(c)
			}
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
		bounds, end := request.GetInitialStepsPageBounds(), len(c.steps)
		if bounds != nil && bounds.EndIndexExclusive != nil {
			end = min(end, int(bounds.GetEndIndexExclusive()))
		}
		for index := int(bounds.GetStartIndex()); first && index < end; index++ {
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
		trajectory := &lspb.TrajectoryUpdate{StepsUpdate: update}
		if first && (!isEmpty(request.GetInitialGeneratorMetadatasPageBounds()) || !isEmpty(request.GetInitialExecutorMetadatasPageBounds())) {
			metadata := make([]byte, metadataPerStep*len(c.steps))
			trajectory.ProtoReflect().SetUnknown(protowire.AppendBytes(protowire.AppendTag(nil, 2, protowire.BytesType), metadata))
		}
		return &lspb.StreamAgentStateUpdatesResponse{Update: &lspb.AgentStateUpdate{MainTrajectoryUpdate: trajectory}}
	})
}

// metadataPerStep is what each step adds to a snapshot whose metadata is not bounded.
const metadataPerStep = 1000

// isEmpty is true only of an explicit end of zero. An end that is left out means everything.
func isEmpty(bounds *lspb.Slice) bool {
	return bounds != nil && bounds.EndIndexExclusive != nil && bounds.GetEndIndexExclusive() == 0
}
