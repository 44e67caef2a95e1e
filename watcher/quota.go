package watcher

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
)

const quotaInterval = 2 * time.Minute

// quota is the limits on the use of models, as last read.
type quota struct {
	wanted chan struct{}

	mu           sync.Mutex
	quotas       []agent.Quota   // replaced, never changed
	hasSome      map[string]bool // by name, as last known
	lastRunEnded time.Time
}

func (q *quota) want() { signal(q.wanted) }

func (q *quota) latest() []agent.Quota {
	q.mu.Lock()
	defer q.mu.Unlock()
	return q.quotas
}

func (q *quota) noteRunEnded() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lastRunEnded = time.Now()
}

// resets returns when the last of the used-up quotas resets, or zero if that is unknown.
func (q *quota) resets() (last time.Time) {
	for _, quota := range q.latest() {
		if quota.UsedUp() && quota.Resets != nil && quota.Resets.After(time.Now()) {
			last = later(last, *quota.Resets)
		}
	}
	return last
}

func (e *Engine) watchQuota(ctx context.Context) {
	ticker := time.NewTicker(quotaInterval)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		case <-e.quota.wanted:
		}
		e.readQuota(ctx, false)
	}
}

// RefreshQuota asks the agents for their quotas now. If no server tells, the
// quotas last known are returned with unknown amounts.
func (e *Engine) RefreshQuota(ctx context.Context) []agent.Quota { return e.readQuota(ctx, true) }

func (e *Engine) readQuota(ctx context.Context, fresh bool) []agent.Quota {
	var quotas []agent.Quota
	for _, s := range e.sources {
		if s.Can.Quota {
			quotas = append(quotas, s.Quota(ctx, fresh)...)
		}
	}
	if len(quotas) == 0 {
		for _, last := range e.quota.latest() {
			quotas = append(quotas, agent.Quota{Name: last.Name})
		}
	}
	if ctx.Err() != nil {
		return quotas
	}
	resets := e.quota.resets()
	usedUp, runEnded := e.quota.set(quotas)
	e.board.changed()
	if !e.quota.resets().Equal(resets) {
		e.workspaces.wakeAll() // A dead run may be waiting to hear of it.
	}
	if len(usedUp) > 0 {
		e.tellOfQuota(usedUp, runEnded)
	}
	return quotas
}

// set returns the quotas that have just run out, and whether a run has just ended.
func (q *quota) set(quotas []agent.Quota) (usedUp []agent.Quota, runEnded bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.quotas = quotas
	if q.hasSome == nil {
		q.hasSome = map[string]bool{}
	}
	for _, quota := range quotas {
		if quota.UsedUp() && q.hasSome[quota.Name] {
			usedUp = append(usedUp, quota)
		}
		if quota.Remaining != nil {
			q.hasSome[quota.Name] = !quota.UsedUp()
		}
	}
	return usedUp, time.Since(q.lastRunEnded) < quotaInterval
}

// tellOfQuota raises one event for the quotas that have run out during a run.
func (e *Engine) tellOfQuota(usedUp []agent.Quota, runEnded bool) {
	runs := slices.DeleteFunc(e.Status().Runs, func(r api.Run) bool { return e.switches.paused(r.Workspace) })
	if len(runs) == 0 && !runEnded {
		return
	}
	var names []string
	for _, quota := range usedUp {
		names = append(names, quota.Name)
	}
	// Under Away, a run that it cannot continue is told of by itself.
	leftToAway := len(runs) > 0 && !slices.ContainsFunc(runs, func(r api.Run) bool { return !e.switches.isAway(r.Workspace) })
	e.emit(api.Event{Quiet: leftToAway, Record: history.Record{
		Kind: history.KindQuota, Outcome: history.Failed, By: history.ByYesMan,
		Text: strings.Join(names, ", "), Reason: usedUp[len(usedUp)-1].Describe(time.Now()),
	}})
}
