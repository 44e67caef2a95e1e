package main

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"yesman/internal/config"
	"yesman/internal/secret"
	"yesman/internal/ui/text"
)

func newAllowedCommand() *cobra.Command {
	var asJSON bool
	var number int
	cmd := addJSONFlag(&cobra.Command{
		Use:     "allowed",
		Short:   "List or remove the commands that are always allowed",
		Example: "  yesman allowed\n  yesman allowed --remove 2",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			dirs, err := reachedDirs(cmd, "settings")
			if err != nil {
				return err
			}
			commands, err := config.Allowed(dirs.ConfigFile())
			switch {
			case err != nil:
				return err
			case cmd.Flags().Changed("remove"):
				return removeAllowed(cmd, dirs.ConfigFile(), commands, number, asJSON)
			}
			return printAllowed(cmd, commands, asJSON)
		},
	}, &asJSON)
	cmd.Flags().IntVar(&number, "remove", 0, "remove the command with this `number`")
	return cmd
}

func printAllowed(cmd *cobra.Command, commands []config.AllowedCommand, asJSON bool) error {
	rows := [][]string{{"N", "WORKSPACE", "COMMAND"}}
	for i, c := range commands {
		commands[i].Command = secret.Mask(c.Command)
		rows = append(rows, []string{strconv.Itoa(c.Number), allowedPlace(c), commands[i].Command})
	}
	switch {
	case asJSON:
		return text.WriteJSON(cmd.OutOrStdout(), commands)
	case len(commands) == 0:
		return say(cmd, "No command is always allowed.")
	}
	return printTable(cmd.OutOrStdout(), rows)
}

// removeAllowed prints what it removed, or in JSON what is left.
func removeAllowed(cmd *cobra.Command, path string, commands []config.AllowedCommand, number int, asJSON bool) error {
	if number < 1 || number > len(commands) {
		return fmt.Errorf("there is no number %d among the %s; 'yesman allowed' lists them", number, text.Count(len(commands), "allowed command"))
	}
	removed := commands[number-1]
	if err := config.RemoveAllowed(path, removed); err != nil {
		return err
	}
	left, err := config.Allowed(path)
	switch {
	case err != nil:
		return err
	case asJSON:
		return printAllowed(cmd, left, true)
	}
	line := fmt.Sprintf("Removed for %s: %s", text.Line(allowedPlace(removed), 0), text.MaskedLine(removed.Command, 0))
	if i := slices.IndexFunc(left, func(c config.AllowedCommand) bool { return c.Command == removed.Command }); i >= 0 {
		line += fmt.Sprintf("\nNumber %d still allows it for %s.", left[i].Number, text.Line(allowedPlace(left[i]), 0))
	}
	return say(cmd, line)
}

func allowedPlace(c config.AllowedCommand) string {
	if c.Workspace == "" {
		return "every workspace"
	}
	return workspaceLabel(c.Workspace)
}
