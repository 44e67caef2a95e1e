//go:build unix

package desktop

import (
	"context"
	"os/exec"
)

// WaitForPanel returns at once: only Windows needs its panel before the icon is made.
func WaitForPanel(context.Context) error { return nil }

// HideWindow does nothing: only Windows opens a console for a child.
func HideWindow(*exec.Cmd) {}
