package checkpoint

import (
	"errors"
	"strings"
	"testing"
)

func TestAnUndoSaysWhatItDoesNotReach(t *testing.T) {
	w := newWorld(t, map[string]string{"package.json": "{}", "node_modules/x": "x"})
	id := w.command(func() { w.remove("package.json", "node_modules") }).ID
	w.write(map[string]string{"mine": "later"})
	same(t, "the notes", w.undoWhole(id).Notes, []string{
		"Install the dependencies again afterwards, because of package.json.",
		"Other work since then stays, in mine.",
		"Left out of checkpoints, so it does not come back: node_modules.",
	})
}

func TestUndosHavePlainTitles(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old"})
	id := w.command(func() { w.remove("a") }).ID
	var titles []string
	for range 3 {
		result := w.undoWhole(id)
		id = result.Checkpoint
		own, err := w.store.Get(id)
		w.must(err)
		titles = append(titles, result.Record().Text, own.Text)
	}
	same(t, "the titles", titles, []string{
		"a command", "Undo of a command", "the undo of a command", "Redo of a command", "the redo of a command", "Undo of a command",
	})
}

func TestAnUndoOfSomeFilesNamesThem(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old", "sub/b": "old", "c": "old"})
	id := w.command(func() { w.remove("a", "sub/b", "c") }).ID
	titleOf := func(id string, paths ...string) string {
		own, err := w.store.Get(w.undo(UndoRequest{Selection: Selection{ID: id, Paths: paths}}).Checkpoint)
		w.must(err)
		return own.Text
	}
	same(t, "an undo", titleOf(id, w.path("sub/b")), "Undo of sub/b in a command")
	same(t, "a redo", titleOf(w.undo(UndoRequest{Selection: Selection{ID: id}}).Checkpoint, "a"), "Redo of a in a command")
}

func TestEachStepThatAnUndoTookBackIsMarked(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old", "b": "old"})
	for _, name := range []string{"a", "b"} {
		run := w.turnIn("run of "+name, w.dir)
		run.editsUnasked("edit "+name, name, "bad")
		run.over()
	}
	marked := func() (runs []string) {
		list, err := w.store.List(Filter{})
		w.must(err)
		for _, c := range list {
			if c.Kind == KindEdit && !c.UndoneAt.IsZero() {
				runs = append(runs, c.Run)
			}
		}
		return runs
	}
	night := w.undo(UndoRequest{Selection: w.tonight()})
	same(t, "after the night's undo", marked(), []string{"run of b", "run of a"})
	w.undoWhole(night.Checkpoint)
	same(t, "after its redo", marked(), nil)
	oneFile := w.tonight()
	oneFile.Paths = []string{"b"}
	w.undo(UndoRequest{Selection: oneFile})
	same(t, "after the undo of one file", marked(), []string{"run of b"})
}

func TestANightSaysThatAgentsAlsoWorkedInAWorkspaceInsideIt(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old", "web/b": "old", "../beside/c": "old"})
	for dir, name := range map[string]string{".": "a", "web": "web/b", "../beside": "../beside/c"} {
		run := w.turnIn("run in "+dir, w.path(dir))
		run.editsUnasked("edit", name, "bad")
		run.over()
	}
	outer := w.undo(UndoRequest{Selection: w.tonight()})
	hasNote(t, outer, "Agents also worked in "+w.path("web"))
	same(t, "that it is incomplete", outer.Incomplete, true)

	same(t, "that the second is", w.undo(UndoRequest{Selection: w.in(w.path("web")).tonight()}).Incomplete, false)
	w.holds(map[string]string{"a": "old", "web/b": "old", "../beside/c": "bad"})
}

func TestAnUndoNamesAnEditThatNoCheckpointHolds(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old", "../notes": "old"})
	run := w.turn("run")
	run.editsUnasked("inside", "a", "bad")
	run.editsUnasked("outside", "../notes", "bad")
	run.over()
	hasNote(t, w.undoWhole("run"), "does not cover "+w.path("../notes"))
}

func TestAnUndoSaysThatADatabaseWasSavedInUse(t *testing.T) {
	w := newWorld(t, map[string]string{"busy.db": "old", "busy.db-wal": "old", "idle.db": "old", "idle.db-wal": ""})
	result := w.undoWhole(w.command(func() { w.write(map[string]string{"busy.db": "new", "idle.db": "new"}) }).ID)
	hasNote(t, result, "busy.db was in use when it was saved")
	same(t, "the number of notes", len(result.Notes), 1)
}

func TestOneDamagedCheckpointDoesNotBlockTheRestOfItsRun(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old", "b": "old"})
	w.command(func() { w.write(map[string]string{"a": "bad"}) })
	damaged := w.command(func() { w.write(map[string]string{"b": "bad"}) }).ID
	w.restart()
	a := w.store.archive(w.dir)
	records, _, err := a.records("")
	w.must(err)
	records[len(records)-1].Before[0].Tree[0]++
	w.must(a.setRecords(records))

	result := w.undo(UndoRequest{Selection: Selection{ID: damaged, Run: true}})
	hasNote(t, result, "the saved state of "+damaged+" is damaged")
	same(t, "that it is incomplete", result.Incomplete, true)
	w.holds(map[string]string{"a": "old", "b": "bad"})
	w.undo(UndoRequest{Selection: w.tonight(), Force: true})
	w.holds(map[string]string{"a": "old", "b": "old"})
}

func TestAFileWithNoCopyIsNamedOnlyIfItMustGoBack(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old", "large": "more than ten bytes"})
	w.settings.Limits.MaxFile = 10
	same(t, "the notes", w.undoWhole(w.command(func() { w.remove("a") }).ID).Notes, []string{})
	same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: w.command(func() { w.remove("large") }).ID}})), []string{"large"})
}

func TestAHeldStepWhoseAppWasKilledIsNoCheckpoint(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	id := w.store.StepWaits(w.turn("run").Run, commandStep("held"))
	w.kill()
	if _, err := w.store.Undo(t.Context(), UndoRequest{Selection: Selection{ID: id}}); !errors.Is(err, ErrNotFound) || !strings.Contains(err.Error(), "never ran") {
		t.Errorf("got %v", err)
	}
}

func TestAProgramIsNamedAlsoIfItKeepsItsFileFromBeingSaved(t *testing.T) {
	w := newWorld(t, map[string]string{"recording": "old"})
	id := w.command(func() { w.write(map[string]string{"recording": "new"}) }).ID
	w.openFiles = map[string]string{w.path("recording"): "ffmpeg (pid 7)"}
	content := "new, and"
	keepWriting := func(doing string, _, _ int64) {
		if doing == "Saving" {
			content += " more"
			w.write(map[string]string{"recording": content})
		}
	}
	keepWriting("Saving", 0, 0)
	left := w.undo(UndoRequest{Selection: Selection{ID: id}, Force: true, Progress: keepWriting}).Left
	same(t, "what was left", left, []Left{{"recording", "ffmpeg (pid 7) has it open for writing; stop it, and undo again", false}})
}
