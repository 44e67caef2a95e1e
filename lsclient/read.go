package lsclient

import (
	"context"
	"errors"

	"yesman/lsclient/lspb"
)

// Reading is a run of steps, in order, up to the end of a conversation.
type Reading struct {
	Steps []Step
	End   int // the index after the last step
	// Unreadable is the last index that had to be skipped, or -1.
	Unreadable int
}

// ReadSteps reads a conversation from an index on. It follows replies that are
// cut short up to c.StepCount, and reads on past a step that cannot be read.
func (s *Server) ReadSteps(ctx context.Context, c Conversation, from int) (Reading, error) {
	reading, err := s.readSteps(ctx, c, from)
	if ctx.Err() == nil {
		s.readFaults.note(c.ID, err)
	}
	return reading, err
}

func (s *Server) readSteps(ctx context.Context, c Conversation, from int) (Reading, error) {
	reading := Reading{End: from, Unreadable: -1}
	for {
		page, err := s.readPage(ctx, c.ID, reading.End)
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
		for _, raw := range page {
			reading.Steps = append(reading.Steps, newStep(c, reading.End, raw))
			reading.End++
		}
		if reading.End >= c.StepCount || err == nil && len(page) == 0 {
			return reading, nil
		}
	}
}

// skipTo passes over steps that cannot be read, save those that the summary carries.
func (r *Reading) skipTo(c Conversation, next int) {
	for _, prompt := range c.Waiting {
		if r.End <= prompt.Index && prompt.Index < next {
			r.Steps = append(r.Steps, Step{Index: prompt.Index, Progress: Waiting, Prompt: prompt})
		}
	}
	r.End, r.Unreadable = next, next-1
}

// nextReadable returns the first offset after a failed one from which a read
// works. A read runs to the end, so a bad step fails every read that starts before it.
func (s *Server) nextReadable(ctx context.Context, c Conversation, failed, oversized int) (int, error) {
	if oversized >= failed {
		return oversized + 1, nil
	}
	works := max(c.StepCount, failed+1)
	for works-failed > 1 {
		middle := (failed + works) / 2
		switch _, err := s.readPage(ctx, c.ID, middle); {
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

func (s *Server) readPage(ctx context.Context, id string, offset int) (steps []*lspb.Step, err error) {
	err = s.call(ctx, func(ctx context.Context, l *link) error {
		reply, err := l.client().GetCascadeTrajectorySteps(ctx, &lspb.GetCascadeTrajectoryStepsRequest{
			CascadeId: id, StepOffset: uint32(offset),
		})
		steps = reply.GetSteps()
		return err
	})
	return steps, err
}
