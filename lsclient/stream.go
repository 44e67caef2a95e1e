package lsclient

import (
	"context"
	"crypto/rand"
	"time"

	"google.golang.org/grpc"

	"yesman/lsclient/lspb"
)

const (
	firstReconnect = 100 * time.Millisecond
	lastReconnect  = 30 * time.Second
	// A stream that lasted steadyAfter worked, and its back-off starts over.
	steadyAfter = 5 * time.Second
	// snapshotLength bounds the steps in the first frame of a conversation's stream.
	snapshotLength = 20
)

type openFunc[Frame any] func(context.Context, lspb.LanguageServerServiceClient) (grpc.ServerStreamingClient[Frame], error)

// receive opens a stream and hands on its frames until it ends or each returns false.
func receive[Frame any](ctx context.Context, s *Server, open openFunc[Frame], each func(*Frame) bool) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := open(ctx, s.link.Load().streamClient())
	for err == nil {
		var frame *Frame
		frame, err = stream.Recv()
		if err == nil && !each(frame) {
			return nil
		}
	}
	return classify(err, s.token)
}

// keepReceiving reopens a stream with back-off until ctx ends. A stream only
// makes answers come sooner, so one that is missing, refused or cut is no problem.
func keepReceiving[Frame any](ctx context.Context, s *Server, faults *faultLog, subject string, open openFunc[Frame], each func(*Frame), ended func()) {
	defer faults.forget(subject)
	for delay := firstReconnect; ; delay = min(2*delay, lastReconnect) {
		opened := time.Now()
		err := receive(ctx, s, open, func(frame *Frame) bool {
			faults.note(subject, nil)
			each(frame)
			return true
		})
		ended()
		if ctx.Err() != nil {
			return
		}
		faults.note(subject, err)
		if time.Since(opened) >= steadyAfter {
			delay = firstReconnect
		}
		if !Sleep(ctx, delay) {
			return
		}
	}
}

func openSummaries(ctx context.Context, client lspb.LanguageServerServiceClient) (grpc.ServerStreamingClient[lspb.JetboxSubscribeToSummariesResponse], error) {
	return client.JetboxSubscribeToSummaries(ctx, &lspb.JetboxSubscribeToSummariesRequest{})
}

func openState(current func() Summary) openFunc[lspb.StreamAgentStateUpdatesResponse] {
	return func(ctx context.Context, client lspb.LanguageServerServiceClient) (grpc.ServerStreamingClient[lspb.StreamAgentStateUpdatesResponse], error) {
		c := current()
		from := int32(max(c.StepCount-1, 0))
		return client.StreamAgentStateUpdates(ctx, &lspb.StreamAgentStateUpdatesRequest{
			ConversationId: c.ID,
			SubscriberId:   "yesman-" + rand.Text(),
			// The opening snapshot can be megabytes, of steps and of metadata.
			InitialStepsPageBounds:              &lspb.Slice{StartIndex: from, EndIndexExclusive: new(from + snapshotLength)},
			InitialGeneratorMetadatasPageBounds: &lspb.Slice{EndIndexExclusive: new(int32(0))},
			InitialExecutorMetadatasPageBounds:  &lspb.Slice{EndIndexExclusive: new(int32(0))},
		})
	}
}

// StreamSteps calls changed with the steps in each frame of a conversation's stream,
// and ended each time that the stream breaks off, until ctx ends. The steps are
// only hints to read, since frames lack the tool call. current gives its latest summary.
func (s *Server) StreamSteps(ctx context.Context, current func() Summary, changed func([]Step), ended func()) {
	keepReceiving(ctx, s, s.stateFaults, current().ID, openState(current), func(frame *lspb.StreamAgentStateUpdatesResponse) {
		summary, update := current(), frame.GetUpdate().GetMainTrajectoryUpdate()
		steps := summary.waitingAmong(update.GetWaitingSteps())
		indices := update.GetStepsUpdate().GetIndices()
		for i, raw := range update.GetStepsUpdate().GetSteps() {
			if i < len(indices) {
				steps = append(steps, newStep(summary, int(indices[i]), raw))
			}
		}
		changed(steps)
	}, ended)
}
