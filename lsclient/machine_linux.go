package lsclient

import (
	"context"

	"github.com/shirou/gopsutil/v3/process"
)

func readArgs(ctx context.Context, p *process.Process) []string {
	args, _ := p.CmdlineSliceWithContext(ctx)
	return args
}
