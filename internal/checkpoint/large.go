package checkpoint

import (
	"errors"
	"time"

	"yesman/internal/checkpoint/tree"
)

// sitting bounds how long a large file's copy keeps the archive from being pruned.
const sitting = time.Second

// largeCopy is the large file that is being copied in the background.
type largeCopy struct {
	tree.Copy
	madeRoom bool
}

func (w *worker) hasLargeFiles() bool {
	return w.line.loaded && w.line.survey != nil && len(w.line.survey.waiting) > 0
}

// copyLarge goes on with the smallest file that waits for its copy, until the session is called.
func (w *worker) copyLarge() {
	err := w.try(w.copySome)
	if err != nil {
		w.line = line{} // The next save loads it again, and then this is tried again.
		w.noteSave(w.session.workspace, err)
	}
	w.noteCoverage(err)
}

func (w *worker) copySome() error {
	ctx := w.session.ctx
	file := w.line.survey.waiting[0]
	if w.copying == nil || w.copying.Path != file.absolute() || w.copying.Meta != file.Meta {
		w.copying = &largeCopy{Copy: tree.Copy{Path: file.absolute(), Meta: file.Meta}}
	}
	c := w.copying
	err := w.locked(ctx, func() error {
		w.objects.Reserve = func(bytes int64) error { return w.store.reserve(w.limits, bulky, bytes) }
		began := time.Now()
		err := c.Continue(w.objects, func() bool { return w.session.called.Load() || time.Since(began) > sitting })
		if err != nil || c.Kind == tree.Waiting {
			return err
		}
		return w.settle([]unsavedFile{file}, func(tree.Meta) tree.Meta { return c.Meta })
	})
	if !errors.Is(err, errNoRoom) {
		return err
	}
	if !c.madeRoom && w.store.makeRoom(ctx, w.limits, bulky, c.Size) {
		c.madeRoom = true
		return nil
	}
	w.roomError = err
	w.copying = nil
	waiting := w.surveyed(w.layout.roots).waiting // The others are larger still.
	return w.locked(ctx, func() error {
		return w.settle(waiting, func(m tree.Meta) tree.Meta {
			m.Kind = tree.NoRoom
			return m
		})
	})
}

// settle puts into the latest state what has become of files that waited. That is no change, so it needs no record.
func (w *worker) settle(files []unsavedFile, outcome func(tree.Meta) tree.Meta) error {
	owner, err := w.session.owner.take(w.session.ctx, w.archive)
	if err != nil {
		return err
	}
	leave, err := w.holdLine(w.session.ctx, owner)
	if err != nil {
		return err
	}
	defer leave()
	w.objects.Reserve = w.reserveForListings
	for _, r := range w.layout.roots {
		state, known := w.tipOf(r)
		if !known {
			continue
		}
		var differences []tree.Difference
		for _, file := range files {
			if file.root.isSameAs(r) && state.entry.At(file.path).Meta == file.Meta {
				differences = append(differences, tree.Difference{Path: file.path, To: &tree.Entry{Meta: outcome(file.Meta)}})
			}
		}
		state, err = w.graft(state, state, differences)
		if err != nil {
			return err
		}
		w.moveTip(state)
	}
	w.line.survey = nil
	w.writeHead()
	return nil
}
