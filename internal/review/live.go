package review

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"
)

const (
	// updateGap is the least time between two updates. Changes within it become one.
	updateGap = 150 * time.Millisecond
	// A browser opens six connections to a host. If streams held them all, no
	// click would get through, so further pages get one state and must ask again.
	maxStreams = 3
)

// serveLive streams the whole state as server-sent events: at once, and whenever it differs.
func (p *Page) serveLive(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	isSurplus := p.streams.Add(1) > maxStreams
	defer p.streams.Add(-1)
	ctx := r.Context()
	changes := p.options.Engine.Changes(ctx)
	var sent []byte
	for {
		number, advanced := p.history.current()
		state, err := json.Marshal(p.viewState(p.options.Engine.Snapshot(), number))
		if err != nil {
			return
		}
		if !bytes.Equal(state, sent) {
			fmt.Fprintf(w, "data: %s\n\n", state)
			if http.NewResponseController(w).Flush() != nil {
				return
			}
			sent = state
		}
		if isSurplus {
			fmt.Fprint(w, "event: busy\ndata:\n\n")
			return
		}
		gap := time.After(updateGap)
		select {
		case <-changes:
		case <-advanced:
		case <-ctx.Done():
		}
		select {
		case <-gap:
		case <-ctx.Done():
			return
		}
	}
}

// revision counts changes, and wakes any number of readers at the next one.
type revision struct {
	mu       sync.Mutex
	number   int
	advanced chan struct{} // nil while nobody waits
}

func (r *revision) current() (number int, advanced <-chan struct{}) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.advanced == nil {
		r.advanced = make(chan struct{})
	}
	return r.number, r.advanced
}

func (r *revision) advance() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.number++
	if r.advanced != nil {
		close(r.advanced)
		r.advanced = nil
	}
}
