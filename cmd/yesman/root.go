package main

import "github.com/spf13/cobra"

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "yesman",
		Short:         "Accept the terminal commands that Antigravity's agent proposes",
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(newAutostartCommand(), newConfigCommand(), newLaunchCommand())
	return root
}
