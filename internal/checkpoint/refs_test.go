package checkpoint

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// inEachRefFormat runs a test on a repository whose refs are files, and on one with a reftable.
func inEachRefFormat(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	t.Run("files", func(t *testing.T) { test(t, newRepository(t)) })
	t.Run("reftable", func(t *testing.T) {
		if !gitHasReftable(t) {
			t.Skip("the git on PATH has no reftable, which came with 2.45")
		}
		test(t, newRepository(t, "--ref-format=reftable"))
	})
}

func gitHasReftable(t *testing.T) bool {
	return exec.Command("git", "init", "-q", "--ref-format=reftable", t.TempDir()).Run() == nil
}

func (w *world) commitOf(name string) string { return strings.TrimSpace(w.git("rev-parse", name)) }

func TestLaterBranchesTagsAndStashesOutlastAnUndo(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, w *world) {
		bedtime := w.commitOf("main")
		id := w.command(func() { w.commit("a", "the agent's") }).ID
		w.git("branch", "idea")
		w.git("tag", "v1")
		w.write(map[string]string{"b": "half done"})
		w.git("stash", "push", "-q", "-u", "-m", "mine")
		mine := func() string { return w.git("show-ref", "idea", "v1") + w.git("stash", "list") }
		later, reflog := mine(), w.git("reflog", "--format=%H")

		same(t, "the conflicts", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: id}, DryRun: true})), nil)
		w.undo(UndoRequest{Selection: Selection{ID: id}, Force: true})
		same(t, "the branch", w.commitOf("main"), bedtime)
		same(t, "the later work", mine(), later)
		same(t, "the reflog", w.git("reflog", "--format=%H"), bedtime+"\n"+reflog)
		same(t, "the status", w.git("status", "--porcelain"), "")
	})
}

func TestACommitInAnotherWorktreeStays(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, w *world) {
		w.git("worktree", "add", "-q", "../side", "work")
		bedtime := w.commitOf("main")
		id := w.command(func() {
			w.commit("a", "the first agent's")
			w.write(map[string]string{"../side/a": "the second agent's"})
			w.git("-C", "../side", "commit", "-q", "-am", "the second agent's")
		}).ID
		theirs := w.commitOf("work")
		w.undo(UndoRequest{Selection: Selection{ID: id}, Force: true})
		same(t, "the branches", []string{w.commitOf("main"), w.commitOf("work")}, []string{bedtime, theirs})
		same(t, "the other worktree's status", w.git("-C", "../side", "status", "--porcelain"), "")
	})
}

func TestAWorktreeThatWasAddedStaysWhole(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, w *world) {
		id := w.command(func() {
			w.git("worktree", "add", "-q", "-b", "inside", "side")
			w.git("worktree", "add", "-q", "-b", "outside", "../side")
		}).ID
		w.undoWhole(id)
		for dir, branch := range map[string]string{"side": "inside", "../side": "outside"} {
			same(t, "the status of "+dir, w.git("-C", dir, "status", "--porcelain", "--branch"), "## "+branch+"\n")
		}
	})
}

func TestASwitchThatACommitFollowedStaysWhole(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, w *world) {
		id := w.command(func() { w.git("checkout", "-q", "work") }).ID
		w.command(func() { w.commit("b", "later") })
		before := w.gitState()
		for _, force := range []bool{false, true} {
			left := w.undo(UndoRequest{Selection: Selection{ID: id}, Force: force}).Left
			same(t, "the repository and its files", w.gitState(), before)
			if len(left) == 0 || !strings.Contains(left[0].Reason, "--since") || left[0].Conflict {
				t.Errorf("got %+v", left)
			}
		}
		same(t, "what --since left", leftPaths(w.undo(UndoRequest{Selection: w.tonight()})), nil)
		same(t, "the status", w.git("status", "--porcelain", "--branch"), "## main\n")
	})
}

// tonight selects all that the test's agents did.
func (w *world) tonight() Selection {
	return Selection{Workspace: w.dir, Since: time.Now().Add(-time.Hour)}
}

func TestAForcedNightTakesThePersonsCommitOutOfTheIndexToo(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, w *world) {
		bedtime := w.gitState()
		w.command(func() { w.commit("a", "the agent's") })
		w.commit("mine", "the person's")
		if left := w.undo(UndoRequest{Selection: w.tonight()}).Left; len(left) == 0 || !left[0].Conflict || strings.Contains(left[0].Reason, "--since") {
			t.Errorf("got %+v", left)
		}
		same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: w.tonight(), Force: true})), nil)
		same(t, "the repository", w.gitState(), bedtime)
	})
}

// namedCommits returns what a preview says of each commit, by its subject.
func (w *world) namedCommits(id string) (lines []string) {
	for _, change := range w.undo(UndoRequest{Selection: Selection{ID: id}, DryRun: true}).Git {
		if words := strings.SplitN(change.Git, " ", 3); words[0] == "commit" {
			lines = append(lines, string(change.Change)+" "+words[2])
		}
	}
	return lines
}

func TestAPreviewNamesNoCommitThatStaysOnAnOlderBranch(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, w *world) {
		w.git("checkout", "-q", "work")
		w.commit("b", "on work")
		id := w.command(func() { w.git("rebase", "-q", "main") }).ID
		same(t, "the commits", w.namedCommits(id), []string{"added on work", "deleted on work"})
	})
}

func TestAPreviewNamesCommitsThatTheRepositoryNoLongerHas(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, w *world) {
		id := w.command(w.rewriteAndCollect).ID
		before := w.picture()
		same(t, "the commits", w.namedCommits(id), []string{"added rewritten", "deleted second"})
		same(t, "the workspace after a preview", w.picture(), before)
	})
}

func TestASubmodulesCommitAndItsRemovalGoBack(t *testing.T) {
	w := newRepository(t)
	w.git("clone", "-q", ".", "../lib")
	w.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", "../lib", "lib")
	w.git("commit", "-q", "-m", "with lib")
	lib := w.in(w.path("lib"))
	bedtime := w.gitState() + lib.gitState()
	for _, deed := range []func(){
		func() { lib.commit("a", "bad") },
		func() {
			w.git("rm", "-q", "lib")
			w.remove(".git/modules/lib")
		},
	} {
		w.undoWhole(w.command(func() {
			deed()
			w.git("commit", "-q", "-am", "the agent's")
		}).ID)
		same(t, "both repositories", w.gitState()+lib.gitState(), bedtime)
	}
}

func TestACopyOfALinkedWorktreeIsARepositoryOfItsOwn(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, w *world) {
		w.git("worktree", "add", "-q", "../side", "work")
		side := w.in(w.path("../side"))
		bedtime := side.gitState()
		run := w.turnIn("run", side.dir)
		run.asks(commandStep("commit"), func() { side.commit("b", "the agent's") })
		run.asks(commandStep("rebase"), func() { side.git("rebase", "-q", "main") })
		run.over()
		morning := side.gitState()

		copied := w.in(w.path("../copy"))
		_, err := w.store.Restore(t.Context(), RestoreRequest{Selection: Selection{ID: "run"}, After: true, To: copied.dir})
		w.must(err)
		same(t, "the copy", copied.gitState(), morning)
		copied.commit("c", "in the copy")
		same(t, "the real worktree", side.gitState(), morning)

		w.undoWhole("run")
		same(t, "the worktree", side.gitState(), bedtime)
	})
}

func TestAFetchIsNoConflictAndRemoteBranchesStay(t *testing.T) {
	inEachRefFormat(t, func(t *testing.T, w *world) {
		w.git("clone", "-q", "--bare", ".", "../origin")
		w.git("remote", "add", "origin", "../origin")
		bedtime := w.commitOf("main")
		id := w.command(func() {
			w.commit("a", "published")
			w.git("push", "-q", "origin", "main")
		}).ID
		w.git("fetch", "-q")
		remote := w.git("for-each-ref", "refs/remotes")
		result := w.undoWhole(id)
		same(t, "the branch", w.commitOf("main"), bedtime)
		same(t, "the remote branches", w.git("for-each-ref", "refs/remotes"), remote)
		same(t, "the status", w.git("status", "--porcelain"), "")
		hasNote(t, result, "pushed")
	})
}

func TestGitRunsNoProgramThatTheRepositoryNames(t *testing.T) {
	needsUnix(t)
	inEachRefFormat(t, func(_ *testing.T, w *world) {
		id := w.command(func() { w.commit("a", "the agent's") }).ID
		w.write(map[string]string{"b": "staged later"})
		w.git("add", "b")
		program := w.path("../program")
		script := "#!/bin/sh\necho \"$@\" >> '" + w.path("../ran") + "'\n"
		for _, path := range []string{program, w.path(".git/hooks/reference-transaction"), w.path(".git/hooks/post-index-change")} {
			w.must(os.WriteFile(path, []byte(script), 0o755))
		}
		w.write(map[string]string{".git/info/attributes": "* filter=x diff=x\n"})
		for _, key := range []string{"core.fsmonitor", "core.pager", "gpg.program", "filter.x.clean", "diff.x.textconv", "hook.x.command"} {
			w.git("config", key, program)
		}
		w.git("config", "--add", "hook.x.event", "reference-transaction")
		w.git("config", "--add", "hook.x.event", "post-index-change")
		w.undoWhole(id)
		w.holds(map[string]string{"a": "second", "../ran": ""})
	})
}

func hasNote(t *testing.T, result UndoResult, words string) {
	t.Helper()
	if !strings.Contains(strings.Join(result.Notes, "\n"), words) {
		t.Errorf("no note has %q: %q", words, result.Notes)
	}
}

func TestAnEditThatStaysWithAnInnerWorktreesBranchIsNamed(t *testing.T) {
	w := newRepository(t)
	w.git("worktree", "add", "-q", "inner", "work")
	inner, run := w.in(w.path("inner")), w.turn("run")
	run.editsUnasked("edit", "inner/a", "bad")
	run.asks(commandStep("commit"), func() { inner.git("commit", "-q", "-am", "bad") })
	run.over()
	same(t, "what was left", leftPaths(w.undo(UndoRequest{Selection: Selection{ID: "run"}})), []string{"inner/a"})
	same(t, "the worktree's status", inner.git("status", "--porcelain"), "")
}
