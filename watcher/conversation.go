package watcher

import (
	"context"
	"time"

	"yesman/internal/agent"
	"yesman/internal/platform/paths"
	"yesman/internal/run"
)

// conversation is the source's latest view of one, and what has been done about it.
type conversation struct {
	agent.Conversation
	seen       bool // the view is a real one
	membership membership
	moves      int // counts the changes of its membership

	followed    bool
	wantsEnding bool      // it is to be read though it is idle
	on          bool      // there are settings, and it is not paused
	switched    time.Time // when that last changed, by the engine's clock
	resumed     time.Time // when it last came on after a pause

	prompts  []*prompt
	steps    map[int]*step         // by index
	failures map[agent.Command]int // in a row
	progress run.Progress

	// While a task acts for the conversation, news of it is put off. So the task's
	// outcome is always recorded before what came of it.
	cancelTask context.CancelFunc
	putOff     []func(*family)
}

func newConversation(id string) *conversation {
	return &conversation{
		Conversation: agent.Conversation{ID: id}, moves: 1, steps: map[int]*step{}, failures: map[agent.Command]int{},
	}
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
	if s := c.steps[p.Index]; s != nil && !p.Answerable && !s.closed && !s.unanswered && s.text == p.Text {
		return s
	}
	return nil
}

func (f *family) whenFree(c *conversation, job func(*family)) {
	if c.hasTask() {
		c.putOff = append(c.putOff, job)
	} else {
		job(f)
	}
}

// startTask runs slow work for a conversation that is free. The function that
// the work returns is then run by the family's owner.
func (f *family) startTask(c *conversation, work func(context.Context) func(*family)) {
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
				f.whenFree(c, job)
			}
		})
	})
}

// absorb takes in an update.
func (f *family) absorb(c *conversation, update agent.Update) {
	before, wasSeen := c.Conversation, c.seen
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
	f.syncPrompts(c, update.Lapsed)
	for _, step := range update.Finished {
		f.countStep(c, step)
	}
	for index, code := range update.LateExits {
		f.lateExit(c, index, code)
	}
	f.watchUnderway(c)
	c.progress.Note(f.now, before, update)
}

// countStep adds a finished step to the run, and to the streaks of failures.
func (f *family) countStep(c *conversation, step agent.Step) {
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
	f.stepFinished(c, step)
}

func (f *family) sawMessage(step agent.Step) {
	f.clearFailures()
	if step.Earlier && f.run != nil {
		f.run.ForgetSteps() // Those so far belong to an earlier run.
	}
}

func (f *family) clearFailures() {
	for _, c := range f.members {
		clear(c.failures)
	}
}

// personDecided starts the loop and turn counts over.
func (f *family) personDecided() {
	f.counts.Turns = 0
	f.clearFailures()
}
