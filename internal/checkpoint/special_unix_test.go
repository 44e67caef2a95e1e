//go:build unix

package checkpoint

import (
	"io/fs"
	"os"
	"syscall"
	"testing"
)

func TestAPipeIsNeverOpenedOrReplaced(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	w.must(os.Mkdir(w.path("cache"), 0o755))
	w.must(syscall.Mkfifo(w.path("cache/CACHEDIR.TAG"), 0o600))
	closed := w.command(func() { w.remove("a") }, "cache")
	same(t, "the cover", w.lastCover, Cover{ID: closed.ID})
	w.must(syscall.Mkfifo(w.path("a"), 0o600))
	same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: closed.ID}, Force: true})), []string{"a"})
	if info, err := os.Lstat(w.path("a")); err != nil || info.Mode().Type() != fs.ModeNamedPipe {
		t.Errorf("got %v, %v", info, err)
	}
}

func TestWhatCannotBeReadIsUnsaved(t *testing.T) {
	if os.Getuid() == 0 {
		t.Skip("root reads everything")
	}
	w := newWorld(t, map[string]string{"file": "file", "folder/inner": "inner"})
	for _, name := range []string{"file", "folder"} {
		w.must(os.Chmod(w.path(name), 0))
		defer func() { w.must(os.Chmod(w.path(name), 0o700)) }()
	}
	same(t, "the unsaved paths", w.command(func() {}, "file", "folder/inner").Unsaved, []string{"file", "folder"})
	same(t, "what is at risk", w.lastCover.AtRisk, []string{w.path("file"), w.path("folder")})
}

func TestTheStoreIsPrivate(t *testing.T) {
	w := newWorld(t, map[string]string{".env": "secret"})
	w.command(func() {})
	for path, text := range w.pictureOf(w.store.stateDir) {
		if text[4:10] != "------" {
			t.Errorf("%s has the mode %s", path, text[:10])
		}
	}
}

func TestAWriteThroughAMemoryMapIsSavedBeforeItsFileIsDestroyed(t *testing.T) {
	w := newWorld(t, map[string]string{"db": "first"})
	file, err := os.OpenFile(w.path("db"), os.O_RDWR, 0)
	w.must(err)
	defer file.Close()
	mapped, err := syscall.Mmap(int(file.Fd()), 0, len("first"), syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	w.must(err)
	copy(mapped, "early") // Only the first write to a page sets the file's times.
	w.age()
	w.command(func() {})
	copy(mapped, "later")
	w.must(syscall.Munmap(mapped))
	w.undoWhole(w.command(func() { w.remove("db") }, "db").ID)
	w.holds(map[string]string{"db": "later"})
}
