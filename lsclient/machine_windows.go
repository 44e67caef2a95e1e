package lsclient

import (
	"context"
	"os"
	"sync"

	"github.com/shirou/gopsutil/v3/process"
	"golang.org/x/sys/windows"
)

var ownUsername = sync.OnceValue(func() string {
	name, _ := (&process.Process{Pid: int32(os.Getpid())}).Username()
	return name
})

func isOwnProcess(ctx context.Context, p *process.Process) bool {
	name, err := p.UsernameWithContext(ctx)
	return err == nil && name == ownUsername()
}

func isRunning(ctx context.Context, pid int32) bool {
	exists, _ := process.PidExistsWithContext(ctx, pid)
	return exists
}

// readArgs avoids CmdlineSlice, which splits quoted paths at their spaces.
func readArgs(ctx context.Context, p *process.Process) []string {
	line, _ := p.CmdlineWithContext(ctx)
	args, _ := windows.DecomposeCommandLine(line)
	return args
}
