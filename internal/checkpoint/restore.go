package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"yesman/internal/checkpoint/rewind"
	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

// Restored says what Restore wrote.
type Restored struct {
	Of      Checkpoint
	Files   int
	Unsaved []Left // what the checkpoint has no copy of
	Failed  []Left
}

// Restore writes the state before a checkpoint's command into a new or empty
// folder. When several folders were saved, each gets a subfolder.
func (s *Store) Restore(ctx context.Context, id, dir string, progress Progress) (restored Restored, err error) {
	if entries, err := os.ReadDir(dir); len(entries) > 0 {
		return restored, fmt.Errorf("%s is not empty; name a new or empty folder", dir)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return restored, err
	}
	err = s.reviewing(ctx, Selection{ID: id}, nil, func(v *review) error {
		restored.Of = v.target.Checkpoint
		var plans []folderPlan
		var paths []string
		for _, saved := range v.target.Before {
			units, err := rewind.Everything(v.reader, saved.top())
			if err != nil {
				return fmt.Errorf("checkpoint %s: %w", v.target.ID, err)
			}
			plans, paths = append(plans, folderPlan{now: saved, units: units}), append(paths, string(saved.Folder))
		}
		names, advance := restoredNames(paths), restoring(progress, plans)
		for i, plan := range plans {
			if err := v.restore(ctx, filepath.Join(dir, names[i]), plan, advance); err != nil {
				return err
			}
			restored.count(names[i], plan.units)
		}
		return nil
	})
	return restored, err
}

func restoredNames(list []string) []string {
	if len(list) == 1 {
		return []string{""}
	}
	names := paths.Names(list, "")
	for i, name := range names {
		if !filepath.IsLocal(name) {
			names[i] = fmt.Sprint("folder-", i+1)
		}
	}
	return names
}

func (v *review) restore(ctx context.Context, dir string, plan folderPlan, advance func(rewind.Step)) error {
	if err := v.store.gate.Do(func() error { return os.MkdirAll(dir, rewind.FileMode(plan.now.Mode|0o700)) }); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	return rewind.Apply(ctx, root, v.reader, v.store.gate, plan.units, advance)
}

func (r *Restored) count(name string, units []*rewind.Unit) {
	for _, unit := range units {
		left := Left{Path: tree.Join(name, unit.Changes[0].Path), Reason: unit.Reason}
		switch {
		case unit.Outcome == rewind.Kept:
			r.Unsaved = append(r.Unsaved, left)
		case unit.Outcome != rewind.Goes:
			r.Failed = append(r.Failed, left)
		case unit.Changes[0].From.Kind != tree.Folder:
			r.Files++
		}
	}
}
