package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"yesman/internal/api"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/text"
)

func newPauseCommand() *cobra.Command {
	var limit timeLimit
	cmd := switchCommand("pause", "Stop accepting in a workspace", func(bool) bool { return true }, &limit)
	cmd.Flags().Var(&limit, "for", "resume after this time, such as 30m or 2h")
	cmd.Example += "\n  yesman pause --all --for 30m"
	return cmd
}

func newResumeCommand() *cobra.Command {
	var keepPauses bool
	cmd := switchCommand("resume", "Accept again in a workspace", func(bool) bool { return false }, new(timeLimit))
	cmd.Flags().BoolVar(&keepPauses, "keep-pauses", false, "with --all, leave paused the workspaces that were paused by themselves")
	cmd.Example += "\n  yesman resume --all --keep-pauses    # takes back just 'pause --all'"
	resume := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !keepPauses {
			return resume(cmd, args)
		}
		if all, _ := cmd.Flags().GetBool("all"); !all || len(args) > 0 {
			return usageError(errors.New("--keep-pauses goes with --all, and with no workspace"))
		}
		return askAndSay(cmd, api.Request{Action: api.EndPauseAll}, "Resumed the workspaces that were on.")
	}
	return cmd
}

func newToggleCommand() *cobra.Command {
	return switchCommand("toggle", "Pause a workspace that is on, or resume one that is paused", func(paused bool) bool { return !paused }, new(timeLimit))
}

// switchCommand makes a command that moves a switch to where next says. A pause lasts for limit.
func switchCommand(name, short string, next func(paused bool) bool, limit *timeLimit) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   name + " [WORKSPACE | --all]",
		Short: short,
		Long: short + `.
WORKSPACE is a name from 'yesman status' or a folder's path; by default it is the
workspace that holds the current folder. A pause lasts until it is resumed, the
time of 'pause --for' is over, or YesMan exits.`,
		Example:           fmt.Sprintf("  yesman %[1]s\n  yesman %[1]s shop-api\n  yesman %[1]s ~/code/website\n  yesman %[1]s --all", name),
		ValidArgsFunction: completeWorkspace,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 || len(args) == 1 && (all || args[0] == "") {
				return usageError(errors.New("give either one workspace's name or path, or --all"))
			}
			status, err := askStatus(cmd)
			switch {
			case err != nil:
				return err
			case all:
				return switchAll(cmd, status, next, *limit)
			}
			return switchOne(cmd, status, append(args, "")[0], next, *limit)
		},
	}
	cmd.Flags().BoolVar(&all, "all", false, "every workspace, those that appear later too")
	return cmd
}

func switchAll(cmd *cobra.Command, status api.Status, next func(bool) bool, limit timeLimit) error {
	anyOn := slices.ContainsFunc(status.Workspaces, func(w api.Workspace) bool { return !w.IsPaused() })
	pause := next(!anyOn && (status.AllPaused || len(status.Workspaces) > 0))
	if !pause {
		return askAndSay(cmd, api.Request{Action: api.ResumeAll}, "Resumed all workspaces.")
	}
	return askAndSay(cmd, api.Request{Action: api.PauseAll, For: limit.Duration},
		"Paused all workspaces, and those that appear later."+limit.pauseEnd())
}

func switchOne(cmd *cobra.Command, status api.Status, argument string, next func(bool) bool, limit timeLimit) error {
	cwd, home := surroundings()
	workspace, listed, err := resolveWorkspace(status.Workspaces, argument, cwd, home)
	if err != nil {
		return err
	}
	name, pause := text.Line(workspace.Name, 0), next(workspace.IsPaused())
	if !listed && !pause && workspace.Path != "" {
		return fmt.Errorf("%s is neither open nor paused; give one of:%s", name, listWorkspaces(status.Workspaces))
	}
	if !pause {
		return askAndSay(cmd, api.Request{Action: api.Resume, Workspace: workspace.Path}, "Resumed "+name+".")
	}
	return askAndSay(cmd, api.Request{Action: api.Pause, Workspace: workspace.Path, For: limit.Duration},
		"Paused "+name+pauseRemark(status.Workspaces, workspace.Path, listed)+"."+limit.pauseEnd())
}

// pauseRemark says so where a pause covers more or less than the person may think.
func pauseRemark(workspaces []api.Workspace, path string, listed bool) string {
	var inside []string
	var outer string
	for _, w := range workspaces {
		switch {
		case w.Path == path || w.IsPaused():
		case paths.Holds(path, w.Path):
			inside = append(inside, w.Name)
		case paths.Holds(w.Path, path):
			outer = w.Name
		}
	}
	switch {
	case len(inside) > 0:
		return ", and inside it " + text.Line(strings.Join(inside, ", "), 0)
	case listed || path == "":
		return ""
	case outer != "":
		return ", but not the rest of " + text.Line(outer, 0)
	}
	if _, err := os.Stat(path); err != nil {
		return ", which does not exist on this computer"
	}
	return ", which is not open yet"
}

func completeWorkspace(cmd *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var names []string
	for _, w := range statusIfAny(cmd).Workspaces {
		names = append(names, text.Line(w.Name, 0))
	}
	return names, cobra.ShellCompDirectiveDefault
}
