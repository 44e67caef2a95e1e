package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"yesman/internal/api/control"
	"yesman/internal/checkpoint"
	"yesman/internal/history"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
)

type undoFlags struct{ run, dryRun, force, yes bool }

func newUndoCommand() *cobra.Command {
	var flags undoFlags
	cmd := &cobra.Command{
		Use:   "undo ID [PATH...]",
		Short: "Take back what a command changed",
		Long: `Take back what a command changed. ID is a checkpoint's id, or 'last'.
It shows the list and asks first. A path that has changed again since is left
alone, and the exit status is then 1. An undo can itself be undone.`,
		Example:           "  yesman undo last\n  yesman undo 3fa9c1d207 .env src\n  yesman undo last --run --dry-run",
		Args:              needsCheckpoint,
		ValidArgsFunction: completeCheckpoint,
		RunE:              func(cmd *cobra.Command, args []string) error { return flags.undo(cmd, args[0], args[1:]) },
	}
	cmd.Flags().BoolVar(&flags.run, "run", false, "take back all commands of its run")
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "only show the list")
	cmd.Flags().BoolVar(&flags.force, "force", false, "also take back what has changed again since")
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "do not ask")
	return cmd
}

func (f undoFlags) undo(cmd *cobra.Command, id string, paths []string) error {
	store, dirs, err := openStore(cmd)
	if err != nil {
		return err
	}
	of, err := findCheckpoint(cmd, store, id, f.force)
	if err != nil {
		return err
	}
	request := checkpoint.UndoRequest{Force: f.force}
	if request.Selection, err = selectChanges(cmd, store, of, f.run, paths); err != nil {
		return err
	}
	out := cmd.OutOrStdout()
	f.introduce(cmd, of)
	if f.dryRun || !f.yes {
		request.DryRun = true
		planned, err := runUndo(cmd, store, request)
		if err != nil {
			return err
		}
		printUndoList(out, planned, [...]string{"remove", "revert", "restore"})
		if f.dryRun || len(planned.Undone) == 0 {
			return concludeUndo(out, planned, "would be taken back")
		}
		if agreed, err := confirm(cmd, "Take back "+text.Count(len(planned.Undone), "change")+"?"); !agreed {
			return err
		}
	}
	request.DryRun = false
	result, err := runUndo(cmd, store, request)
	if !f.yes {
		printLeft(out, result.Left)
	} else {
		printUndoList(out, result, [...]string{"removed", "reverted", "restored"})
	}
	if result.Checkpoint != "" {
		recordUndo(cmd, dirs, result)
		tellIfAny(cmd, control.UndoMade(request.Selection, result, err))
	}
	if err != nil {
		return err
	}
	return concludeUndo(out, result, "taken back")
}

func (f undoFlags) introduce(cmd *cobra.Command, of checkpoint.Checkpoint) {
	what := "Command"
	if f.run {
		what = "The run with the command"
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s in %s at %s: %s\n", what, text.Line(workspaceLabel(of.Workspace), 0), clockTime(of.Time), text.Line(of.Text, 200))
	if statusIfAny(cmd).HasRunIn(of.Workspace) {
		fmt.Fprintln(cmd.OutOrStdout(), "An agent is running in this workspace. YesMan answers nothing there until the undo is done,\n"+
			"but the agent is not told of it; 'yesman runs' lists the run, and 'yesman stop ID' ends it.")
	}
}

// runUndo lets Ctrl+C end the work between two files.
func runUndo(cmd *cobra.Command, store *checkpoint.Store, request checkpoint.UndoRequest) (checkpoint.UndoResult, error) {
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt)
	defer stop()
	meter := newMeter()
	defer meter.clear()
	request.Progress = meter.show
	result, err := store.Undo(ctx, request)
	if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted; run the same command again to finish")
	}
	return result, visibleError(err)
}

// printUndoList takes the words for what happens to a path that was added, changed or deleted.
func printUndoList(out io.Writer, result checkpoint.UndoResult, words [3]string) {
	list := bufio.NewWriter(out)
	defer list.Flush()
	for _, change := range result.Undone {
		what := text.Line(change.Path, 0)
		if change.Git != "" {
			what = describeGit(change)
		} else if change.Folder {
			what += "/"
		}
		verbs := []checkpoint.Verb{checkpoint.Added, checkpoint.Changed, checkpoint.Deleted}
		fmt.Fprintf(list, "  %-9s %s\n", words[slices.Index(verbs, change.Change)], what)
	}
	printLeft(list, result.Left)
	for _, note := range result.Notes {
		fmt.Fprintln(list, text.Line(note, 0))
	}
}

func printLeft(out io.Writer, all []checkpoint.Left) {
	for _, left := range all {
		word := "left"
		if left.Conflict {
			word = "conflict"
		}
		fmt.Fprintf(out, "  %-9s %s\n", word, text.Line(left.Path+": "+left.Reason, 0))
	}
}

func confirm(cmd *cobra.Command, question string) (agreed bool, err error) {
	if !isTerminal(os.Stdin) {
		return false, usageError(errors.New("nothing was changed: with no terminal to ask in, undo needs --yes"))
	}
	fmt.Fprint(cmd.ErrOrStderr(), question+" [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // The end of input is a no.
	if slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return true, nil
	}
	return false, errors.New("nothing was changed")
}

func recordUndo(cmd *cobra.Command, dirs paths.Dirs, result checkpoint.UndoResult) {
	writer := history.NewWriter(dirs.State)
	if err := errors.Join(writer.Append(result.Record()), writer.Close()); err != nil {
		warn(cmd, err.Error())
	}
}

func concludeUndo(out io.Writer, result checkpoint.UndoResult, done string) error {
	switch {
	case len(result.Undone) > 0:
		fmt.Fprintf(out, "%s %s.\n", text.Count(len(result.Undone), "change"), done)
	case len(result.Left) == 0:
		fmt.Fprintln(out, "There is nothing to take back.")
	}
	if result.Checkpoint != "" {
		fmt.Fprintf(out, "'yesman undo %s' takes this undo back.\n", result.Checkpoint)
	}
	if len(result.Left) == 0 {
		return nil
	}
	message := text.Count(len(result.Left), "path") + " left alone"
	if slices.ContainsFunc(result.Left, func(left checkpoint.Left) bool { return left.Conflict }) {
		message += "; add --force to take back the conflicts too"
	}
	return errors.New(message)
}
