package app

import (
	"context"
	"errors"
	"time"

	"yesman/internal/platform/desktop"
	"yesman/internal/ui/notify"
	"yesman/tray"
)

const (
	panelPatience = time.Minute
	// The first look for a tray host waits, because at login the panel may come second.
	firstHostCheck    = 3 * time.Second
	hostCheckInterval = 15 * time.Second
	noTray            = "The tray icon is not shown"
)

// showTray blocks while there is a tray. It takes the icon away only once the
// app has stopped, because on macOS that ends the process.
func (a *app) showTray(ctx context.Context, stopped <-chan struct{}) {
	waiting, cancel := context.WithTimeout(ctx, panelPatience)
	defer cancel()
	a.engine.Report(noTray, desktop.WaitForPanel(waiting))
	if ctx.Err() != nil {
		return
	}

	shown, hide := context.WithCancel(context.Background())
	defer hide()
	sessionEnded := desktop.Ended(ctx)
	watching, stopWatching := context.WithCancel(ctx)
	defer stopWatching()
	go func() {
		defer hide()
		a.watchTrayHost(watching, sessionEnded)
		if ctx.Err() != nil {
			<-stopped
		}
	}()
	err := tray.Run(shown, tray.Options{
		View: a.view, Changes: a.service.Changes(ctx), Perform: func(action tray.Action) { a.perform(ctx, action) },
	})
	if err == nil && shown.Err() == nil { // The system closed it: the person is logging out.
		a.quit()
	}
	if ctx.Err() == nil {
		stopWatching() // A panel that is there would clear the report of a tray that is not.
		<-shown.Done()
		a.goOnWithoutTray(ctx, err, sessionEnded)
	}
}

// watchTrayHost tells the person when no panel shows the icon, until ctx or the session ends.
func (a *app) watchTrayHost(ctx context.Context, sessionEnded <-chan struct{}) {
	told := false
	wait := firstHostCheck
	for {
		select {
		case <-ctx.Done():
			return
		case <-sessionEnded:
			return
		case <-time.After(wait):
		}
		err := desktop.TrayHost()
		a.engine.Report(noTray, err)
		if err == nil {
			wait = hostCheckInterval
			continue
		}
		wait = firstHostCheck
		if !told {
			told = true
			a.say(noTray + ": " + err.Error())
			a.notifications.Tell(notify.Message{Title: "YesMan is running, but its icon is not shown", Body: err.Error()})
		}
	}
}

// goOnWithoutTray keeps a run going after the tray has failed. If the desktop
// session is over, YesMan ends with the last agent, so that it does not stand
// unseen in the way of the next login's.
func (a *app) goOnWithoutTray(ctx context.Context, cause error, sessionEnded <-chan struct{}) {
	if cause == nil {
		cause = errors.New("the session bus has gone away; restart YesMan to get it back")
	}
	a.engine.Report(noTray, cause)
	a.say(noTray + ": " + cause.Error())
	select {
	case <-ctx.Done():
	case <-sessionEnded:
	}
	changes := a.service.Changes(ctx)
	for ctx.Err() == nil && a.service.Status().HasAgent() {
		select {
		case <-ctx.Done():
		case <-changes:
		}
	}
	a.quit()
}

func (a *app) view() tray.View {
	return tray.View{
		Status: a.service.Status(), Settings: a.service.Settings(), LaunchAtLogin: a.launchesAtLogin(),
		Failure: a.recentFailure(), AgentNote: a.lastAgentNote(), Home: a.Home, Now: time.Now(),
	}
}
