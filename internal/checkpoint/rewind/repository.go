package rewind

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"yesman/internal/checkpoint/gitdir"
	"yesman/internal/checkpoint/tree"
)

func (l *lookup) isRepository(folder tree.Meta) bool {
	isGit, err := gitdir.Is(l.reader, folder)
	l.note(err)
	return isGit
}

func (l *lookup) repository(folder tree.Meta) *gitdir.Repository {
	state, err := gitdir.Read(l.reader, folder)
	l.note(err)
	return state
}

func (l *lookup) sameWork(a, b tree.Meta) bool {
	same, err := l.repository(a).SameWork(l.repository(b))
	l.note(err)
	return same
}

// judgeRepository takes a repository back ref by ref, unless it was deleted and so must come back file by file.
func (p *planner) judgeRepository(ctx context.Context, unit *Unit) {
	c := unit.Changes[0]
	now := p.at(p.folder.Now, c.Path)
	wasDeleted := slices.ContainsFunc(c.spans(), func(s span) bool { return !p.isRepository(s.To) })
	switch {
	case c.Git == madeRepository && c.From.Kind.HasContent() && !now.Same(c.From):
		unit.stop(Lost, "a repository took its place, and undo never deletes one")
	case c.Git == madeRepository:
		unit.stop(Kept, "undo never deletes a repository")
		unit.Tell = now.Kind == tree.Folder
	case now.Kind.HasNoCopy():
		unit.stop(Lost, cannotSaveFirst+now.Kind.Why())
	case !p.isRepository(now), !p.repository(now).SameFormat(p.repository(c.From)):
		p.judgeWhole(unit, now)
	case wasDeleted && (p.sameWork(now, c.To) || p.resumes(c, now)):
		p.judgeWhole(unit, now)
	case !c.TakenBack:
		p.judgeRefs(ctx, unit, now)
	}
}

func (p *planner) judgeRefs(ctx context.Context, unit *Unit, now tree.Meta) {
	c := unit.Changes[0]
	situation := gitdir.Situation{Dir: p.folder.absolute(c.Path), Workspace: p.Workspace, Saved: p.Saved, Now: now, Force: p.Force, Since: p.Since}
	var objects missingObjects
	removesObjects := false
	for i, s := range c.spans() {
		situation.Steps = append(situation.Steps, s.Span)
		var removed missingObjects
		removed.find(p, c.Path, s.To, s.From)
		if i == 0 || len(removed.steps) > 0 {
			objects.find(p, c.Path, now, s.From)
		}
		removesObjects = removesObjects || len(removed.steps) > 0
	}
	situation.Lend = sync.OnceValues(func() (string, error) { return objects.lend(ctx, p.reader, c.Path) })
	defer objects.removeLent()
	plan, err := gitdir.NewPlan(ctx, p.reader, situation, objects.lost)
	if err != nil {
		p.note(err)
		return
	}
	unit.Git = plan
	switch {
	case objects.lost == "" && (removesObjects || !plan.IsEmpty()):
		unit.Steps = objects.steps
	case removesObjects && plan.IsEmpty() && len(plan.Left) == 0: // Some of the objects would be of no use without the rest.
		unit.stop(Lost, objects.lost)
	}
	for _, file := range plan.Early {
		unit.add(Step{tree.Join(c.Path, file.Path), file.Now, file.Want})
		if file.Content != nil {
			unit.setContent(tree.Join(c.Path, file.Path), file.Content)
		}
	}
}

// judgeWhole plans to put back a repository's files, with every object that it had.
func (p *planner) judgeWhole(unit *Unit, now tree.Meta) {
	c := unit.Changes[0]
	var objects missingObjects
	objects.find(p, c.Path, now, c.From)
	state := p.stateSteps(unit, now)
	switch isAsLeft := p.sameWork(now, c.To); {
	case objects.lost != "":
		unit.stop(Lost, objects.lost)
	case p.resumes(c, now):
	case !isAsLeft && p.isRepository(now):
		unit.stop(Lost, "it now keeps its refs in another format, and has other work; 'yesman restore' can write it to another folder")
	case p.Force:
	case !isAsLeft:
		unit.stop(Conflict, "the repository has changed again since")
	case c.Doubt != "" && now.Kind != tree.Absent:
		unit.stop(Conflict, c.Doubt)
	}
	for _, step := range slices.Concat(objects.steps, state) {
		unit.add(step)
	}
}

// stateSteps puts back all in a git folder but objects and settings.
func (p *planner) stateSteps(unit *Unit, now tree.Meta) (steps []Step) {
	c := unit.Changes[0]
	p.note(p.reader.Compare("", now, c.From, func(relative string, now, want tree.Meta) (bool, error) {
		switch role := gitdir.RoleOf(relative); {
		case role != gitdir.State && role != gitdir.Trace:
			return false, nil
		case now.Kind == tree.Folder && want.Kind == tree.Folder:
		case want.Kind.HasNoCopy() || now.Kind.HasNoCopy():
			if role != gitdir.Trace {
				unit.stop(Lost, relative+" is not saved: "+cmp.Or(want.Kind.Why(), now.Kind.Why()))
			}
			return false, nil
		default:
			steps = append(steps, Step{tree.Join(c.Path, relative), now, want})
		}
		return true, nil
	}))
	return steps
}

// resumes reports whether a repository is halfway back: an interrupted undo
// found it as the steps left it, and the files still to go are as they were then.
func (p *planner) resumes(c Change, now tree.Meta) bool {
	return slices.ContainsFunc(p.folder.Interrupted, func(start tree.Meta) bool {
		then := p.at(start, c.Path)
		return (p.Force || c.Doubt == "" || then.Kind == tree.Absent) && p.sameWork(then, c.To) &&
			!slices.ContainsFunc(p.stateSteps(&Unit{Changes: []Change{c}}, now), func(step Step) bool {
				return step.Now.Kind != tree.Absent && !step.Now.Same(p.at(start, step.Path))
			})
	})
}

// mustStay reports whether not even force may remove what a step would.
func (p *planner) mustStay(step Step) bool {
	return p.isRepository(step.Now) || step.Now.Kind.HasNoCopy()
}
