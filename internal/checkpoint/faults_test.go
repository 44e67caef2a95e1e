package checkpoint

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"syscall"
	"testing"
)

// fault fails one write, as a full disk does, or that write and all after it, as a kill does.
type fault struct {
	at     int64
	kills  bool
	writes atomic.Int64
}

func (f *fault) gate() error {
	if n := f.writes.Add(1); n == f.at || f.kills && n > f.at {
		return syscall.ENOSPC
	}
	return nil
}

func (f *fault) struck() bool { return f.writes.Load() >= f.at }

// atEachWrite runs a scenario with a fault at its first write, then at its second, until it makes no more.
func atEachWrite(t *testing.T, fewest int64, scenario func(*testing.T, *fault)) {
	t.Parallel()
	for _, kills := range []bool{false, true} {
		for at := int64(1); !t.Failed() && at < 10*fewest; at++ {
			f, ran := &fault{at: at, kills: kills}, false // -run may pick single writes.
			t.Run(fmt.Sprintf("write %d, killed %v", at, kills), func(t *testing.T) {
				ran = true
				scenario(t, f)
			})
			if ran && !f.struck() {
				if at <= fewest {
					t.Errorf("only %d writes were seen", at-1)
				}
				break
			}
		}
	}
}

func (w *world) withFault(f *fault) *Store {
	store := w.otherProcess()
	store.gate = f.gate
	return store
}

// restart ends the app, and starts another.
func (w *world) restart() {
	w.must(w.store.Close(w.t.Context()))
	w.store = w.otherProcess()
}

func (w *world) isHealthy() {
	w.t.Helper()
	health, err := w.otherProcess().Check(w.t.Context())
	w.must(err)
	same(w.t, "the damaged checkpoints", health.Damaged, nil)
}

// noise is content that does not compress.
func noise(seed byte, size int) string {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(content)
	return string(content)
}

func TestAFailedSaveKeepsEarlierCheckpointsAndClaimsNothingFalse(t *testing.T) {
	atEachWrite(t, 15, func(t *testing.T, f *fault) {
		w := newWorld(t, map[string]string{"src/a": "a", "b": "b"})
		first := w.picture()
		earlier := w.command(func() { w.write(map[string]string{"src/a": "edited"}) }).ID
		w.restart()
		w.write(map[string]string{"src/new": "new"})
		second := w.picture()

		w.store = w.withFault(f)
		cover := w.before("src")
		w.settle()
		if cover.ID == "" && len(cover.AtRisk) == 0 {
			t.Fatalf("nothing was saved, and nothing is at risk: %+v", cover)
		}
		if len(cover.AtRisk) == 0 {
			w.remove("src")
			w.after()
		}
		w.restart()

		same(t, "the earlier checkpoint", w.restored(earlier), first)
		if len(cover.AtRisk) == 0 {
			w.undoWhole(cover.ID)
		}
		same(t, "the workspace", w.picture(), second)
		same(t, "the next checkpoint", w.restored(w.command(func() {}).ID), second)
		w.isHealthy()
	})
}

func TestAnUndoThatFailsFinishesWhenRunAgain(t *testing.T) {
	atEachWrite(t, 40, func(t *testing.T, f *fault) {
		w := newWorld(t, map[string]string{
			"src/deep/a": "a", "edited": "old", "becomes-folder": "file", "becomes-file/inner": "inner", "db": "old", "db-wal": "old",
			".git/HEAD": "ref: refs/heads/main", ".git/refs/heads/main": "1111", ".git/refs/heads/work": "2222", ".git/objects/22/22": "commit",
		})
		before := w.picture()
		id := w.command(func() {
			w.remove("src", "becomes-folder", "becomes-file", "db-wal", ".git")
			w.write(map[string]string{
				"edited": "new", "made/b": "b", "becomes-folder/inner": "inner", "becomes-file": "file", "db": "new",
			})
		}).ID
		after := w.picture()

		failing := w.withFault(f)
		result, err := failing.Undo(t.Context(), UndoRequest{Selection: Selection{ID: id}})
		w.must(failing.Close(t.Context()))
		if err == nil && len(result.Left) == 0 {
			same(t, "the workspace after an undo that reported no trouble", w.picture(), before)
		}
		if result.Checkpoint == "" {
			same(t, "the workspace after an undo with no checkpoint", w.picture(), after)
		} else {
			same(t, "the undo's own checkpoint", w.restored(result.Checkpoint), after)
		}
		if last, _ := w.store.Latest(t.Context(), Search{Anywhere: true}); len(result.Left) > 0 && last != id {
			t.Errorf("the last checkpoint is %q, and not the one that is half undone", last)
		}
		w.undoWhole(id)
		same(t, "the workspace after the second undo", w.picture(), before)
		w.isHealthy()
	})
}

func TestAFailedPruneKeepsWhatItShould(t *testing.T) {
	atEachWrite(t, 10, func(t *testing.T, f *fault) {
		w := newWorld(t, map[string]string{"stays": "stays", "a": "0"})
		var ids []string
		var pictures []picture
		for i := range 3 {
			pictures = append(pictures, w.picture())
			ids = append(ids, w.command(func() { w.write(map[string]string{"a": fmt.Sprint(i + 1)}) }).ID)
			w.restart()
		}
		_ = w.withFault(f).archive(w.dir).prune(t.Context(), map[string]bool{ids[0]: true})
		for i := 1; i < len(ids); i++ {
			same(t, "a checkpoint that was to stay", w.restored(ids[i]), pictures[i])
		}
		w.isHealthy()
	})
}
