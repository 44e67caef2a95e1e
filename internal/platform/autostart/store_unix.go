//go:build !windows

package autostart

import "runtime"

func systemStore() store {
	if runtime.GOOS == "darwin" {
		return launchAgent
	}
	return desktopEntry
}
