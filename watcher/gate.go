package watcher

import (
	"context"
	"errors"
	"slices"
	"time"

	"yesman/internal/config"
	"yesman/internal/platform/deadline"
	"yesman/internal/policy"
)

// leaveGrace is how long a pause waits for a request that is just being sent,
// before it cancels that request.
const leaveGrace = 50 * time.Millisecond

// linkTime is how long a pause that already holds waits to learn where its folder's links lead.
const linkTime = 200 * time.Millisecond

var (
	errPaused = errors.New("its workspace is paused; resume that, or answer in the agent")
	// errOutdated keeps back what was decided under settings, or an Away, that have since changed.
	errOutdated = errors.New("the settings changed meanwhile")
)

// conditions are what must still be true when an answer or a message leaves.
type conditions struct {
	workspaces []string     // none of these is paused
	paths      policy.Paths // nor any path of this
	orphan     bool         // nor anything at all, as the subagent's parent is unknown
	// settings are still in force, if set; and if away is set, Away is on for the first of workspaces.
	settings *config.Settings
	away     bool
}

// request is an answer or a message that has passed the gate and has not left yet.
type request struct {
	conditions
	cancel context.CancelFunc
	left   chan struct{}
}

func (r *request) hasLeft() bool {
	select {
	case <-r.left:
		return true
	default:
		return false
	}
}

// flip changes switches, and then sees off or cancels the requests that had
// passed them. So once a pause returns, nothing more is sent.
func (e *Engine) flip(change func(*switches)) {
	s := &e.switches
	s.mu.Lock()
	wasAway := s.awayAnywhere()
	change(s)
	isAway := s.awayAnywhere()
	var leaving []*request
	for r := range s.sending {
		if errors.Is(s.check(r.conditions), errPaused) {
			leaving = append(leaving, r)
		}
	}
	s.mu.Unlock()

	e.noteAway(wasAway, isAway)
	e.workspaces.wakeAll()
	e.board.changed()
	grace, cancel := context.WithTimeout(context.Background(), leaveGrace)
	defer cancel()
	for _, r := range leaving {
		select {
		case <-r.left:
		case <-grace.Done():
		}
	}
	for _, r := range slices.DeleteFunc(leaving, (*request).hasLeft) {
		r.cancel()
		<-r.left
	}
}

// deadlineAfter goes by the wall clock, so that time asleep counts. No limit gives the zero time.
func deadlineAfter(limit time.Duration) time.Time {
	if limit <= 0 {
		return time.Time{}
	}
	return time.Now().Round(0).Add(limit)
}

// Pause pauses the workspace at path, which need not be open yet, and those inside it.
func (e *Engine) Pause(path string, limit time.Duration) {
	path = e.switches.open(path)
	e.flip(func(s *switches) { s.pauses.Pause(path, deadlineAfter(limit)) })
	e.workspace(path)
	e.awaitLinks(path)
}

// Resume switches a workspace on, and ends the pause that those inside it shared.
func (e *Engine) Resume(path string) {
	path = e.switches.open(path)
	e.flip(func(s *switches) { s.pauses.Resume(path) })
	e.awaitLinks(path)
}

// awaitLinks makes a switch that was just flipped hold for the folder's real path
// too. On a drive that does not answer in time, that happens once it does.
func (e *Engine) awaitLinks(path string) {
	follow := func(context.Context) (struct{}, error) {
		e.followLinks(path, policy.RealPath(path))
		return struct{}{}, nil
	}
	_, _ = deadline.Within(context.Background(), linkTime, follow) // The work goes on if it is late.
}

func (e *Engine) followLinks(path, realPath string) {
	if !e.switches.leadsTo(path, realPath) {
		e.flip(func(s *switches) { s.link(path, realPath) })
	}
}

// PauseAll pauses every workspace, and those that appear later.
func (e *Engine) PauseAll(limit time.Duration) {
	e.flip(func(s *switches) { s.pauses.PauseAll(deadlineAfter(limit)) })
}

// EndPauseAll leaves paused what was paused for another reason.
func (e *Engine) EndPauseAll() { e.flip(func(s *switches) { s.pauses.EndPauseAll() }) }

// ResumeAll switches every listed workspace on.
func (e *Engine) ResumeAll() {
	listed := e.listed()
	e.flip(func(s *switches) { s.resumeAll(listed) })
}
