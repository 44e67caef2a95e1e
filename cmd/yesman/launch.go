package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"yesman/internal/agent"
	"yesman/internal/app/launch"
	"yesman/internal/config"
	"yesman/internal/hook"
	"yesman/internal/platform/paths"
)

func newLaunchCommand() *cobra.Command {
	var printOnly, list bool
	var shell string
	cmd := &cobra.Command{
		Use:   "launch [--print] AGENT [ARG...]",
		Short: "Start a terminal agent in its own automatic mode",
		Long: `Start a terminal agent with the flags that the "launch" setting asks for: off
(the default), auto or bypass. The guard sees an agent's commands only once
'yesman connect' has connected it. In auto, agy gets a token, so that a running
YesMan can judge and answer what it still asks.

Only the bare command, a resume and a task get flags; anything else runs as typed.
Everything after AGENT belongs to the agent.

Agents: ` + strings.Join(launch.Agents(), ", "),
		Example: `  yesman launch claude
  yesman launch --print codex exec "fix the tests"
  yesman launch --list
  eval "$(yesman launch --init bash)"`,
		DisableFlagsInUseLine: true,
		ValidArgsFunction:     completeAgent,
		RunE: func(cmd *cobra.Command, args []string) error {
			switch printInit := cmd.Flags().Changed("init"); {
			case (list || printInit) && len(args) > 0:
				return usageError(errors.New("--list and --init take no agent"))
			case list:
				return listAgents(cmd)
			case printInit:
				return printShellFunctions(cmd, shell)
			case len(args) == 0:
				return usageError(fmt.Errorf("name an agent: %s", strings.Join(launch.Agents(), ", ")))
			}
			return launchAgent(cmd, args, printOnly)
		},
	}
	flags := cmd.Flags()
	flags.SetInterspersed(false)
	flags.BoolVar(&printOnly, "print", false, "print the command line instead of running it")
	flags.BoolVar(&list, "list", false, "show which agents are installed, and the flags that each would get")
	flags.StringVar(&shell, "init", "", "print functions that send the agents through YesMan, for `SHELL`: "+strings.Join(launch.Shells(), ", "))
	cmd.MarkFlagsMutuallyExclusive("print", "list", "init")
	return cmd
}

func completeAgent(_ *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveDefault
	}
	return launch.Agents(), cobra.ShellCompDirectiveNoFileComp
}

// launchModes returns the setting and the inherited mode. A broken settings file
// is reported and switches both off, so that the agent still starts.
func launchModes(cmd *cobra.Command) (setting launch.Mode, inherited string) {
	var settings config.Settings
	path, err := configPath()
	if err == nil {
		settings, err = config.Load(path)
	}
	if err != nil {
		warn(cmd, "no flags added: "+err.Error())
		return launch.Off, ""
	}
	return settings.Launch, os.Getenv(launch.ModeVariable)
}

func launchAgent(cmd *cobra.Command, argv []string, printOnly bool) error {
	setting, inherited := launchModes(cmd)
	command, err := launch.Rewrite(argv, setting, inherited)
	if err != nil {
		return usageError(err)
	}
	if command.Notice != "" {
		warn(cmd, command.Notice)
	}
	if warning := unguardedWarning(command); warning != "" && !printOnly {
		warn(cmd, warning)
	}
	if printOnly {
		return say(cmd, command.Line())
	}
	status, err := command.Run()
	return exitError{status, err}
}

// unguardedWarning is for a run whose own safety has been loosened, with nothing in its place.
func unguardedWarning(command launch.Command) string {
	name := agent.Name(command.Agent)
	dirs, _ := paths.Locate()  // They have no bearing on whether an agent is connected.
	workspace, _ := os.Getwd() // Without it, only the user's settings count.
	switch setup := hook.Local(dirs); {
	case len(command.Flags) == 0 || command.IsServed() || setup.Guards(name, workspace):
		return ""
	case setup.IsConnected(name):
		return "this run is unguarded, and nothing is saved for undo: the hook will not run here, and 'yesman doctor' says why"
	case hook.CheckName(name) != nil:
		return "this run is unguarded, and nothing is saved for undo: YesMan cannot see the commands of " + command.Agent
	}
	return "this run is unguarded, and nothing is saved for undo; to change that, run 'yesman connect " + command.Agent + "'"
}

func listAgents(cmd *cobra.Command) error {
	setting, inherited := launchModes(cmd)
	table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "The launch setting is %s. The guard sees only the agents that 'yesman connect' has connected.\n\n", setting)
	fmt.Fprintln(table, "AGENT\tPROGRAM\tFLAGS")
	for _, name := range launch.Agents() {
		command, err := launch.Rewrite([]string{name}, setting, inherited)
		if err != nil {
			return err
		}
		program, err := exec.LookPath(name)
		if err != nil {
			program = "not installed"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", name, program, cmp.Or(strings.Join(command.Flags, " "), "none"))
	}
	return table.Flush()
}

func printShellFunctions(cmd *cobra.Command, shell string) error {
	functions, err := launch.Init(shell)
	if err != nil {
		return usageError(err)
	}
	_, err = fmt.Fprint(cmd.OutOrStdout(), functions)
	return err
}
