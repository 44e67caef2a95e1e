package run

import (
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/internal/history"
	"yesman/internal/ui/text"
)

// What Away says in the person's name.
const (
	ContinueText = "Continue"
	QuestionText = "Nobody is here to answer. Take the safest choice, say which one you took, and go on."
	RejectText   = "Nobody is at the computer to approve this command. Skip this step and go on with the rest. " +
		"Do not work around it or try another command with the same effect; mention it in your summary."
)

const (
	// MaxMessages bounds what can be spent in the person's name between two of their own.
	MaxMessages = 20
	// MaxRejections is small because an agent that is turned down again and again starts to look for a way round.
	MaxRejections = 2
	// deadlineMargin leaves time for the retries of a rejection.
	deadlineMargin = 10 * time.Second
)

// Counts are what YesMan has done by itself since the person's last message.
type Counts struct {
	Turns      int `json:"turns"` // accepts; a decision by the person also starts it over
	Rejections int `json:"rejections"`
	Messages   int `json:"messages"`
}

// Hold is a command that waits for the person, and that may be rejected if nobody comes.
type Hold struct {
	// Since is when it was held, and AwaySince when Away took it on, or zero. They are by the awake clock.
	Since, AwaySince time.Time
	// Deadline is when the agent stops waiting, by the wall clock, if that is known.
	Deadline time.Time
	// After and AwayAfter are the settings guard.reject_after and away.reject_after.
	After, AwayAfter time.Duration
}

// RejectionTime returns when the command is rejected, by the awake clock, or zero for never, and whether that is Away's doing.
func (h Hold) RejectionTime(now Now) (at time.Time, byAway bool) {
	byAway = !h.AwaySince.IsZero()
	switch {
	case h.After > 0:
		at = h.Since.Add(h.After)
	case byAway && h.AwayAfter > 0:
		at = later(h.Since, h.AwaySince).Add(h.AwayAfter)
	default:
		return time.Time{}, false
	}
	// It is brought forward so that its reason reaches an agent that will not wait so long.
	if latest := now.Awake.Add(h.Deadline.Sub(now.Wall) - deadlineMargin); !h.Deadline.IsZero() && latest.Before(at) {
		return latest, byAway
	}
	return at, byAway
}

// Tally counts what has happened while Away was on.
type Tally struct {
	finished, dead, accepted, continued, plans, questions, rejected int
}

// Add counts a record.
func (t *Tally) Add(record history.Record) {
	switch {
	case record.By != history.ByYesMan:
	case record.IsDead():
		t.dead++
	case record.Run != nil && record.Run.WaitsFor != "":
	case record.Outcome == history.Finished:
		t.finished++
	case record.Outcome == history.Sent && record.Text == ContinueText:
		t.continued++
	case record.Outcome == history.Sent:
		t.plans++
	case record.Outcome == history.Accepted && record.Kind == string(agent.KindQuestion):
		t.questions++
	case record.Outcome == history.Accepted:
		t.accepted++
	case record.Outcome == history.Rejected:
		t.rejected++
	}
}

func (t *Tally) String() string {
	var parts []string
	add := func(n int, noun, what string) {
		if n > 0 {
			parts = append(parts, text.Count(n, noun)+" "+what)
		}
	}
	add(t.finished, "run", "finished")
	add(t.dead, "run", "died")
	add(t.accepted, "prompt", "accepted")
	add(t.continued, "error", "retried")
	add(t.plans, "plan", "approved")
	add(t.questions, "question", "answered")
	add(t.rejected, "held command", "skipped")
	if len(parts) == 0 {
		return "Nothing happened meanwhile."
	}
	return strings.Join(parts, ", ") + "."
}
