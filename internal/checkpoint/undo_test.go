package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func TestUndoNeverWritesThroughALink(t *testing.T) {
	needsUnix(t)
	for _, target := range []string{"../outside", "inside"} {
		for _, byCommand := range []bool{true, false} {
			w := newWorld(t, map[string]string{"src/a": "mine", target + "/a": "theirs"})
			replace := func() {
				w.remove("src")
				w.must(os.Symlink(target, w.path("src")))
			}
			var id string
			if byCommand {
				id = w.command(replace).ID
			} else {
				id = w.command(func() { w.remove("src/a") }).ID
				replace()
				same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: id}})), []string{"src/a"})
			}
			w.undo(UndoRequest{Selection: Selection{ID: id}, Force: !byCommand})
			w.holds(map[string]string{"src/a": "mine", target + "/a": "theirs"})
		}
	}
}

// undoDisturbed runs an undo, and plays an effect after the plan is made, at its first step.
func (w *world) undoDisturbed(id string, effect func()) UndoResult {
	once := sync.OnceFunc(effect)
	return w.undo(UndoRequest{Selection: Selection{ID: id}, Progress: func(doing string, _, _ int64) {
		if doing == "Restoring" {
			once()
		}
	}})
}

func TestWhatChangesDuringAnUndoIsLeftAlone(t *testing.T) {
	needsUnix(t)
	w := newWorld(t, map[string]string{"a": "old", "b": "old", "c": "old", "src/d": "old", "elsewhere/keep": "keep"})
	id := w.command(func() {
		w.write(map[string]string{"a": "new", "b": "new"})
		w.remove("c", "src/d")
	}).ID
	result := w.undoDisturbed(id, func() {
		w.write(map[string]string{"b": "typed just now", "c": "typed just now"})
		w.remove("src")
		w.must(os.Symlink("elsewhere", w.path("src")))
	})
	same(t, "what was left", leftPaths(result), []string{"b", "c", "src/d"})
	w.holds(map[string]string{"a": "old", "b": "typed just now", "c": "typed just now", "elsewhere/d": ""})
}

func TestAnUndoIsAnnouncedWhileItRuns(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	undoing := func() []bool {
		return []bool{w.store.Undoing(w.dir), w.store.Undoing(w.top), w.store.Undoing(w.path("inner")), w.store.Undoing(w.dir + "-other")}
	}
	var during []bool
	w.undoDisturbed(w.command(func() { w.remove("a") }).ID, func() { during = undoing() })
	same(t, "during the undo", during, []bool{true, true, true, false})
	same(t, "after it", undoing(), make([]bool, 4))
	w.must(os.WriteFile(filepath.Join(w.store.dir, undoingFile), fmt.Appendf(nil, "[%q]", w.dir), 0o600))
	same(t, "after a killed one", undoing(), make([]bool, 4))
}

func TestAWorkspaceThatIsGoneComesBack(t *testing.T) {
	w := newWorld(t, map[string]string{"src/a": "a"})
	before := w.picture()
	id := w.command(func() { w.remove(".") }, ".").ID
	same(t, "the restored tree", w.restored(id), before)
	w.undoWhole(id)
	same(t, "the workspace", w.picture(), before)
}

func TestAWorkspaceThatBecameALinkIsNotWrittenTo(t *testing.T) {
	needsUnix(t)
	w := newWorld(t, map[string]string{"a": "a", "../other/b": "b"})
	id := w.command(func() {
		w.remove(".")
		w.must(os.Symlink("other", w.dir))
	}).ID
	if _, err := w.store.Undo(t.Context(), UndoRequest{Selection: Selection{ID: id}, Force: true}); err == nil || !strings.Contains(err.Error(), "link") {
		t.Errorf("got %v", err)
	}
	w.holds(map[string]string{"../other/a": "", "../other/b": "b"})
}

func TestAWorkspaceOpenedThroughALinkIsSaved(t *testing.T) {
	needsUnix(t)
	w := newWorld(t, map[string]string{"a": "a", "b": "b"})
	w.settings.Workspace = filepath.Join(w.top, "shortcut")
	w.must(os.Symlink(w.dir, w.settings.Workspace))
	id := w.command(func() { w.remove("a", "b") }, "../shortcut/a").ID
	same(t, "the changes", w.changes(Selection{ID: id}), []string{"deleted a", "deleted b"})
	w.undo(UndoRequest{Selection: Selection{ID: id, Paths: []string{filepath.Join(w.settings.Workspace, "a")}}})
	w.holds(map[string]string{"a": "a", "b": ""})
}

func TestAReadOnlyFolderComesBack(t *testing.T) {
	needsUnix(t)
	w := newWorld(t, map[string]string{"locked/a": "a", "locked/b": "b"})
	lock := func(mode os.FileMode) { w.must(os.Chmod(w.path("locked"), mode)) }
	defer lock(0o755)
	lock(0o555)
	before := w.picture()
	for _, effect := range []func(){func() { w.remove("locked") }, func() { w.remove("locked/a"); lock(0o555) }} {
		w.undoWhole(w.command(func() { lock(0o755); effect() }).ID)
		same(t, "the workspace", w.picture(), before)
	}
}

func TestTwoAgentsInOneWorkspaceAreUndoneApart(t *testing.T) {
	w := newWorld(t, map[string]string{"first": "old", "second": "old", "both": "old"})
	mine := w.command(func() { w.write(map[string]string{"first": "1", "both": "1"}) }).ID
	w.run = "run-2"
	w.command(func() { w.write(map[string]string{"second": "2", "both": "2"}) })
	w.run = "run-1"
	w.command(func() { w.write(map[string]string{"first": "3", "both": "3"}) })

	result := w.undo(UndoRequest{Selection: Selection{ID: mine, Run: true}})
	same(t, "what was left", result.Left, []Left{{"both", "something else changed it between two of the steps", true}})
	w.holds(map[string]string{"first": "old", "second": "2", "both": "3"})
}

func TestAgentsAndCommandsMayWorkAtOnce(t *testing.T) {
	w := newWorld(t, map[string]string{"stays": "stays"})
	first := w.command(func() {}).ID
	var all sync.WaitGroup
	for agent, workspace := range []string{w.dir, w.dir, w.path("inner")} {
		w.touch(fmt.Sprint("inner/", agent))
		all.Go(func() {
			for i := range 15 {
				run, step := Run{ID: fmt.Sprint(agent), Workspace: workspace, Wait: patience}, commandStep(fmt.Sprint(i))
				cover := w.store.StepBegins(t.Context(), run, step)
				err := os.WriteFile(w.path(fmt.Sprint("inner/", agent)), fmt.Append(nil, i), 0o644)
				if id := w.store.StepEnds(run, step, true); err != nil || id == "" || id != cover.ID {
					t.Errorf("got %+v, %v, %q", cover, err, id)
				}
			}
		})
	}
	other := w.otherProcess()
	all.Go(func() {
		for range 10 {
			_ = other.archive(w.dir).prune(t.Context(), nil) // It gives way if the archive stays busy.
		}
	})
	for range 10 {
		same(t, "the first checkpoint", w.restored(first).files(), []string{"stays"})
	}
	all.Wait()
	w.settle()
	w.isHealthy()
	if list, err := w.store.List(Filter{}); err != nil || len(list) != 46 {
		t.Errorf("got %d checkpoints, %v", len(list), err)
	}
}

func TestAWorkspaceInsideAnotherKeepsItsLaterWork(t *testing.T) {
	w := newWorld(t, map[string]string{"inner/a": "old", "inner/b": "old"})
	outer := w.command(func() { w.write(map[string]string{"inner/a": "outer", "inner/b": "outer"}) }).ID
	w.settings.Workspace = w.path("inner")
	inner := w.command(func() { w.write(map[string]string{"inner/b": "inner"}) }).ID
	same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: outer}})), []string{"inner/b"})
	w.undoWhole(inner)
	w.undoWhole(outer)
	w.holds(map[string]string{"inner/a": "old", "inner/b": "old"})
}

func TestACommandThatStillRunsCanBeUndone(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old"})
	id := w.before().ID
	w.write(map[string]string{"a": "new"})
	w.undoWhole(id)
	w.holds(map[string]string{"a": "old"})
	w.restart()
	same(t, "its changes", w.changes(Selection{ID: id}), []string{"changed a"})
}

func TestAfterAKillOnlyLossesComeBackWithoutForce(t *testing.T) {
	w := newWorld(t, map[string]string{"lost": "only copy", "edited": "old"})
	id := w.before().ID
	w.remove("lost")
	w.kill()
	w.write(map[string]string{"edited": "next day's work", "made": "next day's work"})

	same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: id}})), []string{"edited", "made"})
	w.holds(map[string]string{"lost": "only copy", "edited": "next day's work", "made": "next day's work"})
	same(t, "what a second undo left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: id}})), []string{"edited", "made"})
	w.undo(UndoRequest{Selection: Selection{ID: id}, Force: true})
	w.holds(map[string]string{"edited": "old", "made": ""})
}

func TestADatabaseGoesBackWithItsCompanionsOrNotAtAll(t *testing.T) {
	w := newWorld(t, map[string]string{"app.db": "old", "app.db-wal": "old log", "app.db-shm": "old"})
	id := w.command(func() { w.write(map[string]string{"app.db": "new", "app.db-wal": "new log"}) }).ID
	w.write(map[string]string{"app.db-shm": "a reader was here"})
	result := w.undo(UndoRequest{Selection: Selection{ID: id, Paths: []string{"app.db"}}})
	w.holds(map[string]string{"app.db": "old", "app.db-wal": "old log", "app.db-shm": "old"})

	w.undoWhole(result.Checkpoint)
	w.write(map[string]string{"app.db-journal": "later"})
	if left := w.undo(UndoRequest{Selection: Selection{ID: id}}).Left; len(left) == 0 || !left[0].Conflict {
		t.Errorf("got %+v", left)
	}
	w.holds(map[string]string{"app.db": "new", "app.db-wal": "new log"})
	w.undo(UndoRequest{Selection: Selection{ID: id}, Force: true})
	w.holds(map[string]string{"app.db": "old", "app.db-wal": "old log", "app.db-journal": ""})
}

func TestNotEvenForceRemovesWhatHasNoCopy(t *testing.T) {
	large := strings.Repeat("x", 200)
	w := newWorld(t, map[string]string{"big": large, "grows": "small", "file": "file"})
	w.settings.Limits.MaxFile = 100
	id := w.command(func() {
		w.must(os.Rename(w.path("big"), w.path("renamed")))
		w.remove("file")
		w.write(map[string]string{"grows": large, "file/big": large, "new/index.js": "new", "new/node_modules/x": "x"})
	}).ID
	result := w.undo(UndoRequest{Selection: Selection{ID: id}, Force: true})
	same(t, "what was left", leftPaths(result), []string{"big", "file", "file/big", "grows", "renamed"})
	w.holds(map[string]string{"renamed": large, "grows": large, "file/big": large, "new/index.js": "", "new/node_modules/x": "x"})
}

func TestARenameThatChangesOnlyCaseGoesBack(t *testing.T) {
	w := newWorld(t, map[string]string{"readme.md": "text", "Src/a": "a"})
	before := w.picture()
	w.undoWhole(w.command(func() {
		w.must(os.Rename(w.path("readme.md"), w.path("README.md")))
		w.must(os.Rename(w.path("Src"), w.path("src")))
	}).ID)
	same(t, "the workspace", w.picture(), before)
}

func TestADiffHasLinesOrSaysWhyNot(t *testing.T) {
	lines := "1\n2\n3\n4\n5\n6\n7\n8\n9\n10\n11\n12"
	w := newWorld(t, map[string]string{"text": lines, "binary": "\x00", "huge": strings.Repeat("line\n", MaxDiffSize)})
	id := w.command(func() {
		w.write(map[string]string{"text": "0\n" + lines + "!", "binary": "\x00\x01"})
		w.remove("huge")
	}).ID
	diff := func(path string) FileDiff {
		found, err := w.store.Diff(t.Context(), Selection{ID: id}, path)
		w.must(err)
		return found
	}
	same(t, "the hunks", diff("text").Hunks, []Hunk{
		{1, 3, 1, 4, []Line{{"+", "0", false}, {" ", "1", false}, {" ", "2", false}, {" ", "3", false}}},
		{9, 4, 10, 4, []Line{{" ", "9", false}, {" ", "10", false}, {" ", "11", false}, {"-", "12", true}, {"+", "12!", true}}},
	})
	same(t, "the notes", []string{diff("binary").Note, diff("huge").Note}, []string{"a binary file", "too large to compare"})
}

func TestTheUndoOfAnUndoIsRecordedUnderItsRun(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old"})
	made := w.command(func() { w.remove("a") })
	if made.Run == "" {
		t.Fatal("the command belongs to no run")
	}
	id := made.ID
	for range 3 {
		result := w.undoWhole(id)
		same(t, "the run", result.Record().RunID, made.Run)
		id = result.Checkpoint
	}
}
