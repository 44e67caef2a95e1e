package checkpoint

import (
	"context"
	"sync"

	"yesman/internal/platform/crash"
)

// jobs counts the goroutines at work. Unlike a WaitGroup, it allows one to start while another waits.
type jobs struct {
	mu      sync.Mutex
	running int
	idle    chan struct{}
}

// start runs a job in a goroutine. A panic in it is logged, and ends only that job.
func (j *jobs) start(job func()) {
	done := j.add()
	go func() {
		defer done()
		_ = crash.Catch(job)
	}()
}

// add counts the caller as at work until it calls done.
func (j *jobs) add() (done func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.running++
	if j.running == 1 {
		j.idle = make(chan struct{})
	}
	return func() {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.running--
		if j.running == 0 {
			close(j.idle)
		}
	}
}

func (j *jobs) wait(ctx context.Context) error {
	j.mu.Lock()
	running, idle := j.running, j.idle
	j.mu.Unlock()
	if running == 0 {
		return nil
	}
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
