package hook

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"time"

	"yesman/internal/agent"
	"yesman/internal/platform/paths"
)

// What the model is told when a call is denied.
const (
	rejectedReason  = "This was rejected in YesMan."
	stoppedReason   = "The person stopped this run in YesMan. Do nothing more, and end your turn."
	timedOutReason  = "Nobody approved this in time, so YesMan denied it. Do not work around it; mention it in your summary."
	withdrawnReason = "This still waited for approval when the turn ended, so YesMan did not let it run."
	appEndedReason  = "YesMan ended while this waited for approval, so it was not run. You may try it once more."
)

func heldReason(reason string) string {
	return "YesMan holds this: " + strings.TrimSuffix(reason, ".") + "."
}

// Source is the [agent.Source] of one terminal agent.
type Source struct {
	dialect dialect
	dirs    paths.Dirs
	log     *slog.Logger
	wake    chan struct{} // there is news for the observer

	mu       sync.Mutex
	sessions map[string]*session
	updates  []agent.Update // yet to be told, in order
	gone     []string       // yet to be told as forgotten
	seen     time.Time      // when the agent was last marked as seen
}

func newSource(d dialect, dirs paths.Dirs, log *slog.Logger) *Source {
	return &Source{dialect: d, dirs: dirs, log: log, wake: make(chan struct{}, 1), sessions: map[string]*session{}}
}

// Identity says which agent this is.
func (s *Source) Identity() agent.Identity { return s.dialect.Identity }

// SetPollInterval does nothing, as the hooks announce every prompt.
func (*Source) SetPollInterval(time.Duration) {}

// Follow does nothing: an agent calls its hooks whether or not it is followed, and waits for them.
func (*Source) Follow(string, bool) {}

// ReadEnding does nothing, as an ending is known from the moment at which it happens.
func (*Source) ReadEnding(string) {}

// Quota returns nothing, as no hook tells it.
func (*Source) Quota(context.Context, bool) []agent.Quota { return nil }

// Run tells the observer of each change until ctx ends. It sets no timer while no agent is in touch.
func (s *Source) Run(ctx context.Context, observer agent.Observer) {
	var polling sync.WaitGroup
	defer polling.Wait()
	stirred := make(chan struct{}, 1)
	polling.Go(func() { s.keepPolling(ctx, stirred) })
	var told agent.Overview
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		}
		overview, updates, gone := s.takeNews()
		if overview.Serving != told.Serving || !slices.Equal(overview.Folders, told.Folders) {
			told = overview
			observer.Surveyed(overview)
			signal(stirred)
		}
		if len(updates) > 0 {
			observer.Changed(updates)
		}
		for _, id := range gone {
			observer.Forgotten(id)
		}
	}
}

func signal(to chan<- struct{}) {
	select {
	case to <- struct{}{}:
	default:
	}
}

func (s *Source) takeNews() (overview agent.Overview, updates []agent.Update, gone []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.sessions {
		overview.Serving = overview.Serving || c.Listed
		overview.Folders = append(overview.Folders, c.Folders...)
	}
	slices.Sort(overview.Folders)
	overview.Folders = slices.Compact(overview.Folders)
	updates, s.updates = s.updates, nil
	gone, s.gone = s.gone, nil
	return overview, updates, gone
}

// publish queues a session's news, and its parent's if that now has or lacks subagents at work.
func (s *Source) publish(c *session) {
	c.Changed = time.Now()
	s.updates = append(s.updates, c.update())
	if parent := s.sessions[c.ParentID]; parent != nil {
		hasSubagents := slices.ContainsFunc(s.children(parent), func(child *session) bool { return child.Running })
		if hasSubagents != parent.HasSubagents {
			parent.HasSubagents = hasSubagents
			s.updates = append(s.updates, parent.update())
		}
	}
	signal(s.wake)
}

func (s *Source) children(parent *session) (children []*session) {
	for _, c := range s.sessions {
		if c.ParentID == parent.ID {
			children = append(children, c)
		}
	}
	return children
}

// family returns a session and all its subagents, itself last.
func (s *Source) family(top *session) (members []*session) {
	for _, child := range s.children(top) {
		members = append(members, s.family(child)...)
	}
	return append(members, top)
}

// receive takes an event in, and returns where its verdict will be.
func (s *Source) receive(e Event) waiter {
	switch {
	case e.Kind == Unknown:
		logUnknown(s.log, s.dialect.Agent, e)
		return answered(Verdict{})
	case e.Kind == "" || e.Session == "":
		return answered(Verdict{})
	}
	c := s.meet(e)
	if c == nil {
		return answered(Verdict{})
	}
	s.catchUp(c) // Also at rest, or the end of the last turn would be read as that of the next.
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.apply(c, e)
}

// meet returns an event's session, which may be new: YesMan can start in the middle of one.
// It asks the disk and the system only for what the session lacks.
func (s *Source) meet(e Event) *session {
	const seenSpacing = 10 * time.Second
	s.mu.Lock()
	c := s.sessions[e.Session]
	isFresh := c == nil || !c.Listed
	mustMark := time.Since(s.seen) > seenSpacing
	if mustMark {
		s.seen = time.Now()
	}
	s.mu.Unlock()
	if mustMark {
		markSeen(s.dirs, s.dialect.Agent, time.Now())
	}
	if isFresh && (e.Kind == Ended || e.Kind == Replied || e.Kind == TurnEnded && (c != nil || e.Parent != "")) {
		return nil // It is a late word of something that is over.
	}
	if !isFresh && e.Kind != Started && e.Kind != Message {
		return c
	}
	runner := agentProcess(e.Caller) // A session can be resumed in another process.
	folder := e.Workspace
	if folder == "" {
		folder = cmp.Or(s.dialect.startFolder(e.Transcript), e.Call.Cwd)
	}
	followed := s.dialect.follow(e.Transcript)

	s.mu.Lock()
	defer s.mu.Unlock()
	parentID := ""
	if e.Parent != "" && e.Parent != e.Session && s.sessions[e.Session] == nil {
		parent := s.open(e.Parent, "", folder, runner)
		parentID = parent.ID
	}
	c = s.open(e.Session, parentID, folder, runner)
	if followed != nil && (c.transcript == nil || c.transcript.path != followed.path) {
		c.transcript = followed
	}
	return c
}

// open lists a session. It keeps its folder for as long as it is listed, and a subagent has none of its own.
func (s *Source) open(id, parentID, folder string, runner process) *session {
	c := s.sessions[id]
	if c == nil {
		c = &session{Conversation: agent.Conversation{ID: id, ParentID: parentID, Server: s.dialect.Agent.Title()}}
		s.sessions[id] = c
	}
	wasListed := c.Listed
	if (!wasListed || len(c.Folders) == 0) && folder != "" && c.ParentID == "" {
		c.Folders = []string{paths.Clean(folder)}
	}
	c.Listed = true
	c.runner = runner
	c.Process = runner.id
	if !wasListed {
		s.publish(c)
	}
	return c
}

// apply changes a session by an event, under the lock.
func (s *Source) apply(c *session, e Event) waiter {
	defer s.publish(c)
	if c.transcript == nil && e.Transcript != "" && s.dialect.readTranscript != nil {
		c.transcript = &transcript{path: e.Transcript, offset: fromTheEnd}
	}
	switch e.Kind {
	case Started:
		if c.ParentID != "" {
			c.work(e.Turn)
		}
	case Message:
		c.hearMessage(e, s.dialect.overlap)
	case Before:
		if s.isStopped(c) {
			return answered(Verdict{Decision: Deny, Reason: stoppedReason, Halt: true})
		}
		return c.announce(e, s.dialect.overlap)
	case Asks:
		if s.isStopped(c) && e.TakesAccept {
			return answered(deny(stoppedReason))
		}
		return c.ask(e)
	case Replied:
		c.hearReply(e.Call)
	case After:
		c.finish(e.Call)
		if e.Ending != nil || s.isStopped(c) && !c.hasForeground() {
			c.rest(cmp.Or(e.Ending, stopped()), s.dialect.overlap)
		}
	case NotStarted:
		c.dropLatestCommand()
	case TurnEnded:
		return s.endTurn(c, e)
	case Ended:
		s.unlist(c, e.Ending)
	case Unknown:
	}
	return answered(Verdict{})
}

func (s *Source) isStopped(c *session) bool {
	for ; c != nil; c = s.sessions[c.ParentID] {
		if c.isStopped {
			return true
		}
	}
	return false
}

func (s *Source) endTurn(c *session, e Event) waiter {
	ending := cmp.Or(e.Ending, done(""))
	if s.isStopped(c) {
		ending = stopped()
	}
	if e.NoTasks && c.ParentID == "" {
		c.closeCalls(func(k *call) bool { return k.background })
	}
	if !c.Running && (c.Ending != nil || ending.Outcome == agent.Stopped) && !c.overrides(ending) {
		return answered(Verdict{})
	}
	c.rest(ending, s.dialect.overlap)
	if ending.Outcome != agent.Done { // A subagent that goes on all the same comes back with its next call.
		for _, child := range s.children(c) {
			if child.Running && !child.hasPrompt() {
				child.rest(stopped(), s.dialect.overlap)
				s.publish(child)
			}
		}
	}
	if !e.Listens || ending.Outcome != agent.Failed {
		return answered(Verdict{})
	}
	c.listener = newWaiter()
	return c.listener
}

// unlist ends a session and its subagents. Without an ending, a run that was under way is lost.
func (s *Source) unlist(top *session, ending *agent.Ending) {
	if s.isStopped(top) {
		ending = stopped()
	}
	ending = cmp.Or(ending, &agent.Ending{Outcome: agent.Lost, Final: true, Error: s.dialect.Agent.Title() + " ended in the middle of the run."})
	for _, c := range s.family(top) {
		if c.Running && c == top {
			c.rest(ending, s.dialect.overlap)
		} else if c.Running {
			c.rest(stopped(), s.dialect.overlap)
		}
		c.closeCalls(func(*call) bool { return true })
		c.dropListener()
		c.Listed = false
		s.publish(c)
	}
}

// await returns the verdict. If the hook or the app ends first, the call is withdrawn.
func (s *Source) await(ctx context.Context, w waiter) Verdict {
	select {
	case verdict := <-w:
		return verdict
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.sessions {
		if c.listener == w {
			c.dropListener()
		}
		if i := slices.IndexFunc(c.calls, func(k *call) bool { return k.waiter == w }); i >= 0 {
			c.lapse(c.calls[i], agent.Withdrawn, deny(appEndedReason))
			s.publish(c)
		}
	}
	return <-w // Whoever let go of it has left a verdict.
}

// waiting returns the call that waits under a prompt's key.
func (s *Source) waiting(p agent.Prompt) (*session, *call) {
	if c := s.sessions[p.Conversation]; c != nil {
		for _, k := range c.calls {
			if k.isOurs() && k.key == p.Key {
				return c, k
			}
		}
	}
	return nil, nil
}

// Held has the agent show its own prompt too, where the hook can go on waiting beside that.
// A pause must not let a held call go: an agent that asks about most commands still runs some unasked.
func (s *Source) Held(p agent.Prompt, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, k := s.waiting(p)
	if k == nil {
		return
	}
	if k.canAsk && k.stage == announced {
		k.tell(Verdict{Decision: Ask, Reason: heldReason(reason)})
		k.enter(shown)
	}
	if k.asksItself {
		k.asksItself = false
		s.publish(c)
	}
}

// Answer gives the waiting hook its verdict.
func (s *Source) Answer(_ context.Context, p agent.Prompt, answer agent.Answer, gate agent.Gate) error {
	if s.isShown(p) { // No other answer should wait for a look at the processes.
		s.noticeTerminalYes()
	}
	waits := func() error {
		if _, k := s.waiting(p); k == nil {
			return agent.ErrChanged
		}
		return nil
	}
	return s.behind(gate, waits, func() {
		c, k := s.waiting(p)
		c.answer(k, answer)
		s.publish(c)
	})
}

// Send passes a message to the hook that has waited since an error.
func (s *Source) Send(_ context.Context, m agent.Message, gate agent.Gate) error {
	listens := func() error {
		switch c := s.sessions[m.Conversation]; {
		case c == nil || c.Running || c.Ending == nil || c.Ending.Key != m.Ending:
			return agent.ErrChanged
		case c.listener == nil || m.Text == "":
			return errors.New(s.dialect.Agent.Title() + " takes no message from YesMan now; write to it in its terminal")
		}
		return nil
	}
	return s.behind(gate, listens, func() {
		c := s.sessions[m.Conversation]
		c.listener <- Verdict{Decision: Continue, Reason: m.Text}
		c.listener = nil
		c.sent = m.Text
		c.work("")
		s.publish(c)
	})
}

// behind acts if check passes both before and after the gate, which is not called under the lock.
func (s *Source) behind(gate agent.Gate, check func() error, act func()) error {
	s.mu.Lock()
	err := check()
	s.mu.Unlock()
	if err != nil {
		return err
	}
	sent, err := gate()
	if err != nil {
		return err
	}
	defer sent()
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := check(); err != nil {
		return err
	}
	act()
	return nil
}

// Stop denies each call until the person writes again. A hook cannot end a
// command that already runs, so the conversation runs until that has ended.
func (s *Source) Stop(_ context.Context, conversation string) error {
	s.noticeTerminalYes()
	s.mu.Lock()
	defer s.mu.Unlock()
	top := s.sessions[conversation]
	if top == nil {
		return agent.ErrChanged
	}
	top.isStopped = true
	for _, c := range s.family(top) {
		for _, k := range slices.Clone(c.calls) {
			if k.isOurs() {
				c.lapse(k, agent.Withdrawn, Verdict{Decision: Deny, Reason: stoppedReason, Halt: true})
			}
		}
		c.dropListener()
		if c.Running && !c.hasForeground() {
			c.rest(stopped(), s.dialect.overlap)
		}
		s.publish(c)
	}
	return nil
}
