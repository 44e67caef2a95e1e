package checkpoint

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// newRepository makes a repository with two commits, a branch and two stashes.
func newRepository(t *testing.T, initFlags ...string) *world {
	t.Parallel()
	return newRepositoryIn(t, newWorld(t, nil), initFlags...)
}

func newRepositoryIn(t *testing.T, w *world, initFlags ...string) *world {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	w.git(append([]string{"init", "-q", "-b", "main"}, initFlags...)...)
	w.commit("a", "first")
	w.git("branch", "work")
	w.commit("a", "second")
	for _, idea := range []string{"older idea", "newer idea"} {
		w.write(map[string]string{"a": idea})
		w.git("stash", "push", "-q", "-m", idea)
	}
	return w
}

func (w *world) git(args ...string) string {
	w.t.Helper()
	output, err := w.tryGit(args...)
	if err != nil {
		w.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return output
}

func (w *world) tryGit(args ...string) (string, error) {
	git := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}, args...)...)
	git.Dir, git.Env = w.dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CEILING_DIRECTORIES="+w.top)
	output, err := git.CombinedOutput()
	return string(output), err
}

func (w *world) commit(name, content string) {
	w.write(map[string]string{name: content})
	w.git("add", name)
	w.git("commit", "-q", "-m", content)
}

func (w *world) gitState() string {
	w.git("fsck", "--full", "--strict")
	return w.git("show-ref", "--head") + w.git("stash", "list") + w.git("status", "--porcelain", "--branch") + w.git("ls-files", "--stage")
}

func (w *world) rewriteAndCollect() {
	w.git("stash", "clear")
	w.git("branch", "-D", "work")
	w.git("commit", "-q", "--amend", "-m", "rewritten")
	w.git("reflog", "expire", "--expire=now", "--all")
	w.git("gc", "-q", "--prune=now")
}

func TestARewrittenAndCollectedRepositoryComesBack(t *testing.T) {
	w := newRepository(t)
	for _, packed := range []bool{false, true} {
		if packed {
			w.git("gc", "-q")
		}
		before := w.gitState()
		id := w.command(w.rewriteAndCollect).ID
		after, rewritten := w.gitState(), strings.TrimSpace(w.git("rev-parse", "HEAD"))
		same(t, "the changes", w.changes(Selection{ID: id}),
			[]string{"changed .git a stash was dropped; branch main moved; branch work was deleted; objects were removed or repacked"})

		own := w.undoWhole(id).Checkpoint
		same(t, "the repository", w.gitState(), before)
		w.git("cat-file", "-e", rewritten)
		w.undoWhole(own)
		same(t, "the repository after undoing the undo", w.gitState(), after)
		w.undoWhole(id)
	}
}

func TestAStashComesBackAfterLaterHousekeeping(t *testing.T) {
	for name, flags := range map[string][]string{"sha1": nil, "sha256": {"--object-format=sha256"}} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t, flags...)
			for _, version := range []string{"2", "4"} {
				w.git("update-index", "--index-version", version)
				before := w.gitState()
				id := w.command(func() { w.git("stash", "drop", "-q", "stash@{1}") }).ID
				w.write(map[string]string{"a": "second"}) // The index will note its new time.
				w.git("status")
				w.git("config", "branch.main.note", version)
				w.git("gc", "-q", "--prune=now")
				w.undoWhole(id)
				same(t, "the repository", w.gitState(), before)
				same(t, "the later setting", w.git("config", "branch.main.note"), version+"\n")
			}
		})
	}
}

func TestWhatWasStagedLaterStaysStaged(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, w *world) {
		id := w.command(func() { w.commit("a", "the agent's") }).ID
		w.write(map[string]string{"b": "staged"})
		w.git("add", "b")
		w.undoWhole(id)
		same(t, "the status", w.git("status", "--porcelain"), "A  b\n")
		w.holds(map[string]string{"a": "second"})
	})
}

func TestALaterCommitKeepsTheBranchAndItsFiles(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, w *world) {
		bedtime := w.commitOf("main")
		id := w.command(func() { w.commit("a", "the agent's"); w.write(map[string]string{"untracked": "new"}) }).ID
		w.commit("b", "mine")
		mine := w.commitOf("main")
		same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: id}})), []string{".git", "a"})
		same(t, "the repository", w.commitOf("main")+w.git("status", "--porcelain"), mine)

		same(t, "what force does", gitLines(w.undo(UndoRequest{Selection: Selection{ID: id}, Force: true})), []string{
			"changed branch main, from " + mine[:7] + " to " + bedtime[:7],
			"added commit " + mine[:7] + " mine", "added commit " + w.commitOf(mine + "~")[:7] + " the agent's", "changed the index, for a",
		})
		same(t, "the repository", w.commitOf("main")+w.git("status", "--porcelain"), bedtime+"A  b\n")
	})
}

func gitLines(result UndoResult) (lines []string) {
	for _, change := range result.Git {
		lines = append(lines, string(change.Change)+" "+change.Git)
	}
	return lines
}

func TestStashesGoAndComeBackInTheirPlaces(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, w *world) {
		stash := func(message string) {
			w.write(map[string]string{"a": message})
			w.git("stash", "push", "-q", "-m", message)
		}
		id := w.command(func() { w.git("stash", "drop", "-q", "stash@{1}"); stash("the agent's") }).ID
		stash("mine")
		same(t, "the preview", gitLines(w.undoWhole(id)), []string{"added stash “On main: the agent's”", "deleted stash “On main: older idea”"})
		same(t, "the stashes", w.git("stash", "list", "--format=%gs"), "On main: mine\nOn main: newer idea\nOn main: older idea\n")
	})
}

func TestAMergeOrRebaseThatWasLeftOpenGoesBack(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, w *world) {
		w.git("checkout", "-q", "work")
		w.commit("a", "clashes")
		status := func() string { return w.gitState() + w.git("status") }
		before := status()
		for _, verb := range []string{"merge", "rebase", "cherry-pick"} {
			id := w.command(func() { _, _ = w.tryGit(verb, "main") }).ID
			after := status()
			own := w.undoWhole(id).Checkpoint
			same(t, "after undoing the "+verb, status(), before)
			own = w.undoWhole(own).Checkpoint
			same(t, "after redoing the "+verb, status(), after)
			w.undoWhole(own)
		}
	})
}

func TestACutReflogGetsItsLinesBack(t *testing.T) {
	w := newRepository(t)
	before := w.git("reflog", "--format=%gs", "main")
	w.undoWhole(w.command(func() { w.git("reflog", "expire", "--expire=now", "main") }).ID)
	same(t, "the reflog", w.git("reflog", "--format=%gs", "main"), before)
}

func TestWithNoGitOnlyADeletedRepositoryComesBack(t *testing.T) {
	w := newRepositoryIn(t, newWorld(t, nil))
	committed := w.command(func() { w.commit("a", "the agent's") }).ID
	before := w.picture()
	deleted := w.command(func() { w.remove(".git") }).ID
	t.Setenv("PATH", "")
	w.undoWhole(deleted)
	left := w.undo(UndoRequest{Selection: Selection{ID: committed}}).Left
	if len(left) != 2 || !strings.Contains(left[0].Reason, "needs git") {
		t.Errorf("got %+v", left)
	}
	same(t, "the workspace", w.picture(), before)
}

func TestARepositoryStaysIfItsObjectsWereNotSaved(t *testing.T) {
	w := newRepository(t)
	w.commit("a", "third")
	w.write(map[string]string{"large": noise(1, 900_000)})
	w.git("stash", "push", "-q", "-u")
	w.settings.Limits.MaxSize = 800_000
	id := w.command(w.rewriteAndCollect).ID
	after := w.picture()
	same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: id}, Force: true})), []string{".git"})
	same(t, "the workspace", w.picture(), after)
}

func TestADeletedRepositoryComesBackAndANewOneStays(t *testing.T) {
	w := newRepository(t)
	w.git("worktree", "add", "-q", "side", "work")
	before := w.picture()
	deleted := w.command(func() { w.remove(".git") })
	if deleted.Deleted != 1 || !deleted.LargeLoss {
		t.Errorf("got %+v", deleted)
	}
	w.undoWhole(deleted.ID)
	same(t, "the workspace", w.picture(), before)

	result := w.undoWhole(w.command(func() { w.git("clone", "-q", ".", "copy") }).ID)
	same(t, "the notes", result.Notes, []string{"copy/.git stays: undo never deletes a repository."})
	w.holds(map[string]string{"copy/a": ""})
	w.git("-C", "copy", "fsck")
}

func TestARunsCommitsGoBackTogether(t *testing.T) {
	w := newRepository(t)
	before := w.gitState()
	w.command(func() { w.commit("a", "third") })
	same(t, "the changes of a look", w.changes(Selection{ID: w.command(func() { w.git("status") }).ID}), nil)
	id := w.command(func() { w.git("checkout", "-q", "-b", "next"); w.commit("b", "fourth") }).ID
	same(t, "what was left", w.undo(UndoRequest{Selection: Selection{ID: id, Run: true}}).Left, []Left{})
	same(t, "the repository", w.gitState(), before)
}

func TestARunThatMakesAndDeletesRepositoriesGoesBack(t *testing.T) {
	for name, commands := range map[string][]func(*world){
		"a clone that it deleted":    {func(w *world) { w.git("clone", "-q", ".", "copy") }, func(w *world) { w.remove("copy") }},
		"a clone used as a template": {func(w *world) { w.git("clone", "-q", ".", "copy") }, func(w *world) { w.remove("copy/.git") }},
		"a fresh start":              {func(w *world) { w.remove(".git") }, func(w *world) { w.git("init", "-q") }},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w.git("remote", "add", "origin", "../origin")
			before := w.picture().files()
			var id string
			for _, command := range commands {
				id = w.command(func() { command(w) }).ID
			}
			same(t, "what was left", w.undo(UndoRequest{Selection: Selection{ID: id, Run: true}}).Left, []Left{})
			same(t, "the files", w.picture().files(), before)
			same(t, "the remotes", w.git("remote"), "origin\n")
		})
	}
}

func TestANewRepositoryStaysWholeWhateverWasInItsPlace(t *testing.T) {
	for name, test := range map[string]struct {
		arrange func(*world)
		left    []string
	}{
		"nothing":         {func(*world) {}, nil},
		"an empty folder": {func(w *world) { w.must(os.Mkdir(w.path("lib/.git"), 0o755)) }, nil},
		"a file":          {func(w *world) { w.write(map[string]string{"lib/.git": "gitdir: ../gone"}) }, []string{"lib/.git"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t)
			w.touch("lib/a")
			test.arrange(w)
			id := w.command(func() {
				w.remove("lib/.git")
				w.git("init", "-q", "lib")
				w.git("-C", "lib", "commit", "-q", "--allow-empty", "-m", "first")
			}).ID
			w.git("-C", "lib", "commit", "-q", "--allow-empty", "-m", "later")
			picture := w.picture()
			same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: id}, Force: true})), test.left)
			same(t, "the workspace", w.picture(), picture)
		})
	}
}
