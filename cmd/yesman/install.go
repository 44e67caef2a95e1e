package main

import (
	"context"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"yesman/internal/platform/install"
)

func newInstallCommand() *cobra.Command {
	return installCommand(&cobra.Command{
		Use:   "install",
		Short: "Install YesMan for this user (Windows)",
		Long: `Copy this program to %LOCALAPPDATA%\Programs\YesMan, enter it in the Start menu,
PATH and Installed apps, turn on launch at login, and start it in place of a
running copy. It needs no administrator. Run it again to upgrade.`,
		Example: `  .\yesman.exe install`,
	}, func(ctx context.Context) (string, error) { return install.Install(ctx, currentVersion()) })
}

func newUninstallCommand() *cobra.Command {
	return installCommand(&cobra.Command{
		Use:     "uninstall",
		Short:   "Remove YesMan, and keep its settings, history and checkpoints (Windows)",
		Example: "  yesman uninstall",
	}, install.Uninstall)
}

func installCommand(cmd *cobra.Command, run func(context.Context) (report string, err error)) *cobra.Command {
	cmd.Args, cmd.Hidden = cobra.NoArgs, runtime.GOOS != "windows"
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		report, err := run(cmd.Context())
		if err == nil {
			_, err = fmt.Fprintln(orDialog(cmd.OutOrStdout()), report)
		}
		return err
	}
	return cmd
}
