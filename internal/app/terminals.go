package app

import (
	"context"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/hook"
	"yesman/internal/ui/notify"
)

// lookSpacing bounds how often the agents' settings are read while the status keeps changing.
const lookSpacing = 3 * time.Second

// terminals is the app's side of the agents that it serves through hooks.
type terminals struct {
	setup hook.Setup
	hub   *hook.Hub
	// changed tells those who show the status that the list has changed.
	changed func()

	editing sync.Mutex // of the agents' settings and of list
	list    atomic.Pointer[[]api.TerminalAgent]
	wanted  chan struct{}
}

// newTerminals gives the demo agents of its own, in its folder.
func (a *app) newTerminals() *terminals {
	t := &terminals{setup: hook.Local(a.Dirs), hub: hook.NewHub(a.Dirs, a.log), wanted: make(chan struct{}, 1)}
	t.changed = func() { a.engine.Changed() }
	if a.Simulated {
		t.setup.Home = a.Dirs.State
		t.setup.Getenv = func(string) string { return "" }
	}
	t.list.Store(new([]api.TerminalAgent{}))
	return t
}

// hooks serves real agents. The demo does not, since it would judge them by its own settings and keep nothing.
func (a *app) hooks() http.Handler {
	if a.Simulated {
		return http.NotFoundHandler()
	}
	return a.terminals.hub
}

// agents never waits for a disk. It returns what was last found, and asks for another look.
func (t *terminals) agents() []api.TerminalAgent {
	select {
	case t.wanted <- struct{}{}:
	default:
	}
	return *t.list.Load()
}

func (t *terminals) keepLooking(ctx context.Context) {
	t.look()
	for {
		select {
		case <-ctx.Done():
			return
		case <-t.wanted:
		}
		t.look()
		select {
		case <-ctx.Done():
			return
		case <-time.After(lookSpacing):
		}
	}
}

func (t *terminals) look() {
	t.editing.Lock()
	defer t.editing.Unlock()
	list := t.setup.List()
	if before := t.list.Swap(&list); !reflect.DeepEqual(*before, list) {
		t.changed()
	}
}

func (t *terminals) connect(name agent.Name, on bool) (note string, err error) {
	defer t.look()
	t.editing.Lock()
	defer t.editing.Unlock()
	if on {
		return t.setup.Connect(name)
	}
	return t.setup.Remove(name)
}

// unconnected returns the agents that are installed, and could be served.
func (t *terminals) unconnected() (names []agent.Name) {
	for _, listed := range t.setup.List() {
		if listed.Installed && !listed.Connected {
			names = append(names, listed.Name)
		}
	}
	return names
}

// mendHooks points the hooks at this program if an upgrade has taken the old one away.
func (a *app) mendHooks() {
	a.terminals.editing.Lock()
	reports, err := a.terminals.setup.Mend(false)
	a.terminals.editing.Unlock()
	a.engine.Report("A terminal agent still starts a YesMan that is gone", err)
	if len(reports) == 0 {
		return
	}
	a.say("YesMan has moved. " + strings.Join(reports, " "))
	if a.notifications != nil && a.settings.Load().Notifications != config.NotifyOff {
		a.notifications.Tell(notify.Message{Title: "YesMan has moved, and has told its hooks", Body: strings.Join(reports, "\n")})
	}
}
