package track

import (
	"crypto/sha256"
	"fmt"
	"time"

	"yesman/internal/agent"
	"yesman/lsclient"
)

// goOnTime is how long Antigravity may take to start the run that it has announced.
const goOnTime = 15 * time.Second

// The roles that a step can play in an ending.
const (
	lastStep    = iota
	lastMessage // from the person or from YesMan
	lastRequest // the person's, with a text
	lastModel   // a message that names a model
	lastWords
	lastError
	lastPlan
	lastEdit
	roles
)

// recentSteps has the latest step in each role, or nil.
type recentSteps [roles]*lsclient.Step

func (r *recentSteps) note(step lsclient.Step) {
	for role, plays := range [roles]bool{
		lastStep:    !step.Incidental,
		lastMessage: step.Input != nil,
		lastRequest: step.Input != nil && step.FromPerson && step.Input.Text != "",
		lastModel:   step.Input != nil && step.Input.NamesModel(),
		lastWords:   step.Said != "",
		lastError:   step.Error != nil,
		lastPlan:    step.Plan != nil,
		lastEdit:    step.Edited != "",
	} {
		if plays && (r[role] == nil || r[role].Index <= step.Index) {
			r[role] = &step
		}
	}
}

func (r *recentSteps) drop(isGone func(*lsclient.Step) bool) {
	for role, step := range r {
		if step != nil && isGone(step) {
			r[role] = nil
		}
	}
}

// since returns the step in one role if it comes after those in the others.
func (r *recentSteps) since(role int, others ...int) *lsclient.Step {
	for _, other := range others {
		if r[role] == nil || r[other] != nil && r[other].Index > r[role].Index {
			return nil
		}
	}
	return r[role]
}

// position names the point at which the conversation stands.
func (r *recentSteps) position(id string) string {
	var index, created int64
	if last := r[lastStep]; last != nil {
		index = int64(last.Index)
		created = last.Created.UnixMicro()
	}
	digest := sha256.Sum256(fmt.Appendf(nil, "%q %d %d", id, index, created))
	return fmt.Sprintf("%x", digest[:12])
}

// isAboutToGoOn reports whether an idle copy has announced its next run.
func (t *Tracker) isAboutToGoOn(c *conversation, k *serverCopy) bool {
	return k.summary.Reason == lsclient.EndedToGoOn && !c.stopped && !t.hasCome(c, k.idleAt.Add(goOnTime))
}

// endingOf returns why a conversation is idle, or nil if it is not or that is not yet known.
func (t *Tracker) endingOf(c *conversation) *agent.Ending {
	lead, recent := c.lead(), &c.steps.recent
	var ending agent.Ending
	switch {
	case lead != nil && (lead.summary.Running || t.isAboutToGoOn(c, lead)):
		return nil
	case c.lostAt >= 0 && !c.stopped:
		ending = agent.Ending{Outcome: agent.Lost, Error: "Antigravity's server ended, or stopped running the conversation."}
	case lead == nil && c.shown.Ending != nil && !c.stopped:
		return c.shown.Ending
	case lead == nil && (c.stopped || c.steps.isRead()):
		ending = recent.ending(lsclient.NoReason, c.stopped)
	case lead == nil, lead.unread:
		return nil
	default:
		ending = recent.ending(lead.summary.Reason, c.stopped)
	}
	if words := recent.since(lastWords, lastMessage); words != nil {
		ending.Said = words.Said
	}
	ending.Key = fmt.Sprintf("%s-%d", recent.position(c.id), ending.Outcome)
	return &ending
}

func (r *recentSteps) ending(reason lsclient.Reason, stopped bool) agent.Ending {
	if last := r[lastStep]; reason == lsclient.NoReason && last != nil {
		switch {
		case last.Abandoned:
			reason = lsclient.EndedByStop
		case last.Error != nil:
			reason = lsclient.EndedByError
		}
	}
	switch failure, plan := r.since(lastError, lastMessage), r.since(lastPlan, lastMessage, lastEdit); {
	case stopped, reason == lsclient.EndedByStop:
		return agent.Ending{Outcome: agent.Stopped}
	case reason == lsclient.EndedByLimit:
		return agent.Ending{Outcome: agent.Failed, Cause: agent.Limit, Error: "The run reached Antigravity's limit on its length."}
	case reason == lsclient.EndedByError && failure != nil:
		return agent.Ending{Outcome: agent.Failed, Cause: failure.Error.Cause, Error: failure.Error.Text, Resets: failure.Error.Resets}
	case reason == lsclient.EndedByError:
		return agent.Ending{Outcome: agent.Failed, Error: "The run ended on an error that Antigravity did not describe."}
	case plan != nil:
		return agent.Ending{Outcome: agent.PlanWaits, Plan: plan.Plan.Title}
	}
	return agent.Ending{Outcome: agent.Done}
}
