package lsclient

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"yesman/internal/agent"
)

const (
	scanInterval = time.Second
	// While every server rests, a scan is most of what YesMan costs.
	restfulScanInterval = 2 * time.Second
	// Patience is how long a server may fail before the person is told.
	Patience = 30 * time.Second
	// appPatience is how long Antigravity may run without a server.
	appPatience = time.Minute
)

// Observer hears of servers, from several goroutines. No method may block.
type Observer interface {
	// Opened is the first call for a server, and is repeated with its current folders.
	Opened(*Server, Window)
	Listed(*Server, Listing)
	// Gone is the last call for a server.
	Gone(*Server)
	// Troubled lists all that keeps Antigravity from being served, after each scan.
	Troubled([]agent.Trouble)
}

// Follower finds the servers on a machine and follows each.
type Follower struct {
	Machine      Machine
	Observer     Observer
	PollInterval func() time.Duration
	Log          *slog.Logger
}

type runningFeed struct {
	*feed
	stop context.CancelFunc
}

// Run blocks until ctx ends and every feed has stopped.
func (f *Follower) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	feeds := map[Process]runningFeed{}
	restarted := restarts{}
	scanFaults := newFaultLog(f.Log, "scanning processes")
	lastFine := time.Now()
	for {
		scan, err := f.Machine.Scan(ctx)
		scanFaults.note("", err)
		if err == nil {
			f.reconcile(ctx, &running, feeds, scan.Servers, restarted)
		}
		troubles := restarted.troubles()
		switch {
		case err == nil && (len(feeds)+len(scan.Remotes) > 0 || !scan.AppRunning):
			lastFine = time.Now()
		case time.Since(lastFine) < appPatience:
		case err != nil:
			troubles = append(troubles, agent.Trouble{Subject: "scan", Text: "Antigravity cannot be looked for: " + err.Error()})
		default:
			troubles = append(troubles, agent.Trouble{Subject: "no server", Text: NoServerAdvice})
		}
		for _, remote := range scan.Remotes {
			// Beside a local window it is only a notice: a YesMan may well run on the far side.
			troubles = append(troubles, agent.Trouble{Subject: "remote " + string(remote), Text: remote.Advice(), Minor: anyServesWindow(feeds)})
		}
		for process, feed := range feeds {
			if err := feed.trouble(); err != nil && (!process.inTerminal || feed.server.link.Load() != nil) {
				troubles = append(troubles, agent.Trouble{Subject: process.String(), Text: "Cannot serve " + process.String() + ": " + Explain(err)})
			}
		}
		f.Observer.Troubled(troubles)
		if !sleepToBeat(ctx, scanIntervalFor(feeds)) {
			return
		}
	}
}

func scanIntervalFor(feeds map[Process]runningFeed) time.Duration {
	interval := scanInterval
	for _, feed := range feeds {
		if !feed.server.lister.rests() {
			return scanInterval
		}
		interval = restfulScanInterval
	}
	return interval
}

// anyServesWindow reports whether a local server has a folder open.
func anyServesWindow(feeds map[Process]runningFeed) bool {
	for process, feed := range feeds {
		if process.ServesOneWindow() || feed.hasFolders.Load() {
			return true
		}
	}
	return false
}

func (f *Follower) reconcile(ctx context.Context, running *sync.WaitGroup, feeds map[Process]runningFeed, found []Process, restarted restarts) {
	for process, feed := range feeds {
		if !slices.Contains(found, process) {
			feed.stop()
			delete(feeds, process)
			restarted.ended(process)
		}
	}
	for _, process := range found {
		if _, known := feeds[process]; !known {
			ctx, stop := context.WithCancel(ctx)
			feed := newFeed(f, process)
			feeds[process] = runningFeed{feed, stop}
			restarted.started(process)
			running.Go(func() { feed.run(ctx) })
		}
	}
}

// UnaskedAdvice gives the steps that make Antigravity ask. No preset will do, as the one that asks switches the sandbox off.
const UnaskedAdvice = "To have Antigravity ask before each command, open Settings > General > Global Permissions " +
	"and add command(*) as an Ask rule. Keep your preset: the rule overrides allow rules, and leaves the sandbox on."

// NoServerAdvice is for when Antigravity runs and none of its servers is found.
const NoServerAdvice = "Antigravity is running, but none of its language servers was found. " +
	"If its windows are on WSL or SSH, run 'yesman run --headless' on that side. " +
	"Otherwise an update may have renamed the server: look for a newer YesMan."

// Explain gives the likely cause of a server's failure, and a next step. It
// quotes nothing that the server said.
func Explain(err error) string {
	switch kind, fromCall := errors.AsType[Failure](err); {
	case errors.Is(err, errNoToken):
		return err.Error() + ". If Antigravity runs as administrator or in a sandbox, start it normally; " +
			"otherwise an update has moved the token: look for a newer YesMan."
	case !fromCall:
		return err.Error() + ". Restart Antigravity; if it runs in a container or sandbox, run YesMan there too."
	case kind == ErrNoReply:
		return "none of its ports answers. It may have hung: restart Antigravity, and check that no firewall blocks loopback."
	default:
		return string(kind) + ". An Antigravity update may have changed its interface: restart it, and look for a newer YesMan."
	}
}
