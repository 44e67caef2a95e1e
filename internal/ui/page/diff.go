package page

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"yesman/internal/agent"
	"yesman/internal/checkpoint"
	"yesman/internal/secret"
)

const (
	maxDiffLines = 5000
	// maxDiffLine bounds a line in characters, since a minified file is one line.
	maxDiffLine = 2000
)

type diffReply struct {
	extent
	Lines []agent.DiffLine `json:"lines"`
	Note  string           `json:"note,omitempty"`
	// Withheld is set for a file of secrets, and Masked if another file's lines held one. Asking to reveal clears both.
	Withheld bool `json:"withheld"`
	Masked   bool `json:"masked"`
}

func (p *Page) readDiff(ctx context.Context, query url.Values) (reply diffReply, err error) {
	last, err := lastOf(query, "lines", maxDiffLines)
	if err != nil {
		return reply, err
	}
	selected, reveal := selectionOf(query), query.Get("reveal") == "true"
	path, changes, err := p.pathOf(ctx, selected)
	if err != nil {
		return reply, err
	}
	diff, err := p.options.Checkpoints.Diff(ctx, selected.steps(), path)
	if err != nil {
		return reply, err
	}
	lines := linesOf(diff)
	reply.Note = maskedLine(diff.Note)
	if !reveal && len(lines) > 0 && p.holdsSecrets(ctx, selected, changes, path, lines) {
		lines, reply.Withheld = nil, true
	}
	reply.More, reply.Capped = len(lines) > last, last == maxDiffLines
	reply.Lines = each(lines[:min(last, len(lines))], func(line agent.DiffLine) agent.DiffLine {
		if !reveal {
			text := secret.Mask(line.Text)
			line.Text, reply.Masked = text, reply.Masked || text != line.Text
		}
		if kept := fmt.Sprintf("%.*s", maxDiffLine, line.Text); len(kept) < len(line.Text) {
			line.Text = kept + "…"
		}
		return shownDiffLine(line)
	})
	return reply, nil
}

var lineChanges = map[string]agent.Change{" ": agent.Unchanged, "+": agent.Added, "-": agent.Removed}

func linesOf(diff checkpoint.FileDiff) (lines []agent.DiffLine) {
	ending := commonEnding(diff.Hunks)
	for _, hunk := range diff.Hunks {
		if hunk.NewStart > 1 {
			lines = append(lines, agent.DiffLine{Change: agent.Remark, Text: fmt.Sprint("Line ", hunk.NewStart)})
		}
		for _, line := range hunk.Lines {
			lines = append(lines, agent.DiffLine{Change: lineChanges[line.Op], Text: strings.TrimSuffix(line.Text, ending)})
			if line.NoNewline && line.Op != " " && diff.Change.Change == checkpoint.Changed {
				lines = append(lines, agent.DiffLine{Change: agent.Remark, Text: "No line break at the end"})
			}
		}
	}
	return lines
}

// commonEnding is the carriage return of a file with Windows line ends. Where
// only some lines have one it is empty, since that may be the change.
func commonEnding(hunks []checkpoint.Hunk) string {
	for _, hunk := range hunks {
		if slices.ContainsFunc(hunk.Lines, func(line checkpoint.Line) bool { return !line.NoNewline && !strings.HasSuffix(line.Text, "\r") }) {
			return ""
		}
	}
	return "\r"
}
