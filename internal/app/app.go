// Package app puts the running program together: the engine, what consumes its
// events, and the tray, socket and page that send it requests.
package app

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/api/control"
	"yesman/internal/api/socket"
	"yesman/internal/app/handover"
	"yesman/internal/checkpoint"
	"yesman/internal/config"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/internal/hook"
	"yesman/internal/platform/backlog"
	"yesman/internal/platform/crash"
	"yesman/internal/platform/desktop"
	"yesman/internal/platform/paths"
	"yesman/internal/ui/notify"
	"yesman/internal/ui/page"
	"yesman/lsclient"
	"yesman/lsclient/track"
	"yesman/watcher"
)

// shutdownGrace bounds the wait for the last records, so that a hung disk
// cannot keep the program from ending.
const shutdownGrace = 700 * time.Millisecond

// gcPercent trades a little time for memory: the heap is small, and the program runs all day.
const gcPercent = 50

// Options say how to run.
type Options struct {
	Dirs     paths.Dirs
	Version  string
	Headless bool
	// Simulated marks everything that is shown as the demo's, and Home is then
	// the simulated user's.
	Simulated bool
	Home      string
	// Machine is where servers are looked for; if nil, this computer.
	Machine lsclient.Machine
	// OnHub, if set, is given the hub before the app runs. The demo plays an agent through it.
	OnHub func(*hook.Hub)
	// Console gets notices, and in a headless or simulated run a line an event.
	Console io.Writer
}

// machine gives each caller this computer anew, since a scan is not safe for concurrent use.
func (o Options) machine() (lsclient.Machine, error) {
	if o.Machine != nil {
		return o.Machine, nil
	}
	return lsclient.LocalMachine()
}

type app struct {
	Options
	quit      context.CancelFunc
	log       *slog.Logger
	engine    *watcher.Engine
	service   *control.Service
	page      *page.Page
	terminals *terminals
	settings  atomic.Pointer[config.Settings] // the last good ones, or the defaults
	applying  sync.Mutex                      // keeps settings and the engine in step
	// simulatedLogin stands in for the login entry, which the demo leaves alone.
	simulatedLogin atomic.Bool
	lastFailure    atomic.Pointer[failure]
	agentNote      atomic.Pointer[string] // of the menu's last click on a terminal agent

	// Each consumer that can be slow has a queue of its own.
	logLines, consoleLines *backlog.Backlog[string]
	alerts                 *backlog.Backlog[api.Event]
	recorder               *recorder
	notifications          *notify.Notifier // nil without a desktop
}

// Run runs YesMan until ctx ends or it is told to quit. It must be called from
// the main goroutine, which the tray needs.
func Run(ctx context.Context, listener net.Listener, options Options) error {
	machine, err := options.machine()
	if err != nil {
		return err
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	ctx, quit := context.WithCancel(ctx)
	defer quit()
	a := newApp(options, machine, ctx.Done(), quit)
	defer a.page.Close()
	slog.SetDefault(a.log) // Caught panics and the tray's library log there.
	a.keepCrashTrace()
	if a.OnHub != nil {
		a.OnHub(a.terminals.hub)
	}

	var producers, consumers sync.WaitGroup
	noDesktop := desktop.Check()
	if noDesktop == nil {
		producers.Go(a.startNotifications(ctx))
	}
	switch {
	case noDesktop != nil && !a.Headless:
		a.Headless = true
		a.say(fmt.Sprintf("Running headless, as there is no desktop: %v.", noDesktop))
	case a.Headless && !a.Simulated:
		a.say("Running headless. 'yesman status' shows the workspaces, and Ctrl+C ends it.")
	}
	a.log.Info("started", "version", a.Version, "headless", a.Headless)

	if !a.Simulated {
		a.engine.Report("After the upgrade", handover.Take(a.Dirs.Run, a.service.Engine))
	}

	producing, produced := context.WithCancel(context.Background())
	recording, recorded := context.WithCancel(context.Background())
	consumers.Go(func() { a.writeLog(recording) })
	consumers.Go(func() {
		defer recorded() // The log outlasts the history, whose last failure it takes.
		a.writeHistory(producing)
	})
	consumers.Go(func() { a.writeConsole(producing) })
	producers.Go(func() { a.engine.Run(ctx) })
	producers.Go(func() { a.watchSettings(ctx) })
	producers.Go(func() {
		a.engine.Report("The command line cannot reach YesMan", socket.Serve(ctx, a.service, a.hooks(), listener, a.log))
	})
	producers.Go(func() { a.runAlerts(ctx) })
	producers.Go(func() { a.keepAwake(ctx) })
	producers.Go(a.welcome)
	producers.Go(a.mendHooks)
	producers.Go(func() { a.terminals.keepLooking(ctx) })

	finished := make(chan struct{})
	go func() {
		defer close(finished)
		producers.Wait()
		a.log.Info("stopped")
		produced()
		consumers.Wait()
	}()
	stopped := make(chan struct{})
	context.AfterFunc(ctx, func() {
		defer close(stopped)
		select {
		case <-finished:
		case <-time.After(shutdownGrace):
		}
	})
	if !a.Headless {
		a.showTray(ctx, stopped)
	}
	<-stopped
	return crash.Release()
}

func newApp(options Options, machine lsclient.Machine, quitting <-chan struct{}, quit context.CancelFunc) *app {
	home, _ := os.UserHomeDir() // Servers name it too.
	options.Home = cmp.Or(options.Home, home)
	a := &app{
		Options: options, quit: quit,
		logLines: backlog.New[string](), consoleLines: backlog.New[string](),
		recorder: newRecorder(options.Dirs.State), alerts: backlog.New[api.Event](),
	}
	a.settings.Store(new(config.Defaults()))
	a.log = slog.New(slog.NewTextHandler(lineWriter{a.logLines}, &slog.HandlerOptions{ReplaceAttr: maskCause}))
	checkpoints := checkpoint.Open(a.Dirs.State)
	a.terminals = a.newTerminals()
	a.engine = watcher.New(watcher.Options{
		Sources: append([]agent.Source{track.New(machine, a.log)}, a.terminals.hub.Sources()...), Checkpoints: checkpoints, Disk: guard.LocalDisk(),
		Log: a.log, Home: a.Home, Own: append(a.Dirs.All(), a.terminals.setup.Files()...), HistoryDir: a.Dirs.State, OnEvent: a.dispatch,
		Intend: a.recorder.intend, AskForFolder: desktop.AskForFolder,
	})
	a.service = &control.Service{
		Engine: a.engine, Simulated: a.Simulated, Quit: quit, ConfigFile: a.Dirs.ConfigFile(),
		TerminalAgents: a.terminals.agents, Connect: a.terminals.connect, LookAtAgents: a.terminals.look,
		Undone: func() { // The command line writes its own record, and has a store of its own.
			checkpoints.LookAgain()
			a.page.HistoryChanged()
		},
		WouldRelease: a.engine.WouldRelease,
		Settings:     func() config.Settings { return *a.settings.Load() },
		Reload:       func() { a.applySettings(config.Load(a.Dirs.ConfigFile())) },
		PageURL:      func() (string, error) { return a.page.URL() },
		OneTimeURL:   func() (string, error) { return a.page.OneTimeURL() },
	}
	a.page = page.New(page.Options{
		Service: a.service, Quitting: quitting, Checkpoints: checkpoints, HistoryDir: a.Dirs.State, Home: a.Home,
		Record: func(record history.Record) {
			name := cmp.Or(paths.Names([]string{record.Workspace}, history.GlobalName)[0], history.GlobalName)
			a.dispatch(api.Event{Record: record, WorkspaceName: name, Quiet: true})
		},
	})
	return a
}
