package watcher

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/history"
	"yesman/internal/policy"
	"yesman/internal/secret"
)

// A conversation that shows no change for workingFor no longer keeps the computer awake.
const workingFor = 2 * time.Hour

// view is a family's part of the status. Once shown it is never changed.
type view struct {
	agent     agent.Name
	listed    []string // the workspaces that it keeps listed
	pending   []pending
	run       api.Run // with no ID if there is none
	working   bool
	unguarded []history.Record
}

// pending is hidden while any of its workspaces is paused.
type pending struct {
	api.Pending
	workspaces []string
}

func (v view) isEmpty() bool {
	return len(v.listed)+len(v.pending)+len(v.unguarded) == 0 && v.run.ID == ""
}

func (v view) hasPending(id string) bool {
	return slices.ContainsFunc(v.pending, func(p pending) bool { return p.ID == id })
}

// show puts the family's view on the board, if it has changed.
func (f *family) show() {
	v := view{agent: f.source.Agent, unguarded: f.unguarded}
	for _, c := range f.members {
		v.listed = append(v.listed, f.listedBy(c)...)
		for _, p := range c.prompts {
			if p.isShown() {
				v.pending = append(v.pending, f.describePrompt(c, p))
				v.listed = append(v.listed, p.place.Workspace)
			}
		}
		v.working = v.working || c.on && c.Running && !c.waits() && !f.isDueByWall(c.Changed.Add(workingFor))
	}
	slices.Sort(v.listed)
	slices.SortFunc(v.pending, func(a, b pending) int { return strings.Compare(a.ID, b.ID) })
	v.listed = slices.Compact(v.listed)
	v.run = f.describeRun(v.pending)
	f.engine.setProblems(f.id, f.problems())
	if !reflect.DeepEqual(v, f.shown) {
		f.shown = v
		for _, text := range []*string{&v.run.Title, &v.run.Asked, &v.run.Text, &v.run.Reason, &v.run.LastLine, &v.run.Error} {
			*text = secret.Mask(*text)
		}
		f.engine.board.setView(f, v)
	}
}

func (f *family) listedBy(c *conversation) []string {
	f.isDueByWall(c.Changed.Add(listedFor))
	if isCurrent(c.Conversation) || f.run != nil && f.run.IsLive() && f.run.HasNews() {
		return f.workspacesOf(c)
	}
	return nil
}

func (f *family) describePrompt(c *conversation, p *prompt) pending {
	return pending{workspaces: f.workspacesOfPrompt(c, p), Pending: api.Pending{
		ID: p.id(), Prompt: p.Prompt, Agent: f.source.Agent, RejectsAt: p.hold.rejectsAt, Workspace: p.place.Workspace, Title: cmp.Or(c.Title, f.top.Title),
		Rule: string(p.decision.Rule), Reason: p.decision.Reason, Part: p.decision.Part, Since: p.hold.since,
		Allowable: p.decision.Allowable && p.decision.Hold, AllowIn: p.decision.Workspace,
		Checkpoint: p.cover.ID, Uncovered: p.cover.Uncovered,
	}}
}

// problems lists what keeps the family's prompts from being seen or answered.
func (f *family) problems() (found []problem) {
	for _, c := range f.members {
		if !c.on {
			continue
		}
		if c.Fault != "" {
			found = append(found, problem{subject: "reads in " + f.workspace(), blocking: true, text: fmt.Sprintf(
				"A running conversation in %s cannot be read (%s). If its agent waits, answer in %s.", f.engine.nameOf(f.workspace()), c.Fault, f.source.Agent.Title())})
		}
		if slices.ContainsFunc(c.prompts, func(p *prompt) bool { return p.isShown() && p.hold.rule == policy.RuleRefused }) {
			found = append(found, f.refusalProblem(c))
		}
	}
	return found
}

// refusalProblem raises no event, as the prompt's own tells the person.
func (f *family) refusalProblem(c *conversation) problem {
	title := f.source.Agent.Title()
	server := cmp.Or(c.Server, title)
	return problem{subject: "answers of " + server, blocking: true, silent: true, text: server +
		" does not take YesMan's answers. Answer in " + title + "; if an update changed its interface, look for a newer YesMan."}
}
