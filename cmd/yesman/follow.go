package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"yesman/internal/api"
	"yesman/internal/api/socket"
	"yesman/internal/ui/text"
)

// notRunning is the state of the last line, so that a status bar does not go on showing "on".
const notRunning api.State = "not-running"

func followStatus(cmd *cobra.Command, asJSON bool) error {
	client, err := newClient()
	if err != nil {
		return err
	}
	format := printStatusLine
	if asJSON {
		format = printStatusJSON
	}
	var last string
	show := func(status api.Status) error {
		var line strings.Builder
		if err := format(&line, status); err != nil || line.String() == last {
			return err
		}
		last = line.String()
		_, err := io.WriteString(cmd.OutOrStdout(), last)
		return err
	}
	err = client.Follow(cmd.Context(), show)
	if errors.Is(err, socket.ErrEnded) {
		return errors.Join(err, show(api.Status{State: notRunning}))
	}
	return err
}

// printStatusLine prints the state, and then each count that is not zero. It
// holds no text from an agent, as a status bar may read markup in it.
func printStatusLine(out io.Writer, status api.Status) error {
	var paused, pending, accepted int
	for _, w := range status.Workspaces {
		pending, accepted = pending+w.Pending, accepted+w.Accepted
		if w.IsPaused() {
			paused++
		}
	}
	runs := map[api.RunState]int{}
	for _, run := range status.Runs {
		runs[run.State]++
	}
	parts := []string{string(status.State)}
	add := func(applies bool, part string) {
		if applies {
			parts = append(parts, part)
		}
	}
	count := func(n int, what string) { add(n > 0, fmt.Sprint(n, " ", what)) }
	add(status.Simulated, "simulation")
	add(status.Away, "away")
	add(len(status.Problems) > 0, text.Count(len(status.Problems), "problem"))
	count(pending, "pending")
	count(len(status.Unguarded), "unguarded")
	for _, state := range []api.RunState{api.RunDead, api.RunStalled, api.RunRetrying, api.RunWorking} {
		count(runs[state], string(state))
	}
	add(len(status.Workspaces) > 0, text.Count(len(status.Workspaces), "workspace"))
	count(paused, "paused")
	count(accepted, "accepted")
	_, err := fmt.Fprintln(out, strings.Join(parts, ", "))
	return err
}
