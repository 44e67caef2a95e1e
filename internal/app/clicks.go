package app

import (
	"context"
	"path/filepath"

	"yesman/internal/atomicfile"
	"yesman/internal/autostart"
	"yesman/internal/config"
	"yesman/internal/desktop"
	"yesman/internal/doctor"
	"yesman/internal/notify"
	"yesman/tray"
)

// perform carries out a click. Switches act at once and in order; whatever may
// wait for a disk or a program runs aside, and says so if it fails.
func (a *app) perform(ctx context.Context, action tray.Action) {
	switch action.Verb {
	case tray.SetPaused:
		a.engine.SetPaused(action.Workspace, action.On)
	case tray.SetAllPaused:
		a.engine.SetAllPaused(action.On)
	case tray.Quit:
		a.quit()
	default:
		go func() {
			if err := a.performSlowly(ctx, action); err != nil {
				a.log.Warn("a menu item failed", "error", err)
				a.notifications.Tell(notify.Message{Title: "YesMan could not do that", Body: err.Error(), Urgent: true})
			}
		}()
	}
}

func (a *app) performSlowly(ctx context.Context, action tray.Action) error {
	file := a.Dirs.ConfigFile()
	switch action.Verb {
	case tray.Review:
		return a.openPage()
	case tray.RefreshQuota:
		a.engine.RefreshQuota(ctx)
	case tray.SetNotifications:
		return a.reloadAfter(config.SetNotifications(file, action.Notifications))
	case tray.SetLaunch:
		return a.reloadAfter(config.SetLaunch(file, action.Launch))
	case tray.SetKeepAwake:
		return a.reloadAfter(config.SetKeepAwake(file, action.On))
	case tray.SetLaunchAtLogin:
		return a.setLaunchAtLogin(action.On)
	case tray.EditSettings:
		if err := config.EnsureFile(file); err != nil {
			return err
		}
		return desktop.Edit(file)
	case tray.Diagnose:
		return a.diagnose(ctx)
	}
	return nil
}

func (a *app) launchesAtLogin() bool {
	if a.Simulated {
		return a.simulatedLogin.Load()
	}
	enabled, _ := autostart.Enabled() // An entry that cannot be read shows as off, and a click says why.
	return enabled
}

func (a *app) setLaunchAtLogin(on bool) error {
	switch {
	case a.Simulated:
		a.simulatedLogin.Store(on)
		return nil
	case on:
		return autostart.Enable()
	}
	return autostart.Disable()
}

// reloadAfter shows a saved setting at once, rather than when the file is next read.
func (a *app) reloadAfter(saveErr error) error {
	if saveErr == nil {
		a.applySettings(config.Load(a.Dirs.ConfigFile()))
	}
	return saveErr
}

func (a *app) openPage() error {
	url, err := a.page.URL()
	if err != nil {
		return err
	}
	return desktop.Open(url)
}

func (a *app) diagnose(ctx context.Context) error {
	machine, err := a.machine()
	if err != nil {
		return err
	}
	file := filepath.Join(a.Dirs.State, "diagnosis.txt")
	if err := atomicfile.Write(file, []byte(doctor.Examine(ctx, machine, a.Dirs, a.Version).Text), 0o600); err != nil {
		return err
	}
	return desktop.Edit(file)
}
