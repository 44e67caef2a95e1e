package text

import (
	"testing"
	"time"
)

func TestClock(t *testing.T) {
	now := time.Date(2026, 3, 2, 22, 0, 0, 0, time.FixedZone("", 3600))
	for after, want := range map[time.Duration]string{time.Hour: "23:00", 3 * time.Hour: "Tue 01:00", 7 * 24 * time.Hour: "9 Mar 22:00"} {
		if got := Clock(now.Add(after).UTC(), now); got != want {
			t.Errorf("after %s: got %q, want %q", after, got, want)
		}
	}
}
