package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"yesman/internal/api"
	"yesman/internal/platform/desktop"
)

func newOpenCommand() *cobra.Command {
	var printOnly bool
	cmd := &cobra.Command{
		Use:     "open",
		Short:   "Open the review page in the browser",
		Long:    "Open the review page in the browser. The address that --print gives lets anyone on\nthis computer accept commands, so keep it to yourself.",
		Example: "  yesman open\n  yesman open --print",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			action := api.GetOneTimeURL
			if printOnly {
				action = api.GetPageURL
			}
			reply, err := ask(cmd, api.Request{Action: action})
			switch {
			case err != nil:
				return err
			case printOnly:
				return say(cmd, reply.URL)
			}
			if err := desktop.Open(reply.URL); err != nil {
				return fmt.Errorf("%w; 'yesman open --print' gives the address", err)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&printOnly, "print", false, "print the address instead")
	return cmd
}
