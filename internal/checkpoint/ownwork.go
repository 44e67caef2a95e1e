package checkpoint

import (
	"context"
	"slices"

	"yesman/internal/checkpoint/loss"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

// OwnWork reports whether a run has made all the uncommitted work in some files and folders, given by their real paths:
// it found each committed or not there, and nobody else has changed one since. On any doubt the answer is no.
func (s *Store) OwnWork(ctx context.Context, run Run, list []string) bool {
	s.mu.Lock()
	session := s.sessions[paths.Key(run.Workspace)]
	s.mu.Unlock()
	if session == nil {
		return false
	}
	session.walk(ctx) // The person may have saved a file since the last step.
	own, err := session.ownWork(ctx, run.ID, list)
	s.logFailure("finding out whose work a command would discard", err)
	return own && err == nil && ctx.Err() == nil
}

func (a archive) ownWork(ctx context.Context, run string, list []string) (bool, error) {
	unlock, err := a.store.lock(ctx, a.key, shared)
	if err != nil {
		return false, err
	}
	defer unlock()
	records, damaged, err := a.records("")
	records = slices.DeleteFunc(records, func(r *record) bool { return r.Open })
	first := slices.IndexFunc(records, func(r *record) bool { return r.isWorkOf(run) })
	if first < 0 || damaged > 0 {
		return false, err
	}
	store, err := a.loadedObjects()
	if err != nil {
		return false, err
	}
	defer store.Close()
	reader, since := tree.NewReader(store), records[first:]
	at := slices.IndexFunc(since[0].Before, func(folder root) bool {
		return folder.isWhole() && !slices.ContainsFunc(list, func(path string) bool { return !folder.holds(path) })
	})
	if at < 0 {
		return false, nil
	}
	start := since[0].Before[at]
	names := start.within(list)
	now, alone, err := followAlone(reader, since, run, start, names)
	if !alone {
		return false, err
	}
	lost, err := loss.AtStake(ctx, reader, loss.Step{Folder: string(start.Folder), Start: start.top(), Before: now.top()}, names, start.Looked)
	return !lost, err
}

func (r *record) isWorkOf(run string) bool {
	return r.Run == run && r.Doubt == "" && r.Kind != KindOther && r.Kind != KindUndo
}

// followAlone returns a folder's state after the records, and whether nobody but the run changed the names in it.
func followAlone(reader *tree.Reader, records []*record, run string, start root, names []string) (now root, alone bool, err error) {
	now = start
	for _, r := range records {
		at := slices.IndexFunc(r.After, start.isSameAs)
		if at < 0 {
			continue
		}
		// A record of the run's that does not begin where the last one ended hides what was changed between them.
		foreignUntil := r.After[at]
		if r.isWorkOf(run) {
			foreignUntil = r.Before[at]
		}
		if changed, err := differIn(reader, now.top(), foreignUntil.top(), names); changed || err != nil {
			return root{}, false, err
		}
		now = r.After[at]
	}
	return now, true, nil
}

// differIn reports whether two states of a folder differ in one of the names, or under one.
func differIn(reader *tree.Reader, from, to tree.Meta, names []string) (differ bool, err error) {
	err = reader.Compare("", from, to, func(path string, _, _ tree.Meta) (bool, error) {
		differ = differ || slices.Contains(names, path)
		return !differ, nil
	})
	return differ, err
}
