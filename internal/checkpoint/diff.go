package checkpoint

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
)

// MaxDiffSize is the size past which a file's lines are not compared.
const MaxDiffSize = 2 << 20

// FileDiff is a change with its lines. Nothing in it has been masked or made visible.
type FileDiff struct {
	Change
	// Note says what the hunks do not: a new mode, a link's target, or why there are no hunks.
	Note  string `json:"note,omitempty"`
	Hunks []Hunk `json:"hunks"`
}

// Hunk is a run of changed lines with three lines of context, numbered as in a unified diff.
type Hunk struct {
	OldStart int    `json:"old_start"`
	OldLines int    `json:"old_lines"`
	NewStart int    `json:"new_start"`
	NewLines int    `json:"new_lines"`
	Lines    []Line `json:"lines"`
}

// Line is a line of a hunk.
type Line struct {
	Op        string `json:"op"`   // " ", "-" or "+"
	Text      string `json:"text"` // without its "\n"
	NoNewline bool   `json:"no_newline,omitempty"`
}

// Diff returns the lines that changed in one path, as Changes gave it.
func (s *Store) Diff(ctx context.Context, selection Selection, path string) (FileDiff, error) {
	var found *FileDiff
	selection.Paths = []string{path}
	err := s.eachChange(ctx, selection, func(v *review, f *folderChanges, c rewind.Change) (err error) {
		if change := v.change(f.first, c); change.Path == path {
			found = &FileDiff{Change: change}
			err = found.fill(v.reader, c)
		}
		return err
	})
	if err == nil && found == nil {
		err = fmt.Errorf("%w: it did not change %s", ErrNotFound, path)
	}
	if err != nil {
		return FileDiff{}, err
	}
	return *found, nil
}

// EachDiff calls visit with each change's lines, one file at a time.
func (s *Store) EachDiff(ctx context.Context, selection Selection, visit func(FileDiff) error) error {
	return s.eachChange(ctx, selection, func(v *review, f *folderChanges, c rewind.Change) error {
		diff := FileDiff{Change: v.change(f.first, c)}
		if err := diff.fill(v.reader, c); err != nil {
			return err
		}
		return visit(diff)
	})
}

func (d *FileDiff) fill(reader *tree.Reader, c rewind.Change) error {
	d.Hunks = []Hunk{}
	var notes []string
	if c.From.Kind == c.To.Kind && c.From.Mode != c.To.Mode {
		notes = append(notes, fmt.Sprintf("mode %o became %o", c.From.Mode, c.To.Mode))
	}
	var sides [2]string
	var note string
	for i, side := range []tree.Meta{c.From, c.To} {
		var err error
		if sides[i], note, err = textOf(reader, side); err != nil {
			return err
		}
		if note != "" {
			notes = append(notes, note)
			break
		}
	}
	if c.From.Kind.IsLink() || c.To.Kind.IsLink() {
		notes = append(notes, "a link, shown as its target")
	}
	d.Note = strings.Join(notes, "; ")
	if note != "" {
		return nil
	}
	unified, err := udiff.ToUnifiedDiff("", "", sides[0], udiff.Lines(sides[0], sides[1]), udiff.DefaultContextLines)
	shift := 0
	for _, found := range unified.Hunks {
		hunk := hunkOf(found, shift)
		d.Hunks = append(d.Hunks, hunk)
		shift += hunk.NewLines - hunk.OldLines
	}
	return err
}

// textOf returns one side of a diff, or else a note on why it has no lines.
func textOf(reader *tree.Reader, side tree.Meta) (text, note string, err error) {
	switch {
	case side.Kind.Unsaved():
		return "", "not saved: " + side.Kind.Why(), nil
	case side.Kind == tree.File && side.Size > MaxDiffSize:
		return "", "too large to compare", nil
	}
	content, err := reader.Content(side)
	switch {
	case errors.Is(err, objects.ErrDamaged):
		return "", err.Error(), nil
	case bytes.IndexByte(content, 0) >= 0:
		return "", "a binary file", nil
	}
	return string(content), "", err
}

// hunkOf takes by how many lines the earlier hunks have moved this one.
func hunkOf(found *udiff.Hunk, shift int) Hunk {
	hunk := Hunk{OldStart: found.FromLine, NewStart: found.FromLine + shift}
	for _, line := range found.Lines {
		op := " "
		switch line.Kind {
		case udiff.Delete:
			op = "-"
			hunk.OldLines++
		case udiff.Insert:
			op = "+"
			hunk.NewLines++
		default:
			hunk.OldLines++
			hunk.NewLines++
		}
		text, ended := strings.CutSuffix(line.Content, "\n")
		hunk.Lines = append(hunk.Lines, Line{op, text, !ended})
	}
	// An empty range is numbered by the line before it.
	if hunk.OldLines == 0 {
		hunk.OldStart--
	}
	if hunk.NewLines == 0 {
		hunk.NewStart--
	}
	return hunk
}
