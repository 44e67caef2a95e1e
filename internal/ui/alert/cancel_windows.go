package alert

import (
	"os/exec"
	"path/filepath"
	"strconv"

	"golang.org/x/sys/windows"

	"yesman/internal/platform/desktop"
)

// cancelWithChildren also stops what a script started, such as a curl that hangs.
// Should that fail, the command's WaitDelay still ends the program itself.
func cancelWithChildren(cmd *exec.Cmd) {
	cmd.Cancel = func() error {
		system, err := windows.GetSystemDirectory()
		if err != nil {
			return err
		}
		kill := exec.Command(filepath.Join(system, "taskkill.exe"), "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid))
		desktop.HideWindow(kill)
		return kill.Run()
	}
}
