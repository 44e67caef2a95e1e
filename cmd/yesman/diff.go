package main

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"yesman/internal/checkpoint"
	"yesman/internal/ui/text"
)

func newDiffCommand() *cobra.Command {
	var asJSON, run bool
	cmd := addJSONFlag(&cobra.Command{
		Use:               "diff ID [PATH...]",
		Short:             "Show what a command changed",
		Long:              "Show what a command changed, as a unified diff. ID is a checkpoint's id, or 'last'.\nFiles are shown as they are, with any secrets in them.",
		Example:           "  yesman diff last\n  yesman diff 3fa9c1d207 src\n  yesman diff last --run --json",
		Args:              needsCheckpoint,
		ValidArgsFunction: completeCheckpoint,
		RunE: func(cmd *cobra.Command, args []string) error {
			store, _, err := openStore(cmd)
			if err != nil {
				return err
			}
			of, err := findCheckpoint(cmd, store, args[0], false)
			if err != nil {
				return err
			}
			selection, err := selectChanges(cmd, store, of, run, args[1:])
			if err != nil {
				return err
			}
			if !asJSON {
				return visibleError(printDiffs(cmd, store, selection))
			}
			changes, err := store.Changes(cmd.Context(), selection)
			if err != nil {
				return visibleError(err)
			}
			return text.WriteJSON(cmd.OutOrStdout(), changes)
		},
	}, &asJSON)
	cmd.Flags().BoolVar(&run, "run", false, "show the changes of all commands in its run")
	return cmd
}

func printDiffs(cmd *cobra.Command, store *checkpoint.Store, selection checkpoint.Selection) error {
	out, shown := bufio.NewWriter(cmd.OutOrStdout()), 0
	err := store.EachDiff(cmd.Context(), selection, func(diff checkpoint.FileDiff) error {
		shown++
		printDiff(out, diff)
		return out.Flush()
	})
	if err == nil && shown == 0 {
		fmt.Fprintln(cmd.ErrOrStderr(), "Nothing was changed.")
	}
	return err
}

func printDiff(out io.Writer, diff checkpoint.FileDiff) {
	path := text.Line(diff.Path, 0)
	switch {
	case diff.Git != "":
		fmt.Fprintln(out, describeGit(diff.Change))
		return
	case diff.Folder:
		fmt.Fprintf(out, "%s %s/: %s\n", diff.Change.Change, path, cmp.Or(diff.Note, "an empty folder"))
		return
	case diff.Note != "" || len(diff.Hunks) == 0:
		fmt.Fprintf(out, "%s %s: %s\n", diff.Change.Change, path, cmp.Or(diff.Note, "an empty file"))
	}
	if len(diff.Hunks) == 0 {
		return
	}
	from, to := "a/"+path, "b/"+path
	switch diff.Change.Change {
	case checkpoint.Added:
		from = "/dev/null"
	case checkpoint.Deleted:
		to = "/dev/null"
	}
	fmt.Fprintf(out, "--- %s\n+++ %s\n", from, to)
	for _, hunk := range diff.Hunks {
		fmt.Fprintf(out, "@@ -%d,%d +%d,%d @@\n", hunk.OldStart, hunk.OldLines, hunk.NewStart, hunk.NewLines)
		for _, line := range hunk.Lines {
			words := strings.TrimSuffix(line.Text, "\r") // At a line's end it hides nothing, and patch needs it.
			fmt.Fprintf(out, "%s%s%s\n", line.Op, text.Visible(words), line.Text[len(words):])
			if line.NoNewline {
				fmt.Fprintln(out, `\ No newline at end of file`)
			}
		}
	}
}

func describeGit(change checkpoint.Change) string {
	if change.Path == ".git" {
		return text.Line("git: "+change.Git, 0)
	}
	return text.Line(fmt.Sprintf("git (%s): %s", change.Path, change.Git), 0)
}
