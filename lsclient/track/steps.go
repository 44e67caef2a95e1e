package track

import (
	"maps"
	"math"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient"
)

const (
	// A conversation that is followed within followDelay of being seen was never paused.
	followDelay = 5 * time.Second
	// maxOpenCommands bounds the commands whose exit code is still hoped for.
	maxOpenCommands = 256
)

// stepLog hands on each step of a conversation once, when it has finished,
// however often and from whichever server it is read.
type stepLog struct {
	next     int                   // the first step not yet seen
	pending  map[int]bool          // the earlier steps that are still to be handed on; true if seen waiting
	underway map[int]lsclient.Step // by index
	open     map[string]int        // the indexes of commands without an exit code, by their id
	recent   recentSteps

	// Until the next read, a finished step below earlierBelow counts as earlier, unless it is younger than since.
	earlierBelow int
	since        time.Time
	everFollowed bool

	// What the observer is yet to get.
	finished  []agent.Step
	lateExits map[int]int
}

func (l *stepLog) isRead() bool { return l.pending != nil }

// lookBack makes a first read go far enough back to show a loop or a plan.
func (l *stepLog) lookBack(stepCount int) {
	if !l.isRead() {
		l.next = min(l.next, max(stepCount-lookBackLength, 0))
	}
}

// catchUp prepares for what has happened while the conversation was not followed.
func (c *conversation) catchUp() {
	l := &c.steps
	l.since = time.Time{}
	for _, k := range c.copies {
		l.earlierBelow = max(l.earlierBelow, k.summary.StepCount)
		if k.summary.StepCount == 0 && k.summary.Running {
			l.earlierBelow = math.MaxInt // The count may be unset.
		}
		// A conversation that began after its server was found has missed nothing.
		if !l.everFollowed && time.Since(c.seenAt) < followDelay {
			l.since = later(l.since, k.server.openedAt)
		}
		if k.touched {
			k.cursor.includeUnfinished()
		}
	}
	l.everFollowed = true
}

// take goes through a read that began at from. replaced are indexes that hold a new step.
func (l *stepLog) take(from int, reading lsclient.Reading, replaced []int, messages *messages) {
	if !l.isRead() {
		l.pending = map[int]bool{}
		l.underway = map[int]lsclient.Step{}
		l.open = map[string]int{}
	}
	for index := max(l.next, from-uncountedLength); index < from; index++ {
		l.pending[index] = false
	}
	for _, index := range replaced {
		l.pending[index] = false
		l.recent.drop(func(step *lsclient.Step) bool { return step.Index == index })
	}
	for _, step := range reading.Steps {
		step.FromPerson = step.FromPerson && !messages.isOwn(step)
		l.recent.note(step)
		asked, pending := l.pending[step.Index]
		step.Unasked = step.Unasked && !asked
		delete(l.underway, step.Index)
		if step.Progress == lsclient.Underway {
			l.underway[step.Index] = step
		}
		switch {
		case step.Progress != lsclient.Finished:
			l.pending[step.Index] = asked || step.Progress == lsclient.Waiting
			l.noteCommand(step)
		case step.Index >= l.next || pending:
			delete(l.pending, step.Index)
			step.Earlier = step.Index < l.earlierBelow && (l.since.IsZero() || !step.Created.After(l.since))
			l.finished = append(l.finished, step.Step)
			if step.FromPerson && !step.Earlier {
				messages.noteStep(step.Created)
			}
			l.noteCommand(step)
		}
	}
	l.earlierBelow = 0
	if len(reading.Steps) > 0 {
		l.next = max(l.next, reading.End)
	}
}

// noteCommand matches a command with the later step that has its exit code, as on the older IDE.
func (l *stepLog) noteCommand(step lsclient.Step) {
	index, open := l.open[step.CommandID]
	switch {
	case step.CommandID == "":
	case step.Command.Line != "" && step.ExitCode == nil:
		if len(l.open) >= maxOpenCommands {
			clear(l.open)
		}
		l.open[step.CommandID] = step.Index
	case step.ExitCode != nil:
		delete(l.open, step.CommandID)
	case open && step.ReportedExit != nil:
		if l.lateExits == nil {
			l.lateExits = map[int]int{}
		}
		l.lateExits[index] = *step.ReportedExit
		delete(l.open, step.CommandID)
	}
}

// noteOutput takes the output from a frame, and reports whether the step was known to be under way.
func (l *stepLog) noteOutput(frame lsclient.Step) bool {
	step, known := l.underway[frame.Index]
	// The first output shows that a command has started, so that is worth a read.
	if !known || step.Background != frame.Background || step.Output == 0 && frame.Output != 0 {
		return false
	}
	step.Output = frame.Output
	step.LastLine = frame.LastLine
	l.underway[frame.Index] = step
	return true
}

// dropUnderway gives up on the steps that an unreadable one hides.
func (l *stepLog) dropUnderway(unreadable int) {
	maps.DeleteFunc(l.underway, func(index int, _ lsclient.Step) bool { return index <= unreadable })
}

// rewind forgets the steps that a revert has taken away.
func (l *stepLog) rewind(end int) {
	l.next = min(l.next, end)
	maps.DeleteFunc(l.pending, func(index int, _ bool) bool { return index >= end })
	maps.DeleteFunc(l.underway, func(index int, _ lsclient.Step) bool { return index >= end })
	maps.DeleteFunc(l.open, func(_ string, index int) bool { return index >= end })
	l.recent.drop(func(step *lsclient.Step) bool { return step.Index >= end })
}
