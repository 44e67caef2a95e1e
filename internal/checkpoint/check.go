package checkpoint

import (
	"context"
	"errors"
	"io"
	"slices"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/tree"
)

// Health is what Check found.
type Health struct {
	Workspaces, Checkpoints int
	Size                    int64
	// Damaged are the ids of the checkpoints that cannot be restored whole.
	Damaged []string
	// GivenUp counts the checkpoints that are not among Damaged because Repair has given their damage up.
	GivenUp int
	// UnreadableLines counts the records that were overwritten. While there is one, its workspace is not pruned.
	UnreadableLines int
	// Problems say in whole sentences that the store cannot be written, or that a workspace's disk is nearly full.
	Problems []string
}

// Check reads every object that a checkpoint needs, and compares it with its hash.
// If ctx ends first, it returns what it has found so far with the error.
func (s *Store) Check(ctx context.Context) (health Health, err error) {
	archives, err := s.archives()
	health.Problems = s.diskProblems(archives)
	if err != nil {
		return health, err
	}
	if health.Size, err = s.Size(); err != nil {
		return health, err
	}
	health.Workspaces = len(archives)
	for _, a := range archives {
		err = errors.Join(err, a.check(ctx, &health))
	}
	return health, err
}

func (s *Store) diskProblems(archives []archive) (problems []string) {
	if exists(s.dir) {
		problems = append(problems, s.storeProblem())
	}
	for _, a := range archives {
		problems = append(problems, s.workspaceDiskProblem(a.workspace()))
	}
	return slices.DeleteFunc(problems, func(text string) bool { return text == "" })
}

func (a archive) check(ctx context.Context, health *Health) error {
	records, unreadable, err := a.soundRecords()
	if err != nil && !isDamage(err) {
		return err
	}
	health.Checkpoints += countSteps(records)
	health.UnreadableLines += unreadable
	unlock, err := a.store.lock(ctx, a.key, shared)
	if err != nil {
		return err
	}
	defer unlock()
	if records, _, err = a.records(""); err != nil { // Some may have been pruned before the lock was taken.
		return err
	}
	store, err := a.loadedObjects()
	if err != nil {
		return err
	}
	defer store.Close()
	damaged, causes, err := checkAll(ctx, store, records)
	if a.upkeep().accepts(causes) {
		health.GivenUp += len(damaged)
	} else {
		health.Damaged = append(health.Damaged, damaged...)
	}
	return err
}

// checkAll returns the steps that cannot be restored whole, and the files and folders that are the cause.
func checkAll(ctx context.Context, store *objects.Store, records []*record) (damaged []string, causes []objects.Hash, err error) {
	c := &checker{store: store, found: map[objects.Hash]error{}}
	for _, r := range records {
		var err error
		for _, saved := range slices.Concat(r.Before, r.After) {
			err = errors.Join(err, c.check(ctx, saved.top()))
		}
		if isDamage(err) && !slices.Contains(damaged, r.stepID()) {
			damaged = append(damaged, r.stepID())
		}
		if err != nil && !isDamage(err) {
			return damaged, c.causes, err
		}
	}
	return damaged, c.causes, nil
}

// countSteps counts the checkpoints that are listed by default.
func countSteps(records []*record) (count int) {
	for _, r := range records {
		if r.stepID() == r.ID && r.Kind != KindOther {
			count++
		}
	}
	return count
}

// checker reads each file and folder once, however many checkpoints share it.
type checker struct {
	store  *objects.Store
	found  map[objects.Hash]error
	causes []objects.Hash
}

func (c *checker) check(ctx context.Context, entry tree.Meta) error {
	err, known := c.found[entry.Hash]
	if known || entry.Hash.IsZero() || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	reader := tree.NewReader(c.store)
	children, err := reader.List(entry)
	if entry.Kind.HasContent() {
		err = reader.Copy(io.Discard, entry)
	}
	if isDamage(err) {
		c.causes = append(c.causes, entry.Hash)
	}
	for _, child := range children {
		if failed := c.check(ctx, child.Meta); failed != nil { // It goes on, so that all damage is marked.
			err = failed
		}
	}
	c.found[entry.Hash] = err
	return err
}
