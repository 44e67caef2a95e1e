package app

import (
	"os"
	"path/filepath"

	"yesman/internal/atomicfile"
	"yesman/internal/config"
	"yesman/internal/notify"
)

// welcome says once, at the first start, what the person has switched on.
func (a *app) welcome() {
	marker := filepath.Join(a.Dirs.State, "welcomed")
	if _, err := os.Stat(marker); err == nil || a.Simulated {
		return
	}
	settings, err := config.Load(a.Dirs.ConfigFile())
	if err != nil {
		return
	}
	guard := "The guard is on: it holds the few that destroy things."
	if !settings.Guard.Enabled {
		guard = "The guard is off in your settings, so none is held."
	}
	text := "YesMan accepts Antigravity's terminal commands for you. " + guard +
		" Prompts other than commands wait for you. To pause, use the tray menu or 'yesman pause --all'."
	a.say(text)
	if a.notifications != nil && settings.Notifications != config.NotifyOff {
		a.notifications.Tell(notify.Message{Title: "YesMan is running", Body: text})
	}
	if err := atomicfile.Write(marker, nil, 0o600); err != nil {
		a.log.Warn("the welcome will be shown again", "error", err)
	}
}
