// Package socket carries the status and the requests between the command line and the running app.
package socket

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"yesman/internal/api"
	"yesman/internal/api/control"
	"yesman/internal/ui/text"
)

// The routes of the socket. A failure is a status other than 200, with its message as text.
const (
	statusRoute  = "/status"  // GET: a api.Status
	changesRoute = "/changes" // GET: a api.Status without api.Pending, one a line, at once and after each change
	doRoute      = "/do"      // POST a Request: a api.Reply
	hookRoute    = "/hook/"   // POST, with an agent's name after it: see package hook
)

const (
	maxRequestBytes = 1 << 20
	// replyGrace lets the requests under way get their replies when the app ends. One may be the Quit.
	replyGrace = 300 * time.Millisecond
	// changeSpacing joins a burst of changes into one line.
	changeSpacing = 100 * time.Millisecond
)

// Serve answers the command line and the agents' hooks until ctx ends.
// It checks no credentials, so
// only the user may be able to connect to listener.
func Serve(ctx context.Context, s *control.Service, hooks http.Handler, listener net.Listener, log *slog.Logger) error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+statusRoute, func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(s.Status()) // If this fails, nobody is left to tell.
	})
	mux.HandleFunc("GET "+changesRoute, func(w http.ResponseWriter, r *http.Request) { serveChanges(s, w, r) })
	// A request goes on if its client leaves: a stop of all runs must not end halfway.
	mux.HandleFunc("POST "+doRoute, func(w http.ResponseWriter, r *http.Request) { serveDo(ctx, s, w, r) })
	mux.Handle("POST "+hookRoute, hooks)
	server := &http.Server{
		Handler: mux, ReadHeaderTimeout: requestTimeout,
		BaseContext: func(net.Listener) context.Context { return ctx },
		ErrorLog:    slog.NewLogLogger(log.Handler(), slog.LevelError),
	}
	defer server.Close()
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), replyGrace)
	defer cancel()
	_ = server.Shutdown(grace) // Close drops the clients that are left.
	return nil
}

func serveDo(ctx context.Context, s *control.Service, w http.ResponseWriter, r *http.Request) {
	var request api.Request
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(&request); err != nil {
		fail(w, http.StatusBadRequest, fmt.Errorf("cannot read the request: %w", err))
		return
	}
	reply, err := s.Do(ctx, request)
	if err != nil {
		fail(w, http.StatusConflict, err)
		return
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func fail(w http.ResponseWriter, code int, err error) {
	http.Error(w, text.MaskedLine(err.Error(), 0), code) // It may quote a server.
}

func serveChanges(s *control.Service, w http.ResponseWriter, r *http.Request) {
	ctx := r.Context()
	for changes := s.Changes(ctx); ; time.Sleep(changeSpacing) {
		select {
		case <-ctx.Done():
			return
		case <-changes:
		}
		status := s.Status()
		status.Pending = nil
		if json.NewEncoder(w).Encode(status) != nil || http.NewResponseController(w).Flush() != nil {
			return
		}
	}
}
