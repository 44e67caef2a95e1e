package sim

import (
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"yesman/lsclient/lspb"
)

// Timeout is how a server records that a subagent's prompt has timed out.
type Timeout string

// The two records of a timeout that have been reported.
const (
	TimeoutAsError Timeout = "error" // the step fails with a text that says so
	TimeoutAsFlag  Timeout = "flag"  // the step's interaction has timed_out
)

const subagentPatience = time.Minute

// stampWait gives a step's latest change of status its time.
func (s *Server) stampWait(step *lspb.Step) {
	history := step.GetMetadata().GetInternalMetadata().GetStatusTransitions()
	if len(history) > 0 && history[len(history)-1].GetTimestamp() == nil && !s.faults.NoTimes {
		history[len(history)-1].Timestamp = timestamppb.New(s.now())
	}
}

// limitWait has a subagent's waiting step time out, unless it changes first.
func (s *Server) limitWait(c *conversation, index int) {
	timeout, asked := s.faults.SubagentTimeout, c.steps[index]
	if timeout == "" || c.Parent == "" {
		return
	}
	time.AfterFunc(subagentPatience, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if index >= len(c.steps) || c.steps[index] != asked {
			return
		}
		step := proto.CloneOf(asked)
		setStatus(step, lspb.CortexStepStatus_CORTEX_STEP_STATUS_ERROR)
		if timeout == TimeoutAsError {
			step.Error = &lspb.CortexErrorDetails{ShortError: "timed out waiting for user response"}
		} else {
			step.CompletedInteractions = append(step.CompletedInteractions,
				&lspb.CompletedInteraction{Request: asked.GetRequestedInteraction(), Response: &lspb.CascadeUserInteraction{TimedOut: true}})
		}
		s.store(c, index, step)
		s.touch(c)
	})
}
