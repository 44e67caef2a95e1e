package run

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"time"

	"yesman/internal/agent"
	"yesman/internal/history"
)

// Ending is how a run's records end. While it is at work, its state in the status counts instead.
type Ending string

// The endings.
const (
	Finished   Ending = "finished"
	Failing    Ending = "failing" // it finished, but its last command failed
	Dead       Ending = "dead"
	Stopped    Ending = "stopped"    // by the person
	Idle       Ending = "idle"       // no command ran, so it has no summary
	Unfinished Ending = "unfinished" // it goes on, or YesMan was paused or quit before the end
)

// notEnded is why the changes of a run's last steps are not counted.
const notEnded = "the run's end was not seen"

// Summary sums up the records of one run.
type Summary struct {
	ID           string     `json:"id"`
	Conversation string     `json:"conversation"`
	Workspace    string     `json:"workspace"`
	Agent        agent.Name `json:"agent"`
	Title        string     `json:"title"`
	State        Ending     `json:"state"`
	Started      time.Time  `json:"started"`
	Ended        time.Time  `json:"ended"`
	Error        string     `json:"error,omitempty"`
	history.Run
	Unasked int `json:"unasked"`
	// LastCommand is the last one that ran, and LastExit its exit code if that is known.
	LastCommand string `json:"last_command,omitempty"`
	LastExit    int    `json:"last_exit,omitempty"`

	isHeld bool // its last record is a hold
}

// NewSummary returns the summary of a run that begins with this record, which is yet to be added.
func NewSummary(first *history.Record) *Summary {
	s := &Summary{ID: first.RunID, Conversation: first.Conversation, Workspace: first.Workspace, State: Idle, Started: first.Time}
	s.Unseen = notEnded
	if s.ID == "" { // The first release gave a run no id.
		sum := sha256.Sum256([]byte(first.Conversation + first.Time.String()))
		s.ID = hex.EncodeToString(sum[:12])
	}
	return s
}

// Add takes in the run's next record.
func (s *Summary) Add(record *history.Record) {
	s.Title = cmp.Or(record.Title, s.Title)
	s.Agent = cmp.Or(record.Agent, s.Agent, agent.Antigravity) // Earlier releases knew no other, and named none.
	s.Ended = record.Time
	s.isHeld = record.Outcome == history.Held
	switch record.Outcome {
	case history.Finished:
		s.finish(record)
	case history.Held:
		s.Held++
	case history.Accepted:
		s.Accepted++
		s.ran(record)
	case history.Ran:
		s.Unasked++
		s.ran(record)
	case history.AnsweredElsewhere, history.Unconfirmed:
		if record.ExitCode != nil {
			s.ran(record)
		}
	case history.Sent:
		if s.State == Dead {
			s.resume()
		}
	default:
	}
}

// resume takes back an end, since a run may be continued.
func (s *Summary) resume() {
	s.State = Unfinished
	s.Error = ""
	s.WaitsFor = ""
	s.Unseen = cmp.Or(s.Unseen, notEnded)
}

func (s *Summary) ran(record *history.Record) {
	s.resume()
	if record.Kind != history.KindCommand {
		return
	}
	s.LastCommand = record.Text
	s.LastExit = 0
	if record.IsFailedCommand() {
		s.LastExit = *record.ExitCode
		s.Failed++
	}
}

func (s *Summary) finish(end *history.Record) {
	s.Conversation = end.Conversation // Earlier records may be a subagent's.
	s.Workspace = end.Workspace
	s.Title = cmp.Or(s.Title, end.Text)
	s.Error = end.Error
	switch {
	case end.IsDead():
		s.State = Dead
	case end.Reason == history.StoppedByUser:
		s.State = Stopped
	case end.Run != nil && end.Run.WaitsFor != "":
		s.State = Unfinished
	case s.LastExit != 0:
		s.State = Failing
	default:
		s.State = Finished
	}
	if end.Run == nil {
		return
	}
	counted := s.Run
	s.Run = *end.Run
	s.Accepted = max(s.Accepted, counted.Accepted)
	s.Held = max(s.Held, counted.Held)
	s.Failed = counted.Failed
	if counted.Accepted < end.Run.Accepted { // The first records are older than what was read, or gone.
		s.Failed = max(counted.Failed, end.Run.Failed)
	}
	if started := StartOf(end); started.Before(s.Started) {
		s.Started = started
	}
}

// StartOf returns when the run that a record sums up began.
func StartOf(end *history.Record) time.Time {
	if end.Run == nil {
		return end.Time
	}
	return end.Time.Add(-time.Duration(end.Run.Seconds) * time.Second)
}
