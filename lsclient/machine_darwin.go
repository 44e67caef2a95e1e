package lsclient

import (
	"context"

	"github.com/shirou/gopsutil/v3/process"
	"golang.org/x/sys/unix"
)

// readLaunch asks the kernel, since gopsutil has no Environ on macOS.
func readLaunch(_ context.Context, p *process.Process) Launch {
	procargs, _ := unix.SysctlRaw("kern.procargs2", int(p.Pid))
	return parseProcargs(procargs)
}
