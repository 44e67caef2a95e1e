package gitdir

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"yesman/internal/checkpoint/tree"
	"yesman/internal/ui/text"
)

// indexSpans returns how the steps changed a worktree's index. Steps that follow one another are joined, since reading it takes long.
func (p *planner) indexSpans(prefix string) (spans []Span) {
	for _, s := range p.steps {
		next := Span{s.from.files[prefix+"index"], s.to.files[prefix+"index"], s.Doubt}
		switch last := len(spans) - 1; {
		case next.From.Same(next.To):
		case last >= 0 && spans[last].To.Same(next.From) && spans[last].Doubt == next.Doubt:
			spans[last].To = next.To
		default:
			spans = append(spans, next)
		}
	}
	return spans
}

// judgeIndex takes a worktree's index back entry by entry, so that what was staged later stays.
func (p *planner) judgeIndex(ctx context.Context, prefix string, spans []Span) error {
	if len(spans) == 0 {
		return nil
	}
	entries, wholeOnly := tracks{}, false
	for _, span := range spans {
		from, err := readIndex(p.reader, span.From)
		to, toErr := readIndex(p.reader, span.To)
		if err := cmp.Or(err, toErr); err != nil {
			return err
		}
		entries.addEach(from.entries, to.entries, span.Doubt)
		wholeOnly = wholeOnly || from.opaque+to.opaque != ""
	}
	now, err := readIndex(p.reader, p.now.files[prefix+"index"])
	if err != nil {
		return err
	}
	wanted, conflicts := map[string]string{}, []string{}
	for path, t := range entries {
		if t.conflict(now.entries[path]) != "" && !p.Force {
			conflicts = append(conflicts, path)
		} else if t.isDue(now.entries[path]) {
			wanted[path] = t.first()
			wholeOnly = wholeOnly || strings.Contains(t.first(), flagged)
		}
	}
	if wholeOnly || now.opaque != "" || len(wanted) > 0 && p.git.unusable(ctx) != "" {
		return p.judgeWholeIndex(prefix, spans, now)
	}
	p.stage(prefix, wanted, conflicts)
	return nil
}

func (p *planner) stage(prefix string, wanted map[string]string, conflicts []string) {
	if len(conflicts) > 0 {
		p.leave("what is staged of "+some(conflicts), Left{"it may be other work", true})
	}
	switch {
	case len(wanted) == 0:
	case p.isLocked(prefix):
		p.leave("the index", Left{Reason: lockedIndex})
	default:
		p.staging[prefix] = wanted
		p.Items = append(p.Items, Item{GoesBack, "the index, for " + some(slices.Collect(maps.Keys(wanted)))})
	}
}

func some(paths []string) string {
	if len(paths) == 1 {
		return paths[0]
	}
	return slices.Min(paths) + " and " + text.Count(len(paths)-1, "other file")
}

// judgeWholeIndex puts the saved file back, for an index whose entries cannot be set one by one.
func (p *planner) judgeWholeIndex(prefix string, spans []Span, now index) error {
	last := spans[len(spans)-1]
	from, err := readIndex(p.reader, spans[0].From)
	to, toErr := readIndex(p.reader, last.To)
	switch file := p.now.files[prefix+"index"]; {
	case err != nil || toErr != nil || now.equal(from) || from.equal(to):
	case p.isLocked(prefix):
		p.leave("the index", Left{Reason: lockedIndex})
	case file.Kind.HasNoCopy() || spans[0].From.Kind.HasNoCopy():
		p.leave("the index", Left{Reason: "it was not saved"})
	case !p.Force && (!now.equal(to) || slices.ContainsFunc(spans, func(s Span) bool { return s.Doubt != "" })):
		p.leave("the index", Left{"it may hold other work", true})
	default:
		p.Late = append(p.Late, File{Path: prefix + "index", Now: file, Want: spans[0].From})
		p.Items = append(p.Items, Item{GoesBack, "the index"})
	}
	return cmp.Or(err, toErr)
}

// setEntries gives git an empty folder as the working tree, so that it looks at no file and runs no filter.
func (p *Plan) setEntries(ctx context.Context, prefix string, wanted map[string]string) error {
	empty, err := os.MkdirTemp("", tree.TempPrefix)
	if err != nil {
		return err
	}
	defer os.Remove(empty)
	format, err := p.git.run(ctx, prefix, "", "rev-parse", "--show-object-format")
	if err != nil {
		return err
	}
	none := strings.Repeat("0", 40)
	if strings.TrimSpace(format) == "sha256" {
		none = strings.Repeat("0", 64)
	}
	var removals, additions strings.Builder
	for _, path := range slices.Sorted(maps.Keys(wanted)) {
		fmt.Fprintf(&removals, "0 %s\t%s\x00", none, path)
		for line := range strings.Lines(wanted[path]) {
			fmt.Fprintf(&additions, "%s\t%s\x00", strings.TrimSpace(line), path)
		}
	}
	_, err = p.git.run(ctx, prefix, removals.String()+additions.String(), "-C", empty, "--work-tree", empty, "update-index", "-z", "--index-info")
	return err
}
