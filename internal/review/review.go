// Package review serves the page on which the person settles what waits and
// reads the history.
//
// The page can run commands, so every request passes gate.go first. The browser
// gets only views (state.go, prompt.go, records.go), whose text is fit to show,
// and names things by id in its requests (actions.go). The page itself is plain
// HTML, CSS and ES modules in web/; start at web/main.js.
package review

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"yesman/lsclient"
	"yesman/watcher"
)

// Engine is what the page needs of a [watcher.Engine].
type Engine interface {
	Snapshot() watcher.Snapshot
	Changes(ctx context.Context) <-chan struct{}
	Accept(ctx context.Context, id string) error
	Reject(ctx context.Context, id, reason string) error
	SetPaused(path string, paused bool)
	SetAllPaused(paused bool)
	RefreshQuota(ctx context.Context) []lsclient.Quota
	MarkRunsSeen()
}

// Options are what a page needs.
type Options struct {
	Engine     Engine
	HistoryDir string
	ConfigFile string // where "always allow" is saved
	Home       string // shown as ~
	Simulated  bool   // this is the demo, and the page says so
}

// Page is the review page's server. Its methods are safe for concurrent use.
type Page struct {
	options Options
	history revision
	streams atomic.Int32 // open calls of serveLive

	mu     sync.Mutex
	server *http.Server
	url    string
	closed bool
}

// New returns a page that listens on nothing yet.
func New(options Options) *Page { return &Page{options: options} }

// URL returns the page's address, and starts listening on the first call. The
// address carries the token, so it must not be logged.
func (p *Page) URL() (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return "", errors.New("cannot open the review page: YesMan is quitting")
	}
	if p.server != nil {
		return p.url, nil
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return "", fmt.Errorf("cannot open the review page: %w", err)
	}
	entry := gate{host: listener.Addr().String(), token: rand.Text(), next: p.routes()}
	p.server = &http.Server{Handler: entry, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	p.url = entry.origin() + entry.prefix() + "/"
	go p.serve(p.server, listener)
	return p.url, nil
}

// serve forgets a server that has failed, so that the next URL starts another.
func (p *Page) serve(server *http.Server, listener net.Listener) {
	_ = server.Serve(listener)
	server.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.server = nil
}

// HistoryChanged tells open pages that records were written. It never blocks.
func (p *Page) HistoryChanged() { p.history.advance() }

// Close stops listening and drops every connection.
func (p *Page) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.closed = true
	if p.server != nil {
		p.server.Close()
	}
}

func (p *Page) routes() http.Handler {
	mux := http.NewServeMux()
	handleFiles(mux)
	mux.HandleFunc("GET /live", p.serveLive)
	mux.HandleFunc("GET /history", p.serveHistory)
	mux.HandleFunc("GET /runs", p.serveRuns)
	mux.Handle("POST /accept", action(p.accept))
	mux.Handle("POST /allow", action(p.acceptAndAllow))
	mux.Handle("POST /reject", action(p.reject))
	mux.Handle("POST /switch", action(p.switchOne))
	mux.Handle("POST /switch-all", action(p.switchAll))
	mux.Handle("POST /quota", action(p.refreshQuota))
	mux.Handle("POST /seen", action(p.markSeen))
	return mux
}
