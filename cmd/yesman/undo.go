package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"yesman/internal/api"
	"yesman/internal/checkpoint"
	"yesman/internal/history"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
)

type undoFlags struct {
	selectionFlags
	dryRun, force, yes bool
}

func newUndoCommand() *cobra.Command {
	var flags undoFlags
	cmd := &cobra.Command{
		Use:   "undo {ID | --since WHEN} [PATH...]",
		Short: "Take back a step, a run or a whole night",
		Long: `Take back what agents changed: files, commits, branches and stashes. ID is a
checkpoint's id, a run's, or 'last'. It shows the list and asks first. Other work
stays. A path that cannot go back without it is left alone, and the exit status
is then 1. An undo can itself be undone.

With --since, --force takes back everybody's changes to files, so that they are
exactly as the first of those runs found them.`,
		Example: "  yesman undo --since 23:00\n  yesman undo last --run --dry-run\n  yesman undo last .env\n  yesman undo 3fa9c1d207 src",
		RunE:    flags.undo,
	}
	flags.addTo(cmd)
	cmd.Flags().BoolVar(&flags.dryRun, "dry-run", false, "only show the list")
	cmd.Flags().BoolVar(&flags.force, "force", false, "also take back the conflicts, with the other work in them")
	cmd.Flags().BoolVarP(&flags.yes, "yes", "y", false, "do not ask")
	return cmd
}

func (f *undoFlags) undo(cmd *cobra.Command, args []string) error {
	// A plan for many files is large and holds few pointers, so collecting it often costs little.
	const softLimit = 150e6
	debug.SetMemoryLimit(min(debug.SetMemoryLimit(-1), softLimit))
	store, dirs, err := openStore(cmd)
	if err != nil {
		return err
	}
	chosen, err := f.choose(cmd, store, args, f.force)
	if err != nil {
		return err
	}
	if err := f.confirmStray(cmd, chosen); err != nil {
		return err
	}
	if err := chosen.selectChanges(cmd, store, f.force && !chosen.Since.IsZero()); err != nil {
		return err
	}
	introduce(cmd, chosen)
	request := checkpoint.UndoRequest{Selection: chosen.Selection, Force: f.force, DryRun: f.dryRun || !f.yes}
	result, err := runUndo(cmd, store, request)
	out := cmd.OutOrStdout()
	switch {
	case err != nil && result.Checkpoint == "":
		return visibleError(err)
	case f.dryRun:
		printUndoList(out, result, wouldDo)
		return concludeUndo(out, result, "would be taken back")
	case f.yes:
		printUndoList(out, result, hasDone)
	default:
		result, err = undoAsShown(cmd, store, request, result)
	}
	if result.Checkpoint != "" {
		recordUndo(cmd, dirs, result)
		tellIfAny(cmd, api.Request{Action: api.NoteUndo})
	}
	if err != nil {
		return err
	}
	return concludeUndo(out, result, "taken back")
}

// confirmStray keeps 'last' from reaching a project that the person does not have in mind, even with --yes.
func (f *undoFlags) confirmStray(cmd *cobra.Command, chosen choice) error {
	if !chosen.isStray || f.dryRun {
		chosen.tellIfStray(cmd)
		return nil
	}
	workspace := text.Line(workspaceLabel(chosen.subject.Of.Workspace), 0)
	advice := "go there, or name it with --workspace"
	if path := chosen.subject.Of.Workspace; path != "" && !pathExists(path) {
		advice = "that is gone, so name it with --workspace or, if it was renamed, use 'yesman restore last --run --to DIR'"
	}
	if !isTerminal(os.Stdin) {
		return usageError(fmt.Errorf("nothing was changed: this folder has no checkpoints, and the last change was in %s; %s", workspace, advice))
	}
	return confirm(cmd, "This folder has no checkpoints. The last change was in "+workspace+". Go on there?")
}

// undoAsShown asks until what the person has agreed to is still what the undo would do.
func undoAsShown(cmd *cobra.Command, store *checkpoint.Store, request checkpoint.UndoRequest, preview checkpoint.UndoResult) (checkpoint.UndoResult, error) {
	out := cmd.OutOrStdout()
	request.DryRun = false
	for {
		printUndoList(out, preview, wouldDo)
		if len(preview.Undone) == 0 {
			return preview, nil
		}
		if err := confirm(cmd, "Take this back?"); err != nil {
			return preview, err
		}
		request.Shown = preview.Fingerprint
		shownLeft := len(preview.Left)
		result, err := runUndo(cmd, store, request)
		if !errors.Is(err, checkpoint.ErrChanged) {
			if len(result.Left) != shownLeft {
				printLeft(out, result.Left)
			}
			return result, err
		}
		fmt.Fprintln(out, "The files have changed since that list, so nothing was taken back. It is now:")
		preview = result
	}
}

func introduce(cmd *cobra.Command, chosen choice) {
	out, subject := cmd.OutOrStdout(), chosen.subject
	workspace := text.Line(workspaceLabel(subject.Of.Workspace), 0)
	switch {
	case !chosen.Since.IsZero():
		fmt.Fprintf(out, "In %s, all that agents did since %s:\n", workspace, clockTime(chosen.Since))
		for _, run := range subject.Runs {
			fmt.Fprintf(out, "  at %s, %s\n", clockTime(run.Time), text.Line(run.Title, 200))
		}
		fmt.Fprintln(out)
	case subject.Run && len(subject.Runs) > 0:
		fmt.Fprintf(out, "In %s from %s, %s:\n", workspace, clockTime(subject.Runs[0].Time), text.Line(subject.Title, 200))
	default:
		fmt.Fprintf(out, "In %s at %s: %s\n", workspace, clockTime(subject.Of.Time), text.Line(subject.Title, 200))
	}
	if statusIfAny(cmd).HasRunIn(subject.Of.Workspace) {
		fmt.Fprintln(out, "An agent is running in this workspace. YesMan answers nothing there until the undo is done,\n"+
			"but the agent is not told of it, so it is best stopped first. 'yesman runs' lists the run.")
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
	switch {
	case errors.Is(err, checkpoint.ErrChanged):
		return result, err
	case err != nil && ctx.Err() != nil:
		err = errors.New("interrupted; run the same command again to finish")
	}
	return result, visibleError(err)
}

// undoWords say what happens to something that was added, changed or deleted, and to a file in which other edits stay.
type undoWords struct{ added, changed, deleted, merged string }

var (
	wouldDo = undoWords{"remove", "revert", "restore", "merge"}
	hasDone = undoWords{"removed", "reverted", "restored", "merged"}
)

func (w undoWords) of(change checkpoint.Change) string {
	switch {
	case change.Merged:
		return w.merged
	case change.Change == checkpoint.Added:
		return w.added
	case change.Change == checkpoint.Deleted:
		return w.deleted
	}
	return w.changed
}

func printUndoList(out io.Writer, result checkpoint.UndoResult, words undoWords) {
	list := bufio.NewWriter(out)
	defer list.Flush()
	for _, change := range result.Undone {
		what := text.Line(change.Path, 0)
		switch {
		case change.Git != "":
			continue
		case change.Folder:
			what += "/"
		case change.Merged:
			what += " (other edits in it stay)"
		case change.Forced:
			what += " (with any other work in it)"
		}
		fmt.Fprintf(list, "  %-9s %s\n", words.of(change), what)
	}
	for _, change := range result.Git {
		fmt.Fprintf(list, "  %-9s %s\n", words.of(change), describeGit(change))
	}
	printLeft(list, result.Left)
	printNotes(list, result.Notes)
}

func printNotes(out io.Writer, notes []string) {
	for _, note := range notes {
		fmt.Fprintln(out, text.Line(note, 0))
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

// confirm returns an error unless the person agrees.
func confirm(cmd *cobra.Command, question string) error {
	if !isTerminal(os.Stdin) {
		return usageError(errors.New("nothing was changed: with no terminal to ask in, undo needs --yes"))
	}
	fmt.Fprint(cmd.ErrOrStderr(), question+" [y/N] ")
	answer, _ := bufio.NewReader(os.Stdin).ReadString('\n') // The end of input is a no.
	if slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))) {
		return nil
	}
	return errors.New("nothing was changed")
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
	distinct := slices.CompactFunc(slices.Clone(result.Left), func(a, b checkpoint.Left) bool { return a.Path == b.Path })
	message := text.Count(len(distinct), "path") + " left alone"
	switch {
	case slices.ContainsFunc(result.Left, func(left checkpoint.Left) bool { return left.Conflict }):
		return errors.New(message + "; add --force to take back the conflicts too, with the other work in them")
	case len(result.Left) > 0:
		return errors.New(message)
	case result.Incomplete:
		return errors.New("some changes are beyond this undo")
	}
	return nil
}
