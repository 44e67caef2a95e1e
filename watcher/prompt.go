package watcher

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/checkpoint"
	"yesman/internal/config"
	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/internal/ui/text"
)

const (
	idLength = 10
	// A step that still waits stuckAfter an answer was taken needs the person.
	stuckAfter = 10 * time.Second
)

// prompt is one that waits, and what has been done about it. Times are by the engine's clock.
type prompt struct {
	agent.Prompt
	conversation *conversation
	seen         time.Time // first, by the wall clock
	paths        policy.Paths
	// These are the circumstances in which decision was reached.
	situation policy.Situation
	pause     policy.Pause
	moves     int // of its conversation

	decision policy.Decision
	report   *report          // set while the store knows of its step
	cover    checkpoint.Cover // the latest checkpoint made for it
	hold     *hold            // set while it waits for the person
	released string           // why it was let go after a hold
	waitsFor string           // why it waits while YesMan may not answer

	answeredAt  time.Time // when a server took an answer
	unconfirmed bool      // an answer was sent and no reply came
	tries       int
	retryAt     time.Time
	lastError   string
	// These are set once it has counted towards the family's limits.
	tookTurn, tookRejection bool
}

func idOf(key string) string {
	sum := sha256.Sum256([]byte(key))
	return hex.EncodeToString(sum[:idLength/2])
}

// id is the same across restarts. A key may be any text, and two conversations may use the same one.
func (p *prompt) id() string {
	if p.Kind == agent.KindPlan {
		return idOf(p.Key) // The history knows by this which plans were turned down.
	}
	return idOf(p.Conversation + "\x00" + p.Key)
}

// isShown reports whether the person can see the prompt and settle it, unless it is paused.
func (p *prompt) isShown() bool { return p.hold != nil && p.Standing != agent.OutOfReach }

// letGo takes a decision that does not hold the prompt.
func (p *prompt) letGo(decision policy.Decision, situation policy.Situation) {
	if p.hold != nil {
		p.released = releaseReason(p, situation)
	}
	p.decision = decision
	p.hold = nil
}

// mayPassWhilePaused reports whether the agent would ask the person itself if the prompt were passed.
func (p *prompt) mayPassWhilePaused() bool {
	return p.Passable && p.AsksItself && p.tries < maxTries && (p.hold == nil || !p.hold.shownInAgent)
}

// leave deals with a prompt that has left. With no lapse, it was answered in the agent, or its server has gone.
func (p *prompt) leave(lapse agent.Lapse) {
	c := p.conversation
	f := c.family
	if !p.answeredAt.IsZero() || p.unconfirmed {
		return
	}
	stopped := f.stopping > 0 || f.run != nil && f.run.IsHalted() && (!c.Running || lapse != 0)
	if lapse != 0 {
		p.reportNeverRan()
	} else if p.report != nil || p.hold != nil {
		c.steps.expect(p, false)
	}
	switch {
	case lapse == agent.TimedOut:
		p.tellOfTimeout()
	case p.hold == nil || !c.Listed || p.Key == f.droppedPlan:
	case stopped:
		event := p.event(history.Rejected, history.ByUser)
		event.Reason = stopReason
		f.emit(event)
		f.personDecided()
	case lapse == 0:
		f.emit(p.event(history.AnsweredElsewhere, history.ByUser))
		f.personDecided()
	}
}

func (p *prompt) tellOfTimeout() {
	f := p.conversation.family
	event := p.event(history.Failed, string(f.source.Agent))
	event.Rule = string(policy.RuleTimedOut)
	event.Reason = f.source.Agent.Title() + " stopped waiting for an answer, so it did not run."
	if p.hold != nil {
		event.Reason += " It was held: " + p.decision.Reason
	}
	f.emit(event)
}

// workspaces returns those whose pause covers the prompt, with that of its paths once that is known.
func (p *prompt) workspaces() []string {
	c := p.conversation
	if c.membership.hasFolder || p.moves != c.moves {
		return c.workspacesAround()
	}
	return append([]string{p.paths.Workspace}, c.workspacesAround()...)
}

// mayStart lets only one prompt of a family through at a time where turns are counted.
func (p *prompt) mayStart() bool {
	c := p.conversation
	f := c.family
	return !c.hasTask() && f.stopping == 0 && (f.tasks == 0 || c.turnLimit(f.settings) == 0) && f.isDue(p.retryAt)
}

func (p *prompt) presentSituation() policy.Situation {
	f := p.conversation.family
	if f.settings.Gone && p.decision.Hold {
		return p.situationUnder(p.situation.Settings) // Settings that have vanished release nothing.
	}
	return p.situationUnder(f.settings)
}

func (p *prompt) situationUnder(settings *config.Settings) policy.Situation {
	c := p.conversation
	f := c.family
	s := policy.Situation{Settings: settings, Failures: c.failuresOf(p.Prompt), Stopped: f.run != nil && f.run.HoldsPrompts()}
	if limit := c.turnLimit(s.Settings); f.counts.Turns >= limit && !p.tookTurn {
		s.TurnLimit = limit
	}
	if p.Kind == agent.KindPlan || len(p.Questions) > 0 {
		s.Away = f.engine.switches.isAway(f.workspace()) && (p.Kind != agent.KindPlan || f.mayMessage() == nil)
	}
	switch {
	case !p.answeredAt.IsZero():
		s.Refusal = f.source.Agent.Title() + " took the answer, but the step still waits"
	case p.tries >= maxTries:
		s.Refusal = p.lastError
	}
	return s
}

func (p *prompt) newTask(situation policy.Situation) task {
	c := p.conversation
	f := c.family
	t := task{
		id: p.id(), prompt: p.Prompt, source: f.source, asker: c.asker(), workspaces: c.workspacesAround(), orphan: c.membership.orphan,
		situation: situation, settings: f.settings, run: f.storeRun(f.currentRun()), reported: f.reported, by: history.ByYesMan,
	}
	t.record = p.event(history.Held, t.by).Record
	if !c.membership.hasFolder && p.moves == c.moves {
		t.asker.Workspace = p.paths.Workspace // It stays where it was asked, though the family moves on.
	}
	return t
}

// start handles a prompt in a task. reply, if set, is told the outcome's error.
func (p *prompt) start(t task, reply func(error)) {
	c := p.conversation
	f := c.family
	moves := c.moves
	c.startTask(func(ctx context.Context) func(*family) {
		o := f.engine.handleSafely(ctx, t)
		return func(f *family) {
			isNew := p.moves != moves
			p.paths = o.paths
			p.moves = moves
			if isNew && !c.membership.hasFolder && (c == f.top || f.lastFolder == "") {
				f.lastFolder = o.paths.Workspace
			}
			p.record(t, o)
			f.replyLater(reply, o.err)
		}
	})
}

func (p *prompt) event(outcome history.Outcome, by string) api.Event {
	event := p.conversation.event(outcome, by)
	event.Workspace = p.paths.Workspace
	event.Quiet = p.conversation.family.engine.switches.paused(p.workspaces()...)
	event.ID = p.id()
	event.Kind = string(p.Kind)
	event.Text = p.Text
	event.Cwd = p.Cwd
	event.LeavesSandbox = p.LeavesSandbox
	event.Rule = string(p.decision.Rule)
	event.Reason = p.decision.Reason
	event.Part = p.decision.Part
	if outcome != history.Held && outcome != history.Failed && outcome != history.Rejected {
		event.Checkpoint = p.cover.ID
		event.Uncovered = p.cover.Uncovered
	}
	return event
}

func (p *prompt) describe() pending {
	f := p.conversation.family
	return pending{workspaces: p.workspaces(), Pending: api.Pending{
		ID: p.id(), Prompt: p.Prompt, Agent: f.source.Agent, RejectsAt: p.hold.rejectsAt, Workspace: p.paths.Workspace, Title: cmp.Or(p.conversation.Title, f.top.Title),
		Rule: string(p.decision.Rule), Reason: p.decision.Reason, Part: p.decision.Part, Since: p.hold.since,
		Allowable: p.decision.Allowable && p.decision.Hold, AllowIn: p.decision.Workspace,
		Checkpoint: p.cover.ID, Uncovered: p.cover.Uncovered,
	}}
}

func (p *prompt) checkAnswer(answer agent.Answer) error {
	f := p.conversation.family
	switch {
	case p.Kind == agent.KindPlan:
		return f.mayMessage()
	case len(p.Questions) > 0 && (!answer.Accept || len(answer.Replies) != len(p.Questions)):
		return fmt.Errorf("it has %s: use 'yesman answer'; it can be skipped only in %s", text.Count(len(p.Questions), "question"), f.source.Agent.Title())
	case len(p.Questions) > 0:
	case len(answer.Replies) > 0:
		return errors.New("it is no question; accept or reject it")
	case p.RejectOnly && answer.Accept:
		return errors.New("this kind of prompt can be rejected here, but accepted only in " + f.source.Agent.Title())
	case !p.Answerable && !p.RejectOnly:
		return errors.New("this kind of prompt can be answered only in " + f.source.Agent.Title())
	}
	return nil
}
