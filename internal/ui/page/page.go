// Package page serves the page on which the person reviews runs, settles what
// waits and takes changes back.
//
// The page can run commands, so every request passes gate.go first. The browser
// gets the app's own values with their text made fit to show (shown.go), and
// names things by id in its requests. The page itself is plain HTML, CSS and ES
// modules in web/; start at web/main.js.
package page

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"yesman/internal/api"
	"yesman/internal/api/control"
	"yesman/internal/checkpoint"
	"yesman/internal/history"
)

// Options are what a page needs.
type Options struct {
	Service *control.Service
	// Quitting is closed before the engine begins to stop.
	Quitting    <-chan struct{}
	Checkpoints *checkpoint.Store
	HistoryDir  string
	// Record adds the record of an undo to the history.
	Record func(history.Record)
	Home   string // shown as ~
}

// Page is the review page's server. Its methods are safe for concurrent use.
type Page struct {
	options Options
	history revision
	streams atomic.Int32 // open calls of serveLive
	passes  passes

	mu     sync.Mutex
	server *http.Server
	origin string // the server's address, without a path
	token  string // of the lasting address
	closed bool
}

// New returns a page that listens on nothing yet.
func New(options Options) *Page { return &Page{options: options, passes: passes{now: time.Now}} }

// URL returns the page's lasting address. It carries a token, so it must be
// neither logged nor put on a command line.
func (p *Page) URL() (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.listen(); err != nil {
		return "", err
	}
	return p.origin + "/" + p.token + "/", nil
}

// OneTimeURL returns an address to start a browser with. It works once, and briefly.
func (p *Page) OneTimeURL() (string, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.listen(); err != nil {
		return "", err
	}
	return p.origin + "/" + ticketFolder + "/" + p.passes.newTicket(), nil
}

// listen starts the server unless it runs. The caller holds p.mu.
func (p *Page) listen() error {
	if p.closed {
		return errors.New("cannot open the review page: YesMan is quitting")
	}
	if p.server != nil {
		return nil
	}
	listener, err := net.Listen("tcp4", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("cannot open the review page: %w", err)
	}
	p.server = &http.Server{Handler: gate{&p.passes, p.routes()}, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: time.Minute}
	p.origin = "http://" + listener.Addr().String()
	p.token = p.passes.newToken()
	go p.serve(p.server, listener)
	return nil
}

// serve forgets a server that has failed, so that the next URL starts another.
func (p *Page) serve(server *http.Server, listener net.Listener) {
	_ = server.Serve(listener)
	server.Close()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.server = nil
	p.passes.clear() // Another program may get the port, and with it the tokens of open pages.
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
	for pattern, handler := range map[string]http.HandlerFunc{
		"GET /live":     p.serveLive,
		"GET /history":  reading(p.readHistory),
		"GET /fate":     reading(p.readFate),
		"GET /runs":     reading(p.readRuns),
		"GET /timeline": reading(p.readTimeline),
		"GET /changes":  reading(p.readChanges),
		"GET /files":    reading(p.searchFiles),
		"GET /diff":     reading(p.readDiff),
		"GET /settings": reading(p.readSettings),

		"POST /accept":   action(p.settle(api.Accept)),
		"POST /allow":    action(p.settle(api.AcceptAndAllow)),
		"POST /reject":   action(p.settle(api.Reject)),
		"POST /answer":   action(p.settle(api.Answer)),
		"POST /stop":     action(p.settle(api.Stop)),
		"POST /continue": action(p.settle(api.Continue)),
		"POST /dismiss":  action(p.settle(api.Dismiss)),
		"POST /preview":  replying(p.previewUndo),
		"POST /undo":     replying(p.undo),

		"POST /switch":       action(p.switchOne),
		"POST /switch-all":   action(p.switchAll),
		"POST /away":         replying(p.switchAway),
		"POST /quota":        action(p.refreshQuota),
		"POST /setting":      replying(p.setSetting),
		"POST /rule":         replying(p.setRule),
		"POST /start-paused": action(p.setStartPaused),
		"POST /connect":      replying(p.connectAgent),
		"POST /disallow":     action(p.removeAllowed),
	} {
		mux.Handle(pattern, handler)
	}
	return mux
}
