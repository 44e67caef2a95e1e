package lsclient

import (
	"context"
	"log/slog"
	"net/netip"
	"time"
)

const streamTrial = time.Second

// StreamState is how a trial of a stream went.
type StreamState string

// The states of a stream.
const (
	StreamWorks   StreamState = "works"
	StreamMissing StreamState = "missing"
	StreamSilent  StreamState = "silent or cut"
	StreamRefused StreamState = "refused"
	StreamUntried StreamState = "not tried, as no conversation is running"
)

// Inspection is what works on one server. It holds no token, command or title.
type Inspection struct {
	Addresses []netip.AddrPort
	Err       error // why it cannot be served; the fields below may then be unset

	Transport              Transport
	Address                netip.AddrPort
	Folders                []string
	Conversations, Running int

	SummaryStream, ConversationStream StreamState
}

// Inspect connects to a server and tries what YesMan needs of it. It answers nothing.
func Inspect(ctx context.Context, machine Machine, process Process) Inspection {
	var result Inspection
	result.Addresses, _ = machine.Addresses(ctx, process.PID) // The probe reports its error.
	server, window, err := connectOnce(ctx, machine, process)
	result.Err = err
	if err != nil {
		return result
	}
	found := server.link.Load()
	defer found.close()
	result.Transport = found.transport
	result.Address = found.address
	result.Folders = window.Folders

	summaries, err := server.readSummaries(ctx)
	result.Err = err
	result.Conversations = len(summaries)
	var sample Summary
	for _, encoded := range summaries {
		if conversation, err := decodeSummary(encoded); err == nil && conversation.Running {
			result.Running++
			sample = conversation
		}
	}
	result.SummaryStream = tryStream(ctx, server, openSummaries)
	result.ConversationStream = StreamUntried
	if result.Running > 0 {
		result.ConversationStream = tryStream(ctx, server, openState(func() Summary { return sample }))
		_, result.Err = server.ReadSteps(ctx, sample, max(sample.StepCount-1, 0))
	}
	return result
}

// connectOnce returns a server whose link the caller must close.
func connectOnce(ctx context.Context, machine Machine, process Process) (*Server, Window, error) {
	found, window, err := probe(ctx, machine, process, allTransports())
	server := newServer(process, slog.New(slog.DiscardHandler))
	server.link.Store(found)
	return server, window, err
}

func tryStream[Frame any](ctx context.Context, server *Server, open openFunc[Frame]) StreamState {
	ctx, cancel := context.WithTimeout(ctx, streamTrial)
	defer cancel()
	err := receive(ctx, server, open, func(*Frame) bool { return false })
	if err == nil {
		return StreamWorks
	}
	switch FailureOf(err) {
	case ErrUnsupported:
		return StreamMissing
	case ErrNoReply:
		return StreamSilent
	}
	return StreamRefused
}
