package watcher

import (
	"cmp"
	"context"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/checkpoint"
	"yesman/internal/config"
	"yesman/internal/history"
	"yesman/internal/policy"
)

const (
	idLength = 10
	// A step that still waits stuckAfter an answer was taken needs the person.
	stuckAfter = 10 * time.Second
)

// prompt is one that waits, and what has been done about it. Times are by the engine's clock.
type prompt struct {
	agent.Prompt
	seen  time.Time // first, by the wall clock
	place policy.Place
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

func idOf(key string) string { return hashOf(key)[:idLength] }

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

func (p *prompt) mayPassWhilePaused() bool {
	return p.Passable && p.AsksItself && p.tries < maxTries && (p.hold == nil || !p.hold.shownInAgent)
}

// waiting returns what waits in a conversation. A plan is no step, but is treated as one.
func (f *family) waiting(c *conversation) []agent.Prompt {
	end := c.Ending
	if c != f.top || c.ParentID != "" || end == nil || end.Outcome != agent.PlanWaits || !c.Listed ||
		end.Key == f.droppedPlan || f.past.HasRecorded(idOf(end.Key)) {
		return c.Prompts
	}
	return append(slices.Clip(c.Prompts), agent.Prompt{
		Key: end.Key, Index: -1, Standing: agent.Confirmed, Conversation: c.ID, Kind: agent.KindPlan,
		Text: cmp.Or(end.Plan, "A plan"), Answerable: true, CarriesReason: true,
	})
}

// syncPrompts adds the prompts that are new, and drops those that no longer wait.
func (f *family) syncPrompts(c *conversation, lapsed map[string]agent.Lapse) {
	known := make(map[string]*prompt, len(c.prompts))
	for _, p := range c.prompts {
		known[p.Key] = p
	}
	before := c.prompts
	c.prompts = nil
	for _, shown := range f.waiting(c) {
		p := known[shown.Key]
		if p == nil {
			p = &prompt{seen: time.Now(), place: policy.Place{Workspace: f.workspace()}}
			f.noteAsked(shown)
		}
		delete(known, shown.Key)
		p.Prompt = shown
		if p.Standing == agent.OutOfReach {
			p.tries = min(p.tries, maxTries-1) // The next server gets a try of its own.
		}
		c.prompts = append(c.prompts, p)
	}
	for _, p := range before {
		if known[p.Key] != nil {
			f.promptGone(c, p, lapsed[p.Key])
		}
	}
}

// noteAsked ends the advice on unasked commands, once a command asks that stays in its sandbox and that no rule singles out.
func (f *family) noteAsked(p agent.Prompt) {
	if p.Kind == agent.KindCommand && !p.LeavesSandbox && p.Trigger != agent.ByAskRule && p.Trigger != agent.ByHook {
		f.engine.settleAdvice(f.source.Agent)
	}
}

// promptGone deals with a prompt that has left. With no lapse, it was answered in the agent, or its server has gone.
func (f *family) promptGone(c *conversation, p *prompt, lapse agent.Lapse) {
	if !p.answeredAt.IsZero() || p.unconfirmed {
		return
	}
	stopped := f.stopping > 0 || f.run != nil && f.run.IsHalted() && (!c.Running || lapse != 0)
	if lapse != 0 {
		f.reportNeverRan(p)
	} else if p.report != nil || p.hold != nil {
		f.expectStep(c, p, false)
	}
	switch {
	case lapse == agent.TimedOut:
		f.tellOfTimeout(c, p)
	case p.hold == nil || !c.Listed || p.Key == f.droppedPlan:
	case stopped:
		event := f.promptEvent(c, p, history.Rejected, history.ByUser)
		event.Reason = stopReason
		f.emit(event)
		f.personDecided()
	case lapse == 0:
		f.emit(f.promptEvent(c, p, history.AnsweredElsewhere, history.ByUser))
		f.personDecided()
	}
}

func (f *family) tellOfTimeout(c *conversation, p *prompt) {
	event := f.promptEvent(c, p, history.Failed, string(f.source.Agent))
	event.Rule = string(policy.RuleTimedOut)
	event.Reason = f.source.Agent.Title() + " stopped waiting for an answer, so it did not run."
	if p.hold != nil {
		event.Reason += " It was held: " + p.decision.Reason
	}
	f.emit(event)
}

// workspacesAround returns the workspaces whose pause covers a prompt, besides its
// place's. A conversation with no folder goes wherever its next command does.
func (f *family) workspacesAround(c *conversation) []string {
	if c.membership.placed || c == f.top || f.lastFolder == "" {
		return c.membership.folders
	}
	return f.workspacesOf(c)
}

// workspacesOfPrompt includes that of its place, once that is known.
func (f *family) workspacesOfPrompt(c *conversation, p *prompt) []string {
	if c.membership.placed || p.moves != c.moves {
		return f.workspacesAround(c)
	}
	return append([]string{p.place.Workspace}, f.workspacesAround(c)...)
}

// reviewPrompts takes a conversation's prompts in order.
func (f *family) reviewPrompts(c *conversation) {
	for _, p := range c.prompts {
		p.waitsFor = ""
		if f.settings == nil || !c.followed || f.engine.switches.paused(f.workspacesOfPrompt(c, p)...) {
			f.reviewWhileOff(c, p)
			continue
		}
		if p.Standing == agent.OutOfReach || !p.answeredAt.IsZero() && !f.isDue(p.answeredAt.Add(stuckAfter)) {
			continue
		}
		situation := f.situationOf(c, p)
		isHeld := p.decision.Hold && p.situation == situation && p.moves == c.moves &&
			p.pause == f.engine.switches.pauseOf(p.place, c.membership.orphan)
		switch {
		case isHeld && p.pause.Holds() && p.mayPassWhilePaused():
			f.pass(c, p)
		case isHeld:
			f.reviewHold(c, p)
		case f.mayStart(c, p):
			t := f.taskFor(c, p, situation)
			t.away = situation.Away
			f.start(c, p, t, nil)
		}
	}
}

// mayStart lets only one prompt of a family through at a time where turns are counted.
func (f *family) mayStart(c *conversation, p *prompt) bool {
	return !c.hasTask() && f.stopping == 0 && (f.tasks == 0 || f.turnLimit(c, f.settings) == 0) && f.isDue(p.retryAt)
}

// turnLimit returns the lowest limit that applies to a conversation, or 0.
func (f *family) turnLimit(c *conversation, settings *config.Settings) (lowest int) {
	for _, workspace := range f.workspacesOf(c) {
		if limit := settings.For(workspace).Guard.TurnLimit; limit > 0 && (lowest == 0 || limit < lowest) {
			lowest = limit
		}
	}
	return lowest
}

func (f *family) situationOf(c *conversation, p *prompt) policy.Situation {
	if f.settings.Gone && p.decision.Hold {
		return f.situationUnder(c, p, p.situation.Settings) // Settings that have vanished release nothing.
	}
	return f.situationUnder(c, p, f.settings)
}

func (f *family) situationUnder(c *conversation, p *prompt, settings *config.Settings) policy.Situation {
	s := policy.Situation{Settings: settings, Failures: c.failuresOf(p.Prompt), Stopped: f.run != nil && f.run.HoldsPrompts()}
	if limit := f.turnLimit(c, s.Settings); f.counts.Turns >= limit && !p.tookTurn {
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

func (f *family) askerOf(c *conversation) policy.Asker {
	return policy.Asker{
		Agent: f.source.Agent, Process: cmp.Or(c.Process, f.top.Process), Temp: slices.Concat(c.Temp, f.top.Temp),
		Workspace: f.workspace(), Placed: c.membership.placed, Folders: c.membership.folders, Starts: c.membership.starts,
		Home: cmp.Or(c.Home, f.engine.options.Home), HolderOf: f.engine.switches.holderOf,
	}
}

func (f *family) taskFor(c *conversation, p *prompt, situation policy.Situation) task {
	t := task{
		id: p.id(), prompt: p.Prompt, source: f.source, asker: f.askerOf(c), workspaces: f.workspacesAround(c), orphan: c.membership.orphan,
		situation: situation, settings: f.settings, run: f.storeRun(f.currentRun()), reported: f.reported, by: history.ByYesMan,
	}
	t.record = f.promptEvent(c, p, history.Held, t.by).Record
	if !c.membership.placed && p.moves == c.moves {
		t.asker.Workspace = p.place.Workspace // It stays where it was asked, though the family moves on.
	}
	return t
}

// start handles a prompt in a task. reply, if set, is told the outcome's error.
func (f *family) start(c *conversation, p *prompt, t task, reply func(error)) {
	moves := c.moves
	f.startTask(c, func(ctx context.Context) func(*family) {
		o := f.engine.handleSafely(ctx, t)
		return func(f *family) {
			isNew := p.moves != moves
			p.place = o.place
			p.moves = moves
			if isNew && !c.membership.placed && (c == f.top || f.lastFolder == "") {
				f.lastFolder = o.place.Workspace
			}
			f.record(c, p, t, o)
			f.replyLater(reply, o.err)
		}
	})
}
