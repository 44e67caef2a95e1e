package checkpoint

import (
	"fmt"
	"path/filepath"
	"sync"
	"testing"
)

func TestQuittingClosesACheckpointAndOneThatNeverRanIsDropped(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a", "b": "b", "c": "c"})
	first := w.command(func() { w.remove("a") }).ID
	w.before()
	w.store.StepEnds(w.current(), w.step, false)
	second := w.before().ID
	w.remove("b")
	w.restart()
	w.remove("c")
	same(t, "the first's changes", w.changes(Selection{ID: first}), []string{"deleted a"})
	same(t, "the second's changes", w.changes(Selection{ID: second}), []string{"deleted b"})
	if list, err := w.store.List(Filter{Workspace: filepath.Base(w.dir)}); err != nil || len(list) != 2 || list[0].ID != second {
		t.Errorf("got %+v, %v", list, err)
	}
}

func TestACommandThatPassesALimitCanStillBeUndone(t *testing.T) {
	for _, limits := range []Limits{{MaxFiles: 5}, {MaxSize: 200_000}} {
		w := newWorld(t, map[string]string{"lost": "only copy"})
		w.settings.Limits = limits
		closed := w.command(func() {
			w.remove("lost")
			for i := range 10 {
				w.write(map[string]string{fmt.Sprint("flood/", i): noise(byte(i), 50_000)})
			}
		})
		w.undo(UndoRequest{Selection: Selection{ID: closed.ID}})
		w.holds(map[string]string{"lost": "only copy"})
	}
}

func TestACommandThatRanUnaskedIsRecorded(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	night := w.turn("night")
	w.remove("a")
	w.undoWhole(night.ends(commandStep("rm a")))
	w.holds(map[string]string{"a": "a"})

	w.restart()
	w.write(map[string]string{"a": "the person's work between two runs"})
	id := turn{w, w.current()}.ends(commandStep("make"))
	same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: id}})), []string{"a"})
}

func TestACommandThatRanBeforeTheFirstSaveSaysSo(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	night := turn{w, w.current()}
	ran, err := w.store.Get(night.ends(commandStep("rm b")))
	w.must(err)
	same(t, "what is not covered", ran.Uncovered, beforeFirstSave)
	same(t, "what was not seen", night.over().Unseen, ranBeforeFirstSave)
}

func TestALossIsLargeAtTwentyFilesOrHalfOfTheWorkspace(t *testing.T) {
	for _, c := range []struct {
		files, lost int
		large       bool
	}{{50, 19, false}, {50, 20, true}, {10, 4, false}, {10, 5, true}, {2, 2, false}} {
		w := newWorld(t, nil)
		for i := range c.files {
			w.touch(fmt.Sprint(i))
		}
		closed := w.command(func() {
			for i := range c.lost {
				w.remove(fmt.Sprint(i))
				w.touch(fmt.Sprint("new/", i))
			}
		})
		same(t, fmt.Sprint(c), closed.LargeLoss, c.large)
	}
}

func TestTheNextCommandTakesOverFromTheWalkAfterTheLast(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old"})
	first := w.before().ID
	w.settle()
	w.write(map[string]string{"a": "new"})
	begun, overtaken := make(chan struct{}), make(chan struct{})
	begin := sync.OnceFunc(func() { close(begun) })
	w.whileSaving(func() {
		begin()
		<-overtaken
	})
	w.store.StepEnds(w.current(), w.step, true)
	<-begun
	replies := make(chan reply, 1)
	w.store.mu.Lock()
	w.store.runState(w.current()).stepState(w.nextStep()).announce(replies)
	w.store.mu.Unlock()
	close(overtaken)
	w.must((<-replies).err)
	same(t, "the first's changes", w.changes(Selection{ID: first}), []string{"changed a"})
}
