package lsclient

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	firstReprobe = 200 * time.Millisecond
	lastReprobe  = time.Second
	// A server that is in trouble is probed less: on macOS each probe starts lsof.
	troubledReprobe = 2 * time.Second
	// After this many failed polls in a row, the ports and transports are probed again.
	pollsBeforeReprobe = 3
	windowInterval     = 4 * time.Second
)

// feed keeps one server's listing current.
type feed struct {
	server       *Server
	follower     *Follower
	probeFaults  *faultLog
	pollFaults   *faultLog
	streamFaults *faultLog
	hasFolders   atomic.Bool

	mu           sync.Mutex
	failingSince time.Time // zero while it is served
	lastError    error
}

func newFeed(follower *Follower, process Process) *feed {
	server := newServer(process, follower.Log)
	server.lister = newLister(func(listing Listing) { follower.Observer.Listed(server, listing) },
		newFaultLog(server.log, "decoding a summary"))
	return &feed{
		server:       server,
		follower:     follower,
		probeFaults:  newFaultLog(server.log, "connecting"),
		pollFaults:   newFaultLog(server.log, "polling"),
		streamFaults: newFaultLog(server.log, "following the summaries"),
		failingSince: time.Now(),
		lastError:    ErrNoReply,
	}
}

func (f *feed) run(ctx context.Context) {
	transports := allTransports()
	for f.connect(ctx, transports) {
		if used := f.server.link.Load(); !f.serve(ctx) {
			// It passed the probe and no poll, so give the others their turn.
			rank := slices.Index(transports, used.transport)
			transports = append(slices.Delete(transports, rank, rank+1), used.transport)
		}
	}
	if last := f.server.link.Load(); last != nil {
		last.close()
		f.server.log.Info("stopped serving")
		f.follower.Observer.Gone(f.server)
	}
}

// connect probes until the server answers, and reports false if ctx ended first.
func (f *feed) connect(ctx context.Context, transports []Transport) bool {
	for delay := firstReprobe; ctx.Err() == nil; delay = min(2*delay, lastReprobe) {
		start := time.Now()
		found, window, err := probe(ctx, f.follower.Machine, f.server.Process, transports)
		if err == nil {
			f.adopt(found)
			f.opened(window)
			return true
		}
		f.note(ctx, f.probeFaults, start, err)
		if f.trouble() != nil {
			delay = troubledReprobe
		}
		Sleep(ctx, delay-time.Since(start))
	}
	return false
}

func (f *feed) opened(window Window) {
	f.hasFolders.Store(len(window.Folders) > 0)
	f.follower.Observer.Opened(f.server, window)
}

func (f *feed) adopt(found *link) {
	f.probeFaults.note("", nil)
	previous := f.server.link.Swap(found)
	if previous != nil {
		previous.close()
	}
	if previous == nil || previous.transport != found.transport {
		f.server.log.Info("serving", "transport", found.transport, "port", found.address.Port())
	}
}

// serve polls until ctx ends or polls keep failing, and reports whether any succeeded.
func (f *feed) serve(ctx context.Context) (worked bool) {
	var helpers sync.WaitGroup
	defer helpers.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	lister := f.server.lister
	helpers.Go(func() {
		keepReceiving(ctx, f.server, f.streamFaults, "", openSummaries, lister.streamed, lister.streamEnded)
	})
	helpers.Go(func() { f.followWindow(ctx) })

	var polledAt time.Time
	for failures := 0; failures < pollsBeforeReprobe; {
		if failures == 0 && lister.maySkipPoll(polledAt) {
			lister.report(Listing{Beat: true})
		} else {
			polledAt = time.Now()
			failures++
			if f.poll(ctx) {
				worked = true
				failures = 0
			}
		}
		if !sleepToBeat(ctx, f.follower.PollInterval()) {
			break
		}
	}
	return worked
}

func (f *feed) poll(ctx context.Context) (worked bool) {
	start := time.Now()
	err := f.server.poll(ctx, true)
	f.note(ctx, f.pollFaults, start, err)
	if err != nil {
		f.server.lister.report(Listing{Beat: true})
	}
	return err == nil
}

// followWindow keeps the open folders current. A failure here shows in the poll too.
func (f *feed) followWindow(ctx context.Context) {
	for sleepToBeat(ctx, windowInterval) {
		_ = f.server.call(ctx, func(ctx context.Context, l *link) error {
			window, err := readWindow(ctx, l)
			if err == nil {
				f.opened(window)
			}
			return err
		})
	}
}

// note keeps the outcome of an attempt that began at start.
func (f *feed) note(ctx context.Context, faults *faultLog, start time.Time, err error) {
	if ctx.Err() != nil {
		return
	}
	faults.note("", err)
	f.mu.Lock()
	defer f.mu.Unlock()
	f.lastError = err
	if err == nil {
		f.failingSince = time.Time{}
	} else if f.failingSince.IsZero() {
		f.failingSince = start
	}
}

// trouble returns why the server cannot be served, once that has lasted.
func (f *feed) trouble() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if time.Since(f.failingSince) < Patience {
		return nil
	}
	return f.lastError
}
