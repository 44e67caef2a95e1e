package main

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"yesman/internal/control"
	"yesman/internal/display"
	"yesman/internal/folder"
	"yesman/lsclient"
)

func newStatusCommand() *cobra.Command {
	var asJSON bool
	return addJSONFlag(&cobra.Command{
		Use:     "status",
		Short:   "Show the workspaces, their state and any problem",
		Example: "  yesman status\n  yesman status --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			response, err := ask(cmd, control.Request{Command: control.GetStatus})
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(cmd.OutOrStdout(), response.Status)
			}
			return printStatus(cmd.OutOrStdout(), response.Status)
		},
	}, &asJSON)
}

func printStatus(out io.Writer, status control.Status) error {
	if status.Simulated {
		fmt.Fprintln(out, "This is the demo's simulation.")
	}
	for _, problem := range status.Problems {
		fmt.Fprintln(out, "Problem:", display.Line(problem, 0))
	}
	for _, run := range status.DeadRuns {
		fmt.Fprintf(out, "Run ended on an error: %s: %s\n", display.Line(run.Title, 0), display.Line(run.Error, 0))
	}
	if len(status.DeadRuns) > 0 {
		fmt.Fprintln(out, "Carry on in Antigravity, or mark it as seen with 'yesman open'.")
	}
	if status.AllPaused {
		fmt.Fprintln(out, "Workspaces that appear start paused, until 'yesman resume --all'.")
	}
	switch {
	case status.Servers == 0:
		fmt.Fprintln(out, "Waiting for Antigravity.")
	case len(status.Workspaces) == 0:
		fmt.Fprintln(out, "No workspace is open.")
	}
	if len(status.Workspaces) == 0 {
		return nil
	}
	_, home := surroundings()
	rows := [][]string{{"WORKSPACE", "STATE", "ACCEPTED", "PENDING", "PATH"}}
	for _, w := range status.Workspaces {
		path := cmp.Or(folder.Abbreviate(w.Path, home), "(no folder)")
		rows = append(rows, []string{w.Name, w.State, strconv.Itoa(w.Accepted), strconv.Itoa(w.Pending), path})
	}
	return printTable(out, rows)
}

func newQuotaCommand() *cobra.Command {
	var asJSON bool
	return addJSONFlag(&cobra.Command{
		Use:     "quota",
		Short:   "Show what remains of the model quota, and when it resets",
		Example: "  yesman quota\n  yesman quota --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			response, err := ask(cmd, control.Request{Command: control.GetQuota})
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(cmd.OutOrStdout(), append([]lsclient.Quota{}, response.Quota...))
			case len(response.Quota) == 0:
				return say(cmd, "The quota is unknown: no Antigravity server reports it.")
			}
			var rows [][]string
			for _, quota := range response.Quota {
				rows = append(rows, []string{quota.Name, quota.Describe(time.Now())})
			}
			return printTable(cmd.OutOrStdout(), rows)
		},
	}, &asJSON)
}
