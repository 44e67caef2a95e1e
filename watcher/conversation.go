package watcher

import (
	"cmp"
	"context"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/history"
	"yesman/internal/platform/paths"
	"yesman/internal/policy"
	"yesman/internal/run"
)

// conversation is the source's latest view of one, and what has been done about it.
type conversation struct {
	agent.Conversation
	family     *family // it changes when that joins its parent's
	seen       bool    // its source has sent a view of it
	membership membership
	moves      int // counts the changes of its membership

	followed    bool
	wantsEnding bool      // it is to be read though it is idle
	on          bool      // there are settings, and it is not paused
	switched    time.Time // when that last changed, by the engine's clock
	resumed     time.Time // when it last came on after a pause

	prompts  []*prompt
	steps    steps
	failures map[agent.Command]int // in a row
	progress run.Progress

	// While a task acts for the conversation, news of it is put off. So the task's
	// outcome is always recorded before what came of it.
	cancelTask context.CancelFunc
	putOff     []func(*family)
}

func newConversation(f *family, id string) *conversation {
	c := &conversation{Conversation: agent.Conversation{ID: id}, family: f, moves: 1, failures: map[agent.Command]int{}}
	c.steps = steps{conversation: c, byIndex: map[int]*step{}}
	return c
}

func (c *conversation) hasTask() bool { return c.cancelTask != nil }

func (c *conversation) atWork() bool { return c.Running || c.HasSubagents }

func (c *conversation) asMember() run.Member {
	return run.Member{Conversation: c.Conversation, Progress: &c.progress, On: c.on, Followed: c.followed, Waits: c.waits(), Acting: c.hasTask()}
}

func (c *conversation) waits() bool {
	for _, p := range c.prompts {
		if p.isShown() {
			return true
		}
	}
	return false
}

// failuresOf returns how often in a row a prompt's command has failed. An agent
// may name no directory until the command has run, so any then counts.
func (c *conversation) failuresOf(p agent.Prompt) (most int) {
	if len(p.Commands) == 0 {
		return 0
	}
	cwd := paths.Key(p.Cwd)
	for command, n := range c.failures {
		if command.Line == p.Commands[0] && (cwd == command.Cwd || cwd == "" || command.Cwd == "") {
			most = max(most, n)
		}
	}
	return most
}

// stepAskedAgain returns the step of a prompt that the agent raised by itself, after YesMan had let that step go.
func (c *conversation) stepAskedAgain(p *prompt) *step {
	if s := c.steps.byIndex[p.Index]; s != nil && !p.Answerable && !s.closed && !s.unanswered && s.text == p.Text {
		return s
	}
	return nil
}

func (c *conversation) whenFree(job func(*family)) {
	if c.hasTask() {
		c.putOff = append(c.putOff, job)
	} else {
		job(c.family)
	}
}

// startTask runs slow work for a conversation that is free. The function that
// the work returns is then run by the family's owner.
func (c *conversation) startTask(work func(context.Context) func(*family)) {
	f := c.family
	ctx, cancel := context.WithCancel(f.engine.tasks.ctx)
	c.cancelTask = cancel
	f.tasks++
	workspace := f.workspace()
	f.engine.tasks.start(func(context.Context) {
		defer cancel()
		finish := func(*family) {}
		f.engine.contain(workspace, func() { finish = work(ctx) })
		f.post(func(f *family) {
			jobs := c.putOff
			c.cancelTask = nil
			c.putOff = nil
			c.progress.Touch(f.now)
			f.tasks--
			finish(f)
			for _, job := range jobs {
				c.whenFree(job)
			}
		})
	})
}

// absorb takes in an update.
func (c *conversation) absorb(update agent.Update) {
	f := c.family
	before := c.Conversation
	wasSeen := c.seen
	c.Conversation = update.Conversation
	c.seen = true
	wrote := wasSeen && !c.LastMessage.IsZero() && !c.LastMessage.Equal(before.LastMessage)
	if wrote && c == f.top && c.ParentID == "" { // A subagent's messages come from its parent.
		f.personWrote()
	}
	switch {
	case c == f.top && !wasSeen:
		f.pickUpRun()
	case c.atWork():
		f.goOn()
	}
	c.syncPrompts(update.Lapsed)
	for _, step := range update.Finished {
		c.countStep(step)
	}
	for index, code := range update.LateExits {
		c.steps.lateExit(index, code)
	}
	c.steps.watchUnderway()
	c.progress.Note(f.now, before, update)
}

// countStep adds a finished step to the run, and to the streaks of failures.
func (c *conversation) countStep(step agent.Step) {
	f := c.family
	if step.FromPerson && c == f.top && c.ParentID == "" {
		f.sawMessage(step)
		return
	}
	if step.Edited != "" {
		f.clearFailures() // A subagent's edit may mend what fails for its parent.
	}
	if step.Command.Line != "" {
		key := agent.Command{Line: step.Command.Line, Cwd: paths.Key(paths.FromURI(step.Command.Cwd))}
		c.failures[key]++
		if !step.Failed {
			delete(c.failures, key)
		}
	}
	// The end of a dev server is no news of a run that has been summed up.
	if !c.progress.WasUnderway(step.Index) || f.run == nil || !f.run.HasEnded() {
		if !step.Earlier && run.IsWork(step) {
			f.currentRun() // It may have come and gone between two polls.
		}
		if f.run != nil && f.run.IsLive() {
			f.run.NoteStep(step)
		}
	}
	c.steps.finish(step)
}

// workspaces returns the workspaces whose pause covers a conversation, its own first.
func (c *conversation) workspaces() []string {
	if c.membership.hasFolder {
		return c.membership.folders
	}
	return append([]string{c.family.lastFolder}, c.membership.folders...)
}

func (c *conversation) isPaused() bool { return c.family.engine.switches.paused(c.workspaces()...) }

// follow leaves a paused conversation unread. One with no folder is read all the
// same, since only its next prompt tells which workspace it is in.
func (c *conversation) follow() {
	f := c.family
	on := f.settings != nil && !c.isPaused()
	if on && !c.on && !c.switched.IsZero() {
		c.resumed = f.now.Awake
	}
	if on != c.on {
		c.on = on
		c.switched = f.now.Awake
	}
	followed := c.seen && (on || f.settings != nil && !c.membership.hasFolder)
	if followed != c.followed {
		c.followed = followed
		f.source.Follow(c.ID, followed)
	}
	// A command's end cannot be seen now, and the person's own work must not count as its changes.
	if len(c.steps.byIndex) > 0 && (!c.Listed || !c.followed && f.isDue(c.switched.Add(lastEffectsTime))) {
		c.steps.endAll(everyStep)
	}
	if c.followed && c.wantsEnding {
		c.wantsEnding = false
		f.source.ReadEnding(c.ID)
	}
}

func (c *conversation) event(outcome history.Outcome, by string) api.Event {
	f := c.family
	event := api.Event{
		Record: history.Record{Workspace: f.workspace(), Conversation: c.ID, Title: cmp.Or(c.Title, f.top.Title), Agent: f.source.Agent, Outcome: outcome, By: by},
		Quiet:  c.isPaused(),
	}
	if f.run != nil {
		event.RunID = f.run.ID()
	}
	return event
}

// waiting returns what waits in a conversation. A plan is no step, but is treated as one.
func (c *conversation) waiting() []agent.Prompt {
	f := c.family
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
func (c *conversation) syncPrompts(lapsed map[string]agent.Lapse) {
	f := c.family
	known := make(map[string]*prompt, len(c.prompts))
	for _, p := range c.prompts {
		known[p.Key] = p
	}
	before := c.prompts
	c.prompts = nil
	for _, shown := range c.waiting() {
		p := known[shown.Key]
		if p == nil {
			p = &prompt{conversation: c, seen: time.Now(), paths: policy.Paths{Workspace: f.workspace()}}
			if showsThatAllAsk(shown) {
				f.engine.settleAdvice(f.source.Agent)
			}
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
			p.leave(lapsed[p.Key])
		}
	}
}

// reviewPrompts takes a conversation's prompts in order.
func (c *conversation) reviewPrompts() {
	f := c.family
	for _, p := range c.prompts {
		p.waitsFor = ""
		if f.settings == nil || !c.followed || f.engine.switches.paused(p.workspaces()...) {
			p.reviewWhileOff()
			continue
		}
		if p.Standing == agent.OutOfReach || !p.answeredAt.IsZero() && !f.isDue(p.answeredAt.Add(stuckAfter)) {
			continue
		}
		situation := p.presentSituation()
		isHeld := p.decision.Hold && p.situation == situation && p.moves == c.moves &&
			p.pause == f.engine.switches.pauseOf(p.paths, c.membership.orphan)
		switch {
		case isHeld && p.pause.Holds() && p.mayPassWhilePaused():
			p.pass()
		case isHeld:
			p.reviewHold()
		case p.mayStart():
			t := p.newTask(situation)
			t.away = situation.Away
			p.start(t, nil)
		}
	}
}

// workspacesAround returns the workspaces whose pause covers a prompt, besides that
// of its paths. A conversation with no folder goes wherever its next command does.
func (c *conversation) workspacesAround() []string {
	f := c.family
	if c.membership.hasFolder || c == f.top || f.lastFolder == "" {
		return c.membership.folders
	}
	return c.workspaces()
}

// turnLimit returns the lowest limit that applies to a conversation, or 0.
func (c *conversation) turnLimit(settings *config.Settings) (lowest int) {
	for _, workspace := range c.workspaces() {
		if limit := settings.For(workspace).Guard.TurnLimit; limit > 0 && (lowest == 0 || limit < lowest) {
			lowest = limit
		}
	}
	return lowest
}

func (c *conversation) asker() policy.Asker {
	f := c.family
	return policy.Asker{
		Agent: f.source.Agent, Process: cmp.Or(c.Process, f.top.Process), Temp: slices.Concat(c.Temp, f.top.Temp),
		Workspace: f.workspace(), HasFolder: c.membership.hasFolder, Folders: c.membership.folders, Starts: c.membership.starts,
		Home: cmp.Or(c.Home, f.engine.options.Home), HolderOf: f.engine.switches.holderOf,
	}
}

func (c *conversation) listedWorkspaces() []string {
	f := c.family
	f.isDueByWall(c.Changed.Add(listedFor)) // This sets the alarm for when it is no longer current.
	if isCurrent(c.Conversation) || f.run != nil && f.run.IsLive() && f.run.HasNews() {
		return c.workspaces()
	}
	return nil
}

// refusalProblem raises no event, as the prompt's own tells the person.
func (c *conversation) refusalProblem() problem {
	title := c.family.source.Agent.Title()
	server := cmp.Or(c.Server, title)
	return problem{subject: "answers of " + server, blocking: true, silent: true, text: server +
		" does not take YesMan's answers. Answer in " + title + "; if an update changed its interface, look for a newer YesMan."}
}
