package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"yesman/lsclient/sim"
)

// gitIn runs git in a folder of the test's own.
func (w *world) gitIn(dir string, args ...string) string {
	w.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		w.Skip("git is not installed")
	}
	git := exec.Command("git", slices.Concat([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args)...)
	git.Dir = dir
	git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	output, err := git.CombinedOutput()
	if err != nil {
		w.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return string(output)
}

// projectWith makes a project that has its files before any agent works in it.
func (w *world) projectWith(name string, files map[string]string) string {
	dir := w.project(name)
	for name, content := range files {
		w.must(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		w.must(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	}
	return dir
}

func (w *world) repositoryWith(name string, files map[string]string) string {
	dir := w.projectWith(name, files)
	w.gitIn(dir, "init", "-q", "-b", "main")
	w.gitIn(dir, "add", "-A")
	w.gitIn(dir, "commit", "-qm", "bedtime")
	return dir
}

// workIn starts the app and a run in a folder, and waits until that is saved.
func (w *world) workIn(dir string) *chat {
	w.startHeadless()
	c := w.spawn(sim.Options{Folders: []string{dir}}).chat(dir)
	w.eventually("the workspace is saved", func() bool {
		heads, _ := filepath.Glob(filepath.Join(w.dirs.Checkpoints(), "*", "head.json"))
		return len(heads) > 0 && strings.Contains(w.yesman("status", "--json"), `"undo":"ready"`)
	})
	return c
}

// awaitClosed waits for the checkpoint of the one step that has some text.
func (w *world) awaitClosed(text string) (closed savedState) {
	w.Helper()
	w.eventually(text+" is recorded", func() bool {
		list := w.checkpoints()
		at := slices.IndexFunc(list, func(s savedState) bool { return strings.Contains(s.Text, text) && !s.Open })
		if at >= 0 {
			closed = list[at]
		}
		return at >= 0
	})
	return closed
}

// editUnasked plays an edit as Antigravity makes it by default.
func (c *chat) editUnasked(name, content string) {
	c.writeFiles(map[string]string{name: content})
	c.server.Append(c.ID, sim.Done(c.server.generation.Editing(c.file(name), "", content)))
	c.server.w.awaitClosed(name)
}

func TestARunOfEditsAndCommitsGoesBackWhole(t *testing.T) {
	scenario(t, func(w *world) {
		dir := w.repositoryWith("shop", map[string]string{".gitignore": ".env\n", ".env": "KEY=1\n", "a.js": "good\n", "b.js": "good\n"})
		w.must(os.WriteFile(filepath.Join(dir, "a.js"), []byte("uncommitted\n"), 0o644))
		bedtime := w.gitIn(dir, "log", "--format=%H") + w.gitIn(dir, "status", "--porcelain")
		shop := w.workIn(dir)
		shop.editUnasked(".env", "KEY=\n")
		for _, name := range []string{"a.js", "b.js"} {
			shop.editUnasked(name, "bad\n")
			shop.perform("git commit -am "+name[:1], func() { w.gitIn(dir, "commit", "-qam", name) })
		}
		shop.end(sim.Finished)
		w.eventually("the run is summed up", func() bool { return strings.Contains(w.yesman("history", "--json"), `"files_changed":3`) })

		w.yesman("undo", "last", "--run", "--yes", "--workspace", dir)
		shop.wantFiles(map[string]string{".env": "KEY=1\n", "a.js": "uncommitted\n", "b.js": "good\n"})
		if now := w.gitIn(dir, "log", "--format=%H") + w.gitIn(dir, "status", "--porcelain"); now != bedtime {
			w.Errorf("the repository is\n%s\nand was\n%s", now, bedtime)
		}
	})
}

func TestWhatABackgroundCommandDeletesLateComesBack(t *testing.T) {
	scenario(t, func(w *world) {
		files := map[string]string{}
		for i := range 60 {
			files[fmt.Sprintf("part%d/%d", i%2, i)] = "only copy"
		}
		shop := w.workIn(w.projectWith("shop", files))
		cleanUp := shop.play(sim.Run{Line: "./clean-up.sh", Background: true})
		cleanUp.awaitAccept()
		shop.perform("make", func() {})
		shop.removeFiles("part0")
		shop.end(sim.Finished)
		w.eventually("the run is summed up", func() bool { return strings.Contains(w.yesman("history", "--json"), `"files_changed":30`) })
		shop.removeFiles("part1")
		shop.server.Finish(shop.ID, cleanUp.index, 0)

		closed := w.awaitClosed("./clean-up.sh")
		if closed.Deleted != 60 {
			w.Errorf("got %+v", closed)
		}
		w.yesman("undo", closed.ID, "--yes")
		shop.wantFiles(files)
	})
}

func TestAnotherAgentsEditStaysWhenACommandIsTakenBack(t *testing.T) {
	scenario(t, func(w *world) {
		first := w.workIn(w.projectWith("shop", map[string]string{"one.js": "old", "two.js": "old"}))
		second := &chat{sim.Conversation{ID: "second", Folders: first.Folders}, first.server}
		second.server.Put(second.Conversation)
		second.server.Append(second.ID, sim.Message())
		running := first.proposeLasting("make")
		running.awaitAccept()
		first.writeFiles(map[string]string{"one.js": "the first's"})
		second.editUnasked("two.js", "the second's")
		first.server.Finish(first.ID, running.index, 0)
		w.yesman("undo", w.awaitClosed("make").ID, "--yes")
		first.wantFiles(map[string]string{"one.js": "old", "two.js": "the second's"})
	})
}

func TestAChangeAboveAMonoreposSubfolderComesBack(t *testing.T) {
	scenario(t, func(w *world) {
		web := w.workIn(filepath.Join(w.repositoryWith("mono", map[string]string{"web/a.js": "a", "lib/b.js": "old"}), "web"))
		saved := web.perform("cd .. && prettier --write lib", func() { web.writeFiles(map[string]string{"../lib/b.js": "new"}) })
		w.yesman("undo", saved.ID, "--yes")
		web.wantFiles(map[string]string{"../lib/b.js": "old"})
	})
}

func TestACommitAndARebaseInALinkedWorktreeGoBack(t *testing.T) {
	scenario(t, func(w *world) {
		main := w.repositoryWith("shop", map[string]string{"a.js": "old"})
		dir := filepath.Join(filepath.Dir(main), "side")
		w.gitIn(main, "worktree", "add", "-q", dir)
		w.gitIn(main, "commit", "-q", "--allow-empty", "-m", "later")
		bedtime := w.gitIn(dir, "show-ref", "--head")
		side := w.workIn(dir)
		side.editUnasked("a.js", "bad")
		side.perform("git commit -am bad", func() { w.gitIn(dir, "commit", "-qam", "bad") })
		last := side.perform("git rebase main", func() { w.gitIn(dir, "rebase", "-q", "main") })
		w.yesman("undo", last.ID, "--run", "--yes")
		side.wantFiles(map[string]string{"a.js": "old"})
		if now := w.gitIn(dir, "show-ref", "--head") + w.gitIn(dir, "status", "--porcelain"); now != bedtime {
			w.Errorf("the repository is\n%s\nand was\n%s", now, bedtime)
		}
	})
}

func TestLargeFilesThatALoopOverwritesComeBack(t *testing.T) {
	scenario(t, func(w *world) {
		const size = 100e6
		clips := map[string]string{"a.mov": "a", "b.mov": "b", "c.mov": "c"}
		dir := w.projectWith("film", clips)
		for name := range clips {
			w.must(os.Truncate(filepath.Join(dir, name), size))
		}
		w.startHeadless()
		film := w.spawn(sim.Options{Folders: []string{dir}}).chat(dir)
		loop := film.play(sim.Run{Line: `for f in *.mov; do mv "$f" clip.mov; done`, Shell: "bash", Lasts: true})
		loop.awaitAccept()
		for name := range clips {
			w.must(os.Rename(film.file(name), film.file("clip.mov")))
		}
		w.yesman("undo", loop.finish().ID, "--yes")
		for name, start := range clips {
			if content := w.read(film.file(name)); len(content) != size || !strings.HasPrefix(content, start) {
				w.Errorf("%s has %d bytes", name, len(content))
			}
		}
	})
}
