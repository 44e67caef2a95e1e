package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"yesman/internal/control"
	"yesman/internal/desktop"
	"yesman/internal/display"
	"yesman/internal/folder"
	"yesman/watcher"
)

func newPendingCommand() *cobra.Command {
	var asJSON bool
	return addJSONFlag(&cobra.Command{
		Use:     "pending",
		Short:   "List the prompts that wait for you",
		Example: "  yesman pending\n  yesman pending --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			response, err := ask(cmd, control.Request{Command: control.GetPending})
			switch {
			case err != nil:
				return err
			case asJSON:
				return printJSON(cmd.OutOrStdout(), response.Pending)
			}
			for _, pending := range response.Pending {
				printPending(cmd.OutOrStdout(), pending)
			}
			return say(cmd, pendingAdvice(response))
		},
	}, &asJSON)
}

// pendingAdvice says that nothing waits only if YesMan can know it.
func pendingAdvice(response control.Response) string {
	switch {
	case slices.ContainsFunc(response.Pending, func(p control.Pending) bool { return p.Answerable }):
		return "Settle one with 'yesman accept ID' or 'yesman reject ID', or review them with 'yesman open'."
	case len(response.Pending) > 0:
		return "Answer in Antigravity."
	case response.Status.Failing():
		return "YesMan cannot tell what waits; see 'yesman status'."
	case slices.ContainsFunc(response.Status.Workspaces, control.Workspace.Paused):
		return "Nothing waits for you where YesMan is on. Paused workspaces are not looked at."
	}
	return "Nothing waits for you."
}

func printPending(out io.Writer, p control.Pending) {
	_, home := surroundings()
	fmt.Fprintf(out, "%s  %s in %s, waiting for %s\n", p.ID, p.Kind,
		display.Line(cmp.Or(folder.Abbreviate(p.Workspace, home), watcher.GlobalName), 0), display.Duration(time.Since(p.Since)))
	// The bar keeps a line of the agent's from passing for one of ours.
	fmt.Fprintln(out, "  |", strings.ReplaceAll(display.Visible(p.Text), "\n", "\n  | "))
	if p.Cwd != "" && p.Cwd != p.Workspace {
		fmt.Fprintln(out, "  would run in", display.Line(p.Cwd, 0))
	}
	if p.LeavesSandbox {
		fmt.Fprintln(out, "  asks to leave the sandbox")
	}
	fmt.Fprintf(out, "  %s: %s\n\n", p.Rule, display.Line(p.Reason, 0))
}

func onePromptID(_ *cobra.Command, args []string) error {
	if len(args) != 1 || args[0] == "" {
		return errors.New("give one id from 'yesman pending'")
	}
	return nil
}

func newAcceptCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "accept ID",
		Short:             "Accept a prompt that waits, this once",
		Example:           "  yesman accept 3f9a1c07be    # an id from 'yesman pending'",
		Args:              onePromptID,
		ValidArgsFunction: completePending,
		RunE: func(cmd *cobra.Command, args []string) error {
			if _, err := ask(cmd, control.Request{Command: control.Accept, ID: args[0]}); err != nil {
				return err
			}
			return say(cmd, "Accepted.")
		},
	}
}

func newRejectCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:               "reject ID",
		Short:             "Reject a prompt that waits",
		Example:           `  yesman reject 3f9a1c07be --reason "Delete only the build folder."`,
		Args:              onePromptID,
		ValidArgsFunction: completePending,
		RunE: func(cmd *cobra.Command, args []string) error {
			response, err := ask(cmd, control.Request{Command: control.Reject, ID: args[0], Reason: reason})
			if err != nil {
				return err
			}
			if reason != "" && slices.ContainsFunc(response.Pending, func(p control.Pending) bool { return p.ID == args[0] && !p.CarriesReason }) {
				return say(cmd, "Rejected. This kind of prompt carries no reason, so tell the agent in Antigravity.")
			}
			return say(cmd, "Rejected.")
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "`text` for the agent, where the prompt can carry it")
	return cmd
}

func completePending(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	response, _ := ask(cmd, control.Request{Command: control.GetPending}) // With no app there is nothing to offer.
	var ids []string
	for _, p := range response.Pending {
		if p.Answerable && len(args) == 0 {
			ids = append(ids, cobra.CompletionWithDesc(p.ID, p.Kind+", "+p.Rule))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

func newOpenCommand() *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use:     "open",
		Short:   "Open the review page in the browser",
		Long:    "Open the review page in the browser. Its address lets anyone on this computer\naccept commands, so keep it to yourself.",
		Example: "  yesman open\n  yesman open --print",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			response, err := ask(cmd, control.Request{Command: control.GetPageURL})
			switch {
			case err != nil:
				return err
			case printOnly:
				return say(cmd, response.URL)
			}
			if err := desktop.Open(response.URL); err != nil {
				return fmt.Errorf("%w; 'yesman open --print' gives the address", err)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the address instead")
	return cmd
}
