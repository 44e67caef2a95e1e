package handover

import (
	"context"

	"yesman/internal/api/socket"
)

// End ends the app that runs in runDir, and leaves its switches for the next
// one. The demo's are not kept, since they are not about real folders.
func End(ctx context.Context, runDir string) error {
	client := socket.Client{RunDir: runDir}
	status, err := client.Status(ctx)
	if err == nil && !status.Simulated {
		err = Save(runDir, status)
	}
	if err != nil {
		return err
	}
	return client.Quit(ctx)
}
