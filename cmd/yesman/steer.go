package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"yesman/internal/api"
	"yesman/internal/ui/text"
)

func newStopCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "stop (ID | --all)",
		Short: "Stop a run and its subagents",
		Long: `Stop a run and its subagents, and wait until they have stopped. ID is one from
'yesman runs', or its start. --all is the emergency brake: it pauses every
workspace, and stops every run. To end YesMan itself, use 'yesman quit'.`,
		Example:           "  yesman stop 7d1c42aa\n  yesman stop --all",
		Args:              idOrAll(&all, "runs"),
		ValidArgsFunction: completeRuns(api.RunWorking, api.RunWaiting, api.RunPlan, api.RunStalled, api.RunRetrying),
		RunE: func(cmd *cobra.Command, args []string) error {
			if !all {
				return steerRun(cmd, api.Stop, args[0], "Stopped")
			}
			reply, err := ask(cmd, api.Request{Action: api.StopAll})
			if err != nil {
				return err
			}
			return say(cmd, "Paused all workspaces, and stopped "+text.Count(reply.Stopped, "run")+". 'yesman resume --all --keep-pauses' resumes those that were on.")
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "pause every workspace, and stop every run")
	return cmd
}

func newContinueCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "continue ID",
		Short: "Continue a run that ended on an error",
		Long: `Continue a run that ended on an error. This sends a message in your name, and spends
your quota. ID is one from 'yesman runs', or its start.`,
		Example:           "  yesman continue 7d1c42aa",
		Args:              oneID("runs"),
		ValidArgsFunction: completeRuns(api.RunDead, api.RunRetrying),
		RunE: func(cmd *cobra.Command, args []string) error {
			return steerRun(cmd, api.Continue, args[0], "Continued")
		},
	}
}

// steerRun sends a request for the run whose id begins with start.
func steerRun(cmd *cobra.Command, action api.Action, start, done string) error {
	status, err := askStatus(cmd)
	if err != nil {
		return err
	}
	ids := runIDs(status.Runs)
	id, err := expandID(ids, start, "run", "runs")
	if err != nil {
		return err
	}
	run := status.Runs[slices.Index(ids, id)]
	return askAndSay(cmd, api.Request{Action: action, ID: id},
		fmt.Sprintf("%s “%s” in %s.", done, text.Line(run.Title, maxTitleWidth), text.Line(run.WorkspaceName, 0)))
}

func newDismissCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "dismiss (ID | --all)",
		Short: "Mark something that needs you as seen",
		Long: `Mark as seen a run that ended on an error, a command that ran unguarded, a loss, or
the advice about unasked commands. It then no longer needs you. Nothing is sent to
the agent. ID is one from 'yesman status', or its start.`,
		Example:           "  yesman dismiss 7d1c42aa\n  yesman dismiss --all",
		Args:              idOrAll(&all, "status"),
		ValidArgsFunction: completeRuns(api.RunDead),
		RunE:              dismiss,
	}
	cmd.Flags().BoolVar(&all, "all", false, "all that 'yesman status' lists")
	return cmd
}

func dismiss(cmd *cobra.Command, args []string) error {
	status, err := askStatus(cmd)
	if err != nil {
		return err
	}
	ids := dismissibleIDs(status)
	if len(args) > 0 {
		id, err := expandID(ids, args[0], "thing to dismiss", "status")
		if err != nil {
			return err
		}
		ids = []string{id}
	}
	if len(ids) == 0 {
		return say(cmd, "There is nothing to dismiss.")
	}
	for _, id := range ids {
		if _, err := ask(cmd, api.Request{Action: api.Dismiss, ID: id}); err != nil {
			return err
		}
	}
	return say(cmd, "Dismissed.")
}

func dismissibleIDs(status api.Status) []string {
	ids := runIDs(status.DeadRuns)
	for _, command := range status.Unguarded {
		ids = append(ids, command.ID)
	}
	for _, card := range status.Unasked {
		ids = append(ids, card.ID)
	}
	for _, loss := range status.Losses {
		ids = append(ids, loss.ID)
	}
	return ids
}

func completeRuns(states ...api.RunState) cobra.CompletionFunc {
	return completeID(func(status api.Status) (ids []string) {
		for _, run := range runsIn(status.Runs, states...) {
			ids = append(ids, cobra.CompletionWithDesc(text.Line(run.ID, 0), string(run.State)))
		}
		return ids
	})
}
