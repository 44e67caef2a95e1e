package checkpoint

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"yesman/internal/checkpoint/tree"
)

func (p picture) files() (paths []string) {
	for _, path := range slices.Sorted(maps.Keys(p)) {
		if !isFolder(p[path]) {
			paths = append(paths, path)
		}
	}
	return paths
}

func (w *world) touch(paths ...string) {
	for _, path := range paths {
		w.write(map[string]string{path: path})
	}
}

func TestOnlyWhatAToolMakesAgainIsLeftOut(t *testing.T) {
	kept := []string{
		".env", ".git/logs/debug.log", ".git/refs/heads/node_modules/x", ".gitignore", "api/api.csproj", "build/script", "dist/index",
		"fake/CACHEDIR.TAG", "important.log", "models/obj/teapot", "notes/.next/week", "src/data/rows", "target/notes", "web/package.json",
	}
	w := newWorld(t, map[string]string{"rust/target/CACHEDIR.TAG": "Signature: 8a477f597d28d172789f06886806bc55\n"})
	w.touch(kept...)
	w.touch("node_modules/x/index.js", "env/pyvenv.cfg", "env/lib/x", "src/__pycache__/a.pyc", "web/.next/cache", "api/obj/a.dll",
		"src/debug.log", "data/rows", "src/tmp/x")
	w.settings.Limits.Exclude = []string{"*.log", "!important.log", "/data", "tmp/", "# comment"}
	closed := w.command(func() {}, "node_modules", "env/lib", "data")
	same(t, "the saved files", w.restored(closed.ID).files(), kept)
	same(t, "the cover", w.lastCover, Cover{ID: closed.ID})
}

func TestAFolderThatBecomesAnEnvironmentStillShowsItsLoss(t *testing.T) {
	w := newWorld(t, map[string]string{"src/main.py": "only copy"})
	id := w.command(func() {
		w.remove("src")
		w.touch("src/pyvenv.cfg", "src/lib/x")
	}).ID
	same(t, "the changes", w.changes(Selection{ID: id}), []string{"deleted src/main.py"})
	w.undoWhole(id)
	w.holds(map[string]string{"src/main.py": "only copy"})
}

func TestWhatWasLeftOutIsNeverTakenForAdded(t *testing.T) {
	w := newWorld(t, map[string]string{"package.json": "{}", ".next/cache": "cache"})
	w.undoWhole(w.command(func() { w.remove("package.json") }).ID)
	w.holds(map[string]string{"package.json": "{}", ".next/cache": "cache"})
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	for _, aged := range []bool{false, true} {
		w := newWorld(t, map[string]string{"a": "first"})
		info, err := os.Stat(w.path("a"))
		w.must(err)
		if aged {
			w.age()
		}
		id := w.command(func() {
			w.write(map[string]string{"a": "other"})
			w.must(os.Chtimes(w.path("a"), info.ModTime(), info.ModTime()))
		}).ID
		w.undoWhole(id)
		w.holds(map[string]string{"a": "first"})
	}
}

func TestAFileThatChangesWhileItIsReadIsNeverSavedTorn(t *testing.T) {
	for _, rewrites := range []int64{1, 1000} {
		version := func(n int64) map[string]string {
			return map[string]string{"db": strings.Repeat(fmt.Sprint(n%10), 2*tree.PieceSize+int(n))}
		}
		w := newWorld(t, version(0))
		var pieces atomic.Int64
		w.whileSaving(func() {
			if n := pieces.Add(1); n <= rewrites {
				w.write(version(n))
			}
		})
		cover := w.before("db")
		if rewrites == 1 {
			same(t, "the saved files", w.restored(cover.ID), w.picture())
		} else {
			same(t, "what is at risk", cover.AtRisk, []string{w.path("db")})
			same(t, "the saved files", w.restored(cover.ID), picture{})
		}
	}
}

func TestSavingWritesNothingInTheWorkspaceAndFollowsNoLink(t *testing.T) {
	needsUnix(t)
	w := newWorld(t, map[string]string{"a": "a", "../outside/secret": "secret"})
	w.must(os.Symlink("../outside", w.path("link")))
	before, stat := w.picture(), func() time.Time {
		info, err := os.Stat(w.dir)
		w.must(err)
		return info.ModTime()
	}
	modified := stat()
	same(t, "the saved paths", w.restored(w.command(func() {}).ID).files(), []string{"a", "link"})
	same(t, "the workspace", w.picture(), before)
	same(t, "its time", stat(), modified)
}

func TestContentIsStoredOnceAndAnUnchangedWorkspaceCostsOnlyRecords(t *testing.T) {
	const size = 3 * tree.PieceSize
	content := noise(1, size)
	w := newWorld(t, map[string]string{"a": content, "b": content})
	for i := range 500 {
		w.touch(fmt.Sprint("many/", i))
	}
	growth := func(effect func()) int64 {
		before, _ := w.store.Size()
		w.command(effect)
		after, _ := w.store.Size()
		return after - before
	}
	for _, c := range []struct {
		what   string
		effect func()
		most   int64
	}{
		{"two copies", func() {}, size + 150_000},
		{"no change", func() {}, 2500},
		{"one file among many", func() { w.write(map[string]string{"many/250": "new"}) }, 12_000},
		{"the end of a large file", func() { w.write(map[string]string{"a": content + "more"}) }, 5000},
	} {
		if got := growth(c.effect); got > c.most {
			t.Errorf("%s took %d bytes, want at most %d", c.what, got, c.most)
		}
	}
	same(t, "the saved tree", w.restored(w.command(func() {}).ID), w.picture())
}

func TestSeveralFoldersAndTargetsBeyondThemAreSaved(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a", "inner/b": "b", "../lib/c": "c", "../shared/d": "d", "../shared/e": "e"})
	w.settings.Folders = []string{w.dir, w.path("../lib"), w.path("inner")}
	id := w.command(func() { w.remove("a", "inner", "../lib/c", "../shared/d") }, "../shared/d").ID
	same(t, "the changes", w.changes(Selection{ID: id}), []string{"deleted a", "deleted inner/b", "deleted ../lib/c", "deleted ../shared/d"})
	same(t, "the restored files", w.restored(id).files(), []string{"app/a", "inner/b", "lib/c", "shared/d"})
	w.undoWhole(id)
	w.holds(map[string]string{"a": "a", "inner/b": "b", "../lib/c": "c", "../shared/d": "d"})
}

func TestAStoreInsideTheWorkspaceIsNotSaved(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	w.settings.Workspace, w.settings.Home = w.top, ""
	w.command(func() {})
	closed := w.command(func() { w.remove("a") })
	same(t, "the saved files", w.restored(closed.ID).files(), []string{"app/a"})
}

func TestNotesInAVirtualEnvironmentAreSaved(t *testing.T) {
	w := newWorld(t, nil)
	w.touch("venv/pyvenv.cfg", "venv/bin/python", "venv/lib/x.py", "venv/notes.md", "venv/scratch/idea.py")
	w.undoWhole(w.command(func() { w.remove("venv") }, "venv").ID)
	same(t, "the files", w.picture().files(), []string{"venv/notes.md", "venv/scratch/idea.py"})
}
