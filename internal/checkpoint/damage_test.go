package checkpoint

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func (w *world) storeFiles(pattern string) []string {
	files, err := filepath.Glob(filepath.Join(w.store.archive(w.dir).dir, filepath.FromSlash(pattern)))
	if w.must(err); len(files) == 0 {
		w.t.Fatalf("the store has no %s", pattern)
	}
	return files
}

func (w *world) alter(path string, change func(string) string) {
	content, err := os.ReadFile(path)
	w.must(err)
	w.must(os.WriteFile(path, []byte(change(string(content))), 0o600))
}

// damage spoils the copies of some content that does not compress.
func (w *world) damage(content string) {
	for _, pack := range w.storeFiles("packs/*.pack") {
		w.alter(pack, func(text string) string { return strings.ReplaceAll(text, content, "!"+content[1:]) })
	}
}

func TestHalfWrittenLinesHideNothingThatFollows(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	first := w.picture()
	earlier := w.command(func() { w.write(map[string]string{"a": "b"}) }).ID
	w.restart()
	for _, pattern := range []string{recordsFile, "packs/*.index", "packs/*.pack"} {
		w.alter(w.storeFiles(pattern)[0], func(text string) string { return text + text[:70] })
	}
	w.alter(w.storeFiles(headFile)[0], func(text string) string { return text[:20] })

	later := w.command(func() { w.remove("a") }).ID
	w.undoWhole(later)
	w.holds(map[string]string{"a": "b"})
	same(t, "the earlier checkpoint", w.restored(earlier), first)
}

func TestWhatAPowerCutToreIsSavedAfresh(t *testing.T) {
	content := noise(1, 500)
	w := newWorld(t, map[string]string{"a": content})
	w.age()
	w.command(func() {})
	w.restart()
	w.damage(content)
	for _, index := range w.storeFiles("packs/*.index") {
		w.alter(index, func(text string) string { return strings.ReplaceAll(text, "synced", "lost") })
	}
	w.undoWhole(w.command(func() { w.remove("a") }).ID)
	w.holds(map[string]string{"a": content})
}

// age waits until the files are old enough to be trusted by their times. The file system's clock cannot be faked.
func (w *world) age() { <-time.After(60 * time.Millisecond) }

func TestADamagedCopyIsNeverWritten(t *testing.T) {
	old := noise(1, 500)
	w := newWorld(t, map[string]string{"damaged": old, "sound": "sound"})
	id := w.command(func() { w.write(map[string]string{"damaged": "new", "sound": "new"}) }).ID
	w.damage(old)

	result := w.undo(UndoRequest{Selection: Selection{ID: id}, Force: true})
	same(t, "what was left", result.Left, []Left{{Path: "damaged", Reason: "the saved copy is damaged"}})
	w.holds(map[string]string{"damaged": "new", "sound": "sound"})

	dir := filepath.Join(w.top, "copy")
	restored, err := w.store.Restore(t.Context(), RestoreRequest{Selection: Selection{ID: id}, To: dir})
	w.must(err)
	if len(restored.Failed) != 1 || len(w.pictureOf(dir)) != 1 {
		t.Errorf("got %+v and %v", restored, w.pictureOf(dir))
	}
	health, err := w.store.Check(t.Context())
	w.must(err)
	same(t, "the damaged checkpoints", health.Damaged, []string{id})
}

func TestAnUndoDoesNotTrustADamagedCopyOfWhatItReplaces(t *testing.T) {
	made := noise(1, 500)
	w := newWorld(t, nil)
	id := w.command(func() { w.write(map[string]string{"made": made}); w.age() }).ID
	w.damage(made)
	w.undoWhole(w.undoWhole(id).Checkpoint)
	w.holds(map[string]string{"made": made})
}

func TestDamageThatWasFoundIsMendedByTheNextSave(t *testing.T) {
	content := noise(1, 500)
	w := newWorld(t, map[string]string{"a": content})
	w.age()
	w.command(func() {})
	w.damage(content)
	if health, err := w.otherProcess().Check(t.Context()); err != nil || len(health.Damaged) != 1 {
		t.Fatalf("got %+v, %v", health, err)
	}
	w.command(func() {})
	w.isHealthy()
}

func TestAHungDiskHoldsNoCaller(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	hung, thawed := make(chan struct{}, 100), make(chan struct{})
	w.store.gate = func() error {
		hung <- struct{}{}
		<-thawed
		return nil
	}
	ctx, pause := context.WithCancel(t.Context())
	go func() {
		<-hung
		pause()
	}()
	cover := w.store.StepBegins(ctx, w.current(), w.nextStep("a"))
	if cover.ID != "" || len(cover.AtRisk) != 1 {
		t.Errorf("got %+v", cover)
	}
	w.store.StepEnds(w.current(), w.step, false)
	close(thawed)
	w.settle()
	list, err := w.store.List(Filter{})
	w.must(err)
	same(t, "the checkpoints of a command that was given up", list, []Checkpoint{})
}

func TestAStoreOfALaterFormatIsLeftAlone(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	w.command(func() {})
	w.restart()
	w.must(os.WriteFile(filepath.Join(w.store.dir, formatFile), []byte("3\n"), 0o600))
	before := w.pictureOf(w.store.dir)
	if cover := w.before("a"); cover.ID != "" || len(cover.AtRisk) != 1 || !strings.Contains(cover.Uncovered, "newer YesMan") {
		t.Errorf("got %+v", cover)
	}
	w.store.SetLimits(Limits{})
	if err := w.store.Prune(t.Context()); err == nil {
		t.Error("it was pruned")
	}
	same(t, "the store", w.pictureOf(w.store.dir), before)
}
