package e2e

import (
	"os"
	"os/exec"
	"testing"
)

func TestARunMayDiscardItsOwnWorkButNotThePersons(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	scenario(t, func(w *world) {
		app := w.startHeadless()
		shop := w.openProject("shop")
		shop.writeFiles(map[string]string{"a.js": "first\n", "notes.md": "the person's\n"})
		for _, args := range [][]string{{"init", "-q"}, {"add", "a.js"}, {"-c", "user.name=T", "-c", "user.email=t@example.com", "commit", "-qm", "first"}} {
			git := exec.Command("git", args...)
			git.Dir = shop.Folders[0]
			git.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
			w.must(git.Run())
		}
		shop.perform("npm run format", func() { shop.writeFiles(map[string]string{"a.js": "the run's\n"}) })
		shop.perform("git reset --hard", func() { shop.writeFiles(map[string]string{"a.js": "first\n"}) })

		clean := shop.propose("git clean -fd")
		app.awaitOutput("uncommitted work (notes.md)")
		clean.wantUnanswered()
	})
}
