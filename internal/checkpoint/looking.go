package checkpoint

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"yesman/internal/checkpoint/tree"
)

// layOut finds the folders to save, unless the runs and their settings are the same as before.
func (w *worker) layOut(p *plan) {
	key := p.layoutKey()
	if key == w.layout.key && w.layout.refusal == nil {
		return
	}
	if key != w.layout.key {
		w.crowded = time.Time{}
		w.noRoom = time.Time{}
	} else if time.Now().Before(w.crowded) {
		return
	}
	fresh := w.store.layoutOf(p.runs, true)
	if fresh.refusal != nil && len(w.layout.roots) > 0 && !exists(w.session.workspace) {
		fresh = w.layout // A step has deleted the workspace, and that must be recorded.
	}
	w.layout = fresh
	w.layout.key = key
	p.walk = true
}

// look saves what the plan needs of the line's roots.
func (w *worker) look(p *plan) (interval, error) {
	how := w.effortFor(p)
	seen, err := w.lookAt(p.ctx, w.layout.roots, how)
	if errors.Is(err, tree.ErrTooManyFiles) {
		w.crowded = time.Now().Add(retryAfter)
		seen, err = w.lookAtFewer(p, how)
	}
	w.store.mu.Lock()
	w.session.giveWay = nil
	w.store.mu.Unlock()
	switch {
	case err != nil && p.ctx.Err() != nil && w.session.ctx.Err() == nil:
		return seen, errGaveWay
	case (w.refusal != nil || errors.Is(err, errNoRoom)) && time.Since(w.soughtRoom) > roomAfter:
		return seen, errWantsRoom
	case err == nil && !how.keepNoRoom:
		w.noRoom = time.Now().Add(retryAfter)
	}
	w.roomError = cmp.Or(w.refusal, w.largeRefusal, w.roomError)
	return seen, err
}

func (w *worker) effortFor(p *plan) effort {
	how := effort{lenient: true, hurry: true, keepNoRoom: time.Now().Before(w.noRoom), namesOnly: !p.walk}
	how.knownOnly = time.Now().Before(w.crowded) && !w.layout.narrowed
	how.anyNumber = how.knownOnly
	if _, onDisk := w.store.rooms(w.limits, ordinary); how.keepNoRoom && onDisk > w.limits.packSize() && time.Since(w.soughtRoom) < roomAfter {
		how.need = urgent // Files that filled the store must not keep the next small change out of it.
	}
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	for _, st := range p.before {
		how.reread = append(how.reread, st.paths().lost()...)
		how.needed = slices.Concat(how.needed, st.paths().lost(), st.paths().named)
	}
	for _, st := range slices.Concat(p.before, p.after) {
		how.names = append(how.names, st.paths().edits...)
	}
	how.reread = append(how.reread, how.names...)
	return how
}

// lookAtFewer is the look at a workspace with too many files. If it was saved before, those
// names go on being saved. If not, the repository around it is left out, and then all of it.
func (w *worker) lookAtFewer(p *plan, how effort) (interval, error) {
	if w.line.hasAll(w.layout.roots) {
		how.knownOnly = true
		how.anyNumber = true
		w.layout.narrowed = false
		return w.lookAt(p.ctx, w.layout.roots, how)
	}
	key := w.layout.key
	if narrow := w.store.layoutOf(p.runs, false); !slices.EqualFunc(narrow.roots, w.layout.roots, root.isSameAs) {
		w.layout = narrow
		w.layout.key = key
		w.layout.narrowed = true
		w.layout.leftOut = "the repository around it, since " + w.tooManyFiles()
		seen, err := w.lookAt(p.ctx, narrow.roots, how)
		if !errors.Is(err, tree.ErrTooManyFiles) {
			return seen, err
		}
	}
	w.layout = layout{key: key, refusal: &UnavailableError{w.tooManyFiles()}}
	return interval{walked: true}, nil
}

func (w *worker) tooManyFiles() string {
	return fmt.Sprintf("it has more files than undo.max_files (%d)", w.limits.MaxFiles)
}
