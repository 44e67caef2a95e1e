package watcher

import (
	"cmp"
	"maps"
	"strconv"
	"time"

	"yesman/internal/agent"
	"yesman/internal/checkpoint"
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

// run is a family's work on one request. It outlasts its end, because a
// background task or a Continue may set the agent going again.
type run struct {
	id      string
	started time.Time
	asked   string
	latest  string // the latest command

	live        bool
	hasEnded    bool // at least once
	hasNews     bool // a command or an edit, since it last ended
	seenRunning bool
	stopped     bool // by the person, through YesMan, since their last message
	halt        halt
	quietSince  time.Time // by the engine's clock
	ending      string    // the key of the last one dealt with
	stall       *stall
	death       *death
	setAside    *death // it holds again if the family comes to rest on the same ending
	retries     retries

	accepted, held, failed int
	files                  map[string]bool
	waited                 time.Duration
	waitingSince           time.Time

	reportedIn *workspace // where the store knows it to be under way
	absorbed   []string   // the ids of the runs that it has taken over
}

// runPrefix starts the id of each run of a conversation, so that the history tells which were its.
func runPrefix(conversation string) string { return hashOf(conversation)[:runPrefixLength] }

const runPrefixLength = 8

// currentRun returns the family's run, which it starts or takes up again if need be.
func (f *family) currentRun() *run {
	if f.run == nil {
		now := time.Now()
		f.run = &run{id: runPrefix(f.id) + strconv.FormatInt(now.UnixNano(), 36), started: now, files: map[string]bool{}}
	}
	f.run.live = true
	return f.run
}

// goOn notes that the family is at work.
func (f *family) goOn() {
	if f.run != nil && !f.run.live {
		f.run.halt = notHalted
	}
	r := f.currentRun()
	death := cmp.Or(r.death, r.setAside)
	r.revive()
	r.seenRunning, r.setAside = true, death
}

func (r *run) revive() { r.live, r.quietSince, r.death, r.setAside = true, time.Time{}, nil, nil }

func (r *run) count(step agent.Step) {
	if step.Edited != "" {
		r.files[paths.Key(step.Edited)], r.hasNews = true, true
	}
	if step.Command.Line != "" {
		r.hasNews = true
		if step.Failed {
			r.failed++
		}
	}
	if step.Call != "" && !step.Failed && !step.Earlier {
		r.retries = retries{}
	}
}

func (r *run) forgetSteps() {
	clear(r.files)
	r.failed, r.hasNews = 0, !r.hasEnded && r.accepted > 0
}

// absorb takes over the run of a subagent whose parent has become known.
func (r *run) absorb(other *run) {
	r.accepted, r.held, r.failed = r.accepted+other.accepted, r.held+other.held, r.failed+other.failed
	r.hasNews = r.hasNews || other.hasNews
	maps.Copy(r.files, other.files)
	r.absorbed = append(append(r.absorbed, other.id), other.absorbed...)
}

// reviewRun follows the run from its start to its end.
func (f *family) reviewRun() {
	r := f.run
	if r == nil || f.settings == nil {
		return
	}
	if end := f.top.Ending; r.death != nil && end != nil && end.Key != r.death.Key && f.top.Listed && !f.top.hasTask() {
		r.revive() // It went on and came to rest again between two polls.
	}
	r.noteWaiting(f.anyMember((*conversation).waits), f.now)
	if r.live && !r.hasEnded {
		r.asked = cmp.Or(r.asked, f.top.Request)
	}
	f.reviewStall(r)
	switch {
	case r.live && r.death == nil && (f.reporting > 0 || f.anyMember((*conversation).isBusy)):
		r.quietSince = time.Time{}
		f.reportRun(r)
	case !f.top.followed && f.top.Listed && f.top.Ending == nil && r.halt != halted:
		// It is paused, so how it ended is yet to be read.
	case r.live && r.death == nil, r.seenRunning && isDeath(f.top.Ending) && f.top.Ending.Key != r.ending:
		f.reviewEnding(r)
	}
	if r.death != nil {
		f.reviewDeath(r)
	}
}

func (r *run) noteWaiting(waits bool, now time.Time) {
	switch {
	case waits && r.waitingSince.IsZero():
		r.waitingSince = now
	case !waits && !r.waitingSince.IsZero():
		r.waited, r.waitingSince = r.waited+now.Sub(r.waitingSince), time.Time{}
	}
}

func isDeath(ending *agent.Ending) bool {
	return ending != nil && (ending.Outcome == agent.Failed || ending.Outcome == agent.Lost)
}

// reviewEnding concludes a run that has come to rest.
func (f *family) reviewEnding(r *run) {
	ending, patience := cmp.Or(f.top.Ending, &agent.Ending{}), quietTime
	if ending.Outcome == agent.Lost {
		patience = returnTime
	}
	r.quietSince = cmp.Or(r.quietSince, f.now)
	if !f.isDue(r.quietSince.Add(patience)) {
		return
	}
	isNew := ending.Key != r.ending
	r.ending = ending.Key
	death := r.setAside
	r.setAside = nil
	switch {
	case isDeath(ending) && isNew && r.halt != halted:
		f.die(r, *ending)
	case death != nil && death.Key == ending.Key: // Only a subagent has stirred.
		r.death, death.told = death, death.told && !r.hasNews
		if death.told {
			f.endRun(r, "")
		}
	default:
		f.endRun(r, "")
	}
}

// endRun reports the run's end to the store, and sums it up. A short chat gets no summary.
func (f *family) endRun(r *run, failure string) {
	hasNews := r.hasNews
	r.live, r.hasEnded, r.hasNews = false, true, false
	f.engine.quota.noteRunEnded()
	if !hasNews && failure == "" {
		f.reportRunEnded(r, func(*family, checkpoint.Totals, int) {})
		return
	}
	event := f.event(f.top, history.Finished, history.ByYesMan)
	event.Kind, event.Text, event.Error = history.KindRun, cmp.Or(f.top.Title, "Untitled conversation"), failure
	lasted := time.Since(r.started) - f.now.Sub(cmp.Or(r.quietSince, f.now))
	event.Run = &history.Run{
		Accepted: r.accepted, Held: r.held, Failed: r.failed, FilesChanged: len(r.files),
		Seconds: int(max(lasted, 0).Seconds()), WaitedSeconds: int(r.waited.Seconds()), Asked: cmp.Or(r.asked, f.top.Request),
	}
	ending := cmp.Or(f.top.Ending, &agent.Ending{})
	event.Run.Said = ending.Said
	event.Reason = failure
	if r.halt == halted || ending.Outcome == agent.Stopped {
		event.Reason, event.Quiet = history.StoppedByUser, true
	}
	f.reportRunEnded(r, func(f *family, totals checkpoint.Totals, lost int) {
		event.Run.FilesChanged = max(event.Run.FilesChanged, totals.Added+totals.Changed+totals.Deleted)
		event.Run.Unseen = totals.Unseen
		event.Run.Lost = lost
		event.Reason = cmp.Or(event.Reason, event.Run.String())
		f.engine.emit(event)
	})
}
