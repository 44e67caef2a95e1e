package run

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/platform/paths"
)

const (
	// A run is over once it has been quiet for quietTime: an agent and its
	// subagents are all idle for a moment when one hands over to another.
	quietTime = time.Second
	// returnTime is how long a run waits for a server that has gone.
	returnTime = 30 * time.Second
)

// Run is a conversation's work on one request, with its subagents'. It outlasts
// its end, because a background task or a Continue may set the agent going again.
type Run struct {
	summary Summary
	latest  string // the latest command

	live        bool
	hasEnded    bool // at least once
	hasNews     bool // a command or an edit, since it last ended
	provisional bool // it last ended while a task ran, so another summary is owed
	seenRunning bool
	quietSince  time.Time // by the awake clock
	ending      string    // the key of the last one dealt with

	stopped bool // by the person, through YesMan, since their last message
	halt    halt

	stall    *Stall
	rut      rut
	death    *death
	setAside *death // it holds again if the run comes to rest on the same ending
	retries  retries

	edited       map[string]bool
	awaitsExit   map[string]bool // by the id of the command's record
	waited       time.Duration
	waitingSince time.Time // by the awake clock
}

// halt is what came of the person's stop.
type halt struct {
	took   bool // the run's ending is the stop's doing, and no death
	leaked bool // it runs on, or a message may yet set it going
}

// New returns a run that has just begun.
func New(id string, started time.Time) *Run {
	return &Run{summary: Summary{ID: id, Started: started}, live: true, edited: map[string]bool{}, awaitsExit: map[string]bool{}}
}

// ID is that of the run's records and checkpoints.
func (r *Run) ID() string { return r.summary.ID }

// Started is when the run began.
func (r *Run) Started() time.Time { return r.summary.Started }

// Asked is the person's message, if it is known.
func (r *Run) Asked() string { return r.summary.Asked }

// IsLive reports whether the run's end is yet to be reported.
func (r *Run) IsLive() bool { return r.live }

// HasEnded reports whether the run has ended at least once.
func (r *Run) HasEnded() bool { return r.hasEnded }

// HasNews reports whether a command or an edit is in no summary yet.
func (r *Run) HasNews() bool { return r.hasNews }

// WasStopped reports whether the person has stopped the run, and not written since.
func (r *Run) WasStopped() bool { return r.stopped }

// IsHalted reports whether the run comes to rest because of that stop.
func (r *Run) IsHalted() bool { return r.halt.took }

// HoldsPrompts reports whether a prompt would come in spite of that stop.
func (r *Run) HoldsPrompts() bool { return r.halt.leaked }

// Stir notes that something of the run has happened, so that its end is to be reported.
func (r *Run) Stir() { r.live = true }

// GoOn notes that a member is at work.
func (r *Run) GoOn() {
	if !r.live {
		r.halt.took = false
	}
	death := cmp.Or(r.death, r.setAside)
	r.revive()
	r.seenRunning = true
	r.setAside = death
}

func (r *Run) revive() {
	r.live = true
	r.quietSince = time.Time{}
	r.death = nil
	r.setAside = nil
}

// PersonWrote takes back a stop, and gives the run a fresh start.
func (r *Run) PersonWrote() {
	r.revive()
	r.retries = retries{}
	r.rut = rut{}
	r.stopped = false
	r.halt = halt{}
}

// Stop notes that the person stops the run. One that is at rest could only be
// started again by a message on its way, so whatever it asks next is held.
func (r *Run) Stop(atRest bool) {
	r.stopped = true
	r.halt = halt{took: true, leaked: atRest}
}

// StopSent drops a death, which the stop replaces.
func (r *Run) StopSent() { r.revive() }

// StopFailed notes that the run goes on in spite of the stop.
func (r *Run) StopFailed() {
	if r.halt.took {
		r.halt = halt{leaked: true}
	}
}

// NoteRecord counts a record of the run, as the history will.
func (r *Run) NoteRecord(record history.Record) {
	r.summary.Add(&record)
	if awaitsExit(record) {
		r.awaitsExit[record.ID] = true
	}
	switch record.Outcome {
	case history.Accepted:
		r.hasNews = true
		r.halt.leaked = r.halt.leaked && record.By != history.ByUser
	case history.Held:
		r.hasNews = r.hasNews || record.Kind != string(agent.KindQuestion) && record.Kind != history.KindPlan
	default:
	}
}

func awaitsExit(record history.Record) bool {
	mayRun := []history.Outcome{history.Accepted, history.Ran, history.Unconfirmed, history.AnsweredElsewhere}
	return record.Kind == history.KindCommand && record.ExitCode == nil && slices.Contains(mayRun, record.Outcome)
}

// NoteExit counts the exit code that is added to a record, unless that is another run's.
func (r *Run) NoteExit(id string, code int) {
	if r.awaitsExit[id] && code != 0 {
		r.summary.Failed++
	}
	r.GiveUpExit(id)
}

// GiveUpExit notes that a record will get no further exit code.
func (r *Run) GiveUpExit(id string) { delete(r.awaitsExit, id) }

// NoteCommand notes a command that is let go or is seen to run.
func (r *Run) NoteCommand(line string) {
	r.latest = line
	r.hasNews = true
}

// IsWork reports whether a finished step ran a command or changed a file, inside the workspace or not.
func IsWork(step agent.Step) bool {
	return step.Command.Line != "" || step.Edited != "" || len(step.Edits) > 0 && !step.Failed && !step.OwnNotes
}

// NoteStep takes in a finished step.
func (r *Run) NoteStep(step agent.Step) {
	if step.Edited != "" {
		r.edited[paths.Key(step.Edited)] = true
	}
	r.hasNews = r.hasNews || IsWork(step)
	if step.Call != "" && !step.Failed && !step.Earlier {
		r.retries = retries{}
	}
}

// ForgetSteps drops the steps so far, which have turned out to be an earlier run's.
func (r *Run) ForgetSteps() {
	clear(r.edited)
	r.hasNews = !r.hasEnded && r.summary.Accepted > 0
}

// NoteFiles takes in what a step has changed: a digest of each file's content after it.
func (r *Run) NoteFiles(now Now, isEdit bool, files map[string]string) {
	r.rut.note(now.Awake, isEdit, files)
}

// Absorb takes over the run of a subagent whose parent has become known.
func (r *Run) Absorb(other *Run) {
	r.summary.Accepted += other.summary.Accepted
	r.summary.Held += other.summary.Held
	r.summary.Failed += other.summary.Failed
	r.hasNews = r.hasNews || other.hasNews
	maps.Copy(r.edited, other.edited)
	maps.Copy(r.awaitsExit, other.awaitsExit)
}

// Review follows the run from its start to its end, and says what is due.
func (r *Run) Review(s Situation) Due {
	v := &review{Situation: s}
	top := s.Top
	r.checkDeath(top)
	r.noteWaiting(s.anyMember(func(m Member) bool { return m.Waits }), s.Now.Awake)
	if r.live && !r.hasEnded {
		r.summary.Asked = cmp.Or(r.summary.Asked, top.Request)
	}
	if _, waits := r.awaitedTask(s); r.provisional && !r.live && !waits {
		r.revive() // Not every agent wakes when its task ends.
	}
	r.reviewStall(v)
	switch {
	case r.live && r.death == nil && (s.Reporting || s.anyMember(Member.isBusy)):
		r.quietSince = time.Time{}
		v.due.Busy = true
	case !top.Followed && top.Listed && top.Ending == nil && !r.halt.took:
		// It is paused, so how it ended is yet to be read.
	case r.live && r.death == nil, r.seenRunning && isDeath(top.Ending) && top.Ending.Key != r.ending:
		r.reviewEnding(v)
	}
	if r.death != nil {
		r.reviewDeath(v)
	}
	return v.due
}

func (r *Run) noteWaiting(waits bool, now time.Time) {
	switch {
	case waits && r.waitingSince.IsZero():
		r.waitingSince = now
	case !waits && !r.waitingSince.IsZero():
		r.waited += now.Sub(r.waitingSince)
		r.waitingSince = time.Time{}
	}
}

// reviewEnding concludes a run that has come to rest.
func (r *Run) reviewEnding(v *review) {
	ending := cmp.Or(v.Top.Ending, &agent.Ending{})
	patience := quietTime
	if ending.Outcome == agent.Lost && !ending.Final {
		patience = returnTime
	}
	r.quietSince = cmp.Or(r.quietSince, v.Now.Awake)
	if !v.isDue(r.quietSince.Add(patience)) {
		return
	}
	isNew := ending.Key != r.ending
	r.ending = ending.Key
	death := r.setAside
	r.setAside = nil
	switch {
	case isDeath(ending) && isNew && !r.halt.took:
		r.die(v, *ending)
	case death != nil && death.Key == ending.Key: // Only a subagent has stirred.
		r.death = death
		death.Told = death.Told && !r.hasNews
		if death.Told {
			r.end(v, "")
		}
	default:
		r.end(v, "")
	}
}

// end sums the run up, if there is anything to say.
func (r *Run) end(v *review, failure string) {
	ending := cmp.Or(v.Top.Ending, &agent.Ending{})
	task, waits := r.awaitedTask(v.Situation)
	isWorthTelling := r.hasNews || failure != "" || r.provisional && !waits
	r.live = false
	r.hasEnded = true
	r.hasNews = false
	r.provisional = waits
	v.due.End = &End{Error: failure, Stopped: r.halt.took || ending.Outcome == agent.Stopped}
	if !isWorthTelling {
		return
	}
	lasted := v.Now.Wall.Sub(r.summary.Started) - v.Now.Awake.Sub(cmp.Or(r.quietSince, v.Now.Awake))
	v.due.End.Figures = &history.Run{
		Accepted: r.summary.Accepted, Held: r.summary.Held, Failed: r.summary.Failed, FilesChanged: len(r.edited),
		Seconds: int(max(lasted, 0).Seconds()), WaitedSeconds: int(r.waited.Seconds()),
		Asked: cmp.Or(r.summary.Asked, v.Top.Request), Said: ending.Said, WaitsFor: task.Command.Line,
	}
}

// Wait is a prompt that keeps a run from going on.
type Wait struct {
	Since  time.Time
	Text   string
	Reason string // if no pending prompt gives it
	IsPlan bool
}

// Status returns the run's own part of its entry in the status, or false if it has none. wait may be nil.
func (r *Run) Status(s Situation, wait *Wait) (api.Run, bool) {
	shown := api.Run{RunID: r.ID(), State: api.RunWorking, Since: r.Started(), Started: r.Started(), Asked: r.Asked(), Text: r.latest}
	task, waitsForTask := r.awaitedTask(s)
	switch d := r.death; {
	case r.IsDead() && d.Resumes.IsZero() && d.Told:
		shown.State = api.RunDead
		shown.Since = d.At
		shown.Error = d.describe()
		shown.Resumes = d.Resets
	case r.IsDead() && !d.Resumes.IsZero():
		shown.State = api.RunRetrying
		shown.Since = d.At
		shown.Error = d.Error
		shown.Resumes = d.Resumes
	case wait != nil:
		shown.State = api.RunWaiting
		shown.Since = wait.Since
		shown.Text = wait.Text
		shown.Reason = wait.Reason
		if wait.IsPlan {
			shown.State = api.RunPlan
		}
	case r.stall != nil:
		shown.State = api.RunStalled
		shown.Since = r.stall.Since
		shown.Text = cmp.Or(r.stall.Text, r.latest)
		shown.LastLine = r.stall.LastLine
	case r.provisional && waitsForTask && s.Top.On:
		shown.Text = task.Command.Line
		shown.Reason = "Its turn has ended, and it still waits for: " + task.Command.Line
	case !r.live, (r.halt.took || !s.Top.On) && !s.anyMember(Member.atWork):
		return api.Run{}, false
	}
	return shown, true
}
