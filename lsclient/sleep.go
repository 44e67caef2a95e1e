package lsclient

import (
	"context"
	"time"
)

// Sleep waits for d, and reports false if ctx ended first.
func Sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
		return ctx.Err() == nil
	case <-ctx.Done():
		return false
	}
}

// sleepToBeat waits for the next multiple of interval on the clock. All scans and
// polls thus share their wake-ups, which are most of what an idle YesMan costs.
func sleepToBeat(ctx context.Context, interval time.Duration) bool {
	wait := interval - time.Duration(time.Now().UnixNano())%interval
	if wait < interval/10 { // The last timer fired just before this beat.
		wait += interval
	}
	return Sleep(ctx, wait)
}

// onSameBeat reports whether no multiple of interval has passed on the clock since t.
func onSameBeat(t time.Time, interval time.Duration) bool {
	return t.Truncate(interval).Equal(time.Now().Truncate(interval))
}
