package checkpoint

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// testdata/format1 is a workspace's archive as the last release with format 1 wrote it. These are its checkpoints, in order.
const (
	releasedClean   = "d449b376cf" // deletes .env and data.csv
	releasedCommit  = "2f7ee59730" // changes src/a.js and commits, in the same run
	releasedFormat  = "71d4aacfcf" // changes src/b.js, in a second run
	releasedUndo    = "27ffe0d58a" // takes that back
	releasedKilled  = "64626bc359" // was open when the app was killed
	releasedBedtime = "b282b1eb98e7e8e96bfb1f66a8d44f343c27b1e8"
)

// newReleasedWorld moves the archive to a workspace of the test's own, and gives that the files that it had last.
func newReleasedWorld(t *testing.T) *world {
	needsUnix(t)
	t.Parallel()
	w := newWorld(t, nil)
	dir := w.store.archive(w.dir).dir
	w.must(os.CopyFS(dir, os.DirFS(filepath.Join("testdata", "format1"))))
	w.must(os.Mkdir(filepath.Join(w.store.dir, locksDir), 0o700))
	w.must(os.WriteFile(filepath.Join(w.store.dir, formatFile), []byte("1\n"), 0o600))
	for _, name := range []string{recordsFile, headFile} {
		w.alter(filepath.Join(dir, name), func(text string) string { return strings.ReplaceAll(text, "/home/dev/shop", w.dir) })
	}
	_, err := w.store.Restore(t.Context(), RestoreRequest{Selection: Selection{ID: releasedUndo}, After: true, To: w.dir})
	w.must(err)
	return w
}

func (w *world) storeFormat() string {
	text, err := os.ReadFile(filepath.Join(w.store.dir, formatFile))
	w.must(err)
	return strings.TrimSpace(string(text))
}

func TestAReleasedStoreIsReadWholeAndLeftInItsFormat(t *testing.T) {
	w := newReleasedWorld(t)
	list, err := w.store.List(Filter{})
	w.must(err)
	var lines []string
	for _, c := range slices.Backward(list) {
		lines = append(lines, fmt.Sprintf("%s %s by %q: %s, %d changed, %d deleted", c.ID, c.Kind, c.Agent, c.Text, c.Changed, c.Deleted))
	}
	same(t, "the list", lines, []string{
		releasedClean + ` command by "antigravity": npm run clean, 0 changed, 2 deleted`,
		releasedCommit + ` command by "antigravity": ./release.sh, 2 changed, 0 deleted`,
		releasedFormat + ` command by "antigravity": make format, 1 changed, 0 deleted`,
		releasedUndo + ` undo by "": undo: make format, 1 changed, 0 deleted`,
		releasedKilled + ` command by "antigravity": ./tidy.sh, 0 changed, 0 deleted`,
	})
	same(t, "a command's changes", w.changes(Selection{ID: releasedClean}), []string{"deleted .env", "deleted data.csv"})
	same(t, "a restored file", w.restored(releasedClean)[".env"], `-rw-r--r-- "KEY=only-copy\n"`)
	w.isHealthy()
	same(t, "the format", w.storeFormat(), firstFormat)
}

func TestAReleasedStoresRunAndUndoAreTakenBack(t *testing.T) {
	w := newReleasedWorld(t)
	needsGit(t)
	same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: releasedCommit, Run: true}})), nil)
	w.holds(map[string]string{".env": "KEY=only-copy\n", "data.csv": strings.Repeat("1,2,3\n", 300_000), "src/a.js": "a\n"})
	same(t, "HEAD and the status", w.git("rev-parse", "HEAD")+w.git("status", "--porcelain"), releasedBedtime+"\n")
	w.undoWhole(releasedUndo)
	w.holds(map[string]string{"src/b.js": "formatted\n"})
}

func TestTheLineGoesOnFromAReleasedStore(t *testing.T) {
	w := newReleasedWorld(t)
	w.remove("notes")
	night := w.turn("night")
	edit := night.editsUnasked("edit", "src/b.js", "edited")
	night.over()
	same(t, "the format", w.storeFormat(), format)
	same(t, "what the killed command changed", w.changes(Selection{ID: releasedKilled}), []string{"deleted notes"})

	w.must(w.store.archive(w.dir).prune(t.Context(), map[string]bool{releasedFormat: true}))
	for _, id := range []string{edit, releasedKilled, releasedClean} {
		w.undoWhole(id)
	}
	w.holds(map[string]string{"src/b.js": "b\n", "notes": "notes\n", ".env": "KEY=only-copy\n"})
	w.isHealthy()
}
