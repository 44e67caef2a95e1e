package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"yesman/internal/api"
	"yesman/internal/ui/text"
)

// The widths past which a run's texts are cut. JSON has them whole.
const (
	maxTitleWidth  = 40
	maxDetailWidth = 100
)

func newRunsCommand() *cobra.Command {
	var asJSON bool
	return addJSONFlag(&cobra.Command{
		Use:     "runs",
		Short:   "List the conversations at work or in trouble",
		Example: "  yesman runs\n  yesman runs --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			status, err := askStatus(cmd)
			switch {
			case err != nil:
				return err
			case asJSON:
				return text.WriteJSON(cmd.OutOrStdout(), orEmpty(status.Runs))
			case len(status.Runs) > 0:
				return printRuns(cmd.OutOrStdout(), status.Runs)
			case status.State == api.Error:
				return say(cmd, "YesMan cannot tell which agents are at work; see 'yesman status'.")
			}
			return say(cmd, "No agent is at work.")
		},
	}, &asJSON)
}

func printRuns(out io.Writer, runs []api.Run) error {
	short := shortIDs(runIDs(runs))
	rows := [][]string{{"ID", "WORKSPACE", "STATE", "FOR", "TITLE", "LATEST"}}
	for _, run := range runs {
		rows = append(rows, []string{
			short(run.ID), run.WorkspaceName, string(run.State), text.Duration(time.Since(run.Since)),
			text.Line(run.Title, maxTitleWidth), runDetail(run),
		})
	}
	err := printTable(out, rows)
	for _, line := range runAdvice(runs) {
		fmt.Fprintln(out, line)
	}
	return err
}

// runDetail says what a run does, or why it does not go on.
func runDetail(run api.Run) string {
	detail := text.Line(cmp.Or(run.Error, run.Text), maxDetailWidth)
	switch {
	case run.State == api.RunStalled && run.LastLine != "":
		detail += " (last line: " + text.Line(run.LastLine, maxDetailWidth) + ")"
	case run.Resumes.IsZero():
	case run.State == api.RunRetrying:
		detail += " (goes on at " + clockTime(run.Resumes) + ")"
	case run.State == api.RunDead:
		detail += " (the quota resets at " + clockTime(run.Resumes) + ")"
	}
	return detail
}

func runAdvice(runs []api.Run) (lines []string) {
	if len(runsIn(runs, api.RunStalled)) > 0 {
		lines = append(lines, "Look at a stalled run in Antigravity, or end it with 'yesman stop ID'.")
	}
	if len(runsIn(runs, api.RunDead)) > 0 {
		lines = append(lines, "Carry on with 'yesman continue ID', or let it go with 'yesman dismiss ID'.")
	}
	return lines
}

func runsIn(runs []api.Run, states ...api.RunState) []api.Run {
	return slices.DeleteFunc(slices.Clone(runs), func(run api.Run) bool { return !slices.Contains(states, run.State) })
}

func runIDs(runs []api.Run) (ids []string) {
	for _, run := range runs {
		ids = append(ids, run.ID)
	}
	return ids
}
