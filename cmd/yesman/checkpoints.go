package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"yesman/internal/checkpoint"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
)

type checkpointsFlags struct {
	asJSON, repair           bool
	since, workspace, forget string
}

func newCheckpointsCommand() *cobra.Command {
	var flags checkpointsFlags
	cmd := addJSONFlag(&cobra.Command{
		Use:     "checkpoints",
		Short:   "List the saved states, and what each command changed",
		Long:    "List the states that were saved before commands, newest first, with what each\ncommand changed. It needs no running app.",
		Example: "  yesman checkpoints --since 8h\n  yesman checkpoints --workspace shop-api --json\n  yesman checkpoints --forget shop-api",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			filter := checkpoint.Filter{Workspace: workspaceArgument(flags.workspace)}
			var err error
			if flags.since != "" {
				if filter.Since, err = parseSince(flags.since, time.Now()); err != nil {
					return usageError(err)
				}
			}
			store, dirs, err := openStore(cmd)
			switch {
			case err != nil:
				return err
			case cmd.Flags().Changed("forget"):
				return forgetCheckpoints(cmd, store, workspaceArgument(flags.forget))
			case flags.repair:
				return repairCheckpoints(cmd, store)
			}
			list, err := store.List(filter)
			switch {
			case err != nil:
				return err
			case flags.asJSON:
				return text.WriteJSON(cmd.OutOrStdout(), list)
			}
			return printCheckpoints(cmd, store, dirs, list, filter != checkpoint.Filter{})
		},
	}, &flags.asJSON)
	cmd.Flags().StringVar(&flags.since, "since", "", "only since this `time`: 90m, 8h, 2d or 2026-12-24")
	cmd.Flags().StringVar(&flags.workspace, "workspace", "", "only this workspace, by `name` or path")
	cmd.Flags().StringVar(&flags.forget, "forget", "", "delete all copies of this workspace, by `name` or path")
	cmd.Flags().BoolVar(&flags.repair, "repair", false, "give up what is damaged in the store, and keep the rest")
	for _, other := range []string{"since", "workspace", "json"} {
		cmd.MarkFlagsMutuallyExclusive("forget", "repair", other)
	}
	return cmd
}

func openStore(cmd *cobra.Command) (*checkpoint.Store, paths.Dirs, error) {
	dirs, err := reachedDirs(cmd, "checkpoints")
	return checkpoint.Open(dirs.State), dirs, err
}

func forgetCheckpoints(cmd *cobra.Command, store *checkpoint.Store, workspace string) error {
	path, count, err := store.Forget(cmd.Context(), workspace)
	if err != nil {
		return visibleError(err)
	}
	return say(cmd, fmt.Sprintf("Deleted %s of %s.", text.Count(count, "checkpoint"), text.Line(workspaceLabel(path), 0)))
}

func printCheckpoints(cmd *cobra.Command, store *checkpoint.Store, dirs paths.Dirs, list []checkpoint.Checkpoint, filtered bool) error {
	switch {
	case len(list) == 0 && filtered:
		return say(cmd, "No checkpoint matches.")
	case len(list) == 0:
		return say(cmd, "There are no checkpoints. One is made before each accepted command that may write.")
	}
	rows := [][]string{{"ID", "TIME", "WORKSPACE", "CHANGES", "COMMAND"}}
	for _, c := range list {
		rows = append(rows, []string{c.ID, clockTime(c.Time), workspaceLabel(c.Workspace), describeCounts(c), text.Line(c.Text, 80)})
	}
	if err := printTable(cmd.OutOrStdout(), rows); err != nil {
		return err
	}
	size, err := store.Size()
	if err != nil {
		return err
	}
	return say(cmd, fmt.Sprintf("\nThe store takes %s in %s.\nSee one with 'yesman diff ID', and take it back with 'yesman undo ID'.",
		humanize.Bytes(uint64(size)), text.Line(workspaceLabel(dirs.Checkpoints()), 0)))
}

func describeCounts(c checkpoint.Checkpoint) string {
	var parts []string
	for i, count := range []int{c.Added, c.Changed, c.Deleted} {
		if count > 0 {
			parts = append(parts, fmt.Sprint(count, " ", []string{"added", "changed", "deleted"}[i]))
		}
	}
	switch {
	case c.Held:
		parts = []string{"not run"}
	case c.Open:
		parts = []string{"not ended"}
	case c.IsEmpty():
		parts = []string{"nothing"}
	}
	if len(c.Unsaved) > 0 {
		parts = append(parts, "some unsaved")
	}
	if c.Partial {
		parts = append(parts, "partly saved")
	}
	return strings.Join(parts, ", ")
}
