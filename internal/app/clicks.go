package app

import (
	"context"
	"path/filepath"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/app/doctor"
	"yesman/internal/config"
	"yesman/internal/platform/autostart"
	"yesman/internal/platform/desktop"
	"yesman/internal/platform/files"
	"yesman/internal/secret"
	"yesman/internal/ui/notify"
	"yesman/tray"
)

// failureShown is how long the menu says why a click did nothing.
const failureShown = 2 * time.Minute

// switches are the requests that return at once. They keep the order of their clicks.
var switches = []api.Action{api.Pause, api.Resume, api.PauseAll, api.ResumeAll, api.EndPauseAll, api.SetAway, api.Dismiss, api.Quit}

// failure is a click that did nothing.
type failure struct {
	cause string
	at    time.Time
}

// perform carries out a click on the menu or on a notification, and says so if
// it fails. Whatever may wait for a server, a disk or a program runs aside.
func (a *app) perform(ctx context.Context, action tray.Action) {
	action = a.askingFirst(ctx, action)
	try := func() {
		a.lastFailure.Store(nil)
		if err := a.carryOut(ctx, action); err != nil && ctx.Err() == nil {
			cause := secret.Mask(err.Error())
			a.log.Warn("a click failed", "error", cause)
			a.lastFailure.Store(&failure{cause, time.Now()})
			a.notifications.Tell(notify.Message{Title: "YesMan could not do that", Body: cause, Urgent: true, Tag: "click"})
		}
	}
	if slices.Contains(switches, action.Request.Action) {
		try()
	} else {
		go try()
	}
}

func (a *app) recentFailure() string {
	if last := a.lastFailure.Load(); last != nil && time.Since(last.at) < failureShown {
		return last.cause
	}
	return ""
}

func (a *app) carryOut(ctx context.Context, action tray.Action) error {
	switch action.Verb {
	case tray.Send:
		return a.send(ctx, action.Request)
	case tray.OpenPage:
		return a.openPage(ctx, action.Fragment)
	case tray.EnableLogin, tray.DisableLogin:
		return a.setLaunchAtLogin(action.Verb == tray.EnableLogin)
	case tray.EditSettings:
		if err := config.EnsureFile(a.Dirs.ConfigFile()); err != nil {
			return err
		}
		return desktop.Edit(a.Dirs.ConfigFile())
	case tray.Diagnose:
		return a.diagnose(ctx)
	}
	return nil
}

// send carries out a click's request, and tells the person what the reply has to say.
func (a *app) send(ctx context.Context, request api.Request) error {
	reply, err := a.service.Do(ctx, request)
	if err != nil || reply.Note == "" {
		return err
	}
	switch request.Action {
	case api.SetAway:
		a.notifications.Tell(notify.Message{Title: "Away is on", Body: reply.Note})
	case api.ConnectAgent, api.RemoveAgent:
		a.agentNote.Store(&reply.Note)
		a.notifications.Tell(notify.Message{Title: agent.Name(request.ID).Title(), Body: reply.Note})
	}
	return nil
}

// askingFirst turns a click on Away that would release a prompt into a question on
// the page, since a menu cannot ask. The menu's other switches release nothing.
func (a *app) askingFirst(ctx context.Context, action tray.Action) tray.Action {
	if action.Request.Action != api.SetAway {
		return action
	}
	if releases, err := a.service.Releases(ctx, action.Request); err != nil || len(releases) > 0 {
		return tray.Action{Verb: tray.OpenPage, Fragment: api.AtAway}
	}
	return action
}

func (a *app) openPage(ctx context.Context, at api.Fragment) error {
	reply, err := a.service.Do(ctx, api.Request{Action: api.GetOneTimeURL})
	if err != nil {
		return err
	}
	return desktop.Open(reply.URL + string(at))
}

func (a *app) lastAgentNote() string {
	if note := a.agentNote.Load(); note != nil {
		return *note
	}
	return ""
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

func (a *app) diagnose(ctx context.Context) error {
	machine, err := a.machine()
	if err != nil {
		return err
	}
	file := filepath.Join(a.Dirs.State, "diagnosis.txt")
	if err := files.WriteAtomic(file, []byte(doctor.Examine(ctx, machine, a.Dirs, a.Version).Text), 0o600); err != nil {
		return err
	}
	return desktop.Edit(file)
}
