package lstest

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	"yesman/lsclient/lspb"
)

// Conversation describes a conversation, apart from its steps.
type Conversation struct {
	ID, Parent, Title string
	Trajectory        string // by default made from ID
	Folders           []string
	Idle              bool
	BackgroundWork    bool
	// Stale makes it a copy of a conversation that this server does not run.
	Stale bool
	Age   time.Duration // since it last changed
}

// A stored step is never changed, only replaced, so replies are encoded outside the lock.
type conversation struct {
	Conversation
	steps               []*lspb.Step
	waitingSince        map[int]time.Time
	modified, lastInput time.Time
}

// Put adds conversations, or changes their description and keeps their steps.
func (s *Server) Put(conversations ...Conversation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, description := range conversations {
		c := s.conversations[description.ID]
		if c == nil {
			c = &conversation{waitingSince: map[int]time.Time{}}
			s.conversations[description.ID] = c
		}
		c.Conversation = description
		c.Trajectory = cmp.Or(c.Trajectory, "trajectory-of-"+c.ID)
		s.touch(c)
	}
}

// Append adds steps to a conversation, and returns the index of the last.
func (s *Server) Append(id string, steps ...*lspb.Step) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.conversations[id]
	for _, step := range steps {
		c.steps = append(c.steps, nil)
		s.store(c, len(c.steps)-1, step)
		if step.GetType() == lspb.CortexStepType_CORTEX_STEP_TYPE_USER_INPUT {
			c.lastInput = s.now()
		}
	}
	s.touch(c)
	return len(c.steps) - 1
}

// Replace changes a step, and not the conversation's time.
func (s *Server) Replace(id string, index int, step *lspb.Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.store(s.conversations[id], index, step)
}

// Revert keeps only the first count steps.
func (s *Server) Revert(id string, count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.conversations[id]
	c.steps = c.steps[:count]
	maps.DeleteFunc(c.waitingSince, func(index int, _ time.Time) bool { return index >= count })
	s.touch(c)
}

// AcceptInIDE plays the person, who accepts a waiting step in Antigravity itself.
func (s *Server) AcceptInIDE(id string, index int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.complete(s.conversations[id], index, &lspb.CascadeUserInteraction{}, true)
}

func (s *Server) now() time.Time { return time.Now().Add(s.faults.ClockSkew) }

func (s *Server) touch(c *conversation) {
	c.modified = s.now().Add(-c.Age)
	s.publish(c.ID, noStep)
}

func (s *Server) store(c *conversation, index int, step *lspb.Step) {
	step = proto.CloneOf(step)
	step.Metadata = cmp.Or(step.GetMetadata(), &lspb.CortexStepMetadata{})
	if step.Metadata.CreatedAt == nil && !s.faults.NoTimes {
		step.Metadata.CreatedAt = timestamppb.New(s.now())
	}
	c.steps[index] = step
	delete(c.waitingSince, index)
	if step.GetStatus() == lspb.CortexStepStatus_CORTEX_STEP_STATUS_WAITING {
		c.waitingSince[index] = time.Now()
	}
	s.publish(c.ID, index)
}

func (s *Server) summarize(c *conversation) *lspb.CascadeTrajectorySummary {
	summary := &lspb.CascadeTrajectorySummary{
		Summary:            c.Title,
		StepCount:          uint32(max(len(c.steps)-s.faults.CountLag, 0)),
		TrajectoryId:       c.Trajectory,
		Status:             lspb.CascadeRunStatus_CASCADE_RUN_STATUS_RUNNING,
		TrajectoryMetadata: &lspb.CortexTrajectoryMetadata{ParentConversationId: c.Parent},
		NotFullyIdle:       c.BackgroundWork,
	}
	if c.Idle {
		summary.Status = lspb.CascadeRunStatus_CASCADE_RUN_STATUS_IDLE
	}
	if !s.faults.NoTimes {
		summary.LastModifiedTime = timestamppb.New(c.modified)
	}
	if !c.lastInput.IsZero() {
		summary.LastUserInputTime = timestamppb.New(c.lastInput)
	}
	for _, path := range c.Folders {
		workspace := &lspb.CortexWorkspaceMetadata{WorkspaceFolderAbsoluteUri: URI(path)}
		switch s.options.Generation { // Each of the three places is used by one generation.
		case EarlyIDE:
			summary.Workspaces = append(summary.Workspaces, workspace)
		case LaterIDE:
			summary.TrajectoryMetadata.Workspaces = append(summary.TrajectoryMetadata.Workspaces, workspace)
		case App:
			summary.TrajectoryMetadata.WorkspaceUris = append(summary.TrajectoryMetadata.WorkspaceUris, URI(path))
		}
	}
	if !s.faults.HideWaiting {
		for _, index := range slices.Sorted(maps.Keys(c.waitingSince)) {
			summary.WaitingSteps = append(summary.WaitingSteps,
				&lspb.CortexTrajectoryStepWithIndex{Step: c.steps[index], StepIndex: uint32(index)})
		}
	}
	return summary
}
