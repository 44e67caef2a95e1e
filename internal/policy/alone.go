package policy

import (
	"cmp"
	"context"

	"yesman/internal/agent"
	"yesman/internal/config"
	"yesman/internal/guard"
)

// Alone is what a verdict needs while no app runs.
type Alone struct {
	Agent    agent.Name
	Settings *config.Settings
	Home     string   // the user's, if the conversation does not name it
	Own      []string // YesMan's own folders and files
}

// JudgeAlone gives the verdict that the app would give in a workspace that is on.
// Nothing is saved then, so no command passes on the strength of a checkpoint.
func JudgeAlone(ctx context.Context, prompt agent.Prompt, conversation agent.Conversation, alone Alone) guard.Verdict {
	asker := Asker{
		Agent: alone.Agent, Process: conversation.Process, Folders: conversation.Folders, Starts: conversation.Folders,
		Home: cmp.Or(conversation.Home, alone.Home), Temp: conversation.Temp,
	}
	if len(asker.Folders) > 0 {
		asker.Workspace = asker.Folders[0]
		asker.HasFolder = true
	}
	situation := Situation{Settings: alone.Settings, NotSaved: true}
	return New(guard.LocalDisk(), alone.Own).Judge(ctx, prompt, Resolve(ctx, prompt, asker), situation).Verdict
}
