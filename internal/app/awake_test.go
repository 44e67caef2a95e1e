package app

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"yesman/internal/api"
	"yesman/internal/dev/bubble"
)

// powerManager is the other side of holdWhile.
type powerManager struct {
	wanted, refuses, problem atomic.Bool
	requests, held           atomic.Int32
}

func (p *powerManager) run(ctx context.Context) {
	holdWhile(ctx, p.wanted.Load, func(context.Context) (func(), error) {
		p.requests.Add(1)
		if p.refuses.Load() {
			return nil, errors.New("refused")
		}
		p.held.Add(1)
		return func() { p.held.Add(-1) }, nil
	}, func(err error) { p.problem.Store(err != nil) })
}

func (p *powerManager) after(t *testing.T, d time.Duration, requests, held int32, problem bool) {
	t.Helper()
	time.Sleep(d)
	synctest.Wait()
	if p.requests.Load() != requests || p.held.Load() != held || p.problem.Load() != problem {
		t.Fatalf("%d requests, %d held, problem %t; want %d, %d, %t", p.requests.Load(), p.held.Load(), p.problem.Load(), requests, held, problem)
	}
}

func TestHoldsOnlyWhileWanted(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		var p powerManager
		ctx, cancel := context.WithCancel(t.Context())
		go p.run(ctx)
		p.after(t, time.Minute, 0, 0, false)
		p.wanted.Store(true)
		p.after(t, awakeInterval, 1, 1, false)
		p.after(t, time.Hour, 1, 1, false)
		p.wanted.Store(false)
		p.after(t, awakeInterval, 1, 0, false)
		p.wanted.Store(true)
		p.after(t, awakeInterval, 2, 1, false)
		cancel()
		p.after(t, 0, 2, 0, false)
	})
}

func TestARefusalIsAProblemAndIsRetriedSlowly(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		var p powerManager
		p.wanted.Store(true)
		p.refuses.Store(true)
		go p.run(t.Context())
		p.after(t, awakeRetry, 1, 0, true)
		p.after(t, awakeInterval, 2, 0, true)
		p.wanted.Store(false)
		p.after(t, awakeInterval, 2, 0, false)
		p.wanted.Store(true)
		p.after(t, awakeInterval, 3, 0, true)
		p.refuses.Store(false)
		p.after(t, awakeRetry, 4, 1, false)
	})
}

func TestWhenTheComputerMustStayAwake(t *testing.T) {
	runs := func(state api.RunState) []api.Run { return []api.Run{{State: state}} }
	for name, test := range map[string]struct {
		status          api.Status
		keepAwake, want bool
	}{
		"work, with the setting off":  {api.Status{Working: true, Runs: runs(api.RunWorking)}, false, false},
		"work, with the setting on":   {api.Status{Working: true, Runs: runs(api.RunWorking)}, true, true},
		"a hold, with the setting on": {api.Status{Runs: runs(api.RunWaiting)}, true, false},
		"work while away":             {api.Status{Away: true, Working: true}, false, true},
		"a hold while away":           {api.Status{Away: true, Runs: runs(api.RunWaiting)}, false, true},
		"a wait for a retry":          {api.Status{Away: true, Retrying: true}, false, true},
		"a dead run while away":       {api.Status{Away: true, Runs: runs(api.RunDead)}, true, false},
	} {
		if got := mustStayAwake(test.status, test.keepAwake); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
