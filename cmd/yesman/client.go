package main

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"yesman/internal/api"
	"yesman/internal/api/socket"
	"yesman/internal/platform/paths"
)

func newClient() (socket.Client, error) {
	dirs, err := paths.Locate()
	return socket.Client{RunDir: dirs.Run}, err
}

// ask sends a request to the running app.
func ask(cmd *cobra.Command, request api.Request) (api.Reply, error) {
	client, err := newClient()
	if err != nil {
		return api.Reply{}, err
	}
	return client.Do(cmd.Context(), request)
}

// askAndSay prints a line once the request has been carried out.
func askAndSay(cmd *cobra.Command, request api.Request, done string) error {
	if _, err := ask(cmd, request); err != nil {
		return err
	}
	return say(cmd, done)
}

// askStatus returns the status of the running app.
func askStatus(cmd *cobra.Command) (api.Status, error) {
	client, err := newClient()
	if err != nil {
		return api.Status{}, err
	}
	return client.Status(cmd.Context())
}

// briefPatience keeps an app that hangs from holding up a command that needs none.
const briefPatience = 2 * time.Second

// statusIfAny returns the zero status if no app answers soon.
func statusIfAny(cmd *cobra.Command) api.Status {
	client, err := newClient()
	if err != nil {
		return api.Status{}
	}
	ctx, cancel := context.WithTimeout(cmd.Context(), briefPatience)
	defer cancel()
	status, _ := client.Status(ctx)
	return status
}

// tellIfAny sends a request that matters only to an app that runs.
func tellIfAny(cmd *cobra.Command, request api.Request) {
	if client, err := newClient(); err == nil {
		ctx, cancel := context.WithTimeout(cmd.Context(), briefPatience)
		defer cancel()
		_, _ = client.Do(ctx, request)
	}
}

// reachedDirs returns the folders of the YesMan that the other commands reach.
// While that is the demo they are its own, and a note says whose files are shown.
func reachedDirs(cmd *cobra.Command, files string) (paths.Dirs, error) {
	dirs, err := paths.Locate()
	if demo := statusIfAny(cmd).DemoFolder; demo != "" {
		fmt.Fprintf(cmd.ErrOrStderr(), "The demo is running, so this is about the demo's %s, not yours. 'yesman quit' ends it.\n", files)
		dirs.Config, dirs.State = demo, demo
	}
	return dirs, err
}
