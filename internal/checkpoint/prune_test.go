package checkpoint

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"
)

func (w *world) has(id string) bool {
	_, err := w.store.Get(id)
	if !errors.Is(err, ErrNotFound) {
		w.must(err)
	}
	return err == nil
}

func (w *world) storeHolds(content string) bool {
	for _, pack := range w.storeFiles("packs/*.pack") {
		if text, _ := os.ReadFile(pack); strings.Contains(string(text), content) {
			return true
		}
	}
	return false
}

func TestAFullStoreKeepsWhatTheMorningNeeds(t *testing.T) {
	w := newWorld(t, nil)
	w.settings.Limits.MaxSize = 1_000_000
	for i := range 25 {
		w.touch(fmt.Sprint("src/", i))
	}
	start := w.picture()
	w.store.gate = func() error {
		if size, _ := w.store.Size(); size > w.settings.Limits.MaxSize {
			t.Errorf("the store has %d bytes", size)
		}
		return nil
	}
	first := w.command(func() { w.touch("first") }).ID
	loss := w.command(func() { w.remove("src") }).ID
	var builds, empties []string
	for i := range 30 {
		builds = append(builds, w.command(func() { w.write(map[string]string{"build": noise(byte(i), 60_000)}) }).ID)
		empties = append(empties, w.command(func() {}).ID)
		same(t, "what is not covered", w.lastCover.Uncovered, "")
	}
	oldestBuild := len(builds)
	for oldestBuild > 0 && w.has(builds[oldestBuild-1]) {
		oldestBuild--
	}
	if oldestBuild == 0 || oldestBuild > len(builds)-5 || w.has(builds[0]) || w.has(empties[oldestBuild]) {
		t.Errorf("the builds from %d on were kept", oldestBuild)
	}
	same(t, "the start of the run", w.restored(first), start)
	w.isHealthy()
	notes := w.undo(UndoRequest{Selection: Selection{ID: loss, Run: true}, DryRun: true}).Notes
	same(t, "the notes", notes, []string{"This is not all of it: some of the checkpoints were pruned, so their changes remain."})
	w.undoWhole(loss)
	w.holds(map[string]string{"src/7": "src/7"})
}

func TestAWorkspaceThatCannotFitEvictsNothing(t *testing.T) {
	w := newWorld(t, map[string]string{"a": noise(1, 100_000)})
	w.settings.Limits.MaxSize = 1_000_000
	id := w.command(func() { w.remove("a") }).ID
	w.restart()

	huge := newWorld(t, map[string]string{"video": noise(2, 700_000), "more": noise(3, 700_000)})
	huge.settings.Limits, huge.store = w.settings.Limits, w.store
	if cover := huge.before(); cover.ID == "" || cover.Uncovered == "" {
		t.Errorf("got %+v", cover)
	}
	if cover := huge.before("."); len(cover.AtRisk) == 0 {
		t.Errorf("got %+v", cover)
	}
	w.undoWhole(id)
}

func TestAFullDiskStopsSavingButNotUndoing(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a", "b": "b"})
	id := w.command(func() { w.remove("a") }).ID
	w.restart()
	w.store.freeSpace = func(string) (int64, error) { return leastFree / 2, nil }
	w.write(map[string]string{"b": "new work"})
	if cover := w.before("b"); cover.Cause != "the store's disk is full" || len(cover.AtRisk) != 1 {
		t.Errorf("got %+v", cover)
	}
	_, err := w.store.Undo(t.Context(), UndoRequest{Selection: Selection{ID: id}})
	w.must(err)
	w.holds(map[string]string{"a": "a", "b": "new work"})
}

func TestCopiesAreGoneAfterTheirTime(t *testing.T) {
	secret := noise(1, 500)
	w := newWorld(t, map[string]string{"secret": secret, "stays": "stays"})
	old := w.command(func() { w.remove("secret") }).ID
	young := w.command(func() { w.remove("stays") }).ID
	w.restart()
	age := func(id string) {
		a := w.store.archive(w.dir)
		records, _, err := a.records("")
		for _, r := range records {
			if r.ID == id {
				r.Time = r.Time.Add(-8 * 24 * time.Hour)
			}
		}
		w.must(errors.Join(err, a.setRecords(records), w.store.Prune(t.Context())))
	}
	w.store.SetLimits(Limits{Keep: 6 * 24 * time.Hour})
	w.settle()
	age("")
	same(t, "within its time", []bool{w.has(old), w.storeHolds(secret)}, []bool{true, true})
	age(old)
	same(t, "after its time", []bool{w.has(old), w.storeHolds(secret), w.has(young)}, []bool{false, false, true})
	w.undoWhole(young)

	w.restart()
	w.touch("inner/a")
	w.age()
	w.settings.Workspace, w.settings.Limits.Keep = w.path("inner"), time.Nanosecond
	w.store.SetLimits(w.settings.Limits)
	w.before()
	w.after()
	w.restart()
	if exists(w.store.archive(w.dir).dir) {
		t.Error("a shorter time did not reach another workspace's checkpoints")
	}
}

func TestTheAppSavesAfreshAfterItsWorkspaceIsForgotten(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	w.age()
	old := w.command(func() {}).ID
	running := w.before().ID
	path, count, err := w.otherProcess().Forget(t.Context(), "APP")
	if err != nil || path != w.dir || count != 2 || w.has(old) {
		t.Fatalf("got %q, %d, %v", path, count, err)
	}
	w.touch("b")
	w.undoWhole(w.command(func() { w.remove("a") }).ID)
	w.holds(map[string]string{"a": "a"})
	same(t, "the checkpoint that was open", w.has(running), false)
	w.isHealthy()
}

func TestALoweredLimitShrinksTheStore(t *testing.T) {
	w := newWorld(t, nil)
	for i := range 5 {
		w.command(func() { w.write(map[string]string{"build": noise(byte(i), 200_000)}) })
	}
	w.settings.Limits.MaxSize = 400_000
	w.write(map[string]string{"video": noise(9, 900_000)})
	w.before()
	if size, _ := w.store.Size(); size > w.settings.Limits.MaxSize {
		t.Errorf("the store has %d bytes", size)
	}
}

func TestAFullStoreDoesNotPreventAnUndo(t *testing.T) {
	w := newWorld(t, map[string]string{"edited": "old", "lost/a": "a"})
	w.settings.Limits.MaxSize = 100_000
	id := w.command(func() {
		w.remove("lost")
		w.write(map[string]string{"edited": "new"})
	}).ID
	later := map[string]string{"edited": noise(1, 200_000), "unrelated": noise(2, 900_000), "lost/a": ""}
	w.write(map[string]string{"edited": later["edited"], "unrelated": later["unrelated"]})

	result := w.undo(UndoRequest{Selection: Selection{ID: id}, Force: true})
	w.holds(map[string]string{"edited": "old", "lost/a": "a"})
	if size, _ := w.store.Size(); size > 400_000 {
		t.Errorf("the store has %d bytes", size)
	}
	w.undoWhole(result.Checkpoint)
	w.holds(later)
}
