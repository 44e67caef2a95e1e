// Package git starts git in a repository whose settings an agent may have written.
package git

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Command returns git for dir, with hooks, the file monitor, the network and optional locks off.
// That is all that plumbing can start. A command that reads the working tree may still run a filter.
func Command(ctx context.Context, dir string, args ...string) *exec.Cmd {
	options := []string{
		"--no-optional-locks", "--no-pager", "-C", dir,
		"-c", "core.fsmonitor=", "-c", "core.hooksPath=" + os.DevNull, "-c", "protocol.allow=never",
	}
	cmd := exec.CommandContext(ctx, "git", append(options, args...)...)
	// Variables such as GIT_DIR would point it at another repository.
	cmd.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "GIT_") })
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none")
	cmd.WaitDelay = time.Second
	hideWindow(cmd)
	return cmd
}
