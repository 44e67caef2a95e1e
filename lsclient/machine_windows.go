package lsclient

import (
	"context"

	"github.com/shirou/gopsutil/v3/process"
	"golang.org/x/sys/windows"
)

// isOwnProcess compares the users' ids. Their names, which gopsutil offers, may
// have to come from a domain controller that is out of reach.
func isOwnProcess(_ context.Context, p *process.Process) bool {
	handle, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(p.Pid))
	if err != nil {
		return false
	}
	defer func() { _ = windows.CloseHandle(handle) }()
	var token windows.Token
	if err := windows.OpenProcessToken(handle, windows.TOKEN_QUERY, &token); err != nil {
		return false
	}
	defer token.Close()
	owner, ownerErr := token.GetTokenUser()
	self, selfErr := windows.GetCurrentProcessToken().GetTokenUser()
	return ownerErr == nil && selfErr == nil && owner.User.Sid.Equals(self.User.Sid)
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
