package watcher

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"yesman/internal/history"
	"yesman/lsclient"
)

const (
	quotaInterval = 2 * time.Minute
	quotaTimeout  = 4 * time.Second // a server
)

type quotaState struct {
	latest       []lsclient.Quota // replaced, never changed
	hasSome      map[string]bool  // by name, as last known
	lastRunEnded time.Time
	wanted       chan struct{}
}

// followQuota takes the mutex.
func (e *Engine) followQuota() {
	ticker := time.NewTicker(quotaInterval)
	defer ticker.Stop()
	for {
		select {
		case <-e.ctx.Done():
			return
		case <-ticker.C:
		case <-e.quota.wanted:
		}
		e.readQuota(e.ctx, false)
	}
}

// RefreshQuota asks Antigravity for its quota now. If no server tells, the
// quotas last known are returned with unknown amounts.
func (e *Engine) RefreshQuota(ctx context.Context) []lsclient.Quota { return e.readQuota(ctx, true) }

func (e *Engine) readQuota(ctx context.Context, fresh bool) []lsclient.Quota {
	var servers []*lsclient.Server
	e.locked(func() {
		// The app, which has no window, knows the most.
		servers = slices.SortedFunc(maps.Keys(e.servers), func(a, b *lsclient.Server) int {
			if a.ServesOneWindow() == b.ServesOneWindow() {
				return cmp.Compare(a.PID, b.PID)
			} else if a.ServesOneWindow() {
				return 1
			}
			return -1
		})
	})
	var quotas []lsclient.Quota
	for i := 0; i < len(servers) && len(quotas) == 0; i++ {
		ctx, cancel := context.WithTimeout(ctx, quotaTimeout)
		quotas, _ = servers[i].Quota(ctx, fresh) // The server logs a failure; it shows as unknown.
		cancel()
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if len(quotas) == 0 {
		for _, last := range e.quota.latest {
			quotas = append(quotas, lsclient.Quota{Name: last.Name})
		}
	}
	if ctx.Err() == nil {
		e.quota.latest = quotas
		e.noteExhausted(quotas)
		e.changed()
	}
	return quotas
}

// noteExhausted raises one event for the quotas that have run out during a run.
func (e *Engine) noteExhausted(quotas []lsclient.Quota) {
	var names []string
	var reason string
	for _, quota := range quotas {
		if quota.Remaining == nil {
			continue
		}
		if quota.UsedUp() && e.quota.hasSome[quota.Name] {
			names, reason = append(names, quota.Name), quota.Describe(time.Now())
		}
		e.quota.hasSome[quota.Name] = !quota.UsedUp()
	}
	if len(names) > 0 && (time.Since(e.quota.lastRunEnded) < quotaInterval || slices.ContainsFunc(e.listed, (*watcher).hasServedRun)) {
		e.emit(Event{Record: history.Record{
			Kind: KindQuota, Outcome: history.Failed, By: ByYesMan, Text: strings.Join(names, ", "), Reason: reason,
		}})
	}
}

func (w *watcher) hasServedRun() bool {
	for c := range w.active {
		if c.run != nil && !c.paused() {
			return true
		}
	}
	return false
}
