package checkpoint

import (
	"os"
	"os/exec"
	"strings"
	"testing"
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
		left := w.undo(UndoRequest{Selection: Selection{ID: id}}).Left
		same(t, "the repository and its files", w.gitState(), before)
		if len(left) == 0 || !strings.Contains(left[0].Reason, "--since") {
			t.Errorf("got %+v", left)
		}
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
	inEachRefFormat(t, func(t *testing.T, w *world) {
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
