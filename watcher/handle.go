package watcher

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"yesman/internal/agent"
	"yesman/internal/checkpoint"
	"yesman/internal/config"
	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/internal/secret"
)

var errUndoing = errors.New("an undo is under way in its workspace, so nothing was sent; try again when it is done")

// task is one try at a prompt. It is a copy, so it needs none of the family's state.
type task struct {
	id         string // the prompt's
	prompt     agent.Prompt
	source     *source
	asker      policy.Asker
	workspaces []string // those whose pause covers it, besides that of its paths
	orphan     bool     // it is a subagent's whose parent is unknown
	situation  policy.Situation
	settings   *config.Settings // in force; a hold is judged by older ones while the file is gone
	run        checkpoint.Run
	reported   <-chan struct{} // closed once the store has heard of the steps before it

	// answer is set if it has been decided already: by the person, or because nobody came.
	answer *agent.Answer
	by     string
	record history.Record // as far as it is known before the answer
	away   bool           // it may be sent only while Away is on
}

// outcome is what came of a task.
type outcome struct {
	paths    policy.Paths
	pause    policy.Pause
	decision policy.Decision
	report   *report // set if the store was told that the step begins
	cover    checkpoint.Cover
	answer   *agent.Answer // nil if the prompt is held
	err      error         // why the answer was not taken
}

// handle is a prompt's whole way. It runs in a task, so that a slow disk or
// server delays only this conversation, and never a pause.
func (e *Engine) handle(ctx context.Context, t task, o *outcome) {
	// The switch.
	t.asker.OwnWork = e.ownWork(t)
	o.paths = policy.Resolve(ctx, t.prompt, t.asker)
	if e.switches.paused(t.conditions(o.paths).workspaces...) {
		o.err = errPaused
		return
	}

	// The policy. Only the guard can tell every path in which a command acts.
	o.decision = e.policy.Judge(ctx, t.prompt, o.paths, t.situation)
	o.paths = o.decision.Paths
	o.pause = e.switches.pauseOf(o.paths, t.orphan)
	o.decision = o.decision.Under(o.pause)
	o.answer = t.answer
	o.err = ctx.Err()
	if o.err != nil || o.decision.Hold && t.answer == nil {
		return
	}

	// The checkpoint.
	switch {
	case o.pause.Path != "":
		o.err = errPaused
	case e.isUndoing(o.paths):
		o.err = errUndoing
	case t.answer == nil || t.answer.Accept:
		o.report = t.report(o.decision)
	}
	if o.report != nil {
		o.cover = e.save(ctx, t, o.report)
		o.err = ctx.Err()
	}
	if o.err != nil {
		return
	}
	if t.answer == nil {
		o.decision = o.decision.Unsaved(o.cover.AtRisk, cmp.Or(o.cover.Cause, o.cover.Unavailable))
		if o.decision.Hold {
			return
		}
		o.answer = new(answerFor(t.prompt, o.decision))
	}

	// The answer. Time has passed, so the gate checks the switches again, and the
	// source that the same prompt still waits. [prompt.record] raises the event afterwards.
	o.err = e.send(ctx, t.conditions(o.paths), t.intent(o), func(ctx context.Context, gate agent.Gate) error {
		if t.prompt.Kind == agent.KindPlan {
			return t.source.Send(ctx, agent.Message{Conversation: t.prompt.Conversation, Ending: t.prompt.Key, Text: o.answer.Reason}, gate)
		}
		return t.source.Answer(ctx, t.prompt, *o.answer, gate)
	})
}

// handleSafely holds a prompt on which handle panics.
func (e *Engine) handleSafely(ctx context.Context, t task) outcome {
	o := outcome{paths: policy.Paths{Workspace: t.asker.Workspace}}
	failure := e.try(t.asker.Workspace, func() { e.handle(ctx, t, &o) })
	switch {
	case failure == nil:
	case o.answer != nil:
		o.err = failure
	default:
		o.pause = e.switches.pauseOf(o.paths, t.orphan)
		o.decision = policy.Unjudged(o.paths, failure).Under(o.pause)
	}
	return o
}

// answerFor is what YesMan answers to a prompt that is not held.
func answerFor(prompt agent.Prompt, decision policy.Decision) agent.Answer {
	if decision.Pass {
		return agent.Answer{Pass: true}
	}
	return acceptance(prompt)
}

// conditions are what the gate checks. The person's own answer is kept back only by a pause of its workspaces or paths.
func (t task) conditions(paths policy.Paths) conditions {
	c := conditions{workspaces: slices.Concat([]string{paths.Workspace}, t.workspaces), paths: paths, away: t.away}
	if t.by != history.ByUser {
		c.orphan = t.orphan
		c.settings = t.settings
	}
	return c
}

// report returns nil if the task's step only reads, or undo is off where it acts.
func (t task) report(decision policy.Decision) *report {
	run, on := savedIn(t.run, decision.Paths, t.settings)
	if !on || !decision.Writes {
		return nil
	}
	step := checkpoint.Step{
		Key: t.id, Kind: checkpoint.KindCommand, Text: secret.Mask(t.prompt.Text),
		Destroys: decision.Destroys, Named: decision.Named, Beyond: decision.Beyond,
	}
	if t.prompt.Conversation != run.Conversation {
		step.Conversation = t.prompt.Conversation
	}
	if t.prompt.Kind == agent.KindFileEdit {
		step.Kind = checkpoint.KindEdit
		step.Edits = decision.Paths.Written
	}
	for _, move := range decision.MovedIn {
		step.MovedIn = append(step.MovedIn, checkpoint.Move{From: move.From, To: move.To})
	}
	return &report{run, step}
}

// intent is the record that an answer will get, or nil for a pass, which gets none.
func (t task) intent(o *outcome) *history.Record {
	record := t.record
	record.Workspace = o.paths.Workspace
	record.By = t.by
	switch {
	case o.answer.Pass:
		return nil
	case t.prompt.Kind == agent.KindPlan:
		record.Outcome = history.Sent
	case o.answer.Accept:
		record.Outcome = history.Accepted
		record.Checkpoint = o.cover.ID
		record.Uncovered = o.cover.Uncovered
	default:
		record.Outcome = history.Rejected
	}
	return &record
}

// send stores an intent, if there is one, and then makes one request.
func (e *Engine) send(ctx context.Context, c conditions, intent *history.Record, request func(context.Context, agent.Gate) error) error {
	withdraw := func() {}
	if intent != nil && e.options.Intend != nil {
		withdraw = e.options.Intend(ctx, *intent)
	}
	err := e.sendThroughGate(ctx, c, request)
	if err != nil && !errors.Is(err, agent.ErrUnconfirmed) {
		withdraw()
	}
	return err
}

// sendThroughGate makes one request behind the gate. The end of ctx keeps it back, but does
// not cut it off once it has passed, as nobody would then know whether it arrived.
func (e *Engine) sendThroughGate(ctx context.Context, c conditions, request func(context.Context, agent.Gate) error) error {
	requestCtx, cancel := context.WithCancel(e.tasks.ctx)
	defer cancel()
	gate := e.switches.gate(c, cancel)
	var leaving atomic.Pointer[func()]
	defer func() { // A source that panics must not keep a pause waiting.
		if sent := leaving.Load(); sent != nil {
			(*sent)()
		}
	}()
	return request(requestCtx, func() (func(), error) {
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case e.isUndoing(c.paths):
			return nil, errUndoing
		}
		sent, err := gate()
		if err == nil {
			leaving.Store(&sent)
		}
		return sent, err
	})
}

// wasKeptBack tells an answer that YesMan itself did not let out from one that failed.
func wasKeptBack(err error) bool {
	return slices.ContainsFunc([]error{errPaused, errOutdated, errUndoing, context.Canceled}, func(cause error) bool {
		return errors.Is(err, cause) && !errors.Is(err, agent.ErrUnconfirmed)
	})
}
