package page

import (
	"cmp"
	"time"

	"yesman/internal/agent"
	"yesman/internal/checkpoint"
	"yesman/internal/history"
)

// runGap is the silence that ends a run whose records have no run id, unless a prompt was waiting.
const runGap = 6 * time.Hour

// ending is how a run's records end. While it is at work, its state in the status counts instead.
type ending string

const (
	finished   ending = "finished"
	failing    ending = "failing" // it finished, but its last command failed
	dead       ending = "dead"
	stopped    ending = "stopped"    // by the person
	idle       ending = "idle"       // no command ran, so it has no summary
	unfinished ending = "unfinished" // YesMan was paused or quit before the end
)

// run sums up the records of one run.
type run struct {
	ID           string     `json:"id"`
	Conversation string     `json:"conversation"`
	Workspace    string     `json:"workspace"`
	Agent        agent.Name `json:"agent"`
	Title        string     `json:"title"`
	State        ending     `json:"state"`
	Started      time.Time  `json:"started"`
	Ended        time.Time  `json:"ended"`
	Error        string     `json:"error,omitempty"`
	history.Run
	Unasked int `json:"unasked"`
	// LastCommand is the last one that ran, and LastExit its exit code if that is known.
	LastCommand string `json:"last_command,omitempty"`
	LastExit    int    `json:"last_exit,omitempty"`
	Undone      bool   `json:"undone"`   // the person took something back
	OfNight     bool   `json:"of_night"` // it counts in the night's sentence
	// Checkpoint is one of its checkpoints, if any has a change. Deleted counts the files
	// that its commands deleted, and Loss is the largest of their large losses.
	Checkpoint string                 `json:"checkpoint,omitempty"`
	Deleted    int                    `json:"deleted"`
	Loss       *checkpoint.Checkpoint `json:"loss,omitempty"`

	isHeld bool // its last record is a hold
}

func (r *run) add(record *history.Record) {
	r.Title = cmp.Or(record.Title, r.Title)
	r.Agent = cmp.Or(record.Agent, r.Agent)
	r.Ended, r.isHeld = record.Time, record.Outcome == history.Held
	switch record.Outcome {
	case history.Finished:
		r.finish(record)
	case history.Held:
		r.Held++
	case history.Accepted:
		r.Accepted++
		r.ran(record)
	case history.Ran:
		r.Unasked++
		r.ran(record)
	case history.AnsweredElsewhere, history.Unconfirmed:
		if record.ExitCode != nil {
			r.ran(record)
		}
	case history.Sent:
		if r.State == dead {
			r.resume()
		}
	}
}

func (r *run) addCheckpoint(c checkpoint.Checkpoint, isUndone bool) {
	r.Undone = r.Undone || isUndone
	if c.IsEmpty() {
		return
	}
	r.Checkpoint, r.Deleted = c.ID, r.Deleted+c.Deleted
	if c.LargeLoss && (r.Loss == nil || c.Deleted > r.Loss.Deleted) {
		r.Loss = new(shownCheckpoint(c))
	}
}

// resume takes back an end, since a dead run may be continued.
func (r *run) resume() { r.State, r.Error = unfinished, "" }

func (r *run) ran(record *history.Record) {
	r.resume()
	if record.Kind != history.KindCommand {
		return
	}
	r.LastCommand, r.LastExit = record.Text, 0
	if record.IsFailedCommand() {
		r.LastExit = *record.ExitCode
		r.Failed++
	}
}

func (r *run) finish(summary *history.Record) {
	r.Conversation, r.Workspace = summary.Conversation, summary.Workspace // Earlier records may be a subagent's.
	r.Title, r.Error = cmp.Or(r.Title, summary.Text), summary.Error
	switch {
	case summary.IsDead():
		r.State = dead
	case summary.Reason == history.StoppedByUser:
		r.State = stopped
	case r.LastExit != 0:
		r.State = failing
	default:
		r.State = finished
	}
	if figures := summary.Run; figures != nil {
		counted := r.Run
		r.Run = *figures
		// The first records may be older than what was read, or gone.
		r.Accepted, r.Held, r.Failed = max(r.Accepted, counted.Accepted), max(r.Held, counted.Held), max(r.Failed, counted.Failed)
		r.Started = earlier(r.Started, startOf(summary))
	}
}

// startOf returns when the run that a record sums up began.
func startOf(summary *history.Record) time.Time {
	if summary.Run == nil {
		return summary.Time
	}
	return summary.Time.Add(-time.Duration(summary.Run.Seconds) * time.Second)
}

// runCollector sorts records, oldest first, into runs.
type runCollector struct {
	runs []*run
	byID map[string]*run
	// Records of the first release have no run id. These are their latest runs, by conversation.
	byConversation map[string]*run
}

func newRunCollector() *runCollector {
	return &runCollector{byID: map[string]*run{}, byConversation: map[string]*run{}}
}

func (c *runCollector) add(record *history.Record) {
	if record.Kind == history.KindUndo { // It is the person's work, and may come days later.
		return
	}
	r := c.find(record)
	if r == nil {
		if record.Conversation == "" {
			return
		}
		r = &run{ID: record.RunID, Conversation: record.Conversation, Workspace: record.Workspace, State: idle, Started: record.Time}
		c.runs = append(c.runs, r)
		if record.RunID != "" {
			c.byID[r.ID] = r
		} else {
			r.ID = idOf(record.Conversation + record.Time.String())
			c.byConversation[record.Conversation] = r
		}
	}
	r.add(record)
}

func (c *runCollector) find(record *history.Record) *run {
	if record.RunID != "" {
		return c.byID[record.RunID]
	}
	r := c.byConversation[record.Conversation]
	if r == nil || r.State != unfinished && r.State != idle {
		return nil
	}
	if r.isHeld || record.Outcome == history.Finished || record.Time.Sub(r.Ended) <= runGap {
		return r
	}
	return nil
}
