package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"

	"github.com/spf13/cobra"

	"yesman/internal/checkpoint"
	"yesman/internal/ui/text"
)

type restoreFlags struct {
	selectionFlags
	to    string
	after bool
}

func newRestoreCommand() *cobra.Command {
	var flags restoreFlags
	cmd := &cobra.Command{
		Use:   "restore {ID | --since WHEN} [PATH...] --to DIR",
		Short: "Write a saved state into a new folder",
		Long: `Write the state before a step or a run into a new or empty folder, whole or just some
paths. ID is a checkpoint's id, a run's, or 'last'. The workspace is not touched, and
the copy is not tied to its repository.`,
		Example: "  yesman restore last --run --to ~/shop-api-before\n  yesman restore 3fa9c1d207 src --after --to ~/attempt",
		RunE:    flags.restore,
	}
	flags.addTo(cmd)
	cmd.Flags().StringVar(&flags.to, "to", "", "the new or empty `folder` to write into")
	cmd.Flags().BoolVar(&flags.after, "after", false, "write the state after it")
	cobra.CheckErr(cmd.MarkFlagDirname("to"))
	return cmd
}

func (f *restoreFlags) restore(cmd *cobra.Command, args []string) error {
	if f.to == "" {
		return usageError(errors.New("name a new or empty folder with --to"))
	}
	store, _, err := openStore(cmd)
	if err != nil {
		return err
	}
	chosen, err := f.choose(cmd, store, args, false)
	if err != nil {
		return err
	}
	chosen.tellIfStray(cmd)
	cwd, home := surroundings()
	request := checkpoint.RestoreRequest{Selection: chosen.Selection, After: f.after}
	request.To, _ = absolutePath(f.to, cwd, home)
	readings := readingsOf(chosen.subject.Of.Workspace, chosen.typed)
	request.Paths = readings[0]
	restored, err := runRestore(cmd, store, request)
	if errors.Is(err, checkpoint.ErrNoPath) {
		request.Paths = readings[1]
		if second, secondErr := runRestore(cmd, store, request); !errors.Is(secondErr, checkpoint.ErrNoPath) {
			restored, err = second, secondErr
		}
	}
	if err != nil {
		return visibleError(err)
	}
	return f.report(cmd, request.To, restored)
}

func runRestore(cmd *cobra.Command, store *checkpoint.Store, request checkpoint.RestoreRequest) (checkpoint.Restored, error) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	meter := newMeter()
	defer meter.clear()
	request.Progress = meter.show
	restored, err := store.Restore(ctx, request)
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("interrupted; %s holds only a part", request.To)
	}
	return restored, err
}

func (f *restoreFlags) report(cmd *cobra.Command, dir string, restored checkpoint.Restored) error {
	out, when := cmd.OutOrStdout(), "before"
	if f.after {
		when = "after"
	}
	printLeft(out, append(restored.Unsaved, restored.Failed...))
	fmt.Fprintf(out, "Wrote %s to %s, from %s: %s\n", text.Count(restored.Files, "file"), text.Line(dir, 0), when, text.Line(restored.Title, 200))
	printNotes(out, restored.Notes)
	if restored.Of.Partial {
		fmt.Fprintln(out, "This checkpoint holds only what the command was seen to delete or overwrite.")
	}
	if len(restored.Failed) > 0 {
		return fmt.Errorf("%s could not be restored", text.Count(len(restored.Failed), "path"))
	}
	return nil
}
