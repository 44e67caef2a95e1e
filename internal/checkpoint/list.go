package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"yesman/internal/history"
)

const shortestID = 4

// ErrNotFound means that no checkpoint has an id.
var ErrNotFound = errors.New("no such checkpoint")

// Filter selects checkpoints. A zero field selects all, but Others.
type Filter struct {
	Workspace         string // a path, or a name as in the history
	Conversation, Run string
	Since             time.Time
	// Others also selects the changes that no agent made.
	Others bool
}

func (f Filter) selects(c Checkpoint) bool {
	return !c.Time.Before(f.Since) && (f.Workspace == "" || history.IsWorkspace(c.Workspace, f.Workspace)) &&
		(f.Conversation == "" || c.Conversation == f.Conversation) && (f.Run == "" || c.Run == f.Run) && (f.Others || c.Kind != KindOther)
}

// List returns the checkpoints that match, newest first.
func (s *Store) List(filter Filter) ([]Checkpoint, error) {
	records, err := s.all()
	list := []Checkpoint{}
	for _, r := range records {
		if filter.selects(r.Checkpoint) {
			list = append(list, r.Checkpoint)
		}
	}
	return list, err
}

// all is stepsOf every workspace.
func (s *Store) all() ([]*record, error) {
	archives, err := s.archives()
	if err != nil {
		return nil, err
	}
	return stepsOf(archives)
}

// stepsOf returns a record for each checkpoint in some archives, newest first.
func stepsOf(archives []archive) (all []*record, err error) {
	for _, a := range archives {
		records, _, err := a.records("")
		if err != nil {
			return nil, err
		}
		undone := undosInForce(records)
		for _, r := range records {
			r.UndoneAt = undone[r.ID]
		}
		all = append(all, folded(records)...)
	}
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b *record) int { return b.Time.Compare(a.Time) })
	return all, nil
}

// folded returns one record for each step, with the counts of all its parts.
func folded(records []*record) (steps []*record) {
	byID := map[string]*record{}
	for _, r := range records {
		step := byID[r.stepID()]
		if step == nil {
			step = &record{}
			byID[r.stepID()] = step
			steps = append(steps, step)
		}
		sum := step.Checkpoint
		if r.PartOf == "" || step.ID == "" {
			*step = *r
		}
		step.ID = r.stepID()
		step.Kind = kindOf(step)
		step.Added = sum.Added + r.Added
		step.Changed = sum.Changed + r.Changed
		step.Deleted = sum.Deleted + r.Deleted
		step.LargeLoss = sum.LargeLoss || r.LargeLoss
		step.UndoneAt = cmp.Or(r.UndoneAt, sum.UndoneAt)
	}
	return steps
}

// kindOf also knows the records of format 1, which have no kind.
func kindOf(r *record) Kind {
	if r.Undoes != "" {
		return KindUndo
	}
	return cmp.Or(r.Kind, KindCommand)
}

func isAgents(r *record) bool { return kindOf(r) == KindCommand || kindOf(r) == KindEdit }

// Get returns the checkpoint whose id is, or starts with, the one given.
func (s *Store) Get(id string) (Checkpoint, error) {
	a, found, err := s.find(id)
	if err != nil {
		return Checkpoint{}, err
	}
	records, _, err := a.records("")
	steps := folded(slices.DeleteFunc(records, func(r *record) bool { return r.stepID() != found.stepID() }))
	if len(steps) == 0 {
		return Checkpoint{}, cmp.Or(err, justPruned(id))
	}
	return steps[0].Checkpoint, nil
}

func justPruned(id string) error { return fmt.Errorf("%w: %q has just been pruned", ErrNotFound, id) }

func (s *Store) find(id string) (home archive, found *record, err error) {
	archives, err := s.archives()
	if err != nil {
		return home, nil, err
	}
	id = strings.ToLower(strings.TrimSpace(id))
	if len(id) < shortestID {
		archives = nil
	}
	for _, a := range archives {
		records, _, err := a.records(id)
		if err != nil {
			return home, nil, err
		}
		for _, r := range records {
			if found != nil {
				return home, nil, fmt.Errorf("several checkpoints start with %q; give more of the id", id)
			}
			home, found = a, r
		}
	}
	if found == nil {
		return home, nil, fmt.Errorf("%w: %q; it may have been pruned", ErrNotFound, id)
	}
	return home, found, nil
}

// findRun returns the first checkpoint of the run whose id starts so, in the workspace given if the run has one there.
func (s *Store) findRun(id, workspace string) (first *record, err error) {
	records, err := s.all()
	id = strings.ToLower(strings.TrimSpace(id))
	for _, r := range slices.Backward(records) {
		switch run := strings.ToLower(r.Run); {
		case run == "" || run != id && (len(id) < shortestID || !strings.HasPrefix(run, id)):
		case first == nil || first.Run == r.Run && first.Workspace != workspace && r.Workspace == workspace:
			first = r
		case first.Run != r.Run && !strings.EqualFold(first.Run, id):
			if run != id {
				return nil, fmt.Errorf("several runs start with %q; give more of the id", id)
			}
			first = r
		}
	}
	return first, err
}
