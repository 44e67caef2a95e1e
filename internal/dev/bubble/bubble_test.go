package bubble

import (
	"runtime"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// In a plain synctest bubble on two processors, this crashes the race detector.
func TestDueTimersFireFromManyGoroutines(t *testing.T) {
	const goroutines, timers = 8, 20_000
	before := runtime.GOMAXPROCS(0)
	var fired atomic.Int64
	t.Run("bubbles", func(t *testing.T) {
		for _, name := range []string{"first", "second"} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				Test(t, func(*testing.T) {
					var group sync.WaitGroup
					for range goroutines {
						group.Go(func() {
							for range timers {
								<-time.After(0)
							}
							fired.Add(timers)
						})
					}
					group.Wait()
				})
			})
		}
	})
	if got, want := fired.Load(), int64(2*goroutines*timers); got != want {
		t.Errorf("%d timers fired, want %d", got, want)
	}
	if after := runtime.GOMAXPROCS(0); after != before {
		t.Errorf("%d processors are left after the bubbles, want %d", after, before)
	}
}
