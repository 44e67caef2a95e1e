package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"yesman/internal/app"
	"yesman/internal/app/demo"
	"yesman/internal/app/handover"
	"yesman/internal/app/instance"
	"yesman/internal/platform/paths"
)

func newRunCommand() *cobra.Command {
	return appCommand(&cobra.Command{
		Use:     "run",
		Short:   "Run the app in the tray",
		Long:    "Run the app in the tray. With no desktop it says so and runs headless.",
		Example: "  yesman run\n  yesman run --headless    # on the far side of WSL or SSH",
	}, func(ctx context.Context, options app.Options) error {
		claim, err := instance.Claim(options.Dirs.Run)
		if err != nil {
			return err
		}
		defer claim.Release()
		return app.Run(ctx, claim, options)
	})
}

func newDemoCommand() *cobra.Command {
	var duration time.Duration
	cmd := appCommand(&cobra.Command{
		Use:     "demo",
		Short:   "Run against simulated agents",
		Long:    "Run against a simulated Antigravity and a recorded Claude Code. It touches no\nreal agent, runs no command, and leaves your settings and history alone.",
		Example: "  yesman demo\n  yesman demo --headless --for 10s",
	}, func(ctx context.Context, options app.Options) error {
		if duration < 0 {
			return usageError(errors.New("--for is negative"))
		}
		if duration > 0 {
			var cancel context.CancelFunc
			ctx, cancel = context.WithTimeout(ctx, duration)
			defer cancel()
		}
		return demo.Run(ctx, options)
	})
	cmd.Flags().DurationVar(&duration, "for", 0, "end after this `duration`")
	return cmd
}

// appCommand makes cmd a command that runs until it is interrupted.
func appCommand(cmd *cobra.Command, run func(context.Context, app.Options) error) *cobra.Command {
	options := app.Options{Version: currentVersion()}
	cmd.Args = cobra.NoArgs
	cmd.Flags().BoolVar(&options.Headless, "headless", false, "show no tray icon, and print what happens")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		if options.Dirs, err = paths.Locate(); err != nil {
			return err
		}
		options.Console = cmd.OutOrStdout()
		endings := []os.Signal{os.Interrupt, syscall.SIGTERM}
		if !signal.Ignored(syscall.SIGHUP) { // Under nohup it is.
			endings = append(endings, syscall.SIGHUP)
		}
		ctx, stop := signal.NotifyContext(cmd.Context(), endings...)
		defer stop()
		signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // A closed pipe must not end a night's run.
		err = run(ctx, options)
		if errors.Is(err, instance.ErrAlreadyRunning) && statusIfAny(cmd).Simulated {
			return errors.New("the demo is already running; end it with 'yesman quit'")
		}
		return err
	}
	return cmd
}

func newQuitCommand() *cobra.Command {
	var keepPauses bool
	cmd := &cobra.Command{
		Use:     "quit",
		Short:   "End the running app",
		Example: "  yesman quit",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			client, err := newClient()
			if err != nil {
				return err
			}
			if keepPauses {
				return handover.End(cmd.Context(), client.RunDir)
			}
			return client.Quit(cmd.Context())
		},
	}
	cmd.Flags().BoolVar(&keepPauses, "keep-pauses", false, "have the next start take over the pauses and Away, as an upgrade does")
	return cmd
}
