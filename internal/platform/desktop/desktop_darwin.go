package desktop

import (
	"context"
	"errors"
	"os/exec"
	"strings"
	"time"
)

// Check returns nil if there is a desktop session to put a tray in.
func Check() error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	// When launchd does not say, trying the menu bar is the better guess.
	manager, err := exec.CommandContext(ctx, "/bin/launchctl", "managername").Output()
	if err == nil && strings.TrimSpace(string(manager)) != "Aqua" {
		return errors.New("this session has no menu bar, as over SSH; start YesMan from the desktop")
	}
	return nil
}

func browse(address string) error {
	return launch(exec.Command("/usr/bin/open", address))
}

// edit asks for the default text editor, since nothing may claim the file's extension.
func edit(path string) error {
	return launch(exec.Command("/usr/bin/open", "-t", path))
}
