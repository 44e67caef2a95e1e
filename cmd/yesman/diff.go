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

type diffFlags struct {
	selectionFlags
	asJSON, stat bool
}

func newDiffCommand() *cobra.Command {
	var flags diffFlags
	cmd := addJSONFlag(&cobra.Command{
		Use:     "diff {ID | --since WHEN} [PATH...]",
		Short:   "Show what a step, a run or a whole night changed",
		Long:    "Show what agents changed, as a unified diff. ID is a checkpoint's id, a run's, or 'last'.\nFiles are shown as they are, with any secrets in them.",
		Example: "  yesman diff --since 23:00 --stat\n  yesman diff 3fa9c1d207 src\n  yesman diff last --run --json",
		RunE:    flags.diff,
	}, &flags.asJSON)
	flags.addTo(cmd)
	cmd.Flags().BoolVar(&flags.stat, "stat", false, "show one line for each file")
	cmd.MarkFlagsMutuallyExclusive("stat", "json")
	return cmd
}

func (f *diffFlags) diff(cmd *cobra.Command, args []string) error {
	store, _, err := openStore(cmd)
	if err != nil {
		return err
	}
	chosen, err := f.choose(cmd, store, args, false)
	if err != nil {
		return err
	}
	chosen.tellIfStray(cmd)
	if err := chosen.selectChanges(cmd, store, false); err != nil {
		return err
	}
	switch {
	case f.stat:
		return visibleError(printStat(cmd, store, chosen.Selection))
	case !f.asJSON:
		return visibleError(printDiffs(cmd, store, chosen.Selection))
	}
	changes, err := store.Changes(cmd.Context(), chosen.Selection)
	if err != nil {
		return visibleError(err)
	}
	return text.WriteJSON(cmd.OutOrStdout(), changes)
}

func printStat(cmd *cobra.Command, store *checkpoint.Store, selection checkpoint.Selection) error {
	out := bufio.NewWriter(cmd.OutOrStdout())
	var changes, added, removed int
	err := store.EachDiff(cmd.Context(), selection, func(diff checkpoint.FileDiff) error {
		lines := map[string]int{}
		for _, hunk := range diff.Hunks {
			for _, line := range hunk.Lines {
				lines[line.Op]++
			}
		}
		changes++
		added += lines["+"]
		removed += lines["-"]
		what, counts := text.Line(diff.Path, 0), ""
		switch {
		case diff.Git != "":
			what = describeGit(diff.Change)
		case diff.Folder:
			what += "/"
		case len(diff.Hunks) > 0:
			counts = fmt.Sprintf("+%d -%d", lines["+"], lines["-"])
		case diff.Note != "":
			what += ": " + diff.Note
		}
		_, err := fmt.Fprintf(out, "%-7s %11s  %s\n", diff.Change.Change, counts, what)
		return err
	})
	if err == nil {
		fmt.Fprintf(out, "%s, with %s added and %d removed.\n", text.Count(changes, "change"), text.Count(added, "line"), removed)
	}
	return cmp.Or(err, out.Flush())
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
