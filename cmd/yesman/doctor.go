package main

import (
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"yesman/internal/app/doctor"
	"yesman/internal/platform/paths"
	"yesman/lsclient"
)

func newDoctorCommand() *cobra.Command {
	var reportFile string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Report what was found and what works",
		Long: `Report what was found and what works, with or without a running app.
It answers no prompt, and prints no token, command or conversation title.
The exit status is 1 if something keeps prompts from being answered.

With --report it also writes which calls work and which fields the latest steps
have, with every text, path and id left out. Attach that file to a bug report
when an Antigravity update has broken something.`,
		Example: "  yesman doctor\n  yesman doctor --report yesman-report.txt",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dirs, err := paths.Locate()
			if err != nil {
				return err
			}
			machine, err := lsclient.LocalMachine()
			if err != nil {
				return err
			}
			report := doctor.Examine(cmd.Context(), machine, dirs, currentVersion())
			_, err = fmt.Fprint(cmd.OutOrStdout(), report.Text)
			if err == nil && cmd.Flags().Changed("report") {
				err = writeProtocolReport(cmd, machine, reportFile)
			}
			if err != nil || report.Healthy {
				return err
			}
			return exitError{status: exitFailed}
		},
	}
	cmd.Flags().StringVar(&reportFile, "report", "", "also write the calls that work and the shapes of the latest steps to `FILE`")
	return cmd
}

func writeProtocolReport(cmd *cobra.Command, machine lsclient.Machine, path string) error {
	if err := os.WriteFile(path, []byte(doctor.DescribeProtocol(cmd.Context(), machine, currentVersion())), 0o600); err != nil {
		return fmt.Errorf("cannot write the report: %w", err)
	}
	return say(cmd, "\nWrote "+path+". It holds no text, path or id.")
}
