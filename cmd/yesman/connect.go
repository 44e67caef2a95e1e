package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/hook"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
)

func newConnectCommand() *cobra.Command {
	var all, remove, asJSON bool
	cmd := &cobra.Command{
		Use:   "connect [--remove] [AGENT... | --all]",
		Short: "Serve an agent that runs in a terminal, or list them",
		Long: `Register YesMan's hook with a terminal agent, for this user. YesMan then accepts,
holds and saves that agent's commands as it does Antigravity's. The rest of the
agent's settings stays as it is. With no agent, list them.

Agents: ` + strings.Join(hook.Agents(), ", "),
		Example:               "  yesman connect claude codex\n  yesman connect --remove --all\n  yesman connect --json",
		ValidArgs:             hook.Agents(),
		DisableFlagsInUseLine: true,
		RunE: func(cmd *cobra.Command, names []string) error {
			dirs, err := paths.Locate()
			if err != nil {
				return err
			}
			setup := hook.Local(dirs)
			switch {
			case len(names) > 0 && (all || asJSON):
				return usageError(errors.New("--all and --json take no agent"))
			case all:
				names = hook.Agents()
			case len(names) == 0 && remove:
				return usageError(fmt.Errorf("name an agent (%s), or use --all", strings.Join(hook.Agents(), ", ")))
			case len(names) == 0:
				return listTerminalAgents(cmd, setup, asJSON)
			}
			if remove {
				return changeAgents(cmd, names, setup.Remove)
			}
			return changeAgents(cmd, names, setup.Connect)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "every agent")
	cmd.Flags().BoolVar(&remove, "remove", false, "take the hook out again")
	addJSONFlag(cmd, &asJSON)
	cmd.MarkFlagsMutuallyExclusive("json", "all")
	cmd.MarkFlagsMutuallyExclusive("json", "remove")
	return cmd
}

// changeAgents goes on after a failure, so that one broken file does not keep the others from changing.
func changeAgents(cmd *cobra.Command, names []string, change func(agent.Name) (string, error)) (failure error) {
	for _, name := range names {
		if err := hook.CheckName(agent.Name(name)); err != nil {
			return usageError(err)
		}
	}
	for _, name := range names {
		report, err := change(agent.Name(name))
		if err != nil {
			warn(cmd, text.Visible(err.Error()))
			failure = exitError{status: exitFailed}
		} else if err := say(cmd, text.Visible(report)); err != nil {
			return err
		}
	}
	tellIfAny(cmd, api.Request{Action: api.NoteAgents})
	return failure
}

func listTerminalAgents(cmd *cobra.Command, setup hook.Setup, asJSON bool) error {
	list := setup.List()
	if asJSON {
		return text.WriteJSON(cmd.OutOrStdout(), list)
	}
	yesNo := map[bool]string{true: "yes", false: "no"}
	rows := [][]string{{"AGENT", "INSTALLED", "CONNECTED", "LAST SEEN"}}
	for _, a := range list {
		seen := "never"
		if a.LastSeen != nil {
			seen = a.LastSeen.Local().Format(time.DateTime)
		}
		rows = append(rows, []string{string(a.Name), yesNo[a.Installed], yesNo[a.Connected], seen})
	}
	return printTable(cmd.OutOrStdout(), rows)
}
