package sim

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
	scripts             map[int]*Run
	tasks               map[int]bool // the background tasks that run
	modified, lastInput time.Time
	lastInputIndex      int
	ending              Ending
}

// Put adds conversations, or changes their description and keeps their steps.
func (s *Server) Put(conversations ...Conversation) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, description := range conversations {
		c := s.conversations[description.ID]
		if c == nil {
			c = &conversation{Conversation: Conversation{Idle: true}, waitingSince: map[int]time.Time{}, scripts: map[int]*Run{}, tasks: map[int]bool{}}
			s.conversations[description.ID] = c
		}
		s.setIdle(c, true)
		c.Conversation = description
		c.Idle = true
		s.setIdle(c, description.Idle)
		c.Trajectory = cmp.Or(c.Trajectory, "trajectory-of-"+c.ID)
		s.touch(c)
	}
}

// Append adds steps to a conversation, and returns the index of the last.
func (s *Server) Append(id string, steps ...*lspb.Step) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.conversations[id]
	s.add(c, steps...)
	s.touch(c)
	return len(c.steps) - 1
}

func (s *Server) add(c *conversation, steps ...*lspb.Step) {
	for _, step := range steps {
		index := len(c.steps)
		c.steps = append(c.steps, nil)
		delete(c.scripts, index)
		s.store(c, index, step)
		if step.GetType() == lspb.CortexStepType_CORTEX_STEP_TYPE_USER_INPUT {
			// A fake clock can stand still, while two real messages never share a time.
			c.lastInputIndex = index
			if !s.now().Equal(c.lastInput.Truncate(time.Microsecond)) {
				c.lastInput = s.now()
			} else {
				c.lastInput = c.lastInput.Add(time.Nanosecond)
			}
		}
	}
}

// Remove makes the server stop listing a conversation.
func (s *Server) Remove(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.setIdle(s.conversations[id], true)
	delete(s.conversations, id)
}

// State is where a conversation stands.
type State struct {
	Idle                  bool
	Steps, Waiting, Tasks int
}

// State is for checking what a stop or a message has done.
func (s *Server) State(id string) State {
	s.mu.Lock()
	defer s.mu.Unlock()
	c := s.conversations[id]
	return State{Idle: c.Idle, Steps: len(c.steps), Waiting: len(c.waitingSince), Tasks: len(c.tasks)}
}

// setIdle also keeps the parent's count of running subagents.
func (s *Server) setIdle(c *conversation, idle bool) {
	if c.Idle == idle {
		return
	}
	change := 1
	c.Idle = idle
	if idle {
		change = -1
	} else {
		c.ending = 0
	}
	s.runningChildren[c.Parent] += change
	if s.conversations[c.Parent] != nil {
		s.publish(c.Parent, noStep)
	}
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
	maps.DeleteFunc(c.tasks, func(index int, _ bool) bool { return index >= count })
	s.touch(c)
}

// AcceptInIDE plays the person, who accepts a waiting step in Antigravity itself.
func (s *Server) AcceptInIDE(id string, index int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.conversations[id]; s.complete(c, index, &lspb.CascadeUserInteraction{}, true) {
		s.run(c, index)
	}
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
	if script := takeScript(step); script != nil {
		c.scripts[index] = script
	}
	c.steps[index] = step
	delete(c.tasks, index)
	if step.GetStatus() == running && step.GetTaskDetails() != nil {
		c.tasks[index] = true
	}
	delete(c.waitingSince, index)
	if step.GetStatus() == lspb.CortexStepStatus_CORTEX_STEP_STATUS_WAITING {
		c.waitingSince[index] = time.Now()
		s.stampWait(step)
		s.limitWait(c, index)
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
	if !c.lastInput.IsZero() && !s.faults.NoMessageTime {
		summary.LastUserInputTime, summary.LastUserInputStepIndex = timestamppb.New(c.lastInput), new(uint32(c.lastInputIndex))
	}
	if s.options.Generation.isRecent() {
		summary.LatestExecutorTerminationReason, summary.BackgroundTaskCount = c.ending, uint32(len(c.tasks))
		summary.HasRunningSubagents = s.runningChildren[c.ID] > 0 && c.Parent != c.ID
		summary.NotFullyIdle = c.BackgroundWork || !c.Idle || len(c.tasks) > 0 || summary.GetHasRunningSubagents()
	}
	for _, path := range c.Folders {
		workspace := &lspb.CortexWorkspaceMetadata{WorkspaceFolderAbsoluteUri: URI(path)}
		switch s.options.Generation { // The generations use all three places.
		case EarlyIDE:
			summary.Workspaces = append(summary.Workspaces, workspace)
		case LaterIDE:
			summary.TrajectoryMetadata.Workspaces = append(summary.TrajectoryMetadata.Workspaces, workspace)
		default:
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
