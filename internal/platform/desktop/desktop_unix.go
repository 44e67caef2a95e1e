//go:build unix

package desktop

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"time"
)

// WaitForPanel returns at once: only Windows needs its panel before the icon is made.
func WaitForPanel(context.Context) error { return nil }

// HideWindow does nothing: only Windows opens a console for a child.
func HideWindow(*exec.Cmd) {}

// launchGrace is how long a launcher has to fail. xdg-open can take seconds to find
// that no program fits, and some launchers stay for as long as the browser does.
var launchGrace = 4 * time.Second

// launch starts cmd, reaps it whenever it ends, and reports a failure that comes soon.
func launch(cmd *exec.Cmd) error {
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		if err != nil {
			return fmt.Errorf("%s failed (%w); check the desktop's default applications", filepath.Base(cmd.Path), err)
		}
	case <-time.After(launchGrace):
	}
	return nil
}
