//go:build unix

package lsclient

import (
	"context"
	"os"
	"syscall"

	"github.com/shirou/gopsutil/v3/process"
)

func isOwnProcess(ctx context.Context, p *process.Process) bool {
	uids, err := p.UidsWithContext(ctx)
	return err == nil && len(uids) > 0 && int(uids[0]) == os.Getuid()
}

// isRunning avoids process.PidExists, which leaves a descriptor open.
func isRunning(_ context.Context, pid int32) bool {
	return syscall.Kill(int(pid), 0) == nil
}
