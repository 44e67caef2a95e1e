package gitdir

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"yesman/internal/checkpoint/tree"
)

// restoreReflogs puts back the lines that the steps cut from a reflog, before all the lines that it has now.
func (p *planner) restoreReflogs() error {
	cut := map[string]tree.Meta{}
	for _, s := range slices.Backward(p.steps) {
		from, err := p.reader.Lookup(s.From, "logs")
		to, toErr := p.reader.Lookup(s.To, "logs")
		if err := cmp.Or(err, toErr); err != nil {
			return err
		}
		err = p.reader.Compare("", from, to, func(ref string, from, to tree.Meta) (bool, error) {
			if from.Kind == tree.File && to.Size < from.Size && p.after[ref] != "" {
				cut[ref] = from
			}
			return true, nil
		})
		if err != nil {
			return err
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(cut)) {
		if err := p.restoreReflog(ref, cut[ref]); err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) restoreReflog(ref string, old tree.Meta) error {
	path := "logs/" + ref
	now, err := p.reader.Lookup(p.Now, path)
	if err != nil || now.Kind != tree.File && now.Kind != tree.Absent || p.hasLogAbove(ref) {
		return err
	}
	earlier, err := p.reader.Content(old)
	present, nowErr := p.reader.Content(now)
	if err := cmp.Or(err, nowErr); err != nil {
		return err
	}
	known := map[string]bool{}
	for line := range strings.Lines(string(earlier)) {
		known[line] = true
	}
	joined := earlier
	for line := range strings.Lines(string(present)) {
		if !known[line] {
			joined = append(joined, line...)
		}
	}
	if bytes.Equal(joined, present) {
		return nil
	}
	p.Early = append(p.Early, File{Path: path, Now: now, Want: old, Content: joined})
	if p.now.refs[ref] != "" {
		p.Items = append(p.Items, Item{ComesBack, "the older reflog of " + label(ref)})
	}
	return p.provide(&p.Early, path)
}

// hasLogAbove reports whether the log of a ref such as "fix" is where the folder for "fix/login" would be.
func (p *planner) hasLogAbove(ref string) bool {
	for parent, _ := tree.Split(ref); parent != ""; parent, _ = tree.Split(parent) {
		if p.now.refs[parent] != "" {
			return true
		}
	}
	return false
}
