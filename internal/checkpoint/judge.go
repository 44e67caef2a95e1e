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
	// A loss is serious at this many files, or at half of a workspace but no fewer than fewestSerious.
	seriousFiles  = 20
	fewestSerious = 3
	// unjudgedEnding marks a record that may have lost something, so that a kill does not hide it.
	unjudgedEnding = ".unjudged"
	judgeTime      = 10 * time.Minute
)

// recorded looks whether a closed record may have lost something, and if so judges it in the background.
func (a archive) recorded(r *record, reader *tree.Reader) {
	if r.Kind == KindOther || r.Kind == KindUndo || r.Undoes != "" {
		return
	}
	for i := range r.Before {
		if loss.IsPossible(reader, r.Before[i].top(), r.After[i].top()) {
			a.store.logFailure("noting a possible loss", errors.Join(
				a.store.gate.Do(func() error { return os.MkdirAll(filepath.Join(a.store.dir, lossesDir), 0o700) }),
				a.store.gate.Append(a.unjudgedFile(r.ID), nil)))
			a.judgeLater(r.ID, r.Run)
			return
		}
	}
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
	r, reader := records[at], tree.NewReader(store)
	var lost []loss.File
	var size int
	for i, before := range r.Before {
		step := loss.Step{Folder: string(before.Folder), Start: startOf(records[:at], r, before).top(), Before: before.top(), After: r.After[i].top()}
		found, err := loss.Find(ctx, reader, step, before.Looked)
		if err != nil {
			return err
		}
		lost = append(lost, found...)
		if before.isWhole() {
			count, _ := loss.CountFiles(reader, step.Start, 2*seriousFiles) // A count that is too low only warns sooner.
			size += count
		}
	}
	if len(lost) == 0 {
		return nil
	}
	return a.store.withLedger(func(l *ledger) error { return a.enter(l, r, lost, size) })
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

// enter adds a record's lost files to its step's loss. size counts the workspace's files, or is 0 if that is not known.
func (a archive) enter(l *ledger, r *record, lost []loss.File, size int) error {
	e := &lossEntry{Archive: a.key, Base: exactText(r.base()), Loss: Loss{
		ID: r.stepID(), Time: r.Time, Workspace: r.Workspace, Run: r.Run, Conversation: r.Conversation, Agent: r.Agent, Text: r.Text,
	}}
	var missing []lostFile
	var failed error
	told, inRun := map[exactText]bool{}, 0
	for _, known := range l.all() {
		if known.ID != e.ID && (known.Archive != a.key || known.Run != r.Run || r.Run == "") {
			continue
		}
		files, err := l.files(known)
		failed = errors.Join(failed, err)
		files = slices.DeleteFunc(files, lostFile.isBack)
		for _, f := range files {
			told[f.Path] = true
		}
		inRun += len(files)
		if known.ID == e.ID {
			e, missing = known, files
		}
	}
	wasSerious, hadFiles, grave := e.Serious, e.Files(), false
	for _, found := range lost {
		if f := (lostFile{found, exactText(found.Path)}); !told[f.Path] && !f.isBack() {
			missing = append(missing, f)
			e.count(found)
			grave = grave || f.weight() > 0
		}
	}
	added := e.Files() - hadFiles
	if added == 0 {
		return failed
	}
	e.Serious = e.Serious || grave || isMany(e.Files(), size)
	if !e.Serious && becomesMany(inRun, inRun+added, size) {
		e.Serious = true
		e.InRun = inRun + added
	}
	e.setFiles(missing)
	l.put(e)
	if !wasSerious || grave {
		a.store.keeper.tell(e.Loss)
	}
	return failed
}

func isMany(lost, size int) bool {
	return lost >= seriousFiles || lost >= fewestSerious && size > 0 && 2*lost >= size
}

// becomesMany reports whether a run's sum has passed a mark. The person is not called again for each further file.
func becomesMany(before, after, size int) bool {
	return after/seriousFiles > before/seriousFiles || isMany(after, size) && !isMany(before, size)
}
