package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/api/control"
	"yesman/internal/ui/wording"
)

func newAcceptCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "accept ID",
		Short:             "Accept a prompt that waits, this once, or proceed with a plan",
		Example:           "  yesman accept 3f9a1c07be    # an id from 'yesman pending'",
		Args:              oneID("pending"),
		ValidArgsFunction: completePending(takesVerdict),
		RunE: func(cmd *cobra.Command, args []string) error {
			prompt, err := askPending(cmd, args[0])
			if err != nil {
				return err
			}
			if takesReplies(prompt) {
				return fmt.Errorf("this is a question, so nothing was sent; use 'yesman answer %s' with --option or --text", prompt.ID)
			}
			done := "Accepted."
			if prompt.Kind == agent.KindPlan {
				done += " The agent was told to proceed."
			}
			return askAndSay(cmd, api.Request{Action: api.Accept, ID: prompt.ID}, done)
		},
	}
}

func newRejectCommand() *cobra.Command {
	var reason string
	cmd := &cobra.Command{
		Use:               "reject ID",
		Short:             "Reject a prompt or a plan that waits",
		Example:           `  yesman reject 3f9a1c07be --reason "Delete only the build folder."`,
		Args:              oneID("pending"),
		ValidArgsFunction: completePending(func(p api.Pending) bool { return takesVerdict(p) || p.RejectOnly }),
		RunE: func(cmd *cobra.Command, args []string) error {
			prompt, err := askPending(cmd, args[0])
			if err != nil {
				return err
			}
			return askAndSay(cmd, api.Request{Action: api.Reject, ID: prompt.ID, Reason: reason},
				"Rejected."+rejectionRemark(prompt, strings.TrimSpace(reason) != ""))
		},
	}
	cmd.Flags().StringVar(&reason, "reason", "", "`text` for the agent, where the prompt can carry it")
	return cmd
}

// rejectionRemark says so where the agent learns more or less than the person may think.
func rejectionRemark(prompt api.Pending, hasReason bool) string {
	switch {
	case prompt.Kind == agent.KindPlan && hasReason:
		return " Your reason was sent to the agent as a message."
	case prompt.Kind == agent.KindPlan:
		return " Nothing was sent, so the plan still waits in " + wording.Agent(prompt.Agent) + "."
	case hasReason && !prompt.CarriesReason:
		return " This kind of prompt carries no reason, so tell the agent in " + wording.Agent(prompt.Agent) + "."
	}
	return ""
}

// askPending finds the prompt with exactly this id. The start of an id could
// come to mean a prompt that the person has not read.
func askPending(cmd *cobra.Command, id string) (api.Pending, error) {
	status, err := askStatus(cmd)
	if err != nil {
		return api.Pending{}, err
	}
	prompt, found := status.FindPending(id)
	if !found {
		return prompt, fmt.Errorf("cannot answer prompt %q: %w; 'yesman pending' lists what waits now", id, control.ErrNoSuchPrompt)
	}
	return prompt, nil
}

func completePending(wanted func(api.Pending) bool) cobra.CompletionFunc {
	return completeID(func(status api.Status) (ids []string) {
		for _, p := range status.Pending {
			if wanted(p) {
				ids = append(ids, cobra.CompletionWithDesc(p.ID, string(p.Kind)+", "+p.Rule))
			}
		}
		return ids
	})
}
