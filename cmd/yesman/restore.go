package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"yesman/internal/ui/text"
)

func newRestoreCommand() *cobra.Command {
	var dir string
	cmd := &cobra.Command{
		Use:               "restore ID --to DIR",
		Short:             "Write a saved state into a new folder",
		Long:              "Write the whole state that was saved before a command into a new or empty folder.\nID is a checkpoint's id, or 'last'. The workspace is not touched.",
		Example:           "  yesman restore last --to ~/shop-api-before",
		Args:              cobra.MatchAll(needsCheckpoint, cobra.MaximumNArgs(1)),
		ValidArgsFunction: completeCheckpoint,
		RunE: func(cmd *cobra.Command, args []string) error {
			if dir == "" {
				return usageError(errors.New("name a new or empty folder with --to"))
			}
			cwd, home := surroundings()
			dir, _ = absolutePath(dir, cwd, home)
			return restore(cmd, args[0], dir)
		},
	}
	cmd.Flags().StringVar(&dir, "to", "", "the new or empty `folder` to write into")
	cobra.CheckErr(cmd.MarkFlagDirname("to"))
	return cmd
}

func restore(cmd *cobra.Command, id, dir string) error {
	store, _, err := openStore(cmd)
	if err != nil {
		return err
	}
	of, err := findCheckpoint(cmd, store, id, false)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	meter := newMeter()
	restored, err := store.Restore(ctx, of.ID, dir, meter.show)
	if meter.clear(); err != nil && ctx.Err() != nil {
		err = fmt.Errorf("interrupted; %s holds only a part", dir)
	}
	if err != nil {
		return visibleError(err)
	}
	out := cmd.OutOrStdout()
	printLeft(out, append(restored.Unsaved, restored.Failed...))
	fmt.Fprintf(out, "Wrote %s to %s, as they were before: %s\n", text.Count(restored.Files, "file"), text.Line(dir, 0), text.Line(of.Text, 200))
	if of.Partial {
		fmt.Fprintln(out, "This checkpoint holds only what the command was seen to delete or overwrite.")
	}
	if len(restored.Failed) > 0 {
		return fmt.Errorf("%s could not be restored", text.Count(len(restored.Failed), "path"))
	}
	return nil
}
