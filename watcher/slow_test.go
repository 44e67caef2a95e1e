package watcher_test

import (
	"context"
	"strings"
	"sync"

	"yesman/internal/checkpoint"
	"yesman/internal/guard"
	"yesman/internal/guard/disk"
)

// obstacle makes the work on some paths wait until it is cleared.
type obstacle struct {
	mu      sync.Mutex
	under   string
	cleared chan struct{}
	met     int
	panics  bool
}

func (o *obstacle) put(under string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.under, o.cleared = under, make(chan struct{})
}

func (o *obstacle) clear() {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.cleared != nil {
		close(o.cleared)
		o.cleared = nil
	}
}

func (o *obstacle) wasMet() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.met > 0
}

// pass ignores any context, as a call that hangs in the kernel does.
func (o *obstacle) pass(path string) {
	o.mu.Lock()
	cleared, panics := o.cleared, o.panics
	if cleared == nil || !strings.HasPrefix(path, o.under) {
		o.mu.Unlock()
		return
	}
	o.met++
	o.mu.Unlock()
	if panics {
		panic("a broken disk")
	}
	<-cleared
}

type slowDisk struct {
	guard.Disk
	*obstacle
}

func (d slowDisk) Stat(ctx context.Context, path string) (disk.Entry, error) {
	d.pass(path)
	return d.Disk.Stat(ctx, path)
}

func (d slowDisk) Resolve(ctx context.Context, path string) (string, error) {
	d.pass(path)
	return d.Disk.Resolve(ctx, path)
}

type slowStore struct {
	*checkpoint.Store
	world *world
}

func (s slowStore) Undoing(workspace string) bool {
	return workspace == projectA && s.world.undoing.Load()
}

func (s slowStore) StepBegins(ctx context.Context, run checkpoint.Run, step checkpoint.Step) checkpoint.Cover {
	s.world.slowSave.pass(run.Workspace)
	s.note("begins", step)
	return s.Store.StepBegins(ctx, run, step)
}
