package checkpoint

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"yesman/internal/checkpoint/objects"
	"yesman/internal/checkpoint/tree"
)

// After records the state after a checkpoint's command, unless that is done, and returns what the command changed.
func (s *Store) After(ctx context.Context, id string) (Checkpoint, error) {
	p := s.findOpen(id)
	return await(ctx, s, func(c call[Checkpoint]) error {
		if p == nil {
			found, err := s.Get(id)
			c.reply(found, err)
			return nil
		}
		err := p.after(c)
		for next, was := errors.AsType[overtaken](err); was; next, was = errors.AsType[overtaken](err) {
			<-next
			err = p.after(c)
		}
		return err
	})
}

func (p *pending) after(c call[Checkpoint]) error {
	ctx, cancel := context.WithCancelCause(c.ctx)
	defer cancel(nil)
	s, r := p.session, p.record.Load()
	if !r.Open {
		c.reply(r.Checkpoint, nil)
		return nil
	}
	saver := s.newSaver(p.limits)
	if !r.Partial {
		done, err := s.takeTurn(c.ctx, p.limits)
		if err != nil {
			return err
		}
		defer done()
		defer s.setClosing(closing{})
		s.setClosing(closing{r.Conversation, cancel})
		saver = s.saver
	}
	var whole []root
	finish := func() error {
		if err := p.close(c.ctx, saver, whole); err != nil {
			return err
		}
		c.reply(p.record.Load().Checkpoint, nil)
		saver.remember(s.workspace, whole)
		return nil
	}
	err := saver.makingRoom(c.ctx, func() error {
		if !p.record.Load().Open {
			c.reply(p.record.Load().Checkpoint, nil)
			return nil
		}
		all, _, err := saver.saveEach(ctx, slices.DeleteFunc(slices.Clone(r.Before), func(r root) bool { return !r.isWhole() }), false)
		if whole = rootsOf(all); err != nil {
			return cmp.Or(context.Cause(ctx), err)
		}
		return finish()
	})
	if errors.Is(err, errNoRoom) || errors.Is(err, tree.ErrTooManyFiles) {
		whole = nil
		return saver.locked(c.ctx, finish)
	}
	return err
}

// closing is a scan that records the state after a conversation's command. The checkpoint
// before its next command records the same state, so that one cancels it and closes both.
type closing struct {
	conversation string
	cancel       context.CancelCauseFunc
}

// overtaken is the cause with which such a scan is cancelled. It is closed once the next command's checkpoint is made.
type overtaken chan struct{}

func (overtaken) Error() string { return "the next command's checkpoint took over" }

func (s *session) setClosing(c closing) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closing = c
}

// overtake cancels the conversation's closing scan, so that a prompt waits for one scan and not two. The caller calls done after its own.
func (s *session) overtake(conversation string) (done func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := make(overtaken)
	if s.closing.cancel != nil && s.closing.conversation == conversation {
		s.closing.cancel(next)
	}
	return func() { close(next) }
}

// closeEarlier closes a conversation's open checkpoints with the state that was just saved.
func (s *session) closeEarlier(ctx context.Context, saver *saver, conversation string, now []root) {
	for _, p := range s.pending(func(r *record) bool { return r.Conversation == conversation }) {
		_ = p.close(ctx, saver, now) // One that stays open is tried again at the run's end.
	}
}

// close records the state after the command. It saves those of its roots that are not among the fresh ones.
func (p *pending) close(ctx context.Context, saver *saver, fresh []root) error {
	r := p.record.Load()
	if !r.Open {
		return nil
	}
	if err := saver.learnOf(r); err != nil {
		return err
	}
	after := make([]root, len(r.Before))
	for i, before := range r.Before {
		var err error
		if at := slices.IndexFunc(fresh, before.hasFolder); at >= 0 && before.isWhole() {
			after[i] = fresh[at]
		} else if after[i], err = saver.saveAgain(ctx, before); err != nil {
			return err
		}
	}
	closed, err := p.session.closed(saver, r, after)
	if errors.Is(err, objects.ErrDamaged) { // It was forgotten or damaged meanwhile, and trying again would not help.
		p.session.store.takeOpen(p.id)
	}
	if err != nil {
		return err
	}
	p.writing.Lock()
	defer p.writing.Unlock()
	if p.record.Load().Open {
		if err := saver.append(closed); err != nil {
			return err
		}
		saver.recorded(closed, tree.NewReader(saver.objects))
		p.record.Store(closed)
		p.session.store.takeOpen(p.id)
	}
	return nil
}

// learnOf makes sure that the saver knows a record's objects, which another saver may have written since it last looked.
func (s *saver) learnOf(r *record) error {
	if slices.ContainsFunc(r.Before, func(r root) bool { return !r.Tree.IsZero() && !s.objects.Has(r.Tree) }) {
		return cmp.Or(s.objects.Flush(), s.refresh())
	}
	return nil
}

func (s *session) closed(saver *saver, r *record, after []root) (*record, error) {
	closed, changes, err := r.closedWith(tree.NewReader(saver.objects), after)
	for i := range changes {
		s.noteCreated(r.Run, r.Before[i], changes[i])
	}
	return closed, err
}
