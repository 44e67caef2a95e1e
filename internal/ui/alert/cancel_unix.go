//go:build unix

package alert

import (
	"os/exec"
	"syscall"
)

// cancelWithChildren also stops what a script started, such as a curl that hangs.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
