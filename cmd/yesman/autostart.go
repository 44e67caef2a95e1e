package main

import (
	"github.com/spf13/cobra"

	"yesman/internal/platform/autostart"
)

func newAutostartCommand() *cobra.Command {
	return commandGroup(&cobra.Command{
		Use:     "autostart",
		Short:   "Turn launch at login on or off",
		Example: "  yesman autostart on\n  yesman autostart status",
	},
		autostartAction("on", "Start YesMan at every login", autostart.Enable),
		autostartAction("off", "Stop starting YesMan at login", autostart.Disable),
		autostartAction("status", "Say whether YesMan starts at login", func() error { return nil }),
	)
}

// autostartAction makes a change, and then prints the state as the system has it.
func autostartAction(name, short string, change func() error) *cobra.Command {
	return &cobra.Command{
		Use:     name,
		Short:   short,
		Example: "  yesman autostart " + name,
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := change(); err != nil {
				return err
			}
			enabled, err := autostart.Enabled()
			if err != nil {
				return err
			}
			state := "off"
			if enabled {
				state = "on"
			}
			return say(cmd, "Launch at login is "+state+".")
		},
	}
}
