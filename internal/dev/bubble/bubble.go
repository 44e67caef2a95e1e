// Package bubble runs tests on the fake clock of testing/synctest, safely under the race detector.
//
// Go 1.26 gives all timers of a bubble one race context, and fires a timer that is already due on
// the thread that sets it. Two threads that do so at once corrupt the detector, which then crashes
// the test program (go.dev/issue/78156). So a bubble runs on one processor under the detector, which
// still finds races there, since it goes by the order of events and not by their overlap.
package bubble

import (
	"runtime"
	"sync"
	"testing"
	"testing/synctest"
)

// Parallel tests have several bubbles open, and only the last may give the processors back.
var (
	mu         sync.Mutex
	open       int
	processors int
)

// Test runs body in a bubble, as synctest.Test does.
func Test(t *testing.T, body func(*testing.T)) {
	t.Helper()
	if detectsRaces {
		enter()
		defer leave()
	}
	synctest.Test(t, body) //nolint:forbidigo // This is the one call that all others go through.
}

func enter() {
	mu.Lock()
	defer mu.Unlock()
	if open == 0 {
		processors = runtime.GOMAXPROCS(1)
	}
	open++
}

func leave() {
	mu.Lock()
	defer mu.Unlock()
	open--
	if open == 0 {
		runtime.GOMAXPROCS(processors)
	}
}
