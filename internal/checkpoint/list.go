package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"yesman/internal/history"
	"yesman/internal/platform/paths"
)

// Last stands for the newest checkpoint whose command changed something.
const Last = "last"

const shortestID = 4

// ErrNotFound means that no checkpoint has an id.
var ErrNotFound = errors.New("no such checkpoint")

// Filter selects checkpoints. A zero field selects all.
type Filter struct {
	Workspace         string // a path, or a name as in the history
	Conversation, Run string
	Since             time.Time
}

// List returns the checkpoints that match, newest first.
func (s *Store) List(filter Filter) ([]Checkpoint, error) {
	records, err := s.all()
	list := []Checkpoint{}
	for _, r := range records {
		if !r.Time.Before(filter.Since) && (filter.Workspace == "" || history.IsWorkspace(r.Workspace, filter.Workspace)) &&
			(filter.Conversation == "" || r.Conversation == filter.Conversation) && (filter.Run == "" || r.Run == filter.Run) {
			list = append(list, r.Checkpoint)
		}
	}
	return list, err
}

// all returns every workspace's records, newest first.
func (s *Store) all() (all []*record, err error) {
	archives, err := s.archives()
	if err != nil {
		return nil, err
	}
	for _, a := range archives {
		records, _, err := a.records("")
		if err != nil {
			return nil, err
		}
		all = append(all, records...)
	}
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b *record) int { return b.Time.Compare(a.Time) })
	return all, nil
}

// Get returns the checkpoint whose id is, or starts with, the one given.
func (s *Store) Get(id string) (Checkpoint, error) {
	_, r, err := s.find(id)
	if err != nil {
		return Checkpoint{}, err
	}
	return r.Checkpoint, nil
}

func (s *Store) find(id string) (home archive, found *record, err error) {
	archives, err := s.archives()
	if err != nil {
		return home, nil, err
	}
	if id = strings.ToLower(strings.TrimSpace(id)); len(id) < shortestID {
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

// Latest returns the id that Last stands for: in the workspace that holds dir if
// there is one, and in any if not. An undo that did not finish stands for the checkpoint
// that it was taking back, and with force so does one that met conflicts.
func (s *Store) Latest(ctx context.Context, dir string, force bool) (string, error) {
	records, err := s.all()
	if err != nil {
		return "", err
	}
	holds := map[string]bool{}
	elsewhere := func(r *record) bool {
		if _, known := holds[r.Workspace]; !known {
			holds[r.Workspace] = paths.Holds(r.Workspace, dir) || paths.Holds(r.base(), dir)
		}
		return !holds[r.Workspace]
	}
	if slices.ContainsFunc(records, func(r *record) bool { return !elsewhere(r) }) {
		records = slices.DeleteFunc(records, elsewhere)
	}
	for _, r := range records {
		switch {
		case r.Undoes != "" && (r.Open || r.Unfinished || force && r.Conflicts):
			return r.Undoes, nil
		case r.Held:
		case r.Open:
			if changes, err := s.Changes(ctx, Selection{ID: r.ID}); len(changes) > 0 || err != nil {
				return r.ID, nil //nolint:nilerr // Whatever is done with it will report the error.
			}
		case !r.IsEmpty():
			return r.ID, nil
		}
	}
	return "", fmt.Errorf("%w: no command has changed anything", ErrNotFound)
}
