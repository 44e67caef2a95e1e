package checkpoint

import (
	"context"
	"errors"
	"slices"
	"strings"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/rewind"
)

// Hit is a checkpoint with those of its changes that were asked about.
type Hit struct {
	Checkpoint
	Changes []Change `json:"changes"`
}

// History returns a workspace's checkpoints that changed something within paths, whoever made them, newest first.
// The paths are as in a Selection.
func (s *Store) History(ctx context.Context, workspace string, paths []string) ([]Hit, error) {
	return s.hits(ctx, Selection{Workspace: workspace, Paths: paths}, 0, func(string) bool { return true })
}

// FindFile is History for the paths that have each of the words, in any case. It stops after most changes.
func (s *Store) FindFile(ctx context.Context, workspace, words string, most int) ([]Hit, error) {
	wanted := strings.Fields(strings.ToLower(strings.ReplaceAll(words, `\`, "/")))
	return s.hits(ctx, Selection{Workspace: workspace}, most, func(path string) bool {
		path = strings.ToLower(path)
		return !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(path, word) })
	})
}

// hits has no limit if most is 0.
func (s *Store) hits(ctx context.Context, selection Selection, most int, matches func(path string) bool) ([]Hit, error) {
	hits := []Hit{}
	v := s.newReview(s.archive(selection.Workspace), selection)
	if !exists(v.dir) {
		return hits, nil
	}
	err := v.locked(ctx, func() error {
		v.chooses = func(r *record) bool { return !r.Held }
		if err := v.read(); err != nil || len(v.chosen) == 0 {
			return err
		}
		if err := v.catchUp(ctx); err != nil {
			return err
		}
		changes, err := v.matching(ctx, most, matches)
		for _, step := range slices.Backward(folded(v.log)) {
			if len(changes[step.ID]) > 0 {
				hits = append(hits, Hit{step.Checkpoint, changes[step.ID]})
			}
		}
		return err
	})
	return hits, err
}

// matching returns by checkpoint the newest changes that match. A damaged checkpoint must not hide the others.
func (v *review) matching(ctx context.Context, most int, matches func(path string) bool) (map[string][]Change, error) {
	found, count := map[string][]Change{}, 0
	for _, r := range slices.Backward(v.chosen) {
		v.reader.Trim()
		err := v.eachRoot(ctx, r, func(before, _ root, changes []rewind.Change) error {
			for c := range eachListed(slices.Values(changes)) {
				if change := v.change(before, c); matches(change.Path) && (most == 0 || count < most) {
					found[r.stepID()] = append(found[r.stepID()], change)
					count++
				}
			}
			return nil
		})
		if err != nil && !errors.Is(err, objects.ErrDamaged) || most > 0 && count == most {
			return found, err
		}
	}
	return found, nil
}
