// Package alert runs the program that the person has named in
// on_attention, to reach them while they are away.
package alert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"yesman/internal/api"
	"yesman/internal/platform/desktop"
	"yesman/internal/ui/text"
)

const (
	timeLimit = 30 * time.Second
	// pipeGrace is how long to wait for children that the program left on its pipes.
	pipeGrace = 250 * time.Millisecond
)

// Run gives the masked event to argv as a line of JSON on standard input. It
// uses no shell, and stops the program after 30 seconds.
// An empty argv runs nothing.
func Run(ctx context.Context, argv []string, event api.Event) error {
	if len(argv) == 0 {
		return nil
	}
	if err := run(ctx, argv, alertOf(event)); err != nil {
		// The arguments stay out of it: they often hold a private address.
		return fmt.Errorf("on_attention program %s: %w", argv[0], err)
	}
	return nil
}

func run(ctx context.Context, argv []string, input alert) error {
	var line bytes.Buffer
	if err := text.WriteJSON(&line, input); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeLimit)
	defer cancel()
	var complaints head
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stderr, cmd.WaitDelay = &line, &complaints, pipeGrace
	cmd.Env = append(os.Environ(), causeVariable+"="+string(input.Cause))
	desktop.HideWindow(cmd)
	cancelWithChildren(cmd)

	switch err := cmd.Run(); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return nil
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return fmt.Errorf("stopped, since it did not end within %s", text.Duration(timeLimit))
	case ctx.Err() != nil:
		return ctx.Err()
	case cmd.Process == nil:
		return fmt.Errorf("cannot start it: %w; give the program and each argument as separate strings", err)
	case complaints.String() == "":
		return err
	default:
		return fmt.Errorf("%w: %s", err, &complaints)
	}
}

// head keeps the start of what is written to it.
type head struct{ kept []byte }

func (h *head) Write(p []byte) (int, error) {
	const limit = 4 << 10
	h.kept = append(h.kept, p[:min(len(p), limit-len(h.kept))]...)
	return len(p), nil
}

func (h *head) String() string {
	return text.MaskedLine(strings.TrimSpace(string(h.kept)), 200)
}
