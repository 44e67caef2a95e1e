package lsclient

import (
	"cmp"
	"slices"
	"time"

	"yesman/internal/platform/paths"
	"yesman/lsclient/lspb"
)

// Reason is why a server says that a run ended.
type Reason int

// The reasons.
const (
	NoReason Reason = iota // Older builds give none.
	EndedNormally
	EndedByError
	EndedByStop
	EndedByLimit
	EndedToGoOn // Antigravity starts the next run by itself.
)

// Summary is what one server says of a conversation, without its steps.
type Summary struct {
	ID, ParentID string
	Title        string
	Folders      []string
	Activity
	Modified    time.Time // by the server's clock
	LastMessage time.Time // by the server's clock
	// LastMessageIndex is where that message may be found. It can be wrong.
	LastMessageIndex int
	// Waiting are the steps that it names as waiting. Not every server names them.
	Waiting []Step
}

// Activity is the part of a summary that changes only when the agent moves on.
type Activity struct {
	Trajectory   string
	StepCount    int
	Running      bool // also while a step waits
	HasSubagents bool // that are at work
	Tasks        int  // in the background; 1 if the server only says that there is some
	Reason       Reason
}

func newSummary(id string, raw *lspb.CascadeTrajectorySummary) Summary {
	metadata := raw.GetTrajectoryMetadata()
	s := Summary{
		ID:       id,
		ParentID: metadata.GetParentConversationId(),
		Title:    cmp.Or(raw.GetAnnotations().GetTitle(), raw.GetSummary()),
		Activity: Activity{
			Trajectory:   raw.GetTrajectoryId(),
			StepCount:    int(raw.GetStepCount()),
			Running:      raw.GetStatus() != lspb.CascadeRunStatus_CASCADE_RUN_STATUS_IDLE,
			HasSubagents: raw.GetHasActiveChildren() || raw.GetHasRunningSubagents(),
			Tasks:        int(raw.GetBackgroundTaskCount()),
			Reason:       reasonOf(raw),
		},
		Modified:         timeOf(raw.GetLastModifiedTime()),
		LastMessage:      timeOf(raw.GetLastUserInputTime()),
		LastMessageIndex: int(raw.GetLastUserInputStepIndex()),
	}
	if raw.GetNotFullyIdle() && !s.Running && !s.HasSubagents {
		s.Tasks = max(s.Tasks, 1)
	}
	for _, workspace := range slices.Concat(raw.GetWorkspaces(), metadata.GetWorkspaces()) {
		s.Folders = appendFolder(s.Folders, workspace.GetWorkspaceFolderAbsoluteUri())
	}
	for _, uri := range metadata.GetWorkspaceUris() {
		s.Folders = appendFolder(s.Folders, uri)
	}
	s.Waiting = s.waitingAmong(raw.GetWaitingSteps())
	return s
}

func reasonOf(raw *lspb.CascadeTrajectorySummary) Reason {
	if raw.GetKilled() || raw.GetInterrupted() {
		return EndedByStop
	}
	switch raw.GetLatestExecutorTerminationReason() {
	case lspb.ExecutorTerminationReason_EXECUTOR_TERMINATION_REASON_UNSPECIFIED:
		return NoReason
	case lspb.ExecutorTerminationReason_EXECUTOR_TERMINATION_REASON_ERROR:
		return EndedByError
	case lspb.ExecutorTerminationReason_EXECUTOR_TERMINATION_REASON_USER_CANCELED:
		return EndedByStop
	case lspb.ExecutorTerminationReason_EXECUTOR_TERMINATION_REASON_MAX_INVOCATIONS,
		lspb.ExecutorTerminationReason_EXECUTOR_TERMINATION_REASON_MAX_FORCED_INVOCATIONS,
		lspb.ExecutorTerminationReason_EXECUTOR_TERMINATION_REASON_MAX_TOKEN_BUDGET_EXCEEDED:
		return EndedByLimit
	case lspb.ExecutorTerminationReason_EXECUTOR_TERMINATION_REASON_EARLY_CONTINUE,
		lspb.ExecutorTerminationReason_EXECUTOR_TERMINATION_REASON_CHAINED:
		return EndedToGoOn
	}
	return EndedNormally
}

func (s Summary) waitingAmong(steps []*lspb.CortexTrajectoryStepWithIndex) []Step {
	var waiting []Step
	for _, indexed := range steps {
		if progressOf(indexed.GetStep().GetStatus()) == Waiting {
			waiting = append(waiting, newStep(s, int(indexed.GetStepIndex()), indexed.GetStep()))
		}
	}
	return waiting
}

// SameProgress reports whether two summaries show the conversation at one point.
func (s Summary) SameProgress(other Summary) bool {
	return s.Activity == other.Activity && s.Modified.Equal(other.Modified)
}

func appendFolder(folders []string, uri string) []string {
	if path := paths.FromURI(uri); path != "" && !slices.Contains(folders, path) {
		return append(folders, path)
	}
	return folders
}
