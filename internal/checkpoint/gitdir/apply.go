package gitdir

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const reflogMessage = "yesman undo"

// IsEmpty reports whether the plan changes nothing.
func (p *Plan) IsEmpty() bool { return len(p.Items)+len(p.moves)+len(p.Early)+len(p.Late) == 0 }

// Fingerprint sums up what the plan does.
func (p *Plan) Fingerprint() string {
	return fmt.Sprint(p.moves, p.staging, p.wanted, p.unwanted, p.Left)
}

// SetRefs moves the refs, each only if it still is where the plan saw it, and then sets the index.
// A HEAD moves after the branch that it goes to, and before the one that it leaves, so that an undo can go on after a kill.
func (p *Plan) SetRefs(ctx context.Context) error {
	const inTheWay, ordinary, head, abandoned = 0, 1, 2, 3
	var phases [4][]move
	for _, m := range p.moves {
		phase := ordinary
		switch _, name := splitWorktree(m.ref); {
		case name == "HEAD":
			phase = head
		case m.want == "" && slices.ContainsFunc(p.moves, func(other move) bool { return other.now == "" && nests(m.ref, other.ref) }):
			phase = inTheWay
		case slices.ContainsFunc(p.moves, func(other move) bool { return other.now == symbolicPrefix+m.ref }):
			phase = abandoned
		}
		phases[phase] = append(phases[phase], m)
	}
	for _, moves := range phases {
		if err := p.update(ctx, moves); err != nil {
			return err
		}
	}
	for _, prefix := range slices.Sorted(maps.Keys(p.staging)) {
		if err := p.setEntries(ctx, prefix, p.staging[prefix]); err != nil {
			return err
		}
	}
	return nil
}

// update makes one transaction for each worktree.
func (p *Plan) update(ctx context.Context, moves []move) error {
	inputs := map[string]string{}
	for _, m := range moves {
		prefix, name := splitWorktree(m.ref)
		if target, isSymbolic := strings.CutPrefix(m.want, symbolicPrefix); isSymbolic {
			if _, err := p.git.run(ctx, prefix, "", "symbolic-ref", "-m", reflogMessage, "--", name, target); err != nil {
				return err
			}
			continue
		}
		if m.want != "" && !isHash(m.want) {
			return fmt.Errorf("%s was saved with no valid value", label(name))
		}
		inputs[p.worktreeOf(m.ref, prefix)] += instruction(name, m)
	}
	for _, prefix := range slices.Sorted(maps.Keys(inputs)) {
		if _, err := p.git.run(ctx, prefix, inputs[prefix], "update-ref", "-m", reflogMessage, "--no-deref", "-z", "--stdin"); err != nil {
			return err
		}
	}
	return nil
}

// worktreeOf returns the worktree that has a ref checked out, so that its HEAD's reflog tells of the move.
func (p *Plan) worktreeOf(ref, otherwise string) string {
	for _, prefix := range p.now.worktrees() {
		if p.now.refs[prefix+"HEAD"] == symbolicPrefix+ref {
			return prefix
		}
	}
	return otherwise
}

func instruction(name string, m move) string {
	expected := m.now
	if !isHash(expected) {
		expected = "" // Git then expects nothing.
	}
	switch {
	case m.want == "":
		return "delete " + name + "\x00" + expected + "\x00"
	case m.now == "":
		return "create " + name + "\x00" + m.want + "\x00"
	}
	return "update " + name + "\x00" + m.want + "\x00" + expected + "\x00"
}
