package main

import (
	"errors"
	"fmt"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version is set by the Makefile.
var version string

func newRootCommand() *cobra.Command {
	// Cobra would refuse a start from Explorer, which is how Windows starts it at login.
	cobra.MousetrapHelpText = ""
	cobra.EnableCommandSorting = false
	root := newRunCommand()
	root.Use = "yesman"
	root.Short = "Let a coding agent work overnight"
	root.Long = `YesMan accepts a coding agent's commands, holds the few that could not be taken
back, and can undo the rest. It serves Google Antigravity and, once connected,
Claude Code, Codex, Gemini CLI and opencode. With no command it runs the app.

Exit status: 0 done, 1 failed, 2 wrong usage, 3 the app is not running.`
	root.Example = "  yesman\n  yesman connect claude\n  yesman pause shop-api\n  yesman undo --since 23:00"
	root.Args = nil // Cobra then suggests the nearest command for a wrong one.
	root.SilenceErrors, root.SilenceUsage = true, true
	addVersionFlag(root)

	addGroup(root, "Run the app:", newRunCommand(), newDemoCommand(), newQuitCommand(), newAutostartCommand(),
		newInstallCommand(), newUninstallCommand())
	addGroup(root, "Switch workspaces:", newStatusCommand(), newPauseCommand(), newResumeCommand(), newToggleCommand())
	addGroup(root, "Keep runs moving:", newRunsCommand(), newStopCommand(), newContinueCommand(), newDismissCommand(), newAwayCommand())
	addGroup(root, "Review and decide:", newPendingCommand(), newAcceptCommand(), newRejectCommand(), newAnswerCommand(),
		newOpenCommand(), newHistoryCommand(), newAllowedCommand(), newQuotaCommand())
	addGroup(root, "Take changes back:", newCheckpointsCommand(), newDiffCommand(), newUndoCommand(), newRestoreCommand())
	addGroup(root, "Terminal agents:", newConnectCommand(), newLaunchCommand(), newHookCommand())
	root.AddCommand(newCheckCommand(), newConfigCommand(), newDoctorCommand(), newVersionCommand(), newCompletionCommand())
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
		root.AddCommand(command)
	}
}

// commandGroup makes a missing or unknown subcommand wrong usage, where cobra
// would print the help and succeed.
func commandGroup(group *cobra.Command, subcommands ...*cobra.Command) *cobra.Command {
	var names []string
	for _, sub := range subcommands {
		group.AddCommand(sub)
		names = append(names, sub.Name())
	}
	group.RunE = func(_ *cobra.Command, args []string) error {
		problem := "a subcommand is missing"
		if len(args) > 0 {
			problem = fmt.Sprintf("unknown subcommand %q", args[0])
		}
		return usageError(fmt.Errorf("%s; use one of %s", problem, strings.Join(names, ", ")))
	}
	return group
}

func currentVersion() string {
	if version != "" {
		return version
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "dev"
}

func printVersion(cmd *cobra.Command, _ []string) error { return say(cmd, "yesman "+currentVersion()) }

func newVersionCommand() *cobra.Command {
	return &cobra.Command{Use: "version", Short: "Print the version", Example: "  yesman version", Args: cobra.NoArgs, RunE: printVersion}
}

// addVersionFlag avoids cobra's own, whose wording can be changed only through
// text/template, which would add megabytes to the program.
func addVersionFlag(root *cobra.Command) {
	wanted, run := root.Flags().Bool("version", false, "print the version"), root.RunE
	root.RunE = func(cmd *cobra.Command, args []string) error {
		if *wanted {
			return printVersion(cmd, args)
		}
		return run(cmd, args)
	}
}

func newCompletionCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "completion bash|zsh|fish|powershell",
		Short:     "Print a shell's completion script",
		Example:   "  source <(yesman completion bash)\n  yesman completion powershell | Out-String | Invoke-Expression",
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch root, out := cmd.Root(), cmd.OutOrStdout(); strings.Join(args, " ") {
			case "bash":
				return root.GenBashCompletionV2(out, true)
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(out)
			}
			return usageError(errors.New("name one shell: bash, zsh, fish or powershell"))
		},
	}
}
