package lsclient

import (
	"cmp"
	"slices"
	"time"

	"yesman/internal/folder"
	"yesman/lsclient/lspb"
)

// Conversation is one server's summary of a conversation. A subagent is a
// conversation with a parent.
type Conversation struct {
	ID, ParentID string
	Title        string
	Folders      []string
	Running      bool // also while a step waits
	// HasBackgroundWork is set while subagents or tasks of an idle conversation go on.
	HasBackgroundWork bool
	StepCount         int
	Modified          time.Time // by the server's clock
	LastMessage       time.Time // from the person, by the server's clock
	// Waiting are the prompts that the summary names. Not every server names them.
	Waiting []*Prompt

	trajectoryID string
}

func newConversation(id string, summary *lspb.CascadeTrajectorySummary) Conversation {
	metadata := summary.GetTrajectoryMetadata()
	c := Conversation{
		ID:                id,
		ParentID:          metadata.GetParentConversationId(),
		Title:             cmp.Or(summary.GetAnnotations().GetTitle(), summary.GetSummary()),
		Running:           summary.GetStatus() != lspb.CascadeRunStatus_CASCADE_RUN_STATUS_IDLE,
		HasBackgroundWork: summary.GetNotFullyIdle() || summary.GetHasActiveChildren(),
		StepCount:         int(summary.GetStepCount()),
		Modified:          timeOf(summary.GetLastModifiedTime()),
		LastMessage:       timeOf(summary.GetLastUserInputTime()),
		trajectoryID:      summary.GetTrajectoryId(),
	}
	for _, workspace := range slices.Concat(summary.GetWorkspaces(), metadata.GetWorkspaces()) {
		c.Folders = appendFolder(c.Folders, workspace.GetWorkspaceFolderAbsoluteUri())
	}
	for _, uri := range metadata.GetWorkspaceUris() {
		c.Folders = appendFolder(c.Folders, uri)
	}
	c.Waiting = c.promptsIn(summary.GetWaitingSteps())
	return c
}

func (c Conversation) promptsIn(steps []*lspb.CortexTrajectoryStepWithIndex) []*Prompt {
	var prompts []*Prompt
	for _, indexed := range steps {
		if isWaiting(indexed.GetStep()) {
			prompts = append(prompts, newPrompt(c, int(indexed.GetStepIndex()), indexed.GetStep()))
		}
	}
	return prompts
}

// SameProgress reports whether two summaries show the conversation at one point.
func (c Conversation) SameProgress(other Conversation) bool {
	return c.StepCount == other.StepCount && c.Running == other.Running &&
		c.Modified.Equal(other.Modified) && c.trajectoryID == other.trajectoryID
}

func appendFolder(folders []string, uri string) []string {
	if path := folder.FromURI(uri); path != "" && !slices.Contains(folders, path) {
		return append(folders, path)
	}
	return folders
}
