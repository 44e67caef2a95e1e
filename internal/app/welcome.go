package app

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"yesman/internal/agent"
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
	first := firstStart{settings, runtime.GOOS, !a.Headless, !a.Headless && !a.launchesAtLogin(), a.terminals.unconnected()}
	a.say(first.consoleText())
	if a.notifications != nil && settings.Notifications != config.NotifyOff {
		a.notifications.Tell(first.message())
		if len(first.unconnected) > 0 {
			a.notifications.Tell(first.offer())
		}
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
	unconnected         []agent.Name // the terminal agents that are installed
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
	if len(f.unconnected) > 0 {
		text += " " + f.offer().Body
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

// offer is a message of its own, as the first has no room left.
func (f firstStart) offer() notify.Message {
	var names, titles []string
	for _, name := range f.unconnected {
		names = append(names, string(name))
		titles = append(titles, name.Title())
	}
	how := "run 'yesman connect " + strings.Join(names, " ") + "'"
	if f.hasIcon {
		how = "use “Terminal agents” in its menu, or " + how
	}
	return notify.Message{Title: "YesMan can serve your terminal agents", Body: "To have it serve " + strings.Join(titles, ", ") + " too, " + how + "."}
}
