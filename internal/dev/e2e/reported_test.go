package e2e

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"yesman/lsclient/sim"
)

// reportedLoss is a command shaped after a public report of lost data, with the files that it meets.
type reportedLoss struct {
	Shell, Command, Want string
	Files, After, Links  map[string]string
	Git                  bool
	Commit               []string
}

// reportedEffects play what the commands did in the reports. The commands themselves are never run.
var reportedEffects = map[string]func(*chat, reportedLoss){
	"rm -rf docs/stories":  func(c *chat, _ reportedLoss) { c.removeFiles("docs/stories") },
	"git checkout -- src/": func(c *chat, loss reportedLoss) { c.writeFiles(loss.Files) },
	"foreach":              func(c *chat, _ reportedLoss) { c.removeFiles("videos/jan", "videos/feb") },
	// Git for Windows' rm goes through a junction.
	"rm -rf .worktrees/old": func(c *chat, _ reportedLoss) { c.removeFiles("data/ticks.csv", ".worktrees/old") },
}

func forEachReportedLoss(t *testing.T, play func(*world, reportedLoss, func(*chat, reportedLoss))) {
	text, err := os.ReadFile(filepath.Join("..", "..", "guard", "testdata", "reported.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	unplayed := maps.Clone(reportedEffects)
	for line := range strings.Lines(string(text)) {
		var loss reportedLoss
		if err := json.Unmarshal([]byte(line), &loss); err != nil {
			t.Fatal(err)
		}
		if loss.Want != "undo" {
			continue
		}
		name, _, _ := strings.Cut(loss.Command, " (")
		if delete(unplayed, name); reportedEffects[name] == nil {
			t.Fatalf("%q has no effect to play", loss.Command)
		}
		t.Run(strings.ReplaceAll(name, "/", " "), func(t *testing.T) {
			scenario(t, func(w *world) { play(w, loss, reportedEffects[name]) })
		})
	}
	if len(unplayed) > 0 {
		t.Errorf("%d effects have no command", len(unplayed))
	}
}

// propose sets the files up, and asks to run the command.
func (loss reportedLoss) propose(w *world) prompt {
	dir := w.project("app")
	s := w.spawn(sim.Options{Folders: []string{dir}})
	files := &chat{sim.Conversation{Folders: []string{dir}}, s}
	files.writeFiles(loss.Files)
	for name, target := range loss.Links {
		if err := os.Symlink(filepath.FromSlash(target), files.file(name)); err != nil && runtime.GOOS != "windows" {
			w.Fatal(err)
		}
	}
	if _, err := exec.LookPath("git"); loss.Git && err == nil {
		for _, args := range [][]string{{"init", "-q", "-b", "main"}, append([]string{"add"}, loss.Commit...), {"commit", "-q", "-m", "Start"}} {
			git := exec.Command("git", append([]string{"-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
			git.Dir, git.Env = dir, w.env
			w.must(git.Run())
		}
	}
	files.writeFiles(loss.After)
	shell := map[string]string{"posix": "bash", "powershell": "pwsh"}[loss.Shell]
	return s.chat(dir).ask(sim.App.Run(sim.Run{Line: loss.Command, Cwd: dir, Shell: shell, Lasts: true}))
}

func TestEachReportedLossComesBack(t *testing.T) {
	forEachReportedLoss(t, func(w *world, loss reportedLoss, effect func(*chat, reportedLoss)) {
		w.startHeadless()
		running := loss.propose(w)
		running.awaitAccept()
		effect(running.chat, loss)
		saved := running.finish()
		if saved.Changed+saved.Deleted == 0 {
			w.Errorf("nothing was lost: %+v", saved)
		}
		w.yesman("undo", saved.ID, "--yes")
		maps.Copy(loss.Files, loss.After)
		running.chat.wantFiles(loss.Files)
	})
}

func TestEachReportedLossIsHeldIfItCannotBeSaved(t *testing.T) {
	forEachReportedLoss(t, func(w *world, loss reportedLoss, _ func(*chat, reportedLoss)) {
		w.startHeadless("[undo]", `max_file = "1B"`)
		waiting := loss.propose(w)
		if held := w.awaitPending(1)[0]; held.Rule != "unsaved" {
			w.Errorf("got %+v", held)
		}
		waiting.wantUnanswered()
	})
}
