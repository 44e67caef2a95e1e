package rewind

import (
	"cmp"
	"slices"
	"strings"

	"yesman/internal/checkpoint/gitdir"
	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/tree"
)

// lookup keeps its first error for the end, so that a run of lookups reads plainly.
type lookup struct {
	reader *tree.Reader
	err    error
}

func (l *lookup) note(err error) { l.err = cmp.Or(l.err, err) }

func (l *lookup) at(top tree.Meta, path string) tree.Meta {
	meta, err := l.reader.Lookup(top, path)
	l.note(err)
	return meta
}

func (l *lookup) content(file tree.Meta) []byte {
	content, err := l.reader.Content(file)
	l.note(err)
	return content
}

// span is what some steps did to a path, with no other work between them.
type span struct {
	gitdir.Span
	between []tree.Meta
}

// spans returns what is yet to be taken back of a change, oldest first.
func (c Change) spans() []span {
	switch {
	case c.steps != nil:
		return *c.steps
	case c.TakenBack:
		return nil
	}
	return []span{{Span: gitdir.Span{From: c.From, To: c.To, Doubt: c.Doubt}}}
}

// Suspect makes all of a change a conflict, for a reason, unless the path is gone.
func (c *Change) Suspect(why string) {
	c.Doubt = cmp.Or(c.Doubt, why)
	if c.steps == nil {
		return
	}
	for i := range *c.steps {
		(*c.steps)[i].Doubt = cmp.Or((*c.steps)[i].Doubt, why)
	}
}

// Merge sums up the changes of several steps, which are given oldest first. It reuses their memory.
func Merge(reader *tree.Reader, steps [][]Change) ([]Change, error) {
	if len(steps) == 1 {
		return withoutNewSettings(steps[0]), nil
	}
	var merged []Change
	at := map[string]int{}
	for i, changes := range steps {
		merged = slices.Grow(merged, len(changes))
		// Companions come after their main file, so in this order they find it as earlier steps left it.
		for _, next := range slices.Backward(changes) {
			if sum, seen := at[next.Path]; seen {
				merged[sum].join(next)
				continue
			}
			if main, found := at[mainOf(next.Path)]; found && isFile(merged[main].To) && isFile(next.From) {
				absent := Change{Path: next.Path} // The companion did not exist when the database first changed.
				absent.join(next)
				next = absent
			}
			at[next.Path] = len(merged)
			merged = append(merged, next)
		}
		steps[i] = nil
	}
	for i, c := range merged {
		if c.Git == "" || c.steps == nil {
			continue
		}
		description, isGit, err := describe(reader, c.From, c.To)
		if err != nil {
			return nil, err
		}
		merged[i].Git = description
		if !isGit {
			merged[i].Git = ""
		}
	}
	slices.SortFunc(merged, byPath)
	return withoutNewSettings(merged), nil
}

// withoutNewSettings leaves out the changes inside a repository that the steps made, since that stays as it is.
// Only the sum can tell: a repository that one step made may replace one that an earlier step deleted.
func withoutNewSettings(changes []Change) []Change {
	var made []string
	for _, c := range changes {
		if c.Git == madeRepository {
			made = append(made, c.Path+"/")
		}
	}
	return slices.DeleteFunc(changes, func(c Change) bool {
		return slices.ContainsFunc(made, func(folder string) bool { return strings.HasPrefix(c.Path, folder) })
	})
}

// join adds the next step's change. A repository's steps are kept apart, since each of its refs has its own history.
func (c *Change) join(next Change) {
	spans := c.spans()
	c.Git = cmp.Or(c.Git, next.Git)
	switch last := len(spans) - 1; {
	case next.TakenBack:
	case last >= 0 && c.Git == "" && spans[last].To.Same(next.From) && spans[last].Doubt == next.Doubt:
		spans[last].between = append(spans[last].between, next.From)
		spans[last].To = next.To
	default:
		spans = append(spans, next.spans()...)
	}
	c.steps = &spans
	c.To = next.To
	c.Doubt = cmp.Or(c.Doubt, next.Doubt)
	c.TakenBack = len(spans) == 0
}

// Passed reports whether the path had one of these contents after some step.
func (c Change) Passed(contents map[objects.Hash]bool) bool {
	has := func(m tree.Meta) bool { return m.Kind.HasContent() && contents[m.Hash] }
	return slices.ContainsFunc(c.spans(), func(s span) bool { return has(s.To) || slices.ContainsFunc(s.between, has) })
}
