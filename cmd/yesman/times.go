package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"yesman/internal/config"
	"yesman/internal/ui/text"
)

func clockTime(moment time.Time) string { return text.Clock(moment.Local(), time.Now()) }

// timeLimit is the value of a --for flag. It refuses zero, which would mean no limit.
type timeLimit struct{ time.Duration }

func (l *timeLimit) Set(text string) (err error) {
	l.Duration, err = config.ParseDuration(text)
	if err != nil || l.Duration <= 0 {
		return errors.New("give a time above zero with its unit, such as 30m, 8h or 1h30m")
	}
	return nil
}

// String is the default that the help would show.
func (*timeLimit) String() string { return "" }

func (*timeLimit) Type() string { return "duration" }

func (l *timeLimit) pauseEnd() string {
	if l.Duration == 0 {
		return ""
	}
	return " The pause ends at " + clockTime(time.Now().Add(l.Duration)) + "."
}

// sinceExamples are for the help of every --since.
const sinceExamples = "8h, 2d, 23:00, 2026-12-24 or '2026-12-24 23:00'"

// parseSince reads a time ago, the latest moment at which the clock showed a time, or a date.
func parseSince(text string, now time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	for _, layout := range []string{time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04", "2006-01-02T15:04:05", time.RFC3339} {
		if moment, err := time.ParseInLocation(layout, text, now.Location()); err == nil {
			return moment, nil
		}
	}
	for _, layout := range []string{"15:04", time.TimeOnly, "3pm", "3:04pm"} {
		clock, err := time.Parse(layout, strings.ToLower(strings.ReplaceAll(text, " ", "")))
		if err != nil {
			continue
		}
		daysAgo := func(days int) time.Time {
			return time.Date(now.Year(), now.Month(), now.Day()-days, clock.Hour(), clock.Minute(), clock.Second(), 0, now.Location())
		}
		if daysAgo(0).After(now) {
			return daysAgo(1), nil
		}
		return daysAgo(0), nil
	}
	duration, err := config.ParseDuration(text)
	if err != nil || duration < 0 {
		return time.Time{}, fmt.Errorf("--since %q is no duration or date; write it like %s", text, sinceExamples)
	}
	return now.Add(-duration), nil
}
