package page

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"sync"
	"time"

	"yesman/internal/api"
	"yesman/internal/api/control"
	"yesman/internal/guard"
	"yesman/internal/ui/wording"
)

const (
	// updateGap is the least time between two updates. Changes within it become one.
	updateGap = 150 * time.Millisecond
	// beatGap is the longest silence. By a longer one the page knows a suspended YesMan.
	beatGap = 2 * time.Second
	// A browser opens six connections to a host. If streams held them all, no
	// click would get through, so further pages get one update and must ask again.
	maxStreams = 3
)

// update is the status, and what the page needs to draw it.
type update struct {
	Status  api.Status             `json:"status"`
	Folders map[string]shownFolder `json:"folders"` // by the id that stands for the path
	Stakes  map[guard.Rule]stakes  `json:"stakes"`  // of the rules that hold a prompt
	// History and Settings change when those do.
	History   int          `json:"history"`
	Settings  string       `json:"settings"`
	AwayLine  string       `json:"away_line"`
	NeedsLine string       `json:"needs_line"`
	Agents    []shownAgent `json:"agents"`
}

// shownAgent is a terminal agent, with the state of its connection in words.
type shownAgent struct {
	api.TerminalAgent
	Words string `json:"words"`
}

func (p *Page) update(historyRevision int) update {
	status, settings := p.options.Service.Status(), p.options.Service.Settings()
	held := map[guard.Rule]stakes{}
	for _, prompt := range status.Pending {
		rule := guard.Rule(prompt.Rule)
		held[rule] = stakesOf(rule)
	}
	return update{
		Status: p.shownStatus(status), Folders: p.statusFolders(status), Stakes: held,
		History: historyRevision, Settings: p.settingsRevision(settings),
		AwayLine: control.DescribeAway(settings, status.Workspaces...), NeedsLine: wording.Needs(status),
		Agents: each(status.Agents, func(a api.TerminalAgent) shownAgent { return shownAgent{a, wording.Connection(a)} }),
	}
}

// serveLive streams updates as server-sent events: at once, and whenever they differ.
func (p *Page) serveLive(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "text/event-stream")
	isSurplus := p.streams.Add(1) > maxStreams
	defer p.streams.Add(-1)
	ctx := r.Context()
	changes := p.options.Service.Changes(ctx)
	var sent []byte
	for {
		number, advanced := p.history.current()
		next, err := json.Marshal(p.update(number))
		// An engine that stops drops its prompts, which would look as if they had been answered.
		if err != nil || p.isQuitting() {
			return
		}
		if bytes.Equal(next, sent) {
			fmt.Fprint(w, "event: beat\ndata:\n\n")
		} else {
			fmt.Fprintf(w, "data: %s\n\n", next)
			sent = next
		}
		if isSurplus {
			fmt.Fprint(w, "event: busy\ndata:\n\n")
		}
		if http.NewResponseController(w).Flush() != nil || isSurplus {
			return
		}
		gap := time.After(updateGap)
		select {
		case <-changes:
		case <-advanced:
		case <-time.After(beatGap):
		case <-ctx.Done():
		}
		select {
		case <-gap:
		case <-ctx.Done():
			return
		}
	}
}

func (p *Page) isQuitting() bool {
	select {
	case <-p.options.Quitting:
		return true
	default:
		return false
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
