package watcher

import "time"

// Families and Conversations count what the workspaces keep in memory.
func (e *Engine) Families() int { return e.sum(func(*family) int { return 1 }) }

func (e *Engine) Conversations() int { return e.sum(func(f *family) int { return len(f.members) }) }

func (e *Engine) sum(of func(*family) int) (total int) {
	for _, path := range e.switches.known() {
		w, done := e.workspace(path), make(chan struct{})
		w.post(func() {
			defer close(done)
			for f := range w.families {
				total += of(f)
			}
		})
		<-done
	}
	return total
}

// Oversleep has the engine find that its last beat is long ago, as after a sleep
// in which Go's clock ran on. What it had timed by then is as much older.
func (e *Engine) Oversleep(d time.Duration) {
	e.clock.mu.Lock()
	defer e.clock.mu.Unlock()
	e.clock.last, e.clock.asleep = e.clock.last.Add(-d), e.clock.asleep-d
}

// Watched lists the workspaces that have a goroutine.
func (e *Engine) Watched() (list []string) {
	for _, path := range e.switches.known() {
		w := e.workspace(path)
		w.mu.Lock()
		if w.running {
			list = append(list, path)
		}
		w.mu.Unlock()
	}
	return list
}
