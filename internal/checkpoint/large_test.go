package checkpoint

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
)

// waitingSize is too much for an accept to wait for.
const waitingSize = 270 << 20

// writeLarge makes a file that starts with its own name. The rest is a hole, which costs the test no disk.
func (w *world) writeLarge(name string, size int64) {
	w.touch(name)
	w.must(os.Truncate(w.path(name), size))
}

func (w *world) holdsLarge(name string, size int64) {
	w.t.Helper()
	file, err := os.Open(w.path(name))
	w.must(err)
	defer file.Close()
	start := make([]byte, len(name))
	_, err = file.Read(start)
	w.must(err)
	info, err := file.Stat()
	w.must(err)
	same(w.t, "the start and the size", fmt.Sprint(string(start), info.Size()), fmt.Sprint(name, size))
}

func (w *world) hasCoverage(state Readiness, reason string) {
	w.t.Helper()
	if got := w.store.Coverage(w.dir, w.settings.Home); got.State != state || !strings.Contains(got.Reason, reason) {
		w.t.Fatalf("the coverage is %+v, want %s with %q", got, state, reason)
	}
}

func TestAnAcceptWaitsForOneDatabase(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.writeLarge("data.db", 120e6)
	id := w.command(func() { w.write(map[string]string{"data.db": "overwritten"}) }).ID
	same(t, "the cover", w.lastCover, Cover{ID: id})
	w.undoWhole(id)
	w.holdsLarge("data.db", 120e6)
}

func TestALargeFileIsCopiedInTheBackground(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"main.py": "source"})
	w.writeLarge("data.db", waitingSize)
	cover := w.before()
	same(t, "what the accept did not wait for", cover.Uncovered, "1 file with no copy, such as data.db")
	w.settle()
	w.hasCoverage(Ready, "")
	w.remove("data.db")
	w.after()

	closed, err := w.store.Get(cover.ID)
	w.must(err)
	same(t, "what the checkpoint lacks", closed.Uncovered+strings.Join(closed.Unsaved, ""), "")
	w.undoWhole(cover.ID)
	w.holdsLarge("data.db", waitingSize)
}

func TestALargeFileThatGoesBeforeItsCopyIsToldAndTheSourcesComeBack(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"src/main.py": "source"})
	for i := range 14 {
		w.writeLarge(fmt.Sprint("videos/", i), 99e6)
	}
	// The worker asks for the free space between its save and the first large file, and is kept there.
	accepted := make(chan struct{})
	var isSaved atomic.Bool
	w.store.Watch(w.store.log, func(News) { isSaved.Store(true) })
	w.store.freeSpace = func(path string) (int64, error) {
		if path == w.dir && isSaved.Load() {
			<-accepted
		}
		return 1e12, nil
	}
	id := w.before().ID
	w.hasCoverage(Saving, "large files")
	w.remove("src", "videos")
	close(accepted)
	w.after()

	losses, err := w.store.Losses(t.Context(), Filter{})
	if err != nil || len(losses) != 1 || losses[0].NoCopy != 14 || !losses[0].Serious {
		t.Errorf("got %+v, %v", losses, err)
	}
	w.undo(UndoRequest{Selection: Selection{ID: id}})
	w.holds(map[string]string{"src/main.py": "source"})
}

func TestAnAcceptWaitsForTheLargeFilesThatItsCommandNames(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	clips := []string{"a.mov", "b.mov", "c.mov"}
	step := commandStep(`for f in *.mov; do mv "$f" clip.mov; done`)
	for _, name := range clips {
		w.writeLarge(name, waitingSize/3)
		step.Named = append(step.Named, w.path(name))
	}
	night := turn{w, w.current()}
	same(t, "what is not covered", night.begins(step).Uncovered, "")
	for _, name := range clips {
		w.must(os.Rename(w.path(name), w.path("clip.mov")))
	}
	w.undoWhole(night.ends(step))
	for _, name := range clips {
		w.holdsLarge(name, waitingSize/3)
	}
	w.holds(map[string]string{"clip.mov": ""})
}

func TestMaxFileDoesNotApplyToAPack(t *testing.T) {
	w := newRepository(t)
	w.commit("a", "third")
	w.write(map[string]string{"large": noise(1, 50_000)})
	w.git("stash", "push", "-q", "-u")
	w.git("gc", "-q")
	w.settings.Limits.MaxFile = 40_000
	before := w.gitState()
	id := w.command(w.rewriteAndCollect, ".git/objects").ID
	same(t, "the cover", w.lastCover, Cover{ID: id})
	w.undoWhole(id)
	same(t, "the repository", w.gitState(), before)
}

func TestAWorkspaceThatDoesNotFitKeepsItsSmallestFiles(t *testing.T) {
	w := newWorld(t, nil)
	w.settings.Limits.MaxSize = 1_000_000
	var sources []string
	for i := range 10 {
		w.write(map[string]string{fmt.Sprintf("%d/clip", i): noise(byte(i), 400_000)})
		sources = append(sources, fmt.Sprintf("%d/source", i))
	}
	w.touch(sources...)
	closed := w.command(func() { w.remove(sources...) })
	w.hasCoverage(Partial, "undo.max_size")
	if len(closed.Unsaved) < 8 || slices.ContainsFunc(closed.Unsaved, func(path string) bool { return !strings.HasSuffix(path, "clip") }) {
		t.Errorf("these have no copy: %q", closed.Unsaved)
	}
	w.undoWhole(closed.ID)
	w.holds(map[string]string{"0/source": "0/source", "9/source": "9/source"})
}

func TestALowDiskStopsOnlyLargeFiles(t *testing.T) {
	t.Parallel()
	w := newWorld(t, map[string]string{"lost": "only copy", "tiny": "four"})
	loss := w.command(func() { w.remove("lost") }).ID
	w.restart()
	w.store.freeSpace = func(string) (int64, error) { return 1.9e9, nil }
	w.writeLarge("video", waitingSize)
	tiny := w.command(func() { w.remove("tiny") }, "tiny").ID
	same(t, "what is at risk", w.lastCover.AtRisk, nil)
	w.hasCoverage(Partial, "2.0 GB")
	if cover := w.before("video"); len(cover.AtRisk) != 1 || !strings.Contains(cover.Cause, "2.0 GB") {
		t.Errorf("got %+v", cover)
	}
	w.undoWhole(tiny)
	w.undoWhole(loss)
	w.holds(map[string]string{"lost": "only copy", "tiny": "four"})
}

func TestAStoreThatCannotBeWrittenIsNeverReady(t *testing.T) {
	for _, cause := range []error{syscall.EROFS, syscall.ENOSPC} {
		w := newWorld(t, map[string]string{"a": "a"})
		var isBroken atomic.Bool
		w.store.gate = func() error {
			if isBroken.Load() {
				return cause
			}
			return nil
		}
		w.command(func() {})
		w.hasCoverage(Ready, "")
		isBroken.Store(true)
		w.write(map[string]string{"a": "new work"})
		if cover := w.before("a"); len(cover.AtRisk) != 1 || !strings.Contains(cover.Cause, cause.Error()) {
			t.Errorf("got %+v", cover)
		}
		w.after()
		w.hasCoverage(Unavailable, cause.Error())
		same(t, "the problems", len(w.store.Problems()), 1)

		isBroken.Store(false)
		id := w.command(func() { w.remove("a") }).ID
		w.store.lookAtOpen()
		w.hasCoverage(Ready, "")
		w.undoWhole(id)
		w.holds(map[string]string{"a": "new work"})
	}
}

func TestARunThatEndsBeforeItsLargeFilesAreCopiedLeavesUndoPartial(t *testing.T) {
	t.Parallel()
	w := newWorld(t, nil)
	w.writeLarge("video", waitingSize)
	w.store.mu.Lock()
	totals := w.store.runState(w.current()).end()
	w.store.mu.Unlock()
	<-totals
	w.settle()
	w.hasCoverage(Partial, "next run")
	w.turn("next")
	w.hasCoverage(Ready, "")
}
