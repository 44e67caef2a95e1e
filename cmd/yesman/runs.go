package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/ui/text"
	"yesman/internal/ui/wording"
)

// The widths past which a run's texts are cut. JSON has them whole.
const (
	maxTitleWidth  = 40
	maxDetailWidth = 100
)

func newRunsCommand() *cobra.Command {
	var asJSON bool
	var since, workspace string
	cmd := addJSONFlag(&cobra.Command{
		Use:   "runs",
		Short: "List the conversations at work or in trouble",
		Long: `List the conversations at work or in trouble. With --since it lists finished runs
too, with what each asked, changed and lost. That needs no running app.`,
		Example: "  yesman runs\n  yesman runs --json\n  yesman runs --since 23:00    # the night",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			wanted := workspaceArgument(workspace)
			if !cmd.Flags().Changed("since") {
				return listRuns(cmd, wanted, asJSON)
			}
			start, err := parseSince(since, time.Now())
			if err != nil {
				return usageError(err)
			}
			return reportRunsSince(cmd, start, wanted, asJSON)
		},
	}, &asJSON)
	cmd.Flags().StringVar(&since, "since", "", "finished runs too, since this `time`: "+sinceExamples)
	cmd.Flags().StringVar(&workspace, "workspace", "", "only this workspace, by `name` or path")
	return cmd
}

func listRuns(cmd *cobra.Command, workspace string, asJSON bool) error {
	status, err := askStatus(cmd)
	runs := slices.DeleteFunc(status.Runs, func(run api.Run) bool { return workspace != "" && !history.IsWorkspace(run.Workspace, workspace) })
	switch {
	case err != nil:
		return err
	case asJSON:
		return text.WriteJSON(cmd.OutOrStdout(), orEmpty(runs))
	case len(runs) > 0:
		return printRuns(cmd.OutOrStdout(), runs)
	case status.State == api.Error:
		return say(cmd, "YesMan cannot tell which agents are at work; see 'yesman status'.")
	case workspace != "":
		return say(cmd, "No agent is at work there.")
	}
	return say(cmd, "No agent is at work.")
}

func printRuns(out io.Writer, runs []api.Run) error {
	short := shortIDs(runIDs(runs))
	rows := [][]string{{"ID", "AGENT", "WORKSPACE", "STATE", "FOR", "TITLE", "LATEST"}}
	for _, run := range runs {
		rows = append(rows, []string{
			short(run.ID), wording.Agent(run.Agent), run.WorkspaceName, wording.Run(run.State).Lower(), text.Duration(time.Since(run.Since)),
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
	detail := text.Line(cmp.Or(run.Error, run.Reason, run.Text), maxDetailWidth)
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

// runAdvice names only the commands that a run's agent can obey, and each piece of advice once.
func runAdvice(runs []api.Run) (lines []string) {
	for _, run := range runs {
		var line string
		switch name := wording.Agent(run.Agent); {
		case run.State == api.RunStalled && run.Can.Stop:
			line = "Look at a stalled run in " + name + ", or end it with 'yesman stop ID'."
		case run.State == api.RunStalled:
			line = "Look at a stalled run in " + name + "."
		case run.State == api.RunDead && run.Can.Send:
			line = "Carry on with 'yesman continue ID', or let it go with 'yesman dismiss ID'."
		case run.State == api.RunDead:
			line = "Carry on in " + name + ", or let it go with 'yesman dismiss ID'."
		}
		if line != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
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
