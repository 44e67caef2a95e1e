package checkpoint

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"yesman/internal/checkpoint/tree"
)

// tenLines is a text of ten lines, with some of them replaced.
func tenLines(replacements ...string) map[string]string {
	return map[string]string{"text": strings.NewReplacer(replacements...).Replace("0\n1\n2\n3\n4\n5\n6\n7\n8\n9\n")}
}

func TestALaterEditIsMergedUnlessItTouches(t *testing.T) {
	for name, test := range map[string]struct {
		later, want map[string]string
		left        []string
	}{
		"a distant line":  {tenLines("1", "bad", "8", "mine"), tenLines("8", "mine"), nil},
		"the next line":   {tenLines("1", "bad", "2", "mine"), tenLines("1", "bad", "2", "mine"), []string{"text"}},
		"the same line":   {tenLines("1", "mine"), tenLines("1", "mine"), []string{"text"}},
		"mended by hand":  {tenLines("8", "mine"), tenLines("8", "mine"), nil},
		"no longer lines": {tenLines("1", "bad", "8", "\x00"), tenLines("1", "bad", "8", "\x00"), []string{"text"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tenLines())
			id := w.command(func() { w.write(tenLines("1", "bad")) }).ID
			w.write(test.later)
			same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: id}})), test.left)
			w.holds(test.want)
		})
	}
}

func TestARunIsMergedAroundOtherWorkAndAnEarlierUndo(t *testing.T) {
	w := newWorld(t, tenLines())
	w.command(func() { w.write(tenLines("1", "bad")) })
	w.write(tenLines("1", "bad", "5", "mine"))
	id := w.command(func() { w.write(tenLines("1", "worse", "5", "mine")) }).ID
	w.write(tenLines("1", "worse", "5", "mine", "8", "mine too"))
	w.undoWhole(id)
	same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: id, Run: true}})), nil)
	w.holds(tenLines("5", "mine", "8", "mine too"))
}

func TestWhatAnUndoWritesIsNewerThanTheBadBuild(t *testing.T) {
	w := newWorld(t, map[string]string{"main.c": "good"})
	w.must(os.Chtimes(w.path("main.c"), time.Time{}, time.Unix(1e9, 0)))
	id := w.command(func() { w.write(map[string]string{"main.c": "bad"}) }).ID
	w.write(map[string]string{"main.o": "built"})
	w.undoWhole(id)
	if source, built := w.modified("main.c"), w.modified("main.o"); source.Before(built) {
		t.Errorf("the source is from %v, and the build from %v", source, built)
	}
	_, err := w.store.Restore(t.Context(), RestoreRequest{Selection: Selection{ID: id}, To: w.path("../copy")})
	w.must(err)
	same(t, "the time in a copy", w.modified("../copy/main.c").Unix(), 1e9)
}

func TestAStaleBuildDoesNotComeBackAsAFreshOne(t *testing.T) {
	w := newWorld(t, map[string]string{"main.c": "edited at bedtime", "main.o": "stale", "main": "\x7fELF stale"})
	for _, name := range []string{"main.o", "main"} {
		w.must(os.Chtimes(w.path(name), time.Time{}, time.Unix(1e9, 0)))
	}
	w.undoWhole(w.command(func() { w.write(map[string]string{"main.o": "built", "main": "\x7fELF built"}) }).ID)
	same(t, "the times", []int64{w.modified("main.o").Unix(), w.modified("main").Unix()}, []int64{1e9, 1e9})
}

func (w *world) modified(name string) time.Time {
	info, err := os.Stat(w.path(name))
	w.must(err)
	return info.ModTime()
}

func TestARenamedWorkspaceIsNotMadeAgain(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	id := w.command(func() { w.remove("a") }).ID
	w.must(os.Rename(w.dir, w.path("../renamed")))
	if _, err := w.store.Undo(t.Context(), UndoRequest{Selection: Selection{ID: id}, Force: true}); err == nil || !strings.Contains(err.Error(), "yesman restore") {
		t.Errorf("got %v", err)
	}
	w.holds(map[string]string{".": ""})
}

func TestWhatAProgramHasOpenIsLeftAlone(t *testing.T) {
	old := map[string]string{"app.db": "old", "state": "SQLite format 3\x00", "server.log": "old", "recording": "old"}
	w := newWorld(t, old)
	changed := map[string]string{"app.db": "new", "state": "SQLite format 3\x00new", "server.log": "new", "recording": "new"}
	id := w.command(func() { w.write(changed) }).ID
	w.openFiles = map[string]string{}
	for name := range old {
		w.openFiles[w.path(name)] = "node (pid 7)"
	}
	result := w.undo(UndoRequest{Selection: Selection{ID: id}})
	same(t, "what was left", leftPaths(result), []string{"app.db", "recording", "state"})
	for _, left := range result.Left {
		same(t, "that "+left.Path+" names the program", strings.Contains(left.Reason, "node (pid 7)"), true)
	}
	hasNote(t, result, "server.log stays: it is a log that node (pid 7) is writing")
	w.holds(changed)

	same(t, "what force left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: id}, Force: true})), []string{"app.db", "state"})
	w.openFiles = nil
	w.undoWhole(id)
	w.holds(old)
}

func TestAFullDiskNeverPartsADatabaseFromItsLog(t *testing.T) {
	old, changed := map[string]string{"db": "old", "db-wal": "old"}, map[string]string{"db": "new", "db-wal": "new"}
	for full := 1; full <= 2; full++ {
		w := newWorld(t, old)
		id := w.command(func() { w.write(changed) }).ID
		store, begun := w.otherProcess(), map[string]bool{}
		// The disk is full as soon as there is an empty file to write the first or the second into.
		store.gate = func() error {
			temps, _ := filepath.Glob(w.path(tree.TempPrefix + "*"))
			for _, temp := range temps {
				if info, err := os.Stat(temp); err == nil && info.Size() == 0 && !begun[temp] {
					begun[temp] = true
					if len(begun) == full {
						return syscall.ENOSPC
					}
				}
			}
			return nil
		}
		result, err := store.Undo(t.Context(), UndoRequest{Selection: Selection{ID: id}})
		w.must(err)
		same(t, "what was left", leftPaths(result), []string{"db", "db-wal"})
		same(t, "the files", w.picture().files(), []string{"db", "db-wal"})
		w.holds(changed)
	}
}

func TestOnlyWhatWasShownIsCarriedOut(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old", "b": "old"})
	id := w.command(func() { w.write(map[string]string{"a": "new", "b": "new"}) }).ID
	w.write(map[string]string{"a": "mine"})
	request := UndoRequest{Selection: Selection{ID: id}, Force: true, DryRun: true}
	request.Shown = w.undo(request).Fingerprint
	request.DryRun = false
	w.write(map[string]string{"b": "typed after the preview"})
	result, err := w.store.Undo(t.Context(), request)
	if !errors.Is(err, ErrChanged) {
		t.Fatalf("got %v", err)
	}
	w.holds(map[string]string{"a": "mine", "b": "typed after the preview"})

	w.write(map[string]string{"unrelated": "no reason to ask again"})
	request.Shown = result.Fingerprint
	w.undo(request)
	w.holds(map[string]string{"a": "old", "b": "old"})
}

func TestAFileIsFoundByNameAndKnownToBeBack(t *testing.T) {
	w := newWorld(t, map[string]string{"docs/Plan.md": "1", "other": "1"})
	edited := w.command(func() { w.write(map[string]string{"docs/Plan.md": "2"}) }).ID
	deleted := w.command(func() { w.remove("docs/Plan.md", "other") }).ID
	found := func(most int) (lines []string) {
		hits, err := w.store.FindFile(t.Context(), w.dir, "plan DOCS", most)
		w.must(err)
		for _, hit := range hits {
			lines = append(lines, hit.ID+" "+string(hit.Changes[0].Change))
		}
		return lines
	}
	same(t, "the hits", found(0), []string{deleted + " deleted", edited + " changed"})
	same(t, "the first hit", found(1), []string{deleted + " deleted"})

	w.undo(UndoRequest{Selection: Selection{ID: deleted, Paths: []string{"other"}}})
	back, err := w.store.Back(t.Context(), Selection{ID: deleted})
	w.must(err)
	same(t, "what is back", back, map[string]bool{"docs/Plan.md": false, "other": true})
}

func TestAFileThatWasMovedInGoesBackIfItsOldPlaceIsFree(t *testing.T) {
	const outside = "../downloads/data"
	for name, test := range map[string]struct {
		later, want map[string]string
		left        []string
	}{
		"free":  {nil, map[string]string{outside: "only copy", "data": ""}, nil},
		"taken": {map[string]string{outside: "another"}, map[string]string{outside: "another", "data": "only copy"}, []string{"data"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, map[string]string{outside: "only copy", "a": "a"})
			w.must(os.Chtimes(w.path(outside), time.Time{}, time.Unix(1e9, 0)))
			step := commandStep("mv")
			step.MovedIn = []Move{{w.path(outside), w.dir}}
			id := w.turn("run").asks(step, func() { w.must(os.Rename(w.path(outside), w.path("data"))) })
			w.write(test.later)
			same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: id}})), test.left)
			w.holds(test.want)
		})
	}
}

func TestAFileThatIsInUseForAMomentIsStillReplaced(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old"})
	id := w.command(func() { w.write(map[string]string{"a": "new"}) }).ID
	busy := syscall.EBUSY
	if runtime.GOOS == "windows" {
		busy = 32 // ERROR_SHARING_VIOLATION
	}
	store, sinceWritten := w.otherProcess(), 0
	// Once the copy is written, its mode is set, and then it is renamed.
	store.gate = func() error {
		if content, _ := os.ReadFile(w.path(tree.TempPrefix + "file")); string(content) == "old" {
			sinceWritten++
			if sinceWritten == 2 {
				return busy
			}
		}
		return nil
	}
	result, err := store.Undo(t.Context(), UndoRequest{Selection: Selection{ID: id}})
	w.must(err)
	same(t, "what was left", leftPaths(result), nil)
	same(t, "the tries", sinceWritten, 3)
	w.holds(map[string]string{"a": "old"})
}

func TestForceSettlesConflictsAndKeepsWhatCanBeMerged(t *testing.T) {
	for _, triesFirst := range []bool{false, true} {
		w := newWorld(t, map[string]string{"text": tenLines()["text"], "clash": "old", "plain": "old"})
		id := w.command(func() {
			w.write(map[string]string{"text": tenLines("1", "bad")["text"], "clash": "bad", "plain": "bad"})
		}).ID
		w.write(map[string]string{"text": tenLines("1", "bad", "8", "mine")["text"], "clash": "mine"})
		if triesFirst {
			w.undo(UndoRequest{Selection: Selection{ID: id}})
		}
		var forced []string
		for _, change := range w.undo(UndoRequest{Selection: Selection{ID: id}, Force: true}).Undone {
			if change.Forced {
				forced = append(forced, change.Path)
			}
		}
		same(t, "the files in which other work went", forced, []string{"clash"})
		w.holds(map[string]string{"text": tenLines("8", "mine")["text"], "clash": "old", "plain": "old"})

		w.undo(UndoRequest{Selection: Selection{ID: id, Paths: []string{"text"}}, Force: true})
		w.holds(tenLines())
	}
}
