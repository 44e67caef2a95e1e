package main

import (
	"testing"
	"time"
)

func TestSinceTakesAClockTimeADateOrADuration(t *testing.T) {
	now := time.Date(2027, 1, 1, 7, 30, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"8h": "2026-12-31 23:30", "23:00": "2026-12-31 23:00", "7:30": "2027-01-01 07:30", "07:31": "2026-12-31 07:31", "11 PM": "2026-12-31 23:00",
		"2026-12-24": "2026-12-24 00:00", "2026-12-24 23:00": "2026-12-24 23:00", "2026-12-24T23:00": "2026-12-24 23:00",
		"24:00": "", "23": "", "": "", "-1h": "",
	} {
		moment, err := parseSince(text, now)
		if got := moment.Format("2006-01-02 15:04"); (err != nil) != (want == "") || err == nil && got != want {
			t.Errorf("%q: got %s, %v; want %q", text, got, err, want)
		}
	}
}
