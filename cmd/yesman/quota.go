package main

import (
	"time"

	"github.com/spf13/cobra"

	"yesman/internal/api"
	"yesman/internal/ui/text"
)

func newQuotaCommand() *cobra.Command {
	var asJSON bool
	return addJSONFlag(&cobra.Command{
		Use:     "quota",
		Short:   "Show what remains of the model quota, and when it resets",
		Example: "  yesman quota\n  yesman quota --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			reply, err := ask(cmd, api.Request{Action: api.RefreshQuota})
			switch {
			case err != nil:
				return err
			case asJSON:
				return text.WriteJSON(cmd.OutOrStdout(), orEmpty(reply.Quota))
			case len(reply.Quota) == 0:
				return say(cmd, "The quota is unknown: no Antigravity server reports it.")
			}
			var rows [][]string
			for _, quota := range reply.Quota {
				rows = append(rows, []string{quota.Name, quota.Describe(time.Now())})
			}
			return printTable(cmd.OutOrStdout(), rows)
		},
	}, &asJSON)
}
