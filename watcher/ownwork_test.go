package watcher_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"yesman/internal/guard"
	"yesman/lsclient/sim"
)

func TestARunMayDiscardItsOwnWorkButNotThePersons(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	inWorld(t, "", func(w *world) {
		s, workspace := w.start(sim.Options{}), w.folder("a.go", "notes.md")
		for _, args := range [][]string{{"init", "-q"}, {"add", "a.go"}, {"-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-qm", "first"}} {
			git := exec.Command("git", args...)
			git.Dir = workspace
			git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
			output, err := git.CombinedOutput()
			w.check(err == nil, "git %v: %s", args, output)
		}
		s.Put(in("a", workspace))
		w.wait(soon)
		file := filepath.Join(workspace, "a.go")
		w.check(os.WriteFile(file, []byte("edited"), 0o600) == nil, "cannot write %s", file)
		w.play(s, "a", sim.Done(sim.Edit(file, "a.go", "edited")))

		w.play(s, "a", command("git reset --hard"), command("git clean -fd"))
		w.expectAnswers(s, "git reset --hard")
		w.expectPending(guard.GitDiscard)
	})
}
