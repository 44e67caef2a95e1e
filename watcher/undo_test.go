package watcher_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"yesman/internal/api"
	"yesman/internal/checkpoint"
	"yesman/internal/guard"
	"yesman/internal/history"
	"yesman/internal/platform/paths"
	"yesman/lsclient/sim"
)

// folder makes a real workspace, in which each file holds its own name.
func (w *world) folder(files ...string) string {
	dir := paths.Resolve(w.TempDir())
	for _, file := range files {
		path := filepath.Join(dir, file)
		w.check(os.MkdirAll(filepath.Dir(path), 0o700) == nil && os.WriteFile(path, []byte(file), 0o600) == nil, "cannot write %s", path)
	}
	return dir
}

func (w *world) remove(dir, path string) {
	w.check(os.RemoveAll(filepath.Join(dir, path)) == nil, "cannot remove %s", path)
}

func (w *world) checkpoints() []checkpoint.Checkpoint {
	list, err := w.store.List(checkpoint.Filter{})
	w.check(err == nil, "listing failed: %v", err)
	return list
}

func (w *world) expectUndo(workspace string, want api.UndoState) {
	w.Helper()
	for _, listed := range w.Status().Workspaces {
		if listed.Path == workspace {
			w.check(listed.Undo == want && (listed.UndoReason == "") == (want == api.UndoReady), "the workspace is %+v", listed)
			return
		}
	}
	w.check(false, "%q is not listed", workspace)
}

func (w *world) notices(notice api.Notice) []api.Event {
	return w.eventsWhere(func(event api.Event) bool { return event.Notice == notice })
}

func TestWhatAnAcceptedCommandTakesComesBack(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s, workspace := w.start(sim.Options{}), w.folder("src/a.go", "src/b.go", ".env")
		s.Put(in("a", workspace))
		w.wait(soon)
		w.expectUndo(workspace, api.UndoReady)
		w.play(s, "a", command("ls"), command("git status"))
		w.check(len(w.checkpoints()) == 0, "a command that only reads was saved: %+v", w.checkpoints())

		s.SetFaults(sim.Faults{KeepWaiting: true}) // The command takes its time.
		index := s.Append("a", command("rm -rf src .env"))
		w.wait(time.Second)
		w.remove(workspace, "src")
		w.remove(workspace, ".env")
		s.Replace("a", index, sim.Done(command("rm -rf src .env")))
		w.wait(soon)

		id, list := w.eventsOf(history.Accepted)[2].Checkpoint, w.checkpoints()
		w.check(len(list) == 1 && list[0].ID == id && list[0].Deleted >= 3 && !list[0].Open, "the checkpoints are %+v", list)
		_, err := w.store.Undo(w.Context(), checkpoint.UndoRequest{Selection: checkpoint.Selection{ID: id}})
		content, _ := os.ReadFile(filepath.Join(workspace, "src", "b.go"))
		w.check(err == nil && string(content) == "src/b.go", "undo gave %q, %v", content, err)
		s.Put(idle(in("a", workspace)))
		w.wait(soon)
		w.check(w.eventsOf(history.Finished)[0].Run.FilesChanged == 3, "the summary is %+v", w.eventsOf(history.Finished)[0].Run)
	})
}

// noFolder is why the store sees nothing in a workspace that is only a name.
const noFolder = "the folder cannot be found on this computer"

func TestALargeLossIsToldOnce(t *testing.T) {
	inWorld(t, "", func(w *world) {
		var files []string
		for letter := range strings.SplitSeq("abcdefghijklmnopqrstuvwxyz", "") {
			files = append(files, "src/"+letter)
		}
		s, workspace := w.start(sim.Options{}), w.folder(files...)
		s.SetFaults(sim.Faults{KeepWaiting: true})
		s.Put(in("a", workspace))
		index := s.Append("a", command("npx create-vite . --overwrite"))
		w.wait(soon)
		w.remove(workspace, "src")
		s.Replace("a", index, sim.Done(command("npx create-vite . --overwrite")))
		s.Put(idle(in("a", workspace)))
		w.wait(long)
		losses := w.notices(api.LargeLoss)
		w.check(len(losses) == 1 && !losses[0].Quiet && losses[0].Checkpoint == w.checkpoints()[0].ID, "the losses are %+v", losses)
	})
}

func TestAHeldCommandIsSavedForAnAnswerInAntigravity(t *testing.T) {
	for name, runs := range map[string]bool{"accepted there": true, "rejected here": false} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, `guard.hold = ["rm *"]`, func(w *world) {
				s, workspace := w.start(sim.Options{}), w.folder("notes.txt", "other.txt")
				s.Put(in("a", workspace))
				index := s.Append("a", command("rm notes.txt"))
				w.wait(soon)
				held := w.expectPending(guard.UserHold)[0]
				w.check(held.Checkpoint != "", "the hold has no checkpoint")
				if !runs {
					w.check(w.reject(held.ID, "") == nil, "the rejection failed")
					w.wait(soon)
					w.check(len(w.checkpoints()) == 0, "the checkpoints are %+v", w.checkpoints())
					return
				}
				w.remove(workspace, "notes.txt")
				s.AcceptInIDE("a", index)
				w.wait(soon)
				list := w.checkpoints()
				w.check(len(list) == 1 && list[0].Deleted == 1 && list[0].ID == w.eventsOf(history.AnsweredElsewhere)[0].Checkpoint, "the checkpoints are %+v", list)
			})
		})
	}
}

func TestWhatCouldNotBeSavedIsNotDestroyed(t *testing.T) {
	const tiny = "undo.max_file = \"1KB\"\n"
	for name, c := range map[string]struct {
		settings, line string
		held           bool
	}{
		"a large file":        {tiny, "rm data/big.db", true},
		"its folder":          {tiny, "rm -rf data", true},
		"a file that is kept": {tiny, "rm data/small.txt", false},
		"the limit raised":    {"", "rm data/big.db", false},
		"undo off":            {tiny + "undo.enabled = false", "rm data/big.db", false},
		"guard off":           {tiny + "guard.enabled = false", "rm data/big.db", false},
		"the rule off":        {tiny + `guard.disable = ["unsaved"]`, "rm data/big.db", false},
		"always allowed":      {tiny + `guard.allow_exact = ["rm data/big.db"]`, "rm data/big.db", false},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, c.settings, func(w *world) {
				s, workspace := w.start(sim.Options{}), w.folder("data/small.txt")
				big := filepath.Join(workspace, "data", "big.db")
				w.check(os.WriteFile(big, make([]byte, 5000), 0o600) == nil, "cannot write %s", big)
				s.Put(in("a", workspace))
				s.Append("a", command(c.line))
				w.wait(soon)
				if !c.held {
					w.expectAnswers(s, c.line)
					return
				}
				held := w.expectPending(guard.Unsaved)[0]
				w.check(strings.Contains(held.Reason, "big.db") && held.Allowable, "the hold is %+v", held)
				w.check(w.accept(held.ID) == nil, "the person cannot accept it")
				w.check(strings.Contains(w.eventsOf(history.Accepted)[0].Uncovered, "big.db"), "the record does not say what was not covered")
			})
		})
	}
}

func TestTheStatusSaysWhereUndoWorks(t *testing.T) {
	inWorld(t, "", func(w *world) {
		secret, crowded, spanned := w.folder("key"), w.folder("1", "2", "3"), w.folder("x")
		w.configure(block(secret, "undo.enabled = false") + block(crowded, "undo.max_files = 2"))
		s := w.start(sim.Options{})
		s.Put(in("secret", secret), in("crowded", crowded), in("global"), in("both", spanned, secret))
		w.wait(soon)
		w.expectUndo(secret, api.UndoOff)
		w.expectUndo(crowded, api.UndoUnavailable)
		w.expectUndo("", api.UndoUnavailable)
		w.expectState(api.On)

		w.play(s, "secret", command("rm key"))
		w.play(s, "both", sim.Command("rm key", secret))
		restored := w.folder()
		list := w.checkpoints()
		w.check(len(list) == 1, "the checkpoints are %+v", list)
		_, err := w.store.Restore(w.Context(), checkpoint.RestoreRequest{Selection: checkpoint.Selection{ID: list[0].ID}, To: restored})
		entries, _ := os.ReadDir(restored)
		w.check(err == nil && len(entries) == 1 && entries[0].Name() == "x", "a folder with undo off was saved: %v, %v", entries, err)
	})
}

func TestNothingIsAnsweredDuringAnUndo(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s := w.serve(sim.Faults{})
		w.slowSave.put(projectA)
		w.play(s, "a", command("make"))
		w.undoing.Store(true)
		w.slowSave.clear()
		w.play(s, "a", command("ls"))
		w.play(s, "b", command("elsewhere"))
		w.expectAnswers(s, "elsewhere")
		w.undoing.Store(false)
		w.wait(time.Second)
		w.expectAnswers(s, "elsewhere", "make", "ls")
	})
}

func TestWorkDuringAPauseIsNotACommandsChange(t *testing.T) {
	inWorld(t, "", func(w *world) {
		s, workspace := w.start(sim.Options{}), w.folder("by-the-command", "by-the-person", "a", "b")
		s.Put(in("a", workspace))
		index := s.Append("a", run(sim.Run{Line: "./tidy", Lasts: true}))
		w.wait(soon)
		w.Pause(workspace, 0)
		w.wait(time.Second)
		w.remove(workspace, "by-the-command")
		s.Finish("a", index, 0)
		w.wait(time.Minute)
		w.remove(workspace, "by-the-person")
		w.Resume(workspace)
		w.wait(soon)
		list := w.checkpoints()
		w.check(len(list) == 1 && list[0].Deleted == 1, "the checkpoints are %+v", list)
	})
}
