package checkpoint

import (
	"context"
	"errors"
	"slices"

	"yesman/internal/checkpoint/loss"
)

const (
	// A loss is serious at this many files, or at half of a workspace but no fewer than fewestSerious.
	seriousFiles  = 20
	fewestSerious = 3
)

// standing is what the ledger already has of a record's step and run.
type standing struct {
	entry   *lossEntry // the step's, which is new if it counts no files
	missing []lostFile // the step's
	inRun   int        // how many files the whole run is missing
	listed  map[exactText]bool
}

func (a archive) standingOf(l *ledger, r *record) (s standing, failed error) {
	s.listed = map[exactText]bool{}
	s.entry = &lossEntry{Archive: a.key, Base: exactText(r.base()), Loss: Loss{
		ID: r.stepID(), Time: r.Time, Workspace: r.Workspace, Run: r.Run, Conversation: r.Conversation, Agent: r.Agent, Text: r.Text,
	}}
	for _, known := range l.all() {
		isOwn := known.ID == r.stepID()
		if !isOwn && (known.Archive != a.key || known.Run != r.Run || r.Run == "") {
			continue
		}
		files, err := l.files(known)
		failed = errors.Join(failed, err)
		files = slices.DeleteFunc(files, lostFile.isBack)
		for _, f := range files {
			s.listed[f.Path] = true
		}
		s.inRun += len(files)
		if isOwn {
			s.entry = known
			s.missing = files
		}
	}
	return s, failed
}

// unlisted returns the files that are missing now, and that no loss of the run has.
func (s standing) unlisted(lost []loss.File) (files []lostFile) {
	for _, found := range lost {
		if f := (lostFile{found, exactText(found.Path)}); !s.listed[f.Path] && !f.isBack() {
			files = append(files, f)
		}
	}
	return files
}

// enter adds a record's lost files to its step's loss.
func (a archive) enter(l *ledger, found finding) error {
	s, failed := a.standingOf(l, found.record)
	added := s.unlisted(found.lost)
	if len(added) == 0 {
		return failed
	}
	e := s.entry
	wasSerious, grave := e.Serious, false
	for _, f := range added {
		e.count(f.File)
		grave = grave || f.weight() > 0
	}
	e.Serious = e.Serious || grave || isMany(e.Files(), found.size)
	if !e.Serious && becomesMany(s.inRun, s.inRun+len(added), found.size) {
		e.Serious = true
		e.InRun = s.inRun + len(added)
	}
	e.setFiles(append(added, s.missing...))
	l.put(e)
	if !wasSerious || grave {
		a.store.keeper.tell(e.Loss)
	}
	return failed
}

// listLossesAgain reopens the losses whose files a redo has taken away again. The person did that, and is not called.
func (v *review) listLossesAgain(ctx context.Context) error {
	behind := v.behindUndos()
	if len(behind) == 0 {
		return nil
	}
	return v.store.withLedger(func(l *ledger) (failed error) {
		hasLoss := map[string]bool{}
		for _, e := range l.all() {
			hasLoss[e.ID] = true
		}
		for at, r := range v.log {
			if !behind[r.ID] || !hasLoss[r.stepID()] || r.Open {
				continue
			}
			found, findErr := findLost(ctx, v.reader, v.log[:at], r)
			s, readErr := v.standingOf(l, r)
			failed = errors.Join(failed, findErr, readErr)
			if again := s.unlisted(found.lost); len(again) > 0 {
				s.entry.setFiles(append(again, s.missing...))
				l.put(s.entry)
			}
		}
		return failed
	})
}

func isMany(lost, size int) bool {
	return lost >= seriousFiles || lost >= fewestSerious && size > 0 && 2*lost >= size
}

// becomesMany reports whether a run's sum has passed a mark. The person is not called again for each further file.
func becomesMany(before, after, size int) bool {
	return after/seriousFiles > before/seriousFiles || isMany(after, size) && !isMany(before, size)
}
