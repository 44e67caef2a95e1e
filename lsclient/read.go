package lsclient

import (
	"context"
	"errors"

	"google.golang.org/protobuf/proto"

	"yesman/lsclient/lspb"
)

// longRead is the number of steps from which a reply is decoded as it arrives.
const longRead = 150

// Reading is a run of steps, in order, up to the end of a conversation.
type Reading struct {
	Steps []Step
	End   int // the index after the last step
	// Unreadable is the last index that had to be skipped, or -1.
	Unreadable int
}

// StopReading says that a conversation is no longer read, so that its last failure is no longer current.
func (s *Server) StopReading(conversation string) { s.readFaults.forget(conversation) }

// ReadSteps reads a conversation from an index on. It follows replies that are
// cut short up to c.StepCount, and reads on past a step that cannot be read.
func (s *Server) ReadSteps(ctx context.Context, c Summary, from int) (Reading, error) {
	reading, err := s.ReadOnce(ctx, c, from)
	if ctx.Err() == nil {
		s.readFaults.note(c.ID, err)
	}
	return reading, err
}

// ReadOnce is ReadSteps for a read that is not repeated, so its failure is not logged.
func (s *Server) ReadOnce(ctx context.Context, c Summary, from int) (Reading, error) {
	reading := Reading{End: from, Unreadable: -1}
	for {
		start := reading.End
		err := s.readPage(ctx, c, &reading)
		switch {
		case errors.Is(err, ErrUnreadable):
			next, err := s.nextReadable(ctx, c, reading.End, oversizedIndex(err))
			if err != nil {
				return Reading{}, err
			}
			reading.skipTo(c, next)
		case err != nil:
			return Reading{}, err
		}
		if reading.End >= c.StepCount || err == nil && reading.End == start {
			return reading, nil
		}
	}
}

// skipTo passes over steps that cannot be read, save those that the summary carries.
func (r *Reading) skipTo(c Summary, next int) {
	for _, step := range c.Waiting {
		if r.End <= step.Index && step.Index < next {
			r.Steps = append(r.Steps, step)
		}
	}
	r.End = next
	r.Unreadable = next - 1
}

// nextReadable returns the first offset after a failed one from which a read
// works. A read runs to the end, so a bad step fails every read that starts before it.
func (s *Server) nextReadable(ctx context.Context, c Summary, failed, oversized int) (int, error) {
	if oversized >= failed {
		return oversized + 1, nil
	}
	works := max(c.StepCount, failed+1)
	for works-failed > 1 {
		middle := (failed + works) / 2
		switch err := s.readPage(ctx, c, &Reading{End: middle}); {
		case err == nil:
			works = middle
		case errors.Is(err, ErrUnreadable):
			failed = middle
		default:
			return 0, err
		}
	}
	return works, nil
}

// readPage adds the steps of one reply to a reading.
func (s *Server) readPage(ctx context.Context, c Summary, reading *Reading) error {
	add := func(raw *lspb.Step) {
		if raw == nil {
			reading.skipTo(c, reading.End+1)
			return
		}
		step := newStep(c, reading.End, raw)
		step.Size = proto.Size(raw)
		reading.Steps = append(reading.Steps, step)
		reading.End++
	}
	if native := s.link.Load().transport == GRPC; !native || c.StepCount-reading.End > longRead {
		request := &lspb.GetCascadeTrajectoryStepsRequest{CascadeId: c.ID, StepOffset: uint32(reading.End)}
		err := s.call(ctx, func(ctx context.Context, l *link) error { return l.bulk.streamSteps(ctx, request, add) })
		if kind := FailureOf(err); err == nil || !native || kind != ErrNoReply && kind != ErrUnsupported {
			return err
		}
	}
	steps, err := s.readReply(ctx, c.ID, reading.End)
	for _, raw := range steps {
		add(raw)
	}
	return err
}

func (s *Server) readReply(ctx context.Context, id string, offset int) (steps []*lspb.Step, err error) {
	err = s.call(ctx, func(ctx context.Context, l *link) error {
		reply, err := l.client().GetCascadeTrajectorySteps(ctx, &lspb.GetCascadeTrajectoryStepsRequest{CascadeId: id, StepOffset: uint32(offset)})
		steps = reply.GetSteps()
		return err
	})
	return steps, err
}
