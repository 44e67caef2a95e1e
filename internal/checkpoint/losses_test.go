package checkpoint

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// numbered returns count files in a folder, each with content of its own.
func numbered(folder string, count int, content string) map[string]string {
	files := map[string]string{}
	for i := range count {
		files[fmt.Sprintf("%s/%02d", folder, i)] = fmt.Sprintln(folder, i, content)
	}
	return files
}

func (w *world) rename(from, to string) { w.must(os.Rename(w.path(from), w.path(to))) }

// openLosses gives each open loss's summary, after a "!" if it is serious.
func (w *world) openLosses() (summaries []string) {
	w.settle()
	for _, l := range w.store.OpenLosses() {
		summaries = append(summaries, map[bool]string{true: "! "}[l.Serious]+l.Summary)
	}
	return summaries
}

// listen returns a function that gives the losses that have been told so far.
func (w *world) listen() (told func() []Loss) {
	var mu sync.Mutex
	var losses []Loss
	w.store.Listen(Listener{Loss: func(l Loss) {
		mu.Lock()
		defer mu.Unlock()
		losses = append(losses, l)
	}})
	w.settle()
	return func() []Loss {
		w.settle()
		mu.Lock()
		defer mu.Unlock()
		return slices.Clone(losses)
	}
}

func TestWhatCountsAsALoss(t *testing.T) {
	const env = "PORT=3000\nHOST=localhost\nSTRIPE_SECRET_KEY=4eC39HqLyjWDarjtT1zdp7dc\n"
	database := "SQLite format 3\x00" + strings.Repeat("\x00", 4096-16)
	files := map[string]string{
		".env": env, "notes": "notes", "package.json": "{}", "app.db": database, "store": database + database, "debug.log": "log",
		"a.mov": noise(1, 20_001), "b.mov": noise(2, 20_002), "c.mov": noise(3, 20_003), "x.png": "x", "y.png": "yy", "docs/build/howto": "howto",
		"app.db-wal": "wal", "dream-journal": "dreams",
	}
	type steps []func(*world)
	remove := func(names ...string) func(*world) { return func(w *world) { w.remove(names...) } }
	write := func(name, content string) func(*world) {
		return func(w *world) { w.write(map[string]string{name: content}) }
	}
	rename := func(from, to string) func(*world) { return func(w *world) { w.rename(from, to) } }
	for name, c := range map[string]struct {
		steps steps
		want  []string
	}{
		"a formatter":              {steps: steps{func(w *world) { w.write(numbered("src", 30, "formatted")) }}},
		"build products":           {steps: steps{remove("dist", "build", "debug.log", "app.db-wal")}},
		"a renamed folder":         {steps: steps{rename("src", "lib")}},
		"a renamed large file":     {steps: steps{rename("a.mov", "z.mov")}},
		"a copy, then a deletion":  {steps: steps{write("notes.md", "notes"), remove("notes")}},
		"the run's own files":      {steps: steps{write("own.db", "own"), write("own.mov", noise(4, 30_000)), remove("own.db", "own.mov")}},
		"a setting beside secrets": {steps: steps{write(".env", strings.Replace(env, "3000", "3001", 1)+"DEBUG=1\n")}},
		"a database that grows":    {steps: steps{write("app.db", database+database)}},

		"one file":              {steps{remove("notes")}, []string{"It deleted 1 file: notes. Undo can bring it back."}},
		"no database's journal": {steps{remove("dream-journal")}, []string{"It deleted 1 file: dream-journal. Undo can bring it back."}},
		"an emptied file":       {steps{write("notes", "")}, []string{"It emptied 1 file: notes. Undo can bring it back."}},
		"no build's build":      {steps{remove("docs")}, []string{"It deleted 1 file: docs/build/howto. Undo can bring it back."}},
		"a move, then a deletion": {
			steps{rename("notes", "old"), remove("old")}, []string{"It deleted 1 file: old. Undo can bring it back."},
		},
		"a move onto another": {steps{rename("x.png", "y.png")}, []string{"It overwrote 1 file: y.png. Undo can bring it back."}},
		"secrets after a formatter": {
			steps{func(w *world) { w.write(numbered("src", 30, "formatted")) }, remove(".env")},
			[]string{"! It deleted 1 file: .env. Undo can bring it back."},
		},
		"secrets from a template": {
			steps{write(".env", "PORT=3000\nHOST=localhost\nSTRIPE_SECRET_KEY=\n")}, []string{"! It overwrote 1 file: .env. Undo can bring it back."},
		},
		"a database made anew":   {steps{write("app.db", database[:1024])}, []string{"! It overwrote 1 file: app.db. Undo can bring it back."}},
		"a database by any name": {steps{remove("store")}, []string{"! It deleted 1 file: store. Undo can bring it back."}},
		"a large file overwritten twice": {
			steps{write("a.mov", noise(5, 30_000)), write("a.mov", noise(6, 40_000))},
			[]string{"! It overwrote 1 file: a.mov. Undo cannot bring it back: there is no copy."},
		},
		"all moved to one name": {
			steps{func(w *world) {
				for _, name := range []string{"a.mov", "b.mov", "c.mov"} {
					w.rename(name, "clip.mov")
				}
			}},
			[]string{"! It deleted 2 files: a.mov and b.mov. Undo cannot bring them back: there is no copy."},
		},
		"some with no copy": {
			steps{remove("notes", "c.mov")},
			[]string{"! It deleted 2 files: c.mov and notes. Undo can bring back all but 1: there is no copy of c.mov."},
		},
		"many, and two losses": {
			steps{remove("src"), remove("notes")},
			[]string{
				"! It deleted 30 files, such as src/00, src/01 and src/02. Undo can bring them back.",
				"It deleted 1 file: notes. Undo can bring it back.",
			},
		},
		"many in all": {
			steps{remove("one"), remove("two"), remove("notes")},
			[]string{
				"It deleted 12 files, such as one/00, one/01 and one/02. Undo can bring them back.",
				"! It deleted 12 files, such as two/00, two/01 and two/02. That makes 24 in this run. Undo can bring them back.",
				"It deleted 1 file: notes. Undo can bring it back.",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, files)
			for folder, count := range map[string]int{"src": 30, "dist": 25, "build": 25, "one": 12, "two": 12} {
				w.write(numbered(folder, count, ""))
			}
			w.settings.Limits.MaxFile = 10_000
			told := w.listen()
			for _, step := range c.steps {
				w.command(func() { step(w) })
			}
			same(t, "the losses", w.openLosses(), c.want)
			same(t, "how many were told", len(told()), len(c.want))
		})
	}
}

func TestHalfOfASmallWorkspaceIsSerious(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a", "b": "b", "c": "c", "d": "d", "e": "e"})
	w.command(func() { w.remove("a", "b", "c") })
	same(t, "the losses", w.openLosses(), []string{"! It deleted 3 files: a, b and c. Undo can bring them back."})
}

// newProject has 25 files in the branch main, and none of them in the branch work.
func newProject(t *testing.T) *world {
	w := newRepository(t)
	w.git("config", "core.autocrlf", "true")
	w.write(numbered("src", 25, "\r"))
	w.git("add", "src")
	w.git("commit", "-q", "-m", "sources")
	return w
}

func TestWhatGitHasIsNotLost(t *testing.T) {
	for name, c := range map[string]struct {
		arrange, effect func(*world)
		want            []string
	}{
		"a switch of branch":  {effect: func(w *world) { w.git("switch", "-q", "work") }},
		"a deletion":          {effect: func(w *world) { w.remove("src") }},
		"a deletion, and all": {effect: func(w *world) { w.git("rm", "-qr", "src"); w.git("commit", "-qm", "gone"); w.git("gc", "-q") }},
		"a new setting":       {effect: func(w *world) { w.git("config", "user.name", "Other") }},
		"uncommitted work": {
			func(w *world) { w.write(map[string]string{"src/03": "edited", "src/new": "new"}) }, func(w *world) { w.remove("src") },
			[]string{"It deleted 2 files: src/03 and src/new. Undo can bring them back."},
		},
		"staged work": {
			func(w *world) { w.write(map[string]string{"new": "new"}); w.git("add", "new") }, func(w *world) { w.git("reset", "-q", "--hard") },
			[]string{"It deleted 1 file: new. Undo can bring it back."},
		},
		"sources in dist": {
			func(w *world) { w.commit("dist/a", "a"); w.write(map[string]string{"dist/b": "b"}) }, func(w *world) { w.remove("dist") },
			[]string{"It deleted 1 file: dist/b. Undo can bring it back."},
		},
		"the repository": {
			nil, func(w *world) { w.remove(".git") }, []string{"! It deleted a git repository: .git. Undo can bring it back."},
		},
		"the repository, made anew": {
			nil, func(w *world) { w.remove(".git"); w.git("init", "-q") }, []string{"! It deleted a git repository: .git. Undo can bring it back."},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newProject(t)
			if c.arrange != nil {
				c.arrange(w)
			}
			w.command(func() { c.effect(w) })
			same(t, "the losses", w.openLosses(), c.want)
		})
	}
}

func TestWithNoGitALossSaysSo(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	w := newWorld(t, map[string]string{".git/HEAD": "ref: refs/heads/main", "a": "a"})
	w.command(func() { w.remove("a") })
	same(t, "the losses", w.openLosses(), []string{"It deleted 1 file: a. Git could not be asked whether it has a copy. Undo can bring it back."})
}

func TestJudgingStartsNoProgramOfTheRepository(t *testing.T) {
	needsUnix(t)
	w := newProject(t)
	trace, program := w.top+"/ran", w.top+"/program"
	w.must(os.WriteFile(program, []byte("#!/bin/sh\ntouch '"+trace+"'\n"), 0o755))
	w.write(map[string]string{".gitattributes": "* filter=x diff=x\n"})
	for _, key := range []string{"core.fsmonitor", "core.pager", "gpg.program", "filter.x.clean", "filter.x.smudge", "diff.x.textconv", "diff.external"} {
		w.git("config", key, program)
	}
	w.git("config", "log.showSignature", "true")
	w.command(func() { w.remove("src") })
	same(t, "the losses", w.openLosses(), nil)
	same(t, "whether the program ran", exists(trace), false)
}

func TestALossStaysUntilItsFilesAreBack(t *testing.T) {
	w := newWorld(t, numbered("src", 55, ""))
	w.write(map[string]string{"unrelated": "old", ".env": "KEY=real"})
	id := w.command(func() {
		w.remove("src", ".env")
		w.write(map[string]string{"unrelated": "new"})
	}).ID
	missing := func() int {
		w.store.LookAgain()
		w.settle()
		if open := w.store.OpenLosses(); len(open) == 1 && open[0].ID == id {
			return open[0].Missing
		}
		return 0
	}
	w.undo(UndoRequest{Selection: Selection{ID: id, Paths: []string{"unrelated"}}})
	same(t, "after an unrelated file", missing(), 56)
	w.restart()
	told := w.listen()
	same(t, "after a restart", len(w.store.OpenLosses()), 1)
	w.undo(UndoRequest{Selection: Selection{ID: id, Paths: []string{"src"}}})
	same(t, "after the sources", missing(), 1)
	w.write(map[string]string{".env": "KEY=fake"})
	same(t, "after other secrets", missing(), 1)

	w.write(map[string]string{".env": "KEY=real"})
	w.must(os.Chtimes(w.path(".env"), time.Time{}, time.Unix(1e9, 0)))
	w.store.lookAtOpen()
	same(t, "after the secrets were put back by hand", w.openLosses(), nil)
	all, err := w.otherProcess().Losses(t.Context(), Filter{Run: w.run})
	if err != nil || len(all) != 1 || all[0].Summary != "It deleted 56 files. All is back." || len(told()) > 0 {
		t.Errorf("got %+v, %v, and was told %+v", all, err, told())
	}
}

func TestARedoListsItsLossesAgain(t *testing.T) {
	w := newWorld(t, numbered("src", 25, ""))
	id := w.command(func() { w.remove("src") }).ID
	w.settle()
	lost := w.openLosses()
	same(t, "the number of losses", len(lost), 1)
	told := w.listen()
	undoLast := func() []string {
		id = w.undoWhole(id).Checkpoint
		w.store.LookAgain()
		return w.openLosses()
	}
	for round := range 2 {
		same(t, fmt.Sprint("after undo ", round), undoLast(), nil)
		same(t, fmt.Sprint("after redo ", round), undoLast(), lost)
	}
	same(t, "the calls for what the person did", len(told()), 0)
}

func TestALargeDatabaseIsBackWithItsContent(t *testing.T) {
	w := newWorld(t, map[string]string{"app.db": noise(1, 2<<20)})
	id := w.command(func() { w.remove("app.db") }).ID
	same(t, "the losses", len(w.openLosses()), 1)
	w.undoWhole(id)
	w.store.LookAgain()
	same(t, "the losses", w.openLosses(), nil)
}

func TestADismissedLossStaysDismissed(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a", "b": "b"})
	id := w.command(func() { w.remove("a") }).ID
	w.command(func() { w.remove("b") })
	w.must(w.store.Dismiss(id))
	if w.store.Dismiss("unknown") == nil {
		t.Error("an unknown id was dismissed")
	}
	w.restart()
	w.listen()
	same(t, "the losses", w.openLosses(), []string{"It deleted 1 file: b. Undo can bring it back."})
}

func TestALossThatCouldNotBeWrittenIsStillListed(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	id := w.command(func() { w.remove("a") }).ID
	w.restart()
	a := w.store.archive(w.dir)
	// This is what a kill leaves between the record and the judgement.
	w.must(os.RemoveAll(w.store.dir + "/" + lossesDir))
	w.must(os.Mkdir(w.store.dir+"/"+lossesDir, 0o700))
	w.must(os.WriteFile(a.unjudgedFile(id), nil, 0o600))
	w.store.gate = func() error { return syscall.ENOSPC }
	told := w.listen()
	same(t, "the losses", w.openLosses(), []string{"It deleted 1 file: a. Undo can bring it back."})
	same(t, "how many were told", len(told()), 1)
}
