// Package history keeps the record of what YesMan and the person decided: one
// JSON object a line, in one file a month that only the user can read. Writer
// appends, Read and Each filter, and Table and WriteJSON print. docs/history.md
// describes the format.
package history

import (
	"time"
	"unicode/utf8"

	"yesman/internal/agent"
	"yesman/internal/secret"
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
	Ran               Outcome = "ran" // Antigravity ran the command without asking
	Sent              Outcome = "sent"
	Stalled           Outcome = "stalled"
	Undone            Outcome = "undone"

	// Dead is for a Filter and is never stored. It selects the runs that finished on an error.
	Dead Outcome = "dead"
	// CommandFailed is for a Filter too. It selects the commands whose exit code is not zero.
	CommandFailed Outcome = "command-failed"
)

// Outcomes lists the outcomes that a Filter may ask for.
func Outcomes() []Outcome {
	return []Outcome{Accepted, Held, Rejected, Failed, Unconfirmed, AnsweredElsewhere, Finished, Ran, Sent, Stalled, Undone, Dead, CommandFailed}
}

// The kinds of record. Prompts other than commands and plans have kinds of their own.
const (
	KindCommand = "command"
	KindPlan    = "plan"
	KindRun     = "run"
	KindProblem = "problem"
	KindQuota   = "quota"
	KindMessage = "message"
	KindUndo    = "undo"
)

// Who decided.
const (
	ByYesMan      = "yesman"
	ByUser        = "user"
	ByAntigravity = "antigravity"
)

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

	// Agent is missing from what earlier releases wrote, which knew only Antigravity.
	Agent agent.Name `json:"agent,omitempty"`

	ID         string `json:"id,omitempty"` // shared by the records of one prompt or step
	RunID      string `json:"run_id,omitempty"`
	Checkpoint string `json:"checkpoint,omitempty"`
	Uncovered  string `json:"uncovered,omitempty"` // what the checkpoint did not cover, in words
	Allowed    bool   `json:"allowed,omitempty"`   // accepted through an always-allow entry
	ExitCode   *int   `json:"exit_code,omitempty"`
}

// StoppedByUser is the reason in the summary of a run that the person stopped.
const StoppedByUser = "you stopped it"

// IsDead reports whether r is the end of a run that died.
func (r Record) IsDead() bool { return r.Outcome == Finished && r.Error != "" }

// IsFailedCommand reports whether r is a command that ran and failed.
func (r Record) IsFailedCommand() bool { return r.ExitCode != nil && *r.ExitCode != 0 }

// Run sums up a finished conversation.
type Run struct {
	Accepted      int `json:"accepted"`
	Held          int `json:"held"`
	FilesChanged  int `json:"files_changed"`
	Seconds       int `json:"seconds"`
	WaitedSeconds int `json:"waited_seconds"`

	// Unseen says why more files may have changed. It is missing if all were looked at.
	Unseen string `json:"unseen,omitempty"`
	// Lost counts the files that the run had lost when it ended.
	Lost int `json:"lost,omitempty"`
	// WaitsFor is a background command that still ran when the turn ended. Another summary follows its end.
	WaitsFor string `json:"waits_for,omitempty"`

	Failed int    `json:"failed,omitempty"` // commands
	Asked  string `json:"asked,omitempty"`  // the person's message
	Said   string `json:"said,omitempty"`   // the agent's last words
}

// Masked returns r as it may be stored or passed on: with its version, with
// secrets masked, and with no text longer than MaxText.
func (r Record) Masked() Record {
	r.V = Version
	r.Reason, r.Uncovered = secret.MaskWith(r.Reason, r.Text), secret.MaskWith(r.Uncovered, r.Text)
	fields := []*string{
		&r.Workspace, &r.Conversation, &r.Kind, &r.Text, &r.Cwd, &r.By, &r.Rule, &r.Reason, &r.Title, &r.Error, &r.Uncovered,
	}
	if r.Run != nil {
		r.Run = new(*r.Run) // The caller's stays as it is.
		fields = append(fields, &r.Run.Asked, &r.Run.Said, &r.Run.Unseen, &r.Run.WaitsFor)
	}
	for _, field := range fields {
		*field = cut(secret.Mask(*field))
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
