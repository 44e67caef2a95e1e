package checkpoint

import (
	"context"
	"errors"
	"slices"
	"time"

	"yesman/internal/platform/paths"
)

// partialTime is the least time that saving just a command's targets is given.
const partialTime = 10 * time.Second

// Before saves the state before a command. If the whole workspace is not saved
// within wait, that goes on in the background, and just what the command destroys is saved.
func (s *Store) Before(ctx context.Context, scope Scope, command Command, wait time.Duration) Cover {
	session := s.session(scope.Workspace)
	scope.Limits = scope.Limits.withDefaults()
	bounded, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	cover, err := await(bounded, s, func(c call[Cover]) error { return session.beforeWhole(c, scope, command) })
	if err == nil {
		return cover
	}

	why, unavailable := "the checkpoint failed: "+err.Error(), &UnavailableError{}
	if errors.As(err, &unavailable) {
		why = unavailable.Reason
	} else if bounded.Err() != nil {
		why = "the checkpoint was not ready in time"
	}
	bounded, cancel = context.WithTimeout(ctx, max(wait, partialTime))
	defer cancel()
	if cover, err = await(bounded, s, func(c call[Cover]) error { return session.beforePartial(c, scope, command, why) }); err != nil {
		cover = Cover{Uncovered: "all files, because " + why, AtRisk: command.Destroys}
	}
	cover.Unavailable = unavailable.Reason
	return cover
}

func (s *session) beforeWhole(c call[Cover], scope Scope, command Command) error {
	defer s.overtake(command.Conversation)()
	return s.saveWhole(c.ctx, scope, func(_, whole []saved) error {
		s.closeEarlier(s.ctx, s.saver, command.Conversation, rootsOf(whole))
		if c.ctx.Err() != nil {
			return nil //nolint:nilerr // The caller has left, and what was saved serves the next command.
		}
		targets := resolveTargets(command.Destroys, scope.folders())
		beyond, missed, _ := s.saver.saveEach(c.ctx, s.store.partialRoots(scope, targets, rootsOf(whole)), true)
		all := slices.Concat(whole, beyond)
		r := newRecord(s.workspace, command, rootsOf(all))
		r.survey(all)
		for _, path := range scope.folders() {
			if len(whole) < len(scope.Folders) && !slices.ContainsFunc(rootsOf(whole), root{Folder: exactText(paths.Resolve(path))}.hasFolder) {
				r.Uncovered = "the folder " + path + ", which gets no whole checkpoints"
			}
		}
		return s.begin(c, s.saver, r, s.atRisk(c.ctx, s.saver, command.Run, targets, all, missed))
	})
}

// beforePartial has a saver of its own, because the session's may be busy with the whole workspace.
func (s *session) beforePartial(c call[Cover], scope Scope, command Command, why string) error {
	saver := s.newSaver(scope.Limits)
	for _, p := range s.pending(func(r *record) bool { return r.Partial && r.Conversation == command.Conversation }) {
		_, _ = s.store.After(c.ctx, p.id) // One that stays open is tried again at the run's end.
	}
	targets := resolveTargets(command.Destroys, scope.folders())
	roots := slices.DeleteFunc(s.store.partialRoots(scope, targets, nil), func(r root) bool { return !exists(string(r.Folder)) })
	lenient, replied := false, false
	work := func() error {
		all, missed, err := saver.saveEach(c.ctx, roots, lenient)
		if !lenient && errors.Is(err, errNoRoom) || len(all) == 0 {
			return err
		}
		r := newRecord(s.workspace, command, rootsOf(all))
		r.survey(all)
		r.Partial, r.Files, r.Uncovered = true, 0, "files other than those it deletes or overwrites, because "+why
		if err := s.begin(c, saver, r, s.atRisk(c.ctx, saver, command.Run, targets, all, missed)); err != nil {
			return err
		}
		replied = true
		saver.remember(s.workspace, nil)
		return nil
	}
	if len(roots) > 0 && errors.Is(saver.makingRoom(c.ctx, work), errNoRoom) {
		lenient = true
		_ = saver.locked(c.ctx, work)
	}
	if !replied {
		c.reply(Cover{Uncovered: "all files, because " + why, AtRisk: s.atRisk(c.ctx, saver, command.Run, targets, nil, roots)}, nil)
	}
	return nil
}

// saveEach saves the roots that it can, and returns the others with their errors.
func (s *saver) saveEach(ctx context.Context, roots []root, lenient bool) (all []saved, missed []root, err error) {
	for _, r := range roots {
		if now, failed := s.save(ctx, r, effort{lenient: lenient}); failed == nil {
			all = append(all, now)
		} else {
			missed, err = append(missed, r), errors.Join(err, failed)
		}
	}
	return all, missed, err
}

// begin records a checkpoint and replies with it. The wait for the disk to confirm it comes after the reply.
func (s *session) begin(c call[Cover], saver *saver, r *record, atRisk []string) (err error) {
	if r.Owner, err = s.ownerName(c.ctx); err != nil {
		return err
	}
	how := ordinary
	if r.Partial {
		how = urgent
	}
	if s.store.room(saver.limits, how) < int64(len(r.line())) {
		return errNoRoom
	}
	if err := s.append(r); err != nil {
		return err
	}
	p := &pending{session: s, id: r.ID, limits: saver.limits}
	p.record.Store(r)
	s.store.addOpen(p)
	if !c.reply(Cover{ID: r.ID, Uncovered: r.Uncovered, AtRisk: atRisk}, nil) {
		s.store.Discard(r.ID)
	}
	return nil
}
