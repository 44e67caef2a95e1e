package app

import (
	"context"

	"yesman/internal/api"
	"yesman/internal/ui/notify"
	"yesman/tray"
)

// startNotifications sets up a.notifications. The function that it returns shows
// them until ctx ends, and then withdraws those whose buttons would no longer work.
func (a *app) startNotifications(ctx context.Context) (run func()) {
	screen := notify.NewDesktop(notify.DesktopOptions{
		Clicked: func(button notify.Action) { a.perform(ctx, actionOf(button)) },
		Balloon: tray.ShowBalloon, IconFolder: a.Dirs.State, Demo: a.Simulated,
	})
	a.notifications = notify.New(a.service, screen, func(err error) { a.engine.Report("Notifications fail", err) })
	return func() {
		defer screen.Close()
		a.notifications.Run(ctx)
	}
}

// notify shows an event on the desktop, if there is one and the event calls for it.
func (a *app) notify(event api.Event) {
	if a.notifications != nil {
		a.notifications.Notify(event)
	}
}

// actionOf is the menu's action that does the same as a notification's button.
func actionOf(button notify.Action) tray.Action {
	switch request, ok := button.Request(); {
	case ok:
		return tray.Action{Verb: tray.Send, Request: request}
	case button.Verb == notify.OpenPage:
		return tray.Action{Verb: tray.OpenPage, Fragment: api.Fragment(button.Target)}
	case button.Verb == notify.LaunchAtLogin:
		return tray.Action{Verb: tray.EnableLogin}
	}
	return tray.Action{}
}
