package hook

import (
	"context"
	"maps"
	"slices"
	"time"

	"yesman/internal/agent"
)

const (
	// pollInterval is how often the processes and transcripts of listed sessions are looked at.
	pollInterval = 2 * time.Second
	// askingGrace lets a person at the terminal answer the agent's own prompt in peace.
	askingGrace = 10 * time.Second
	// shownTime is how long the hook may take to come back and wait beside the agent's prompt.
	shownTime = time.Minute
	// rememberedFor is how long a session that is over keeps its workspace listed.
	rememberedFor = 24 * time.Hour
)

// keepPolling finds what no hook reports. stirred says that a session may have been listed.
func (s *Source) keepPolling(ctx context.Context, stirred <-chan struct{}) {
	var next <-chan time.Time
	for {
		select {
		case <-ctx.Done():
			return
		case <-stirred:
		case <-next:
		}
		next = nil
		if wait := s.poll(); wait > 0 {
			next = time.After(wait)
		}
	}
}

// poll returns when to look again, or zero if there is nothing to look at.
func (s *Source) poll() (wait time.Duration) {
	s.noticeTerminalYes()
	s.mu.Lock()
	sessions := slices.Collect(maps.Values(s.sessions))
	s.mu.Unlock()
	alive := map[process]bool{{}: true}
	for _, c := range sessions {
		for _, p := range s.processesOf(c) {
			if _, known := alive[p]; !known {
				alive[p] = p.isAlive()
			}
		}
		if s.isAtWork(c) {
			s.catchUp(c) // After the look at its process, so that its last words are not missed.
		}
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	isGone := func(p process) bool {
		isAlive, known := alive[p]
		return known && !isAlive
	}
	for _, c := range sessions {
		s.review(c, isGone)
	}
	for _, c := range s.sessions {
		if c.Listed {
			return pollInterval
		}
		wait = time.Hour
	}
	return wait
}

func (s *Source) isAtWork(c *session) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return c.Listed && (c.Running || len(c.calls) > 0)
}

func (s *Source) processesOf(c *session) (processes []process) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !c.Listed {
		return nil
	}
	for _, k := range c.calls {
		processes = append(processes, k.process)
	}
	return append(processes, c.runner)
}

func (s *Source) review(c *session, isGone func(process) bool) {
	isOld := time.Since(c.Changed) > rememberedFor
	switch {
	case !c.Listed && isOld:
		delete(s.sessions, c.ID)
		s.gone = append(s.gone, c.ID)
		signal(s.wake)
	case !c.Listed:
	case isGone(c.runner), isOld && !c.Running && !c.HasSubagents && len(c.calls) == 0:
		s.unlist(c, nil)
	default:
		changed := c.reviewCalls(isGone)
		if changed {
			s.publish(c)
		}
	}
}

// reviewCalls reports whether time has changed a call.
func (c *session) reviewCalls(isGone func(process) bool) (changed bool) {
	for _, k := range slices.Clone(c.calls) {
		switch waited := time.Since(k.since); {
		case k.isOurs() && waited > patience:
			c.lapse(k, agent.TimedOut, deny(timedOutReason))
		case k.stage == shown && k.waiter == nil && waited > shownTime:
			k.enter(asking)
		case k.stage == asking && !k.isDue && waited > askingGrace:
			k.isDue = true
		case k.background && isGone(k.process):
			c.end(k, Result{})
		default:
			continue
		}
		changed = true
	}
	return changed
}

// catchUp takes in what has been added to a session's transcript.
func (s *Source) catchUp(c *session) {
	s.mu.Lock()
	t := c.transcript
	s.mu.Unlock()
	if t == nil {
		return
	}
	t.reading.Lock()
	defer t.reading.Unlock()
	events, grew := t.read(s.dialect.readTranscript)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range events {
		if e.Turn == "" || c.turn == "" || e.Turn == c.turn {
			s.apply(c, e)
		}
	}
	const progressSpacing = 30 * time.Second
	if grew && time.Since(c.Changed) > progressSpacing { // Reads are not hooked, and they are progress too.
		s.publish(c)
	}
}
