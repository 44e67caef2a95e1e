// Package tray shows YesMan in the system tray. buildModel turns a [View] into a
// menu without touching the desktop, and one goroutine in systray.go draws that.
// A click only sends an [Action].
package tray

import (
	"time"

	"yesman/internal/api"
	"yesman/internal/config"
)

// Options connect the tray to the app.
type Options struct {
	View    func() View
	Changes <-chan struct{} // a signal that View may return something new
	// Perform is called for each click, in order, and must not block.
	Perform func(Action)
}

// View is all that the tray shows.
type View struct {
	api.Status
	Settings      config.Settings
	LaunchAtLogin bool
	Failure       string // why a recent click did nothing
	AgentNote     string // what was left to do after a terminal agent was last connected or disconnected
	Home          string
	Now           time.Time
}

// Verb is what a click asks for.
type Verb int

// The verbs.
const (
	Nothing  Verb = iota
	Send          // the Request
	OpenPage      // at the Fragment
	EnableLogin
	DisableLogin
	EditSettings
	Diagnose
)

// Action is a click. It names the state that it wants rather than toggling,
// so a click on a menu that is out of date does what its label said.
type Action struct {
	Verb     Verb
	Request  api.Request
	Fragment api.Fragment
}

func send(request api.Request) Action { return Action{Verb: Send, Request: request} }

func setSetting(key, value string) Action {
	return send(api.Request{Action: api.SetSetting, Key: key, Value: value})
}

func openPage(at api.Fragment) Action { return Action{Verb: OpenPage, Fragment: at} }
