package watcher

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/policy"
)

// maxUnguarded bounds the list in the status. The history has them all.
const maxUnguarded = 20

// noteUnanswered takes on a command or an edit that YesMan has not answered. The store
// hears of it, and a command that nobody was asked about is recorded. It returns nil
// for any other step, and during a pause.
func (all *steps) noteUnanswered(seen agent.Step, finished bool) *step {
	c := all.conversation
	f := c.family
	prompt, mayWrite := promptFor(c, seen)
	if !mayWrite || f.settings == nil || c.isPaused() {
		return nil
	}
	// The time tells it from a step that had this index before a revert.
	id := idOf(fmt.Sprint(c.ID, seen.Index, prompt.Text, cmp.Or(seen.Started, f.top.LastMessage).UnixNano()))
	s := &step{id: id, text: prompt.Text, unanswered: true, closed: finished, recorded: seen.Unasked && prompt.Kind == agent.KindCommand}
	if recordID, found := f.past.RecordOf(seen); found && !seen.Unasked && !finished {
		s.id = recordID
		s.recorded = true
	}
	all.byIndex[seen.Index] = s

	r := f.run
	if r == nil || seen.Unasked && !f.past.HasRecorded(id) {
		r = f.currentRun()
	}
	t := task{id: id, prompt: prompt, asker: c.asker(), settings: f.settings, run: f.storeRun(r)}
	event, isNews := all.unaskedEvent(s, seen)
	// What a step did during a pause cannot be told from the person's own work.
	inDoubt := finished && !c.resumed.IsZero() && f.now.Awake.Sub(c.resumed) < lastEffectsTime
	e := f.engine
	f.inOrder(func(ctx context.Context) func(*family) {
		decision := e.policy.JudgeRun(ctx, t.prompt, policy.Resolve(ctx, t.prompt, t.asker), t.settings)
		s.report = t.report(decision)
		event.Checkpoint = e.reportSeen(s.report, seen, finished, inDoubt)
		if !isNews {
			return nil
		}
		return func(f *family) { f.tellOfUnasked(event, decision) }
	})
	return s
}

// promptFor returns the prompt that a step would have raised, and whether it is a command or an edit.
func promptFor(c *conversation, seen agent.Step) (agent.Prompt, bool) {
	prompt := agent.Prompt{Conversation: c.ID, Answerable: true}
	if line := seen.Command.Line; line != "" {
		prompt.Kind = agent.KindCommand
		prompt.Text = line
		prompt.Commands = []string{line}
		prompt.Cwd = seen.Command.Cwd
		prompt.Shell = seen.Command.Shell
		return prompt, true
	}
	prompt.Kind = agent.KindFileEdit
	prompt.Paths = seen.Edits
	if len(seen.Edits) == 0 && seen.Edited != "" {
		prompt.Paths = []string{seen.Edited}
	}
	prompt.Text = strings.Join(prompt.Paths, ", ")
	if len(prompt.Paths) > 0 && !c.membership.hasFolder {
		prompt.Cwd = prompt.Paths[0] + "/.." // The edit then belongs to the workspace around its file.
	}
	return prompt, len(prompt.Paths) > 0
}

// reportSeen tells the store of a step at its first sight, and returns the id of its checkpoint.
func (e *Engine) reportSeen(r *report, seen agent.Step, finished, inDoubt bool) string {
	if r == nil {
		return ""
	}
	r.step.Started = seen.Started
	r.step.Background = seen.Background || inDoubt
	if finished {
		return e.options.Checkpoints.StepEnds(r.run, r.step, true)
	}
	return e.options.Checkpoints.StepRuns(r.run, r.step)
}

// unaskedEvent counts a command that ran unasked. It reports false for any other step, and for one that the history has.
func (all *steps) unaskedEvent(s *step, seen agent.Step) (api.Event, bool) {
	c := all.conversation
	f := c.family
	if !s.recorded || !seen.Unasked || f.past.HasRecorded(s.id) {
		return api.Event{}, false
	}
	f.run.NoteCommand(s.text)
	event := c.event(history.Ran, string(f.source.Agent))
	event.ID = s.id
	event.Kind = history.KindCommand
	event.Text = s.text
	event.Cwd = seen.Command.Cwd
	if s.closed {
		event.ExitCode = seen.ExitCode
	}
	advice := f.source.UnaskedAdvice
	f.engine.workspace(event.Workspace).count(func(c *counts) {
		c.unasked++
		c.unaskedAdvice = cmp.Or(advice, c.unaskedAdvice)
	})
	return event, true
}
