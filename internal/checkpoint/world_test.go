package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"yesman/internal/platform/paths"
)

const patience = time.Minute

// tester is what the helpers need of *testing.T and *rapid.T.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Context() context.Context
	Cleanup(func())
}

// world is a workspace and a store, both in a folder of the test's own.
type world struct {
	t        tester
	top, dir string
	store    *Store
	// settings and run are those of the next command. step is the latest that began.
	settings  Run
	run       string
	step      Step
	lastCover Cover
	// openFiles stands in for the programs that have files open, by path.
	openFiles map[string]string
}

func newWorld(t *testing.T, files map[string]string) *world { return newWorldIn(t, t.TempDir(), files) }

func newWorldIn(t tester, top string, files map[string]string) *world {
	top = paths.Resolve(top)
	w := &world{t: t, top: top, dir: filepath.Join(top, "app"), run: "run-1"}
	w.settings = Run{Conversation: "c", Workspace: w.dir, Home: filepath.Join(top, "home"), Wait: patience}
	w.must(os.Mkdir(w.dir, 0o755))
	w.store = w.otherProcess()
	w.write(files)
	return w
}

// otherProcess opens the same store again. Locks work between the two as between processes.
func (w *world) otherProcess() *Store {
	store := Open(filepath.Join(w.top, "state"))
	store.log = slog.New(slog.DiscardHandler)
	store.freeSpace = func(string) (int64, error) { return 1e12, nil }
	store.writers = func(context.Context, []string) map[string]string { return w.openFiles }
	w.t.Cleanup(func() { w.must(store.Close(context.Background())) })
	return store
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatalf("%v", err)
	}
}

func (w *world) path(name string) string { return filepath.Join(w.dir, filepath.FromSlash(name)) }

func (w *world) write(files map[string]string) {
	w.t.Helper()
	for name, content := range files {
		w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
		w.must(os.WriteFile(w.path(name), []byte(content), 0o644))
	}
}

func (w *world) remove(names ...string) {
	w.t.Helper()
	for _, name := range names {
		w.must(os.RemoveAll(w.path(name)))
	}
}

// current is the run to which the next command belongs.
func (w *world) current() Run {
	run := w.settings
	run.ID = w.run
	return run
}

func (w *world) nextStep(destroys ...string) Step {
	w.step = Step{Key: newID(), Kind: KindCommand, Text: "a command"}
	for _, name := range destroys {
		w.step.Destroys = append(w.step.Destroys, w.path(name))
	}
	return w.step
}

// before begins a command, and after ends the latest.
func (w *world) before(destroys ...string) Cover {
	w.lastCover = w.store.StepBegins(w.t.Context(), w.current(), w.nextStep(destroys...))
	return w.lastCover
}

func (w *world) after() {
	w.store.StepEnds(w.current(), w.step, true)
	w.settle()
}

// command plays an effect as an accepted command.
func (w *world) command(effect func(), destroys ...string) Checkpoint {
	w.t.Helper()
	cover := w.before(destroys...)
	if cover.ID == "" {
		w.t.Fatalf("nothing was saved: %s", cover.Uncovered)
	}
	effect()
	w.after()
	closed, err := w.store.Get(cover.ID)
	w.must(err)
	return closed
}

// kill ends the app with no last save, and starts another.
func (w *world) kill() {
	w.settle()
	w.store.keeper.stop()
	w.store.mu.Lock()
	for _, s := range w.store.sessions {
		s.cancel()
		s.owner.giveUp()
	}
	clear(w.store.sessions)
	w.store.mu.Unlock()
	w.store = w.otherProcess()
}

// whileSaving has the workspace's worker call a function for each piece that it reads.
func (w *world) whileSaving(read func()) {
	w.store.mu.Lock()
	defer w.store.mu.Unlock()
	w.store.session(w.dir).worker.progress = func(string, int64, int64) { read() }
}

// settle waits for the work in the background.
func (w *world) settle() { w.must(w.store.working.wait(w.t.Context())) }

// undo runs as the command line does, in a process of its own.
func (w *world) undo(request UndoRequest) UndoResult {
	w.t.Helper()
	store := w.otherProcess()
	result, err := store.Undo(w.t.Context(), request)
	w.must(errors.Join(err, store.Close(w.t.Context())))
	return result
}

func (w *world) undoWhole(id string) UndoResult {
	w.t.Helper()
	result := w.undo(UndoRequest{Selection: Selection{ID: id}})
	if len(result.Left) > 0 {
		w.t.Fatalf("the undo left %+v", result.Left)
	}
	return result
}

func (w *world) changes(selection Selection) (lines []string) {
	w.t.Helper()
	changes, err := w.otherProcess().Changes(w.t.Context(), selection)
	w.must(err)
	for _, c := range changes {
		lines = append(lines, strings.TrimSpace(fmt.Sprint(c.Change, " ", c.Path, " ", c.Git)))
	}
	return lines
}

// restored returns the picture of a checkpoint's whole state.
func (w *world) restored(id string) picture {
	w.t.Helper()
	dir, err := os.MkdirTemp(w.top, "restored")
	w.must(err)
	result, err := w.otherProcess().Restore(w.t.Context(), RestoreRequest{Selection: Selection{ID: id}, To: dir})
	w.must(err)
	same(w.t, "what failed to be restored", result.Failed, nil)
	return w.pictureOf(dir)
}

// picture describes each path of a tree: its mode, and a file's content or a link's target.
type picture map[string]string

func (w *world) picture() picture { return w.pictureOf(w.dir) }

func (w *world) pictureOf(dir string) picture {
	w.t.Helper()
	p := picture{}
	w.must(filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == dir {
			return err
		}
		text := info.Mode().String()
		if info.Mode().IsRegular() {
			var content []byte
			content, err = os.ReadFile(path)
			text += fmt.Sprintf(" %q", content)
		} else if target, failed := os.Readlink(path); failed == nil {
			text += " " + target
		}
		p[filepath.ToSlash(path[len(dir)+1:])] = text
		return err
	}))
	return p
}

// holds checks files' contents. An empty one stands for a path that must not exist.
func (w *world) holds(files map[string]string) {
	w.t.Helper()
	got := map[string]string{}
	for name := range files {
		content, _ := os.ReadFile(w.path(name))
		got[name] = string(content)
		if len(content) == 0 && exists(w.path(name)) {
			got[name] = "(it exists)"
		}
	}
	same(w.t, "the files", got, files)
}

func same[T any](t tester, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("%s (-want +got):\n%s", what, diff)
	}
}

func leftPaths(result UndoResult) (paths []string) {
	for _, left := range result.Left {
		paths = append(paths, left.Path)
	}
	return slices.Compact(paths)
}

func needsUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("it needs links or Unix modes")
	}
}

func needsGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
}
