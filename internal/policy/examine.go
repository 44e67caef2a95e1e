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

// strictest judges the prompt at each site. The first hold counts, and the effects add up.
func (p *Policy) strictest(ctx context.Context, prompt agent.Prompt, target Target, s Situation) Decision {
	d := Decision{Workspace: target.sites[0].workspace}
	if prompt.Kind == agent.KindPlan || prompt.Kind == agent.KindQuestion {
		return d
	}
	onlyThere := true
	for _, at := range target.sites {
		settings := s.Settings.For(at.workspace)
		report := p.examineAt(ctx, prompt, target, at, settings)
		report.Verdict = cmp.Or(report.Verdict, checkLimits(prompt, s, settings.Guard))
		if report.Hold && !d.Hold {
			d.Workspace = at.workspace
		}
		onlyThere = onlyThere && (!report.Hold || at.workspace == d.Workspace)
		d.Report = d.With(report)
		d.mustSave = d.mustSave || prompt.Kind == agent.KindCommand && !report.Allowed &&
			settings.Guard.Enabled && settings.Undo.Enabled && settings.Guard.Policy.Applies(guard.Unsaved)
	}
	d.Allowable = onlyThere && prompt.Kind == agent.KindCommand && len(prompt.Commands) == 1 && d.Workspace != "" &&
		(!d.Hold || d.Rule != guard.Self && slices.Contains(guard.Rules(), d.Rule))
	return d
}

// examineAt looks for the repository's worktrees again before it holds, as one may just have been made.
func (p *Policy) examineAt(ctx context.Context, prompt agent.Prompt, target Target, at site, settings config.Workspace) guard.Report {
	query := PlaceQuery{Folders: target.Folders, AlsoInside: settings.Guard.AlsoInside, Cwd: at.cwd, Home: target.Home}
	recent := p.places.Recent(query)
	report := p.examine(ctx, prompt, target, recent, settings)
	if report.Hold {
		if current := p.places.Current(query); len(current.Roots) != len(recent.Roots) {
			return p.examine(ctx, prompt, target, current, settings)
		}
	}
	return report
}

var triggers = map[agent.Trigger]guard.Trigger{
	agent.ByAskRule: guard.TriggerAskRule, agent.ByHook: guard.TriggerHook,
	agent.BySecureMode: guard.TriggerSecureMode, agent.ByIsolation: guard.TriggerIsolation,
}

// examine puts any prompt on a command's step to the guard, since any accept may
// let the command run. A prompt with no command is still checked for why Antigravity asked.
func (p *Policy) examine(ctx context.Context, prompt agent.Prompt, target Target, where guard.Place, settings config.Workspace) guard.Report {
	total := guard.Report{Verdict: checkClass(prompt, target.files, settings.Accept, where)}
	if prompt.Kind == agent.KindFileEdit {
		total.Writes = true
		total.Destroys = slices.DeleteFunc(slices.Clone(target.files), func(path string) bool { return guard.CheckEdit(path, where).Hold })
	}
	lines := prompt.Commands
	if len(lines) == 0 {
		lines = []string{""}
	}
	for _, line := range lines {
		report := guard.Examine(ctx, guard.Request{
			Command: line, Shell: target.shell, Place: where, Disk: p.disk,
			Trigger: triggers[prompt.Trigger], LeavesSandbox: prompt.LeavesSandbox,
		}, settings.Guard.Policy)
		if !settings.Guard.Enabled {
			report.Verdict, report.Allowed = guard.Verdict{}, false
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
