package gitdir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

func (s stash) key() string { return s.commit + " " + s.message }

func (s stash) label() string { return fmt.Sprintf("stash “%s”", s.message) }

func stashSet(r *Repository) map[string]string {
	set := map[string]string{}
	for _, s := range r.stashes {
		set[s.key()] = s.commit
	}
	return set
}

func (p *planner) judgeStashes() {
	now := stashSet(p.now)
	p.wanted = slices.Clone(p.now.stashes)
	for _, s := range p.now.stashes {
		switch t := p.stashes[s.key()]; {
		case !t.isDue(s.commit):
		case p.refusal != "":
			p.leave(s.label(), Left{Reason: p.refusal})
		case t.conflict(s.commit) != "" && !p.Force:
			p.leave(s.label(), Left{t.conflict(s.commit), true})
		default:
			p.unwanted = append(p.unwanted, s)
			p.Items = append(p.Items, Item{Goes, s.label()})
		}
	}
	for _, step := range slices.Backward(p.steps) {
		at := 0 // A stash comes back directly after the one that it followed.
		for _, s := range step.from.stashes {
			if found := slices.Index(p.wanted, s); found >= 0 {
				at = found + 1
				continue
			}
			if now[s.key()] != "" || !p.stashes[s.key()].isDue("") {
				continue
			}
			now[s.key()] = s.commit
			if p.refusal != "" {
				p.Left = append(p.Left, Left{Reason: s.label() + " cannot come back: " + p.refusal})
				continue
			}
			p.wanted = slices.Insert(p.wanted, at, s)
			p.Items = append(p.Items, Item{ComesBack, s.label()})
			at++
		}
	}
}

// KeepStashes is for an undo that leaves files alone: a stash that the steps made may hold the work that those files had.
func (p *Plan) KeepStashes() {
	for _, s := range p.unwanted {
		p.Items = slices.DeleteFunc(p.Items, func(item Item) bool { return item == Item{Goes, s.label()} })
		p.note(s.label() + " stays, since not all files go back.")
	}
	p.unwanted = nil
}

// SetStashes is the last part of an undo. Git can only add at the top, so the later stashes are
// added again above one that comes back. Nothing is dropped before that is done.
func (p *Plan) SetStashes(ctx context.Context) error {
	list := slices.Clone(p.now.stashes)
	if slices.Equal(list, p.wanted) && len(p.unwanted) == 0 {
		return nil
	}
	if !p.hasStashes(ctx, list) {
		return errors.New("the stashes have changed meanwhile")
	}
	same := 0
	for same < len(list) && list[same] == p.wanted[same] {
		same++
	}
	replaced := len(list)
	for _, s := range p.wanted[same:] {
		if _, err := p.git.run(ctx, "", "", "update-ref", "--create-reflog", "-m", cmp.Or(s.message, reflogMessage), "--", stashRef, s.commit); err != nil {
			return err
		}
		list = append(list, s)
	}
	for i, s := range slices.Backward(slices.Clone(list)) {
		if (i < same || i >= replaced) && !slices.Contains(p.unwanted, s) {
			continue
		}
		args := []string{"reflog", "delete", "--updateref", "--rewrite", fmt.Sprintf("%s@{%d}", stashRef, len(list)-1-i)}
		if len(list) == 1 {
			args = []string{"update-ref", "-d", stashRef, s.commit}
		}
		if _, err := p.git.run(ctx, "", "", args...); err != nil {
			return err
		}
		list = slices.Delete(list, i, i+1)
	}
	return nil
}

// hasStashes looks a last time, since git drops a stash by its number.
func (p *Plan) hasStashes(ctx context.Context, list []stash) bool {
	output, _ := p.git.run(ctx, "", "", "rev-list", "--walk-reflogs", stashRef, "--") // It fails if there is no stash.
	commits := strings.Fields(output)
	slices.Reverse(commits)
	return slices.EqualFunc(commits, list, func(commit string, s stash) bool { return commit == s.commit })
}
