package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"yesman/internal/history"
	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

type historyFlags struct {
	asJSON                          bool
	since, workspace, outcome, grep string
	limit                           int
}

func newHistoryCommand() *cobra.Command {
	var flags historyFlags
	cmd := addJSONFlag(&cobra.Command{
		Use:   "history",
		Short: "Print what was accepted, held and rejected",
		Example: `  yesman history --since 8h
  yesman history --workspace shop-api --outcome held
  yesman history --outcome dead    # the runs that ended on an error
  yesman history --grep 'git push' --limit 20 --json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			filter, err := flags.filter()
			if err != nil {
				return usageError(err)
			}
			return printHistory(cmd, filter, flags.asJSON)
		},
	}, &flags.asJSON)
	cmd.Flags().StringVar(&flags.since, "since", "", "only since this `time`: "+sinceExamples)
	cmd.Flags().StringVar(&flags.workspace, "workspace", "", "only this workspace, by `name` or path")
	cmd.Flags().StringVar(&flags.outcome, "outcome", "", "only this `outcome`: "+strings.Join(outcomeNames(), ", "))
	cmd.Flags().StringVar(&flags.grep, "grep", "", "only records that hold all of these `words`, in any case")
	cmd.Flags().IntVar(&flags.limit, "limit", 0, "only the newest `N` records")
	completeFlag(cmd, "outcome", outcomeNames())
	return cmd
}

func outcomeNames() (names []string) {
	for _, outcome := range history.Outcomes() {
		names = append(names, string(outcome))
	}
	return names
}

func (f historyFlags) filter() (filter history.Filter, err error) {
	filter = history.Filter{
		Workspace: workspaceArgument(f.workspace), Outcome: history.Outcome(strings.ToLower(strings.TrimSpace(f.outcome))),
		Text: f.grep, Last: f.limit,
	}
	if f.limit < 0 {
		return filter, errors.New("--limit is negative")
	}
	if f.outcome != "" && !slices.Contains(history.Outcomes(), filter.Outcome) {
		return filter, fmt.Errorf("unknown outcome %q; use one of %s", f.outcome, strings.Join(outcomeNames(), ", "))
	}
	if f.since != "" {
		filter.Since, err = parseSince(f.since, time.Now())
	}
	return filter, err
}

func printHistory(cmd *cobra.Command, filter history.Filter, asJSON bool) error {
	dirs, err := reachedDirs(cmd, "history")
	if err != nil {
		return err
	}
	write := history.NewTable(cmd.OutOrStdout(), func(r *history.Record) string { return wording.Outcome(r).Lower() }).Write
	if asJSON {
		write = func(records []history.Record) error { return history.WriteJSON(cmd.OutOrStdout(), records) }
	}
	found := false
	skipped, err := history.Each(dirs.State, filter, func(records []history.Record) error {
		found = true
		return write(records)
	})
	if skipped > 0 {
		warn(cmd, "skipped "+text.Count(skipped, "damaged line"))
	}
	switch {
	case err != nil || found || asJSON:
		return err
	case filter != history.Filter{Last: filter.Last}:
		return say(cmd, "No record matches.")
	}
	return say(cmd, "The history is empty.")
}
