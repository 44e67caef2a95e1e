// Command yesman lets a coding agent work overnight. This package parses arguments
// and prints results; start reading the logic at package watcher.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"yesman/internal/api/socket"
	"yesman/internal/app/instance"
	"yesman/lsclient/sim"
)

const (
	exitFailed     = 1
	exitUsage      = 2
	exitNotRunning = 3
)

const errorPrefix = "yesman: "

// exitError ends the program with a chosen status, and silently if cause is nil.
type exitError struct {
	status int
	cause  error
}

func (e exitError) Error() string {
	if e.cause == nil {
		return fmt.Sprintf("exit status %d", e.status)
	}
	return e.cause.Error()
}

func (e exitError) Unwrap() error { return e.cause }

func usageError(cause error) error { return exitError{exitUsage, cause} }

func main() {
	if sim.IsChild() { // The demo starts this program again as its simulated server.
		os.Exit(sim.RunChild())
	}
	if status, isHook := runAsHook(os.Args[1:]); isHook {
		os.Exit(status)
	}
	if leaveConsole() {
		return
	}
	endProcess(execute(newRootCommand(), orDialog(os.Stderr)))
}

// execute runs the command line, and is the one place that turns errors into exit statuses.
func execute(root *cobra.Command, stderr io.Writer) int {
	parsed := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		err := cmd.ValidateFlagGroups()
		parsed = err == nil
		return err
	}
	cmd, err := root.ExecuteC()
	if err == nil {
		return 0
	}
	exit := exitError{exitFailed, err}
	switch {
	case errors.As(err, &exit):
	case errors.Is(err, instance.ErrNotRunning), errors.Is(err, socket.ErrEnded):
		exit.status = exitNotRunning
	case !parsed:
		exit.status = exitUsage
	}
	if exit.cause != nil {
		fmt.Fprintf(stderr, "%s%v\n", errorPrefix, exit.cause)
	}
	if exit.cause != nil && exit.status == exitUsage {
		fmt.Fprintf(stderr, "See '%s --help'.\n", cmd.CommandPath())
	}
	return exit.status
}
