package notify

import (
	"slices"
	"strings"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/secret"
)

// subject is what a notification that needs the person is about.
type subject struct {
	kind subjectKind
	id   string
}

type subjectKind string

const (
	aboutPrompt    subjectKind = "prompt"    // by its id
	aboutStall     subjectKind = "stall"     // by its conversation
	aboutDeath     subjectKind = "death"     // by its conversation
	aboutUnguarded subjectKind = "unguarded" // by its record's id
	aboutUnasked   subjectKind = "unasked"   // by its agent
	aboutLoss      subjectKind = "loss"      // by its checkpoint
	aboutProblem   subjectKind = "problem"   // by its text
	aboutQuota     subjectKind = "quota"     // by the names of the limits
)

func subjectOf(event api.Event) subject {
	switch {
	case event.Notice == api.LargeLoss:
		return subject{aboutLoss, event.Checkpoint}
	case event.Notice == api.RunsUnasked:
		return subject{aboutUnasked, string(event.Agent)}
	case event.Kind == history.KindProblem:
		return subject{aboutProblem, secret.Mask(event.Text)}
	case event.Kind == history.KindQuota:
		return subject{aboutQuota, event.Text}
	case event.Outcome == history.Stalled:
		return subject{aboutStall, event.Conversation}
	case event.IsDead():
		return subject{aboutDeath, event.Conversation}
	case event.Outcome == history.Ran:
		return subject{aboutUnguarded, event.ID}
	}
	return subject{aboutPrompt, event.ID}
}

func (s subject) tag() string { return string(s.kind) + " " + s.id }

// isListed reports whether the status shows the subject as unsettled.
func (s subject) isListed(status api.Status) bool {
	switch s.kind {
	case aboutPrompt:
		_, found := status.FindPending(s.id)
		return found
	case aboutStall:
		return runOf(status, s.id).State == api.RunStalled
	case aboutDeath:
		return runOf(status, s.id).State == api.RunDead
	case aboutUnguarded:
		return slices.ContainsFunc(status.Unguarded, func(r history.Record) bool { return r.ID == s.id })
	case aboutUnasked:
		return slices.ContainsFunc(status.Unasked, func(card api.UnaskedCard) bool { return string(card.Agent) == s.id })
	case aboutLoss:
		return lossOf(status, s.id).ID != ""
	case aboutProblem:
		return slices.Contains(status.Problems, s.id)
	case aboutQuota:
		return slices.ContainsFunc(status.Quota, func(q agent.Quota) bool { return q.UsedUp() && strings.Contains(s.id, q.Name) })
	}
	return false
}

// lossOf is the zero Loss if the status lists none for the checkpoint.
func lossOf(status api.Status, checkpoint string) api.Loss {
	i := slices.IndexFunc(status.Losses, func(loss api.Loss) bool { return loss.Checkpoint == checkpoint })
	if i < 0 {
		return api.Loss{}
	}
	return status.Losses[i]
}

// runOf is the zero Run if the status lists none for the conversation.
func runOf(status api.Status, conversation string) api.Run {
	i := slices.IndexFunc(status.Runs, func(run api.Run) bool { return run.ID == conversation })
	if i < 0 {
		return api.Run{}
	}
	return status.Runs[i]
}
