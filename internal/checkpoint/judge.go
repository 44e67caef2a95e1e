package checkpoint

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"yesman/internal/checkpoint/loss"
	"yesman/internal/checkpoint/tree"
)

const (
	// unjudgedEnding marks a record that may have lost something, so that a kill does not hide it.
	unjudgedEnding = ".unjudged"
	judgeTime      = 10 * time.Minute
)

// recorded looks whether a closed record may have lost something, and if so judges it in the background.
func (a archive) recorded(r *record, reader *tree.Reader) {
	if !mayHaveLost(r, reader) {
		return
	}
	a.store.logFailure("noting a possible loss", errors.Join(
		a.store.gate.Do(func() error { return os.MkdirAll(filepath.Join(a.store.dir, lossesDir), 0o700) }),
		a.store.gate.Append(a.unjudgedFile(r.ID), nil)))
	a.judgeLater(r.ID, r.Run)
}

func mayHaveLost(closed *record, reader *tree.Reader) bool {
	if !isAgents(closed) {
		return false
	}
	for i, before := range closed.Before {
		if loss.IsPossible(reader, before.top(), closed.After[i].top()) {
			return true
		}
	}
	return false
}

func (a archive) unjudgedFile(id string) string {
	return filepath.Join(a.store.dir, lossesDir, a.key+"."+id+unjudgedEnding)
}

// judgeLeftovers judges the records that a process which was killed did not get to.
func (s *Store) judgeLeftovers() {
	names, _ := os.ReadDir(filepath.Join(s.dir, lossesDir)) // Reading the losses reports a failure.
	for _, name := range names {
		if rest, found := strings.CutSuffix(name.Name(), unjudgedEnding); found {
			key, id, _ := strings.Cut(rest, ".")
			archive{s, key, filepath.Join(s.dir, key)}.judgeLater(id, "")
		}
	}
}

// judgeLater judges an archive's records in their order, since a run's losses are summed. No archive waits for another.
func (a archive) judgeLater(id, run string) {
	earlier, done := a.store.keeper.queue(a.key, run)
	a.store.working.start(func() {
		defer done()
		for _, j := range earlier {
			<-j.done
		}
		ctx, cancel := context.WithTimeout(context.Background(), judgeTime)
		defer cancel()
		err := a.judge(ctx, id)
		if err == nil {
			err = a.store.gate.Do(func() error { return os.RemoveAll(a.unjudgedFile(id)) })
		}
		a.store.logFailure("looking for what a step lost", err)
	})
}

func (a archive) judge(ctx context.Context, id string) error {
	unlock, err := a.store.lock(ctx, a.key, shared)
	if err != nil {
		return err
	}
	defer unlock()
	records, _, err := a.records("")
	at := slices.IndexFunc(records, func(r *record) bool { return r.ID == id && !r.Open })
	if at < 0 {
		return err
	}
	store, err := a.loadedObjects()
	if err != nil {
		return err
	}
	defer store.Close()
	found, err := findLost(ctx, tree.NewReader(store), records[:at], records[at])
	if len(found.lost) == 0 {
		return err
	}
	return a.store.withLedger(func(l *ledger) error { return a.enter(l, found) })
}

// finding is what one record lost.
type finding struct {
	*record
	lost []loss.File
	// size counts the workspace's files, or is 0 if that is not known.
	size int
}

func findLost(ctx context.Context, reader *tree.Reader, earlier []*record, r *record) (finding, error) {
	found := finding{record: r}
	for i, before := range r.Before {
		step := loss.Step{Folder: string(before.Folder), Start: startOf(earlier, r, before).top(), Before: before.top(), After: r.After[i].top()}
		lost, err := loss.Find(ctx, reader, step, before.Looked)
		if err != nil {
			return finding{}, err
		}
		found.lost = append(found.lost, lost...)
		if before.isWhole() {
			count, _ := loss.CountFiles(reader, step.Start, 2*seriousFiles) // A count that is too low only warns sooner.
			found.size += count
		}
	}
	return found, nil
}

// startOf returns a folder as a record's run found it.
func startOf(earlier []*record, r *record, folder root) root {
	for _, first := range earlier {
		at := slices.IndexFunc(first.Before, folder.hasFolder)
		if r.Run != "" && first.Run == r.Run && at >= 0 && first.Before[at].isWhole() && folder.isWhole() {
			return first.Before[at]
		}
	}
	return folder
}
