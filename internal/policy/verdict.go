package policy

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"yesman/internal/agent"
	"yesman/internal/config"
	"yesman/internal/guard"
)

// The reasons, beyond the guard's rules, for which a prompt waits for the person.
const (
	RuleRepeat        guard.Rule = "repeat"
	RuleTurnLimit     guard.Rule = "turn-limit"
	RuleNotACommand   guard.Rule = "not-a-command"
	RuleIDEOnly       guard.Rule = "ide-only"
	RuleEmptyCommand  guard.Rule = "empty-command"
	RulePaused        guard.Rule = "paused"
	RuleUnknownParent guard.Rule = "unknown-parent"
	RuleRefused       guard.Rule = "refused"
	RulePlan          guard.Rule = "plan"
	RuleStopped       guard.Rule = "stopped"
	// RuleTimedOut holds nothing. It marks the record of a prompt that the agent gave up on.
	RuleTimedOut guard.Rule = "timed-out"
)

// IsAboutTheCommand tells a hold for what a command would do from one for the circumstances.
func IsAboutTheCommand(rule guard.Rule) bool {
	return !slices.Contains([]guard.Rule{RuleEmptyCommand, RulePaused, RuleUnknownParent, RuleRefused, RuleStopped}, rule)
}

// Situation is what a verdict depends on besides the prompt and its paths. It
// is comparable, so that a held prompt is judged again only when it changes.
type Situation struct {
	Settings  *config.Settings
	NotSaved  bool // no checkpoint is made before it runs
	Stopped   bool // the person tried to stop its run, in vain
	Away      bool
	Failures  int    // of this command, in a row
	TurnLimit int    // the limit, if it has been reached
	Refusal   string // why answering has been given up
}

// Decision is a verdict, and what the prompt would do to files.
type Decision struct {
	guard.Report
	// Paths are those that were judged, with all that the guard has seen.
	Paths Paths
	// Pass is set if a prompt that is not held is left to the agent's own mode, rather than accepted.
	Pass bool
	// Workspace is the one whose settings gave the verdict.
	Workspace string
	// Allowable is set if listing the command under allow_exact there would let it pass.
	Allowable bool

	mustSave bool // what it destroys has to be in a checkpoint
}

// Judge decides on a prompt. Whatever goes wrong, the prompt is held.
func (p *Policy) Judge(ctx context.Context, prompt agent.Prompt, resolved Paths, s Situation) Decision {
	var decision Decision
	err := resolved.err
	if err == nil {
		decision, err = bounded(ctx, func(ctx context.Context) Decision { return p.strictest(ctx, prompt, resolved, s) })
	}
	if err != nil {
		decision = Unjudged(resolved, err)
	}
	decision.Paths = resolved.with(decision.Report)
	if verdict := checkCircumstances(prompt, resolved, s); verdict.Hold {
		decision.Verdict = verdict
		decision.Allowable = false
	}
	if !decision.Hold && s.Refusal != "" {
		decision.Verdict = hold(RuleRefused, "It could not be accepted: "+s.Refusal+".")
	}
	return decision
}

// Unjudged holds a prompt on which YesMan has failed.
func Unjudged(resolved Paths, err error) Decision {
	verdict := hold(guard.Unreadable, "It could not be judged: "+err.Error()+".")
	return Decision{Report: guard.Report{Verdict: verdict, Writes: true}, Paths: resolved, Workspace: resolved.Workspace}
}

// JudgeRun says what the verdict on a command that has already run would have
// been. The disk alone will not do, as what the command took is no longer there.
func (p *Policy) JudgeRun(ctx context.Context, prompt agent.Prompt, resolved Paths, settings *config.Settings) Decision {
	situation := Situation{Settings: settings}
	decision := p.Judge(ctx, prompt, resolved, situation)
	if !decision.Hold && decision.Writes {
		byText := Policy{finder: p.finder}
		decision.Verdict = byText.Judge(ctx, prompt, resolved, situation).Verdict
	}
	return decision
}

// Pause is how the pauses bear on a prompt whose own workspace is on. The zero Pause holds nothing.
type Pause struct {
	Path   string // a paused one, in which the prompt would act
	Unsure bool   // it is a subagent of an unknown parent, and something is paused
}

// Holds reports whether the prompt must wait for a resume.
func (p Pause) Holds() bool { return p != Pause{} }

// Under holds a prompt for a pause. That comes before every other reason but a danger, which the person must still see.
func (d Decision) Under(pause Pause) Decision {
	var verdict guard.Verdict
	switch {
	case pause.Path != "":
		verdict = hold(RulePaused, "It would work in "+pause.Path+", which is paused.")
	case pause.Unsure:
		verdict = hold(RuleUnknownParent, "This subagent's parent is unknown, and may be in a paused workspace.")
	default:
		return d
	}
	if d.Rule.Destructive() {
		d.Reason += ". " + verdict.Reason
	} else {
		d.Verdict = verdict
	}
	d.Allowable = false
	return d
}

// Unsaved holds a command that would destroy paths that no checkpoint has. cause says why they have no copy, if that is known.
func (d Decision) Unsaved(atRisk []string, cause string) Decision {
	const maxNamed = 3
	if len(atRisk) == 0 || !d.mustSave {
		return d
	}
	names := strings.Join(atRisk[:min(len(atRisk), maxNamed)], ", ")
	if len(atRisk) > maxNamed {
		names += fmt.Sprintf(" and %d more", len(atRisk)-maxNamed)
	}
	if cause != "" {
		cause = " (" + cause + ")"
	}
	d.Verdict = hold(guard.Unsaved, "It would destroy "+names+", which could not be saved"+cause+", so undo could not bring it back.")
	return d
}

func hold(rule guard.Rule, reason string) guard.Verdict {
	return guard.Verdict{Hold: true, Rule: rule, Reason: reason}
}

// checkCircumstances holds what no setting of the guard or of [accept] can let pass.
func checkCircumstances(prompt agent.Prompt, resolved Paths, s Situation) guard.Verdict {
	away := s.Settings.For(resolved.Workspace).Away
	answerThere := "; answer it in " + cmp.Or(resolved.asker.Agent.Title(), "the agent") + "."
	switch {
	case s.Stopped:
		return hold(RuleStopped, "You asked to stop this run, and it has not stopped.")
	case prompt.Kind == agent.KindPlan && s.Away && away.Plans && s.Refusal == "",
		len(prompt.Questions) > 0 && s.Away && away.Questions:
	case prompt.Kind == agent.KindPlan:
		return hold(RulePlan, "The agent's plan waits for your review.")
	case len(prompt.Questions) > 0:
		return hold(RuleIDEOnly, "The agent has a question.")
	case prompt.Kind == agent.KindQuestion:
		return hold(RuleIDEOnly, "The agent has a question"+answerThere)
	case prompt.Grant:
		return hold(RuleIDEOnly, "The agent asks for a standing permission, which would bypass the guard"+answerThere)
	case prompt.Kind == agent.KindCommand && len(prompt.Commands) == 0:
		return hold(RuleEmptyCommand, "The command is empty or cannot be read"+answerThere)
	case !prompt.Answerable:
		return hold(RuleIDEOnly, "YesMan cannot answer this kind of prompt"+answerThere)
	}
	return guard.Verdict{}
}
