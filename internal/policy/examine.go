package policy

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"yesman/internal/agent"
	"yesman/internal/config"
	"yesman/internal/guard"
)

// examination is one prompt, in one of the directories where it may run.
type examination struct {
	prompt   agent.Prompt
	resolved Paths
	cwd      string
	settings config.Workspace
	// mustSave is set if it is held unless a checkpoint has all that it destroys.
	mustSave bool
}

// strictest judges the prompt for each candidate. The first hold counts, and the effects add up.
func (p *Policy) strictest(ctx context.Context, prompt agent.Prompt, resolved Paths, s Situation) Decision {
	d := Decision{Workspace: resolved.candidates[0].workspace}
	if prompt.Kind == agent.KindPlan || prompt.Kind == agent.KindQuestion {
		return d
	}
	heldInOneWorkspace := true
	for _, at := range resolved.candidates {
		settings := s.Settings.For(at.workspace)
		e := examination{prompt: prompt, resolved: resolved, cwd: at.cwd, settings: settings}
		e.mustSave = prompt.Kind == agent.KindCommand && !s.NotSaved && settings.Undo.Enabled && applies(settings.Guard, guard.Unsaved)
		report := p.examineWithWorktrees(ctx, e)
		report.Verdict = cmp.Or(report.Verdict, checkLimits(prompt, s, settings.Guard))
		if report.Hold && isLeftToTheAgent(prompt, report.Rule, settings.Guard) {
			report.Verdict = guard.Verdict{}
			d.Pass = true
		}
		if report.Hold && !d.Hold {
			d.Workspace = at.workspace
		}
		heldInOneWorkspace = heldInOneWorkspace && (!report.Hold || at.workspace == d.Workspace)
		d.Report = d.With(report)
		d.mustSave = d.mustSave || e.mustSave && !report.Allowed
	}
	d.Allowable = heldInOneWorkspace && prompt.Kind == agent.KindCommand && len(prompt.Commands) == 1 && d.Workspace != "" &&
		(!d.Hold || d.Rule != guard.Self && slices.Contains(guard.Rules(), d.Rule))
	return d
}

func applies(settings config.Guard, rule guard.Rule) bool {
	return settings.Enabled && settings.Policy.Applies(rule)
}

// isLeftToTheAgent reports whether an edit that may not be accepted goes to the
// agent's own mode instead of waiting. Only the rule Self holds such an edit.
func isLeftToTheAgent(prompt agent.Prompt, rule guard.Rule, settings config.Guard) bool {
	return prompt.Passable && prompt.Kind == agent.KindFileEdit && (rule != guard.Self || !applies(settings, guard.Self))
}

// examineWithWorktrees looks for the repository's worktrees again before it holds, as one may just have been made.
func (p *Policy) examineWithWorktrees(ctx context.Context, e examination) guard.Report {
	query := DirsQuery{
		Folders: e.resolved.Folders, AlsoInside: e.settings.Guard.AlsoInside, Cwd: e.cwd, Home: e.resolved.Home, Temp: e.resolved.asker.Temp,
	}
	recent := p.finder.Recent(query)
	report := p.examine(ctx, e, recent)
	if report.Hold && report.Rule != RuleNotACommand {
		if current := p.finder.Current(query); len(current.Inside) != len(recent.Inside) {
			return p.examine(ctx, e, current)
		}
	}
	return report
}

var triggers = map[agent.Trigger]guard.Trigger{
	agent.ByAskRule: guard.TriggerAskRule, agent.ByHook: guard.TriggerHook,
	agent.BySecureMode: guard.TriggerSecureMode, agent.ByIsolation: guard.TriggerIsolation,
}

// examine puts any prompt on a command's step to the guard, since any accept may
// let the command run. A prompt with no command is still checked for why the agent asked.
func (p *Policy) examine(ctx context.Context, e examination, dirs guard.Dirs) guard.Report {
	prompt, asker := e.prompt, e.resolved.asker
	total := guard.Report{Verdict: checkClass(prompt, e.resolved.files, e.settings, dirs)}
	if prompt.Kind == agent.KindFileEdit {
		total.Writes = true
		total.Destroys = slices.DeleteFunc(slices.Clone(e.resolved.files), func(path string) bool { return guard.CheckEdit(path, dirs).Hold })
	}
	// A store that is slow must leave time for the verdict, which is then a hold that names the work.
	storeCtx, cancel := context.WithTimeout(ctx, timeLimit/2)
	defer cancel()
	ownWork := func(paths []string) bool { return asker.OwnWork != nil && asker.OwnWork(storeCtx, e.resolved, paths) }
	lines := prompt.Commands
	if len(lines) == 0 {
		lines = []string{""}
	}
	for _, line := range lines {
		report := guard.Examine(ctx, guard.Request{
			Command: line, Shell: e.resolved.shell, Dirs: dirs, Disk: p.disk,
			Trigger: triggers[prompt.Trigger], LeavesSandbox: prompt.LeavesSandbox,
			Agent: string(asker.Agent), AgentPID: asker.Process, UnseenInput: prompt.UnseenInput,
			Checkpointed: e.mustSave, OwnWork: ownWork,
		}, e.settings.Guard.Policy)
		if !e.settings.Guard.Enabled {
			report.Verdict = guard.Verdict{}
			report.Allowed = false
		}
		report.Writes = report.Writes && line != ""
		total = total.With(report)
	}
	return total
}

func checkLimits(prompt agent.Prompt, s Situation, settings config.Guard) guard.Verdict {
	switch {
	case !settings.Enabled:
	case prompt.Kind == agent.KindCommand && settings.RepeatLimit > 0 && s.Failures >= settings.RepeatLimit:
		return hold(RuleRepeat, fmt.Sprintf("It has failed %d times in a row with no file edited in between.", s.Failures))
	case s.TurnLimit > 0:
		return hold(RuleTurnLimit, fmt.Sprintf("The limit of %d accepts since your last message is reached.", s.TurnLimit))
	}
	return guard.Verdict{}
}
