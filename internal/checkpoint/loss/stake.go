package loss

import (
	"context"
	"time"

	"yesman/internal/checkpoint/tree"
)

// AtStake reports whether it would be a loss if a step that is yet to run deleted the named files and folders.
// The step needs no After. began is when its run began.
func AtStake(ctx context.Context, reader *tree.Reader, step Step, names []string, began time.Time) (bool, error) {
	var suspects []suspect
	add := func(name string, entry tree.Meta) {
		if entry.Kind != tree.Folder {
			suspects = append(suspects, suspect{name: name, from: entry, how: Deleted})
		}
	}
	for _, name := range names {
		entry, err := reader.Lookup(step.Before, name)
		if err != nil || entry.Kind == tree.Absent { // Nothing is known of what was not saved.
			return true, err
		}
		add(name, entry)
		if err := reader.Walk(name, entry, add); err != nil {
			return true, err
		}
	}
	f := finder{step, reader}
	suspects, err := f.olderThanRun(suspects)
	if err != nil {
		return true, err
	}
	return len(f.notInGit(ctx, suspects, began)) > 0, ctx.Err()
}
