package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"yesman/internal/agent"
	"yesman/internal/history"
	"yesman/internal/platform/deadline"
)

// Loss is what one step deleted, emptied or overwrote that neither git nor a build brings back.
type Loss struct {
	ID           string     `json:"id"` // of the step's checkpoint
	Time         time.Time  `json:"time"`
	Workspace    string     `json:"workspace"`
	Run          string     `json:"run"`
	Conversation string     `json:"conversation"`
	Agent        agent.Name `json:"agent"`
	Text         string     `json:"text"`

	// A deleted repository is among Deleted as one.
	Deleted     int `json:"deleted"`
	Emptied     int `json:"emptied"`
	Overwritten int `json:"overwritten"`
	// Missing counts the files that are not back, and NoCopy those of them that undo cannot bring back.
	Missing int `json:"missing"`
	NoCopy  int `json:"no_copy"`
	// Names are the first of the missing files, the worst first, relative to the workspace.
	Names      []string `json:"names"`
	Repository bool     `json:"repository,omitempty"`
	// Serious is set if the person should be called.
	Serious   bool `json:"serious"`
	Dismissed bool `json:"dismissed,omitempty"`
	// Summary says all that in whole sentences.
	Summary string `json:"summary"`
}

// IsOpen reports whether the loss still needs the person.
func (l Loss) IsOpen() bool { return l.Missing > 0 && !l.Dismissed }

// Files returns how many files were lost, whether or not they are back.
func (l Loss) Files() int { return l.Deleted + l.Emptied + l.Overwritten }

// OpenLosses returns the losses whose files are not back and that are not dismissed, oldest first. It touches no disk.
func (s *Store) OpenLosses() []Loss {
	return s.keeper.ledger.list(Loss.IsOpen)
}

// Losses returns the losses that match, open or not, oldest first. It first waits for the steps that this process has yet to judge.
func (s *Store) Losses(ctx context.Context, filter Filter) ([]Loss, error) {
	if err := s.keeper.awaitJudgements(ctx, filter.Run); err != nil {
		return nil, err
	}
	return deadline.Run(ctx, func(context.Context) ([]Loss, error) {
		// The list is right although something could not be written.
		if err := s.updateLosses((*lossEntry).mayBeBack); errors.Is(err, errLedgerUnread) {
			return nil, err
		}
		return s.keeper.ledger.list(func(l Loss) bool {
			return !l.Time.Before(filter.Since) && (filter.Workspace == "" || history.IsWorkspace(l.Workspace, filter.Workspace)) &&
				(filter.Conversation == "" || l.Conversation == filter.Conversation) && (filter.Run == "" || l.Run == filter.Run)
		}), nil
	})
}

// Dismiss takes a loss off the list at once, and writes that down in the background.
func (s *Store) Dismiss(id string) error {
	if !s.keeper.ledger.dismiss(id) {
		return fmt.Errorf("%w: %q lost nothing", ErrNotFound, id)
	}
	s.keeper.changed()
	s.working.start(func() { s.logFailure("dismissing a loss", s.updateLosses((*lossEntry).mayBeBack)) })
	return nil
}

// LookAgain looks in the background whether lost files are back, as after an undo.
func (s *Store) LookAgain() { s.working.start(s.lookAgain) }

func (a archive) lookAgain() { a.store.lookAgain() }

func (s *Store) lookAgain() {
	s.logFailure("looking for lost files", s.updateLosses(func(*lossEntry) bool { return true }))
}

// loseCopies notes that the store no longer has some lost files of the archive, and tells the person. why ends a sentence.
func (a archive) loseCopies(why string, isGone func(*lossEntry, lostFile) bool) error {
	return a.store.withLedger(func(l *ledger) error {
		for _, e := range l.all() {
			if e.Archive != a.key || e.NoCopy == e.Missing {
				continue
			}
			files, err := l.files(e)
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(files, func(f lostFile) bool { return !f.NoCopy && isGone(e, f) }) {
				continue
			}
			for i := range files {
				files[i].NoCopy = files[i].NoCopy || isGone(e, files[i])
			}
			e.CopyWent = why
			e.setFiles(files)
			e.Serious = e.Serious || e.IsOpen()
			l.put(e)
			if e.IsOpen() {
				a.store.keeper.tell(e.Loss)
			}
		}
		return nil
	})
}
