package app

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"yesman/internal/config"
	"yesman/internal/platform/files"
	"yesman/internal/ui/notify"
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
	first := firstStart{settings, runtime.GOOS, !a.Headless, !a.Headless && !a.launchesAtLogin()}
	a.say(first.consoleText())
	if a.notifications != nil && settings.Notifications != config.NotifyOff {
		a.notifications.Tell(first.message())
	}
	if err := files.WriteAtomic(marker, nil, 0o600); err != nil {
		a.log.Warn("the welcome will be shown again", "error", err)
	}
}

// firstStart is what the welcome depends on.
type firstStart struct {
	settings            config.Settings
	system              string
	hasIcon, offerLogin bool
}

// sentences are few and short, because a toast shows four lines.
func (f firstStart) sentences() []string {
	accepts, guard := "It now accepts Antigravity's commands and keeps checkpoints for undo.", "The guard is on."
	if !f.settings.Undo.Enabled {
		accepts = "It now accepts Antigravity's commands. Undo is off."
	}
	if !f.settings.Guard.Enabled {
		guard = "The guard is off."
	}
	sentences := []string{accepts + " " + guard}
	switch {
	case !f.hasIcon:
	case f.system == "windows":
		sentences = append(sentences, "Its icon is by the clock, perhaps behind the ^ arrow.")
	case f.system == "darwin":
		sentences = append(sentences, "Its icon is in the menu bar.")
	default:
		sentences = append(sentences, "Its icon is in the panel's tray.")
	}
	return sentences
}

func (f firstStart) consoleText() string {
	text := "YesMan is running. " + strings.Join(f.sentences(), " ") +
		" Prompts other than commands wait for you. To pause, use the tray menu or 'yesman pause --all'."
	if f.offerLogin {
		text += " 'yesman autostart on' launches it at login."
	}
	return text
}

func (f firstStart) message() notify.Message {
	m := notify.Message{Title: "YesMan is running", Body: strings.Join(f.sentences(), "\n")}
	if f.offerLogin {
		m.Body += " Its menu has “Launch at login”." // Not every desktop draws buttons.
		m.Tag, m.Buttons = "welcome", []notify.Button{{Label: "Launch at login", Action: notify.Action{Verb: notify.LaunchAtLogin}}}
	}
	return m
}
