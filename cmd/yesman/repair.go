package main

import (
	"strings"

	"github.com/spf13/cobra"

	"yesman/internal/checkpoint"
	"yesman/internal/ui/text"
)

func repairCheckpoints(cmd *cobra.Command, store *checkpoint.Store) error {
	workspaces, err := store.Repair(cmd.Context())
	if err != nil {
		return visibleError(err)
	}
	if len(workspaces) == 0 {
		return say(cmd, "Nothing needed repair.")
	}
	for i, path := range workspaces {
		workspaces[i] = text.Line(workspaceLabel(path), 0)
	}
	return say(cmd, "Gave up what was damaged in the checkpoints of "+strings.Join(workspaces, ", ")+
		". The rest stays, and old checkpoints are dropped again.")
}
