package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"yesman/internal/api"
)

func newAwayCommand() *cobra.Command {
	var limit timeLimit
	cmd := &cobra.Command{
		Use:   "away [on | off]",
		Short: "Go on for you: retry after errors, and settle plans, questions and holds",
		Long: `Switch Away, or with no argument say whether it is on. While it is on, YesMan does
what the [away] settings say in every workspace that is on. Its messages are sent
in your name and spend your quota.`,
		Example:   "  yesman away on --for 8h\n  yesman away off\n  yesman away",
		ValidArgs: []string{"on", "off"},
		RunE: func(cmd *cobra.Command, args []string) error {
			position := strings.ToLower(strings.Join(args, " "))
			switch {
			case position == "on":
				reply, err := ask(cmd, api.Request{Action: api.SetAway, On: true, For: limit.Duration})
				if err != nil {
					return err
				}
				return say(cmd, describeAway(reply.Status)+" "+reply.Note)
			case limit.Duration > 0:
				return usageError(errors.New("--for goes with 'yesman away on'"))
			case position == "off":
				return askAndSay(cmd, api.Request{Action: api.SetAway}, "Away is off.")
			case len(args) > 0 && position != "status":
				return usageError(errors.New("say on or off"))
			}
			status, err := askStatus(cmd)
			if err != nil {
				return err
			}
			return say(cmd, describeAway(status))
		},
	}
	cmd.Flags().Var(&limit, "for", "switch off after this time, such as 8h")
	return cmd
}

func describeAway(status api.Status) string {
	switch {
	case !status.Away:
		return "Away is off."
	case status.AwayUntil.IsZero():
		return "Away is on."
	}
	return "Away is on until " + clockTime(status.AwayUntil) + "."
}
