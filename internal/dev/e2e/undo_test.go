package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yesman/lsclient/sim"
)

// savedState is an element of "yesman checkpoints --json".
type savedState struct {
	ID, Workspace, Conversation, Text string
	Added, Changed, Deleted           int
	Unsaved                           []string
	Open, Held                        bool
}

func (w *world) checkpoints() (list []savedState) {
	w.Helper()
	w.must(json.Unmarshal([]byte(w.yesman("checkpoints", "--json")), &list))
	return list
}

func (c *chat) file(name string) string { return filepath.Join(c.Folders[0], filepath.FromSlash(name)) }

func (c *chat) writeFiles(files map[string]string) {
	for name, content := range files {
		c.server.w.must(os.MkdirAll(filepath.Dir(c.file(name)), 0o755))
		c.server.w.must(os.WriteFile(c.file(name), []byte(content), 0o644))
	}
}

func (c *chat) removeFiles(names ...string) {
	for _, name := range names {
		c.server.w.must(os.RemoveAll(c.file(name)))
	}
}

// wantFiles takes "" for a file that must not exist.
func (c *chat) wantFiles(files map[string]string) {
	c.server.w.Helper()
	for name, want := range files {
		if got := c.server.w.read(c.file(name)); got != want {
			c.server.w.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

// proposeLasting asks to run a command that shows as running until finish.
func (c *chat) proposeLasting(line string) prompt {
	return c.ask(c.server.generation.Run(sim.Run{Line: line, Cwd: c.Folders[0], Lasts: true}))
}

// finish ends a command, and returns its checkpoint once that is closed.
func (p prompt) finish() (closed savedState) {
	w := p.chat.server.w
	w.Helper()
	p.chat.server.Finish(p.chat.ID, p.index, 0)
	w.eventually("the state after the command is recorded", func() bool {
		list := w.checkpoints()
		if len(list) > 0 {
			closed = list[0]
		}
		return closed.ID != "" && !closed.Open
	})
	return closed
}

// perform has a command accepted, and plays its effect.
func (c *chat) perform(line string, effect func()) savedState {
	c.server.w.Helper()
	running := c.proposeLasting(line)
	running.awaitAccept()
	effect()
	return running.finish()
}

func TestAnAcceptedCommandIsTakenBack(t *testing.T) {
	scenario(t, func(w *world) {
		files := map[string]string{".gitignore": ".env\n", ".env": "KEY=only-copy\n", "src/a.js": "a\n", "src/b.js": "b\n"}
		app := w.startHeadless()
		shop := w.openProject("shop")
		shop.writeFiles(files)
		shop.propose("git status").awaitAccept()
		saved := shop.perform("npm run clean", func() { shop.removeFiles(".env", "src") })
		if saved.Deleted != 3 || saved.Workspace != shop.Folders[0] || saved.Conversation != shop.ID || len(w.checkpoints()) != 1 {
			w.Errorf("got %+v", w.checkpoints())
		}
		app.awaitOutput("It deleted 3 files")
		w.wantIn(w.yesman("history", "--json"), `"checkpoint":"`+saved.ID+`"`)
		w.wantIn(w.yesman("status", "--json"), `"undo":"ready"`)

		w.wantIn(w.yesman("undo", "last", "--workspace", "shop", "--yes"), "An agent is running")
		shop.wantFiles(files)
		w.wantIn(w.yesman("history", "--json"), `"kind":"undo"`)
		shop.perform("npm run clean -- --all", func() { shop.removeFiles("src") })

		w.yesman("quit")
		app.awaitCleanExit()
		if output := w.yesman("undo", "last", "--workspace", "shop", "--yes"); strings.Contains(output, "agent") {
			w.Errorf("with no app it printed:\n%s", output)
		}
		shop.wantFiles(files)
		w.wantIn(w.yesman("doctor"), "every copy is whole")
	})
}

func TestALossComesBackAfterTheAppWasKilled(t *testing.T) {
	scenario(t, func(w *world) {
		app := w.startHeadless()
		shop := w.openProject("shop")
		shop.writeFiles(map[string]string{"lost": "only copy", "edited": "old"})
		shop.proposeLasting("npm run clean").awaitAccept()
		app.kill()
		shop.removeFiles("lost")
		shop.writeFiles(map[string]string{"edited": "next day's work"})
		w.wantIn(w.exits(1, "undo", "last", "--workspace", "shop", "--yes").stdout, "conflict  edited")
		shop.wantFiles(map[string]string{"lost": "only copy", "edited": "next day's work"})
	})
}

func TestACommandAcceptedInTheIDEIsTakenBack(t *testing.T) {
	scenario(t, func(w *world) {
		w.startHeadless()
		shop := w.openProject("shop")
		shop.writeFiles(map[string]string{"a": "days of work"})
		held := shop.proposeLasting(forcePush)
		w.yesman("reject", w.awaitPending(1)[0].ID)
		held.awaitAnswer()

		held = shop.proposeLasting(discard)
		w.eventually("the held command has a checkpoint", func() bool {
			list := w.checkpoints()
			return len(list) == 1 && list[0].Text == discard
		})
		held.acceptInIDE()
		shop.writeFiles(map[string]string{"a": "committed"})
		w.yesman("undo", held.finish().ID, "--yes")
		shop.wantFiles(map[string]string{"a": "days of work"})
	})
}

func TestTheCommandLineForgetsAndRestoresBesideTheApp(t *testing.T) {
	scenario(t, func(w *world) {
		w.startHeadless()
		shop := w.openProject("shop")
		shop.writeFiles(map[string]string{"stays": "stays"})
		for round := range 3 {
			shop.perform(fmt.Sprint("make step-", round), func() { shop.removeFiles("stays") })
			copied := filepath.Join(w.root, fmt.Sprint("copy-", round))
			w.yesman("restore", "last", "--to", copied)
			w.wantIn(w.read(filepath.Join(copied, "stays")), "stays")
			w.yesman("undo", "last", "--workspace", "shop", "--yes")
			w.wantIn(w.yesman("checkpoints", "--forget", "shop"), "Deleted 2 checkpoints")
		}
	})
}

func TestWithUndoOffNothingIsSaved(t *testing.T) {
	scenario(t, func(w *world) {
		w.startHeadless("[undo]", "enabled = false", `max_file = "1B"`)
		shop := w.openProject("shop")
		shop.writeFiles(map[string]string{"data": "larger than the limit"})
		shop.propose("rm data").awaitAccept()
		w.wantIn(w.yesman("status", "--json"), `"undo":"off"`)
		if _, err := os.Stat(w.dirs.Checkpoints()); err == nil {
			w.Error("there is a store")
		}
	})
}
