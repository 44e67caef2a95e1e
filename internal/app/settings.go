package app

import (
	"context"
	"slices"

	"yesman/internal/config"
)

// watchSettings applies each change of the settings file, and logs what is doubtful in it.
func (a *app) watchSettings(ctx context.Context) {
	config.Watch(ctx, a.Dirs.ConfigFile(), func(settings config.Settings, err error) {
		a.applySettings(settings, err)
		if err != nil {
			return
		}
		for _, warning := range settings.Warnings(a.service.Status().Folders()...) {
			a.log.Warn("a setting does less than it seems to", "warning", warning)
		}
	})
}

// applySettings takes a reading of the settings file. After an error the last good settings hold.
func (a *app) applySettings(settings config.Settings, err error) {
	a.applying.Lock()
	defer a.applying.Unlock()
	if err != nil {
		a.engine.SetSettings(settings, err)
		return
	}
	before := a.settings.Load()
	if settings.Gone { // The person must still be reached, if only to hear of this.
		settings.OnAttention, settings.Notifications, settings.KeepAwake = before.OnAttention, before.Notifications, before.KeepAwake
	}
	a.settings.Store(&settings)
	if !slices.Equal(before.OnAttention, settings.OnAttention) {
		a.engine.Report(alertsFail, nil)
	}
	a.engine.SetSettings(settings, nil)
}
