package checkpoint

import (
	"os"
	"strings"
	"testing"
	"time"
)

func (w *world) hold() (id string) {
	id = w.store.StepWaits(w.current(), w.nextStep())
	w.settle()
	return id
}

// acceptLater plays the person's accept of a held command, later by the file system's clock, which cannot be faked.
func (w *world) acceptLater() {
	w.age()
	w.step.Started = time.Now()
	w.store.StepRuns(w.current(), w.step)
	w.settle()
}

func TestWorkDoneWhileACommandIsHeldIsNotTakenForItsOwn(t *testing.T) {
	w := newWorld(t, map[string]string{"lost": "only copy", "mine": "old", "theirs": "old"})
	loss := w.command(func() { w.remove("lost") }).ID
	held := w.hold()
	w.write(map[string]string{"mine": "typed in the morning"})

	last, err := w.otherProcess().Latest(t.Context(), Search{Anywhere: true})
	w.must(err)
	same(t, "the last checkpoint", last, loss)
	same(t, "the run's changes", w.changes(Selection{ID: loss, Run: true}), []string{"deleted lost"})

	w.acceptLater()
	w.write(map[string]string{"theirs": "new"})
	w.after()
	w.undoWhole(held)
	w.holds(map[string]string{"mine": "typed in the morning", "theirs": "old"})
}

func TestWorkInARepositoryWhileACommandIsHeldIsAConflict(t *testing.T) {
	for name, test := range map[string]struct {
		meanwhile []string
		left      []string
	}{
		"a commit": {[]string{"commit", "-q", "--allow-empty", "-m", "in the morning"}, []string{".git"}},
		"a branch": {[]string{"branch", "idea"}, []string{".git"}},
		"a look":   {[]string{"update-index", "--force-write-index"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			held := w.hold()
			w.git(test.meanwhile...)
			w.acceptLater()
			w.git("commit", "-q", "--allow-empty", "-m", "the agent's")
			w.after()
			same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: held}})), test.left)
		})
	}
}

func TestUndoKeepsWhatMayBeTheOnlyCopy(t *testing.T) {
	move := func(w *world, from, to string) { w.must(os.Rename(w.path(from), w.path(to))) }
	for name, test := range map[string]struct {
		effect func(*world)
		left   []string
	}{
		"a folder from outside":       {func(w *world) { move(w, "../photos", "assets") }, []string{"assets/a"}},
		"a folder that is left out":   {func(w *world) { move(w, "node_modules/x", "x") }, []string{"x/patched"}},
		"one in the place of another": {func(w *world) { w.remove("src"); move(w, "../photos", "src") }, []string{"src/a"}},
		"a large file, packed":        {func(w *world) { w.remove("data.csv"); w.touch("data.csv.gz", "log") }, []string{"data.csv", "data.csv.gz"}},
		"a folder that is saved":      {func(w *world) { move(w, "src", "lib") }, nil},
		"files with an old time": {func(w *world) {
			w.touch("unpacked")
			w.must(os.Chtimes(w.path("unpacked"), time.Time{}, time.Unix(1e9, 0)))
		}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, map[string]string{"data.csv": strings.Repeat("x", 200)})
			w.settings.Limits.MaxFile = 100
			w.touch("../photos/a", "node_modules/x/patched", "src/a")
			w.age()
			id := w.command(func() { test.effect(w) }).ID
			after := w.picture()
			same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: id}})), test.left)
			for _, path := range test.left {
				same(t, path, w.picture()[path], after[path])
			}
		})
	}
}

func TestACommandWhoseAcceptWasSeenLateOwnsWhatItDidFromItsStart(t *testing.T) {
	w := newWorld(t, map[string]string{"work": "only copy"})
	held := w.hold()
	w.remove("work")
	w.acceptLater()
	w.step.Took = time.Minute
	w.after()
	w.undoWhole(held)
	w.holds(map[string]string{"work": "only copy"})
}

func TestAnEarlierRefStaysInDoubtBesideAStepOfTheSameRun(t *testing.T) {
	w := newProject(t)
	run := w.turn("run")
	server := commandStep("npm run dev")
	run.begins(server)
	server.Background = true
	w.store.StepRuns(run.Run, server)
	w.settle()

	w.git("tag", "mine")
	w.age()
	unasked := commandStep("git tag theirs")
	unasked.Started = time.Now()
	w.git("tag", "theirs")
	run.ends(unasked)
	run.over()

	w.undo(UndoRequest{Selection: Selection{ID: run.ID, Run: true}})
	same(t, "the person's tag", w.git("tag", "--list", "mine"), "mine\n")
}
