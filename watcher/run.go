package watcher

import (
	"cmp"
	"maps"
	"time"

	"yesman/internal/history"
	"yesman/lsclient"
)

const (
	// A run is over once it has been quiet for quietTime: an agent and its
	// subagents are all idle for a moment when one hands over to another.
	quietTime = time.Second
	// returnTime is how long a run waits for a server that has gone.
	returnTime = lsclient.Patience

	interruptedError = "Antigravity's server ended, or stopped running the conversation."
)

// run is one stretch of work by a top-level conversation and its subagents.
type run struct {
	members        map[*conversation]bool
	started        time.Time
	quietSince     time.Time
	interruptedAt  int // the step count at which its server let go of it; -1 if none has
	accepted, held int
	files          map[string]bool

	waited       time.Duration
	waiting      int // prompts that now wait for the person
	waitingSince time.Time
}

// runOf returns the run that a conversation is part of, and starts one if need be.
func (e *Engine) runOf(c *conversation) *run {
	top := c.top
	if top.run == nil {
		top.run = &run{members: map[*conversation]bool{top: true}, started: time.Now(), interruptedAt: -1, files: map[string]bool{}}
		if top.trail.partial && !top.lastMessage.IsZero() { // It was under way before YesMan saw it.
			top.run.started = earlier(top.run.started, top.lastMessage)
		}
		delete(e.deadRuns, top.id)
		if top.owner != nil {
			top.activate()
		}
		e.changed()
	}
	top.run.members[c] = true
	return top.run
}

func (r *run) goOn() { r.quietSince, r.interruptedAt = time.Time{}, -1 }

// absorb takes over the run of a subagent whose parent has become known.
func (r *run) absorb(other *run) {
	r.accepted, r.held = r.accepted+other.accepted, r.held+other.held
	maps.Copy(r.members, other.members)
	maps.Copy(r.files, other.files)
}

func (r *run) startWaiting() {
	if r.waiting++; r.waiting == 1 {
		r.waitingSince = time.Now()
	}
}

func (r *run) stopWaiting() {
	if r.waiting--; r.waiting == 0 {
		r.waited += time.Since(r.waitingSince)
	}
}

// interrupt notes that a server no longer runs what it showed as running.
func (c *conversation) interrupt(r *replica) {
	if c.run != nil && r.running() {
		c.run.interruptedAt = max(r.summary.StepCount, c.trail.next)
	}
}

func (w *watcher) hasRunToReport() bool {
	for c := range w.active {
		if c.run != nil && c.run.accepted > 0 {
			return true
		}
	}
	return false
}

// tendRun ends a top-level conversation's run if it is over, and otherwise returns when to look again.
func (e *Engine) tendRun(top *conversation) time.Time {
	r := top.run
	for member := range r.members {
		if member.busy() {
			if member.running() {
				r.goOn()
			}
			return time.Time{}
		}
	}
	if top.trail.next > r.interruptedAt {
		r.interruptedAt = -1
	}
	r.quietSince = cmp.Or(r.quietSince, time.Now())
	over := r.quietSince.Add(quietTime)
	if r.interruptedAt >= 0 {
		over = r.quietSince.Add(returnTime)
	}
	if time.Now().Before(over) {
		return over
	}
	e.endRun(top)
	return time.Time{}
}

func (e *Engine) endRun(top *conversation) {
	r := top.run
	top.run = nil
	for member := range r.members {
		member.revisit() // What is forgotten during a pause is to be found again after it.
		for key, p := range member.prompts {
			e.release(p)
			delete(member.prompts, key)
		}
	}
	if r.accepted == 0 {
		return
	}
	event := top.event(history.Finished, ByYesMan)
	event.Kind, event.Text, event.Error = KindRun, cmp.Or(top.title, "Untitled conversation"), top.trail.lastError
	if r.interruptedAt >= 0 {
		event.Error = interruptedError
	}
	event.Run = &history.Run{
		Accepted: r.accepted, Held: r.held, FilesChanged: len(r.files),
		Seconds: int(r.quietSince.Sub(r.started).Seconds()), WaitedSeconds: int(r.waited.Seconds()),
	}
	event.Reason = cmp.Or(event.Error, event.Run.String())
	if event.Error != "" && !event.Quiet {
		e.deadRuns[top.id] = DeadRun{
			Workspace: top.owner.path, WorkspaceName: top.owner.name, Conversation: top.id, Title: event.Text,
			Error: event.Error, Ended: time.Now(),
		}
		signal(e.quota.wanted) // The commonest cause.
	}
	e.quota.lastRunEnded = time.Now()
	e.emit(event)
}

// MarkRunsSeen says that the person has seen the dead runs.
func (e *Engine) MarkRunsSeen() {
	e.mu.Lock()
	defer e.mu.Unlock()
	clear(e.deadRuns)
	e.changed()
}
