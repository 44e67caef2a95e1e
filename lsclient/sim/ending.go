package sim

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"yesman/lsclient/lspb"
)

// Ending is why a run ends. Only recent builds put it in the summary.
type Ending = lspb.ExecutorTerminationReason

// The endings.
const (
	Finished  = lspb.ExecutorTerminationReason_EXECUTOR_TERMINATION_REASON_NO_TOOL_CALL
	Errored   = lspb.ExecutorTerminationReason_EXECUTOR_TERMINATION_REASON_ERROR
	Cancelled = lspb.ExecutorTerminationReason_EXECUTOR_TERMINATION_REASON_USER_CANCELED
	Limited   = lspb.ExecutorTerminationReason_EXECUTOR_TERMINATION_REASON_MAX_INVOCATIONS
	Chained   = lspb.ExecutorTerminationReason_EXECUTOR_TERMINATION_REASON_CHAINED
)

const defaultStopDelay = 300 * time.Millisecond

// End adds a run's last steps and leaves the conversation idle. Background tasks go on.
func (s *Server) End(id string, ending Ending, steps ...*lspb.Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.end(s.conversations[id], ending, steps...)
}

func (s *Server) end(c *conversation, ending Ending, steps ...*lspb.Step) {
	s.add(c, steps...)
	if ending == Cancelled {
		for index, step := range c.steps {
			if status := step.GetStatus(); status == waiting || status == pending || status == running && !c.tasks[index] {
				s.cancelStep(c, index)
			}
		}
	}
	c.ending = ending
	s.setIdle(c, true)
	s.touch(c)
}

func (s *Server) cancelStep(c *conversation, index int) {
	step := proto.CloneOf(c.steps[index])
	setStatus(step, lspb.CortexStepStatus_CORTEX_STEP_STATUS_CANCELED)
	s.store(c, index, step)
}

func (s *Server) cancelTasks(c *conversation, indexes []int) {
	for _, index := range indexes {
		if c.tasks[index] {
			s.cancelStep(c, index)
		}
	}
	s.touch(c)
}

// stopLater replies before the stop, as a real server may.
func (s *Server) stopLater(method Method, id string, stop func(*conversation)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.conversations[id]
	if c == nil || c.Stale {
		return errors.New("run state not found")
	}
	if cmp.Or(s.faults.Calls[method], s.faults.Calls[AnyMethod]) != Ignore {
		time.AfterFunc(cmp.Or(s.faults.StopDelay, defaultStopDelay), func() { s.locked(func() { stop(c) }) })
	}
	return nil
}

func (s *Server) cancelRun(_ context.Context, request *lspb.CancelCascadeInvocationRequest) (*lspb.CancelCascadeInvocationResponse, error) {
	return &lspb.CancelCascadeInvocationResponse{}, s.stopLater(CancelRun, request.GetCascadeId(), func(c *conversation) {
		if request.GetKillBackgroundTasks() && s.options.Generation.isRecent() {
			s.cancelTasks(c, slices.Collect(maps.Keys(c.tasks)))
		}
		if !c.Idle {
			s.end(c, Cancelled)
		}
	})
}

func (s *Server) cancelSteps(_ context.Context, request *lspb.CancelCascadeStepsRequest) (*lspb.CancelCascadeStepsResponse, error) {
	return &lspb.CancelCascadeStepsResponse{}, s.stopLater(CancelSteps, request.GetCascadeId(), func(c *conversation) {
		for _, index := range request.GetStepIndices() {
			s.cancelTasks(c, []int{int(index)})
		}
	})
}

func (s *Server) stopTree(_ context.Context, request *lspb.ForceStopCascadeTreeRequest) (*lspb.ForceStopCascadeTreeResponse, error) {
	return &lspb.ForceStopCascadeTreeResponse{}, s.stopLater(StopTree, request.GetConversationId(), func(root *conversation) {
		for tree := []*conversation{root}; len(tree) > 0; tree = tree[1:] {
			if !tree[0].Idle {
				s.end(tree[0], Cancelled)
			}
			for _, c := range s.conversations {
				if c.Parent == tree[0].ID && c != root {
					tree = append(tree, c)
				}
			}
		}
	})
}
