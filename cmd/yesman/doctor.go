package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"yesman/internal/appdir"
	"yesman/internal/doctor"
	"yesman/lsclient"
)

func newDoctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Report what was found and what works",
		Long: `Report what was found and what works, with or without a running app.
It answers no prompt, and prints no token, command or conversation title.
The exit status is 1 if something keeps prompts from being answered.`,
		Example: "  yesman doctor > report.txt",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dirs, err := appdir.Locate()
			if err != nil {
				return err
			}
			machine, err := lsclient.LocalMachine()
			if err != nil {
				return err
			}
			report := doctor.Examine(cmd.Context(), machine, dirs, currentVersion())
			if _, err := fmt.Fprint(cmd.OutOrStdout(), report.Text); err != nil || report.Healthy {
				return err
			}
			return exitError{status: exitFailed}
		},
	}
}
