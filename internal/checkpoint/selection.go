package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"yesman/internal/ui/text"
)

// Subject says what a selection stands for.
type Subject struct {
	// Of is the checkpoint that was named, or else the first of the selection.
	Of  Checkpoint `json:"of"`
	Run bool       `json:"run"` // set if it is one whole run
	// Title names it in plain words, as in "the run “fix the tests”".
	Title string `json:"title"`
	// Runs are the runs that have steps in it, oldest first.
	Runs []RunTitle `json:"runs"`
}

// RunTitle names a run.
type RunTitle struct {
	ID    string    `json:"id"`
	Time  time.Time `json:"time"` // of its first selected step
	Title string    `json:"title"`
}

// Describe says what a selection stands for.
func (s *Store) Describe(ctx context.Context, selection Selection) (subject Subject, err error) {
	err = s.reviewing(ctx, selection, func(v *review) error {
		subject = v.subject()
		return nil
	})
	return subject, err
}

// reviewing opens the checkpoints of a selection for the time of work.
func (s *Store) reviewing(ctx context.Context, selection Selection, work func(*review) error) error {
	v, err := s.openSelection(selection)
	if err != nil {
		return err
	}
	return v.locked(ctx, func() error {
		if err := v.read(); err != nil {
			return err
		}
		switch {
		case v.target != nil:
			return work(v)
		case selection.ID != "":
			return justPruned(selection.ID)
		}
		return v.nothingSince()
	})
}

func (v *review) nothingSince() error {
	if !v.prunedUntil().Before(v.selection.Since) {
		return fmt.Errorf("%w: those since %s have been pruned", ErrNotFound, moment(v.selection.Since))
	}
	return fmt.Errorf("%w: no agent has changed %s since %s", ErrNotFound, v.selection.Workspace, moment(v.selection.Since))
}

// openSelection finds a selection's archive, and how to choose among its records.
func (s *Store) openSelection(selection Selection) (*review, error) {
	if selection.ID == "" && !selection.Since.IsZero() {
		v := s.newReview(s.archive(selection.Workspace), selection)
		v.chooses = func(r *record) bool { return isAgents(r) && !r.Held && !r.since().Before(selection.Since) }
		if !exists(v.dir) {
			return nil, v.nothingSince()
		}
		return v, s.checkFormat()
	}
	a, found, err := s.find(selection.ID)
	isRun := false
	if errors.Is(err, ErrNotFound) {
		if first, failed := s.findRun(selection.ID, selection.Workspace); failed != nil {
			err = failed
		} else if first != nil {
			a, found, err = s.archive(first.Workspace), first, nil
			isRun = true
		}
	}
	if err != nil {
		return nil, err
	}
	selection.Run = (selection.Run || isRun) && found.Run != ""
	v := s.newReview(a, selection)
	v.named = found.stepID()
	v.chooses = func(r *record) bool {
		return r.stepID() == v.named && !isRun || selection.Run && r.Run == found.Run && isAgents(r) && !r.Held
	}
	return v, nil
}

// since is the earliest time at which the record's changes can have been made.
func (r *record) since() time.Time {
	if len(r.Before) > 0 && r.Before[0].Looked.After(r.Time) {
		return r.Before[0].Looked
	}
	return r.Time
}

func moment(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

func (v *review) subject() Subject {
	subject := Subject{Of: v.target.Checkpoint, Run: v.selection.Run, Title: stepTitle(v.target), Runs: []RunTitle{}}
	for _, r := range v.chosen {
		if r.Run != "" && !slices.ContainsFunc(subject.Runs, func(run RunTitle) bool { return run.ID == r.Run }) {
			subject.Runs = append(subject.Runs, RunTitle{r.Run, r.Time, runTitle(r)})
		}
	}
	switch {
	case v.named == "":
		subject.Title = "all that agents did since " + moment(v.selection.Since)
	case subject.Run && len(subject.Runs) > 0:
		subject.Title = subject.Runs[0].Title
	}
	return subject
}

func runTitle(first *record) string {
	const longest = 100
	if first.Asked != "" {
		return "the run “" + text.Line(strings.Join(strings.Fields(first.Asked), " "), longest) + "”"
	}
	return "the run that began with “" + text.Line(first.Text, longest) + "”"
}

// The text of an undo's checkpoint starts with one of these, and goes on with the title of what was first taken back.
const (
	undoOf = "Undo of "
	redoOf = "Redo of "
)

// undone returns the title of what an undo's checkpoint is about, and whether it brought that back.
func undone(r *record) (title string, isRedo bool) {
	title, isRedo = strings.CutPrefix(r.Text, redoOf)
	title = strings.TrimPrefix(title, undoOf)
	for count := 0; strings.HasPrefix(title, "undo: "); count++ { // Format 1 piled them up.
		title = strings.TrimPrefix(title, "undo: ")
		isRedo = count%2 == 1
	}
	return title, isRedo
}

func stepTitle(r *record) string {
	switch title, isRedo := undone(r); {
	case r.Kind == KindOther:
		return "changes that no agent made"
	case r.Undoes == "":
		return r.Text
	case isRedo:
		return "the redo of " + title
	default:
		return "the undo of " + title
	}
}

// undoText is the text of the checkpoint of an undo of the selection.
func (v *review) undoText() string {
	switch title, isRedo := undone(v.target); {
	case v.target.Undoes == "":
		return undoOf + v.part() + v.subject().Title
	case isRedo:
		return undoOf + v.part() + title
	default:
		return redoOf + v.part() + title
	}
}

// part goes before a title, and names the selection's paths if it has any.
func (v *review) part() string {
	if len(v.selection.Paths) == 0 {
		return ""
	}
	var names []string
	for _, path := range v.selection.Paths {
		names = append(names, nameFrom(v.base, v.absolute(path)))
	}
	return naming(names) + " in "
}
