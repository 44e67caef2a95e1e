package checkpoint

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"yesman/internal/checkpoint/tree"
)

// turn plays one run as a watcher reports it. It lets the store finish after each report.
type turn struct {
	*world
	Run
}

func (w *world) turnIn(id, workspace string) turn {
	run := Run{ID: id, Conversation: id, Workspace: workspace, Home: w.settings.Home, Limits: w.settings.Limits, Wait: patience}
	w.store.RunBegins(run)
	w.settle()
	return turn{w, run}
}

func (w *world) turn(id string) turn { return w.turnIn(id, w.dir) }

func commandStep(text string) Step { return Step{Key: text, Kind: KindCommand, Text: text} }

func (w *world) editStep(text string, names ...string) Step {
	step := Step{Key: text, Kind: KindEdit, Text: text}
	for _, name := range names {
		step.Edits = append(step.Edits, w.path(name))
	}
	return step
}

func (r turn) begins(step Step) Cover { return r.store.StepBegins(r.t.Context(), r.Run, step) }

func (r turn) ends(step Step) (id string) {
	id = r.store.StepEnds(r.Run, step, true)
	r.settle()
	return id
}

func (r turn) asks(step Step, effect func()) (id string) {
	r.begins(step)
	effect()
	return r.ends(step)
}

// editsUnasked writes a file, and only then reports it.
func (r turn) editsUnasked(text, name, content string) (id string) {
	r.write(map[string]string{name: content})
	return r.ends(r.editStep(text, name))
}

func (r turn) over() Totals {
	totals := r.store.RunEnds(r.t.Context(), r.Run)
	r.settle()
	return totals
}

// in is the same world, with another folder as the one in which git runs and paths are taken.
func (w *world) in(dir string) *world {
	moved := *w
	moved.dir = dir
	return &moved
}

// hasLine checks a workspace's closed records that changed something, each as "kind text: changes". A "?" marks doubt.
func (w *world) hasLine(workspace string, want ...string) {
	w.t.Helper()
	s := w.otherProcess().archive(workspace).newSaver(Limits{})
	var got []string
	w.must(s.locked(w.t.Context(), func() error {
		records, _, err := s.records("")
		for _, r := range records {
			if changes := w.changesIn(s, r); len(changes) > 0 {
				doubt := strings.Repeat("?", min(len(r.Doubt), 1))
				got = append(got, fmt.Sprintf("%s%s %s: %s", r.Kind, doubt, r.Text, strings.Join(changes, ", ")))
			}
		}
		return err
	}))
	same(w.t, "the line", got, want)
}

func (w *world) changesIn(s *saver, r *record) (lines []string) {
	if r.Open {
		return nil
	}
	_, changes, err := r.closedWith(tree.NewReader(s.objects), r.After)
	w.must(err)
	for c := range eachListed(slices.Values(slices.Concat(changes...))) {
		if c.Git == "" {
			lines = append(lines, fmt.Sprint(verbOf(c), " ", c.Path))
			continue
		}
		lines = append(lines, "git")
		for _, branch := range []string{"main", "side"} {
			before, _ := tree.NewReader(s.objects).Lookup(c.From, "refs/heads/"+branch)
			after, _ := tree.NewReader(s.objects).Lookup(c.To, "refs/heads/"+branch)
			if before.Hash != after.Hash {
				lines[len(lines)-1] += " " + branch
			}
		}
	}
	return lines
}

func TestARunOfEditsAloneCanBeUndone(t *testing.T) {
	w := newWorld(t, map[string]string{".env": "KEY=1", "work.go": "uncommitted"})
	night := w.turn("night")
	night.editsUnasked(w.path(".env"), ".env", "")
	night.editsUnasked("new", "deep/er/new.go", "new")
	night.asks(w.editStep("work", "work.go"), func() { w.write(map[string]string{"work.go": "bad"}) })
	totals := night.over()
	w.hasLine(w.dir, "edit .env: changed .env", "edit new: added deep/er/new.go", "edit work: changed work.go")
	same(t, "the totals", totals, Totals{Added: 1, Changed: 2, Checkpoint: totals.Checkpoint})
	w.undo(UndoRequest{Selection: Selection{ID: totals.Checkpoint, Run: true}})
	w.holds(map[string]string{".env": "KEY=1", "work.go": "uncommitted", "deep": ""})
}

func TestEditsBetweenCommitsGoWithTheRun(t *testing.T) {
	w := newRepository(t)
	bedtime := w.git("rev-parse", "HEAD")
	night := w.turn("night")
	var last string
	for _, n := range []string{"1", "2"} {
		night.editsUnasked("edit "+n, "a", "bad "+n)
		last = night.asks(commandStep("commit "+n), func() { w.git("commit", "-qam", n) })
	}
	night.over()
	w.undo(UndoRequest{Selection: Selection{ID: last, Run: true}})
	w.holds(map[string]string{"a": "second"})
	same(t, "HEAD and the status", w.git("rev-parse", "HEAD")+w.git("status", "--porcelain"), bedtime)
}

func TestAnotherAgentsEditDuringACommandIsNotTheCommands(t *testing.T) {
	for _, inner := range []string{".", "sub"} {
		w := newWorld(t, map[string]string{"a": "old", "sub/b": "old"})
		a, b := w.turn("a"), w.turnIn("b", w.path(inner))
		id := a.asks(commandStep("make"), func() {
			w.write(map[string]string{"a": "A's"})
			b.editsUnasked("b", "sub/b", "B's")
		})
		w.undoWhole(id)
		w.holds(map[string]string{"a": "old", "sub/b": "B's"})
	}
}

func TestACommitInAnotherWorktreeIsNotTheCommands(t *testing.T) {
	w := newRepository(t)
	side := w.in(w.path("../side"))
	w.git("worktree", "add", "-q", "-b", "side", side.dir)
	a, b := w.turn("a"), w.turnIn("b", side.dir)
	a.asks(commandStep("A's"), func() {
		w.commit("a", "A's")
		b.asks(commandStep("B's"), func() { side.commit("b", "B's") })
	})
	w.hasLine(w.dir, "command A's: git main, changed a", "other "+inOtherWorktree+": git side")
}

func TestABackgroundCommandIsRecordedAlsoAfterItsRun(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a", "b": "b", "c": "c", "d": "d", "mine": "old"})
	night, cleanUp := w.turn("night"), commandStep("clean")
	id := night.begins(cleanUp).ID
	w.remove("a")
	cleanUp.Background = true
	w.store.StepRuns(night.Run, cleanUp)
	w.settle()
	w.remove("b")
	night.asks(commandStep("make"), func() { w.remove("c") })
	same(t, "the deleted files", night.over().Deleted, 3)
	w.remove("d")
	w.write(map[string]string{"mine": "new"})
	same(t, "its id", night.ends(cleanUp), id)
	w.hasLine(w.dir, "command clean: deleted a", "command? clean: deleted b", "command make: deleted c", "command? clean: deleted d, changed mine")
	w.undo(UndoRequest{Selection: Selection{ID: id, Run: true}})
	w.holds(map[string]string{"a": "a", "b": "b", "c": "c", "d": "d", "mine": "new"})
}

func TestTheRepositoryAroundASubfolderIsSaved(t *testing.T) {
	w := newRepository(t)
	w.write(map[string]string{"lib/x": "old", "web/data/rows": "old", "data/rows": "old"})
	w.settings.Limits.Exclude = []string{"/data"}
	night := w.turnIn("night", w.path("web"))
	id := night.asks(commandStep("prettier"), func() {
		w.write(map[string]string{"lib/x": "new", "web/data/rows": "new", "data/rows": "new"})
	})
	same(t, "the changes", w.changes(Selection{ID: id}), []string{"changed ../data/rows", "changed ../lib/x"})
	same(t, "the changed files", night.over().Changed, 2)
	w.undoWhole(id)
	w.holds(map[string]string{"lib/x": "old"})
}

func TestALinkedWorktreesGitFolderIsSaved(t *testing.T) {
	w := newRepository(t)
	side := w.in(w.path("../side"))
	w.git("worktree", "add", "-q", "-b", "side", side.dir)
	w.turnIn("night", side.dir).asks(commandStep("commit"), func() {
		side.commit("b", "the agent's")
		w.commit("a", "the person's")
	})
	w.hasLine(side.dir, "command commit: added b, git side", "other "+inOtherWorktree+": git main")
	_, err := os.Stat(side.path("b"))
	w.must(err)
}

func TestWhatAStepWroteIsToldByItsContent(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "first"})
	var digests []string
	w.store.Watch(w.store.log, func(news News) {
		if news.Written != nil {
			digests = append(digests, news.Written.Files[w.path("a")])
		}
	})
	night := w.turn("night")
	night.editsUnasked("there", "a", "one")
	night.asks(commandStep("nothing"), func() {})
	night.asks(commandStep("away"), func() { w.write(map[string]string{"a": "two"}) })
	night.editsUnasked("back", "a", "one")
	night.asks(commandStep("rm"), func() { w.remove("a") })
	if len(digests) != 4 || digests[0] == digests[1] || digests[0] != digests[2] || digests[3] != "" {
		t.Errorf("got %q", digests)
	}
}

func TestTheEveningsWorkIsNotThatOfAStepWhoseSaveWasLate(t *testing.T) {
	w := newWorld(t, map[string]string{"mine": "old", "lost": "only copy"})
	w.turn("yesterday").over()
	w.write(map[string]string{"mine": "the evening's work"})
	w.age()
	thawed := make(chan struct{})
	w.whileSaving(func() { <-thawed })
	w.settings.Wait = time.Millisecond
	id := w.before().ID
	same(t, "the checkpoint that was not ready", id, "")
	w.remove("lost")
	close(thawed)
	w.after()
	w.undo(UndoRequest{Selection: Selection{ID: w.run, Run: true}})
	w.holds(map[string]string{"mine": "the evening's work", "lost": "only copy"})
}

func TestARunsTotalsHoldWhatWasRecordedEarlierOrElsewhere(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a", "b": "b", "c": "c"})
	night := w.turn("night")
	first := night.editsUnasked("edit", "a", "edited")
	w.restart()
	night = w.turn("night")
	task := commandStep("task")
	id := night.begins(task).ID
	w.remove("b")
	same(t, "what the command line sees meanwhile", w.changes(Selection{ID: id}), []string{"deleted b"})
	task.Background = true
	w.store.StepRuns(night.Run, task)
	same(t, "the totals at the turn's end", night.over(), Totals{Changed: 1, Deleted: 1, Checkpoint: first, Unseen: stillRuns})
	w.remove("c")
	night.ends(task)
	same(t, "the totals at the task's end", night.over(), Totals{Changed: 1, Deleted: 2, Checkpoint: first})
}

func TestARepositoryWithTooManyFilesIsLeftOutButNotItsSubfolder(t *testing.T) {
	w := newRepository(t)
	w.touch("web/a")
	w.settings.Limits.MaxFiles = 10
	night := w.turnIn("night", w.path("web"))
	id := night.asks(commandStep("rm a"), func() { w.remove("web/a") })
	w.in(w.path("web")).hasCoverage(Partial, "the repository around it")
	w.undoWhole(id)
	w.holds(map[string]string{"web/a": "web/a"})
}

func TestADeletionDuringAWalkIsTheRunningCommands(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "old", "b": "old"})
	night := w.turn("night")
	w.write(map[string]string{"a": "edit", "b": "is read after", "new": "the person's new file"})
	w.age()
	step := commandStep("rm b")
	step.Started = time.Now()
	w.store.StepRuns(night.Run, step)
	w.settle()
	w.whileSaving(func() { _ = os.Remove(w.path("b")) })
	same(t, "its changes", w.changes(Selection{ID: night.ends(step)}), []string{"deleted b"})
}

func TestAnEditOfAFileThatIsNotSavedSaysSo(t *testing.T) {
	w := newWorld(t, map[string]string{"node_modules/x/i.js": "old", "../outside": "old"})
	w.settings.Limits.Exclude = []string{"*.log"}
	night := w.turn("night")
	for name, why := range map[string]string{"node_modules/x/i.js": "left out", "new.log": "left out", "../outside": "outside the workspace"} {
		edit, err := w.store.Get(night.editsUnasked(name, name, "new"))
		if err != nil || !strings.HasPrefix(edit.Uncovered, w.path(name)+", which is "+why) {
			t.Errorf("%s: got %q, %v", name, edit.Uncovered, err)
		}
	}
}

func TestTheCommandLineKnowsWhenAnUnaskedCommandBegan(t *testing.T) {
	w := newWorld(t, map[string]string{"mine": "old", "theirs": "old"})
	night := w.turn("night")
	w.write(map[string]string{"mine": "the person's"})
	w.age()
	step := commandStep("make")
	step.Started = time.Now()
	id := w.store.StepRuns(night.Run, step)
	w.settle()
	w.write(map[string]string{"theirs": "new"})
	same(t, "what it has changed so far", w.changes(Selection{ID: id}), []string{"changed theirs"})
}

func TestATagMadeBeforeAnUnaskedCommitStays(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, w *world) {
		w.git("pack-refs", "--all")
		night := w.turn("night")
		w.git("tag", "mine")
		w.age()
		step := commandStep("commit")
		step.Started = time.Now()
		w.commit("a", "the agent's")
		w.git("pack-refs") // Git does this by itself sooner or later.
		w.undo(UndoRequest{Selection: Selection{ID: night.ends(step)}})
		same(t, "the tags", w.git("tag"), "mine\n")
	})
}
