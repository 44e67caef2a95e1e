package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"yesman/internal/checkpoint"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
)

type checkpointsFlags struct {
	asJSON, all, repair      bool
	since, workspace, forget string
}

func newCheckpointsCommand() *cobra.Command {
	var flags checkpointsFlags
	cmd := addJSONFlag(&cobra.Command{
		Use:   "checkpoints [PATH...]",
		Short: "List what each step changed, or a file's history",
		Long: `List the agents' commands and edits, newest first, with what each changed. With paths,
list all that changed them, whoever did it. It needs no running app.`,
		Example: "  yesman checkpoints --since 8h\n  yesman checkpoints src/main.go\n  yesman checkpoints --workspace shop-api --json\n  yesman checkpoints --forget shop-api",
		RunE:    flags.run,
	}, &flags.asJSON)
	cmd.Flags().BoolVar(&flags.all, "all", false, "also list the changes that no agent made")
	cmd.Flags().StringVar(&flags.since, "since", "", "only since this `time`: "+sinceExamples)
	cmd.Flags().StringVar(&flags.workspace, "workspace", "", "only this workspace, by `name` or path")
	cmd.Flags().StringVar(&flags.forget, "forget", "", "delete all copies of this workspace, by `name` or path")
	cmd.Flags().BoolVar(&flags.repair, "repair", false, "give up what is damaged in the store, and keep the rest")
	for _, other := range []string{"since", "workspace", "json", "all"} {
		cmd.MarkFlagsMutuallyExclusive("forget", "repair", other)
	}
	return cmd
}

func (f *checkpointsFlags) run(cmd *cobra.Command, typed []string) (err error) {
	filter := checkpoint.Filter{Workspace: workspaceArgument(f.workspace), Others: f.all}
	if f.since != "" {
		if filter.Since, err = parseSince(f.since, time.Now()); err != nil {
			return usageError(err)
		}
	}
	store, dirs, err := openStore(cmd)
	forgets := cmd.Flags().Changed("forget")
	switch {
	case err != nil:
		return err
	case len(typed) > 0 && (forgets || f.repair):
		return usageError(errors.New("--forget and --repair take no paths"))
	case slices.Contains(typed, ""):
		return usageError(errors.New("a path is empty"))
	case forgets:
		return forgetCheckpoints(cmd, store, workspaceArgument(f.forget))
	case f.repair:
		return repairCheckpoints(cmd, store)
	case len(typed) > 0:
		return f.printHistory(cmd, store, typed, filter.Since)
	}
	list, err := store.List(filter)
	switch {
	case err != nil:
		return err
	case f.asJSON:
		return text.WriteJSON(cmd.OutOrStdout(), list)
	}
	return printCheckpoints(cmd, store, dirs, list, f.since+f.workspace != "")
}

func (f *checkpointsFlags) printHistory(cmd *cobra.Command, store *checkpoint.Store, typed []string, since time.Time) error {
	workspace, found, err := findWorkspace(store, f.workspace, typed)
	if err == nil && !found {
		err = fmt.Errorf("%s is in no workspace that has checkpoints; name one with --workspace", typed[0])
	}
	var hits []checkpoint.Hit
	for _, reading := range readingsOf(workspace, typed) {
		if err == nil && len(hits) == 0 {
			hits, err = store.History(cmd.Context(), workspace, reading)
		}
	}
	hits = slices.DeleteFunc(hits, func(hit checkpoint.Hit) bool { return hit.Time.Before(since) })
	switch {
	case err != nil:
		return visibleError(err)
	case f.asJSON:
		return text.WriteJSON(cmd.OutOrStdout(), hits)
	case len(hits) == 0:
		return say(cmd, "No checkpoint has a change in "+text.Line(strings.Join(typed, ", "), 200)+".")
	}
	rows := [][]string{{"ID", "TIME", "CHANGE", "STEP"}}
	for _, hit := range hits {
		change := fmt.Sprint(hit.Changes[0].Change, " ", hit.Changes[0].Path)
		if len(hit.Changes) > 1 {
			change += fmt.Sprintf(" (and %d more)", len(hit.Changes)-1)
		}
		rows = append(rows, []string{hit.ID, clockTime(hit.Time), change, describeStep(hit.Checkpoint)})
	}
	if err := printTable(cmd.OutOrStdout(), rows); err != nil {
		return err
	}
	return say(cmd, "\nSee one with 'yesman diff ID PATH', and take it back with 'yesman undo ID PATH'.")
}

func describeStep(c checkpoint.Checkpoint) string {
	switch c.Kind {
	case checkpoint.KindOther:
		return "(not an agent)"
	case checkpoint.KindEdit:
		return "edit: " + text.Line(c.Text, 80)
	default:
		return text.Line(c.Text, 80)
	}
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
		return say(cmd, "There are no checkpoints. One is made for each of an agent's edits, and each command that may write.")
	}
	rows := [][]string{{"ID", "TIME", "WORKSPACE", "CHANGES", "STEP"}}
	for _, c := range list {
		rows = append(rows, []string{c.ID, clockTime(c.Time), workspaceLabel(c.Workspace), describeCounts(c), describeStep(c)})
	}
	if err := printTable(cmd.OutOrStdout(), rows); err != nil {
		return err
	}
	size, err := store.Size()
	if err != nil {
		return err
	}
	return say(cmd, fmt.Sprintf("\nThe store takes %s in %s.\nSee one with 'yesman diff ID', and take it back with 'yesman undo ID', or its whole run with --run.",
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
