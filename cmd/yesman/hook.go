package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"yesman/internal/agent"
	"yesman/internal/hook"
	"yesman/internal/platform/paths"
)

// runAsHook answers an agent's call, if this is one. It comes before the
// command line is built, because the agent waits for it at every step.
func runAsHook(args []string) (status int, isHook bool) {
	if len(args) == 0 && os.Getenv("CLAUDE_PROJECT_DIR") != "" && isPiped(os.Stdin) {
		// A tool that runs Claude Code's hooks without their arguments must not start the app, and wait for it.
		args = []string{"hook", string(agent.Claude)}
	}
	hasHome := len(args) == 4 && args[2] == hook.HomeFlag
	if len(args) != 2 && !hasHome || args[0] != "hook" || hook.CheckName(agent.Name(args[1])) != nil || isTerminal(os.Stdin) {
		return 0, false
	}
	dirs, err := paths.Locate()
	if hasHome {
		dirs = paths.Under(args[3])
	} else if err != nil {
		fmt.Fprintln(os.Stderr, errorPrefix+err.Error())
		return exitFailed, true
	}
	return hook.Run(context.Background(), agent.Name(args[1]), hook.Process{Dirs: dirs, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr}), true
}

func isPiped(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) != 0
}

// newHookCommand has the help, and the errors for what [runAsHook] did not take.
func newHookCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "hook AGENT",
		Short: "Answer a terminal agent's hook (the agent runs this)",
		Long: `Answer the event on standard input. A connected agent runs this before and after
each command and edit; 'yesman connect' sets that up.

Agents: ` + strings.Join(hook.Agents(), ", "),
		Example:   "  yesman hook claude < event.json",
		ValidArgs: hook.Agents(),
		Args:      cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if err := hook.CheckName(agent.Name(args[0])); err != nil {
				return err // Not wrong usage: at that status an agent blocks every call.
			}
			return errors.New("this reads an agent's event from a pipe or a file; to set an agent up, use 'yesman connect'")
		},
	}
}
