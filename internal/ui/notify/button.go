package notify

import (
	"slices"
	"strings"

	"yesman/internal/api"
)

// Verb is what a button asks for. None accepts: a command that was cut to fit
// a notification cannot be judged.
type Verb string

// The verbs.
const (
	OpenPage      Verb = "open"     // at the fragment in Target, if any
	Reject        Verb = "reject"   // the prompt in Target
	Stop          Verb = "stop"     // the conversation in Target
	Continue      Verb = "continue" // the conversation in Target
	Dismiss       Verb = "dismiss"  // the dead run, unguarded command or loss in Target
	LaunchAtLogin Verb = "login"
)

// Action is a click on a button. It names its target, because a notification can outlive its subject.
type Action struct {
	Verb   Verb
	Target string
}

// Button is a label and what a click on it asks for.
type Button struct {
	Label string
	Action
}

// Request is what the click asks of the app, unless it opens the page or sets up the login.
func (a Action) Request() (request api.Request, ok bool) {
	action, ok := map[Verb]api.Action{Reject: api.Reject, Stop: api.Stop, Continue: api.Continue, Dismiss: api.Dismiss}[a.Verb]
	return api.Request{Action: action, ID: a.Target}, ok
}

func pageButton(label string, at api.Fragment) Button {
	return Button{label, Action{OpenPage, string(at)}}
}

// key is the text that the desktop hands back after a click.
func (a Action) key() string { return string(a.Verb) + ":" + a.Target }

func parseKey(key string) (a Action, ok bool) {
	verb, target, ok := strings.Cut(key, ":")
	return Action{Verb(verb), target}, ok
}

// onClick is what a click on the message itself does. That only ever opens the page.
func (m Message) onClick() (a Action, ok bool) {
	i := slices.IndexFunc(m.Buttons, func(b Button) bool { return b.Verb == OpenPage })
	if i < 0 {
		return Action{}, false
	}
	return m.Buttons[i].Action, true
}
