package main

import (
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"yesman/internal/config"
	"yesman/internal/history"
	"yesman/internal/platform/desktop"
	"yesman/internal/platform/paths"
)

func newConfigCommand() *cobra.Command {
	return commandGroup(&cobra.Command{
		Use:     "config",
		Short:   "Find, check or change the settings",
		Example: "  yesman config set notifications attention\n  yesman config edit\n  yesman config check",
	}, &cobra.Command{
		Use:     "path",
		Short:   "Print where the settings file is, or would be",
		Example: "  yesman config path",
		Args:    cobra.NoArgs,
		RunE:    printConfigPath,
	}, &cobra.Command{
		Use:     "check [FILE]",
		Short:   "Print the settings in force, or what is wrong with the file",
		Example: "  yesman config check\n  yesman config check draft.toml",
		Args:    cobra.MaximumNArgs(1),
		RunE:    checkConfig,
	}, &cobra.Command{
		Use:   "edit",
		Short: "Open the settings file, creating it if need be",
		Long: `Open the settings file, creating it with the defaults if need be.
In a terminal this uses VISUAL or EDITOR, and otherwise the desktop's editor.`,
		Example: "  yesman config edit",
		Args:    cobra.NoArgs,
		RunE:    editConfig,
	}, newConfigSetCommand())
}

// printWarnings writes to standard error, so that the output of check stays a settings file.
func printWarnings(cmd *cobra.Command, settings config.Settings) {
	for _, warning := range settings.Warnings(recentWorkspaces()...) {
		fmt.Fprintln(cmd.ErrOrStderr(), "warning:", warning)
	}
}

// recentWorkspaces are those of the newest records. Without a history the warnings go by the disk alone.
func recentWorkspaces() []string {
	const sample = 2000
	dirs, err := paths.Locate()
	if err != nil {
		return nil
	}
	paths := map[string]bool{}
	_, _ = history.Each(dirs.State, history.Filter{Last: sample}, func(records []history.Record) error {
		for _, record := range records {
			paths[record.Workspace] = true
		}
		return nil
	})
	delete(paths, "")
	return slices.Sorted(maps.Keys(paths))
}

func configPath() (string, error) {
	dirs, err := paths.Locate()
	return dirs.ConfigFile(), err
}

func printConfigPath(cmd *cobra.Command, _ []string) error {
	path, err := configPath()
	if err != nil {
		return err
	}
	return say(cmd, path)
}

func checkConfig(cmd *cobra.Command, args []string) error {
	path, err := configPath()
	if len(args) > 0 {
		path = args[0]
		_, err = os.Stat(path)
	}
	if err != nil {
		return err
	}
	settings, err := config.Load(path)
	if err != nil {
		return err
	}
	verdict := "is valid"
	if _, err := os.Stat(path); err != nil {
		verdict = "does not exist, so the defaults apply"
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "# %s %s.\n%s", path, verdict, settings.TOML())
	printWarnings(cmd, settings)
	return err
}

func editConfig(cmd *cobra.Command, _ []string) error {
	path, err := configPath()
	if err != nil {
		return err
	}
	if err := config.EnsureFile(path); err != nil {
		return err
	}
	editor, err := config.Editor(path)
	if err != nil {
		return err
	}
	if editor == nil || (!isTerminal(os.Stdin) && desktop.Check() == nil) {
		if err := desktop.Edit(path); err != nil {
			return fmt.Errorf("%w; or set EDITOR and run this in a terminal", err)
		}
		return nil
	}
	editor.Stdin, editor.Stdout, editor.Stderr = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr()
	if err := editor.Run(); err != nil {
		return fmt.Errorf("the editor failed: %w; check VISUAL and EDITOR", err)
	}
	settings, err := config.Load(path)
	printWarnings(cmd, settings)
	return err
}
