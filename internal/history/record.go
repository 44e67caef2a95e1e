// Package history keeps the record of what YesMan and the person decided: one
// JSON object a line, in one file a month that only the user can read. Writer
// appends, Read filters, and WriteTable and WriteJSON print.
package history

import (
	"time"
	"unicode/utf8"

	"yesman/internal/display"
)

// Version is the format that this release writes. A later one may add keys, and must go on reading this one.
const Version = 1

// MaxText is how many bytes of a text field are kept. Longer text is cut, and ends in ….
const MaxText = 16 << 10

// Outcome is what became of a prompt or a run.
type Outcome string

// The outcomes.
const (
	Accepted          Outcome = "accepted"
	Held              Outcome = "held"
	Rejected          Outcome = "rejected"
	Failed            Outcome = "failed"
	Unconfirmed       Outcome = "unconfirmed" // the answer was sent and no reply came
	AnsweredElsewhere Outcome = "answered-elsewhere"
	Finished          Outcome = "finished"
)

// Outcomes lists every outcome.
func Outcomes() []Outcome {
	return []Outcome{Accepted, Held, Rejected, Failed, Unconfirmed, AnsweredElsewhere, Finished}
}

// Record is one event.
type Record struct {
	V            int       `json:"v"`
	Time         time.Time `json:"time"`
	Workspace    string    `json:"workspace"` // a path; "" is Global
	Conversation string    `json:"conversation"`
	Kind         string    `json:"kind"`
	Text         string    `json:"text"`
	Cwd          string    `json:"cwd"`
	Outcome      Outcome   `json:"outcome"`
	By           string    `json:"by"`
	Rule         string    `json:"rule"`
	Reason       string    `json:"reason"`
	Title        string    `json:"title,omitempty"`
	Error        string    `json:"error,omitempty"`
	Run          *Run      `json:"run,omitempty"`
}

// Run sums up a finished conversation.
type Run struct {
	Accepted      int `json:"accepted"`
	Held          int `json:"held"`
	FilesChanged  int `json:"files_changed"`
	Seconds       int `json:"seconds"`
	WaitedSeconds int `json:"waited_seconds"`
}

// Masked returns r as it may be stored or passed on: with its version, with
// secrets masked, and with no text longer than MaxText.
func (r Record) Masked() Record {
	r.V = Version
	for _, field := range []*string{
		&r.Workspace, &r.Conversation, &r.Kind, &r.Text, &r.Cwd, &r.By, &r.Rule, &r.Reason, &r.Title, &r.Error,
	} {
		*field = cut(display.Mask(*field))
	}
	return r
}

func cut(text string) string {
	if len(text) <= MaxText {
		return text
	}
	end := MaxText - len("…")
	for back := 1; back < utf8.UTFMax && !utf8.RuneStart(text[end]); back++ {
		end--
	}
	return text[:end] + "…"
}
