package hook

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/internal/platform/paths"
)

// Route and an agent's name make the path at which the socket takes an [Event] and gives a [Verdict].
const Route = "/hook/"

const (
	// maxEvent allows for an edit's text in its diff too, and for escapes.
	maxEvent = 3 * maxPayload
	// promptTime is how long a verdict may take before the hook is shown that the app is alive.
	promptTime = 500 * time.Millisecond
)

// Hub passes the hooks' events to one Source for each agent.
type Hub struct{ sources []*Source }

// NewHub returns a hub whose sources are yet to be run.
func NewHub(dirs paths.Dirs, log *slog.Logger) *Hub {
	_ = os.RemoveAll(toldFolder(dirs)) // When this app ends, each session is to be told again.
	h := &Hub{}
	for _, d := range dialects() {
		h.sources = append(h.sources, newSource(d, dirs, log))
	}
	return h
}

// Sources returns the sources, for the watcher.
func (h *Hub) Sources() (sources []agent.Source) {
	for _, s := range h.sources {
		sources = append(sources, s)
	}
	return sources
}

func (h *Hub) source(name agent.Name) *Source {
	for _, s := range h.sources {
		if s.dialect.Agent == name {
			return s
		}
	}
	return nil
}

// Play takes a payload as if one of the agents had sent it from a workspace, and waits for the verdict.
func (h *Hub) Play(ctx context.Context, name agent.Name, workspace string, payload []byte) Verdict {
	s := h.source(name)
	event := s.dialect.understand(payload, Setup{Getenv: func(string) string { return "" }})
	event.Workspace = workspace
	return s.await(ctx, s.receive(event))
}

// ServeHTTP serves [Route]. A hook that goes away withdraws its call.
func (h *Hub) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s := h.source(agent.Name(strings.TrimPrefix(r.URL.Path, Route)))
	if s == nil {
		http.NotFound(w, r)
		return
	}
	var event Event
	// The server notices that a client has gone only once the body has been read to its end.
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxEvent))
	if err == nil {
		err = json.Unmarshal(body, &event)
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	reply := s.receive(event)
	var verdict Verdict
	select {
	case verdict = <-reply:
	case <-r.Context().Done():
		verdict = s.await(r.Context(), reply)
	case <-time.After(promptTime):
		_ = http.NewResponseController(w).Flush()
		verdict = s.await(r.Context(), reply)
	}
	_ = json.NewEncoder(w).Encode(verdict) // If this fails, nobody is left to tell.
}
