package checkpoint

import (
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestOnlyWhatCannotBeHadAgainIsAtRisk(t *testing.T) {
	large := strings.Repeat("x", 200)
	w := newWorld(t, map[string]string{"data/big": large, "data/small": "small", "node_modules/big": large, "moved": large})
	w.settings.Limits.MaxFile = 100
	closed := w.command(func() {
		w.write(map[string]string{"out/bundle": large})
		w.must(os.Rename(w.path("moved"), w.path("out/moved")))
	})
	same(t, "the unsaved files", closed.Unsaved, []string{"data/big", "moved"})
	w.write(map[string]string{"download": large})

	for target, want := range map[string][]string{
		"data": {w.path("data/big")}, "data/small": nil, "missing": nil, "node_modules/big": nil,
		"out": {w.path("out/moved")}, "download": {w.path("download")},
	} {
		same(t, "at risk in "+target, w.before(target).AtRisk, want)
	}
	w.run = "run-2"
	same(t, "at risk in another run", w.before("out/bundle").AtRisk, []string{w.path("out/bundle")})
}

func TestSomeWorkspacesGetOnlyTheirTargetsSaved(t *testing.T) {
	for reason, arrange := range map[string]func(*world){
		"home folder":      func(w *world) { w.settings.Home = w.dir },
		"one above it":     func(w *world) { w.settings.Home = w.path("dev") },
		"without a folder": func(w *world) { w.settings.Workspace = "" },
		"undo.max_files":   func(w *world) { w.settings.Limits.MaxFiles = 4 },
	} {
		t.Run(reason, func(t *testing.T) {
			w := newWorld(t, map[string]string{"old/a": "a", "old/b": "b", "db": "db", "db-wal": "wal", "other": "other"})
			arrange(w)
			if cover := w.before(); cover.ID != "" || len(cover.AtRisk) > 0 || !strings.Contains(cover.Unavailable, reason) {
				t.Errorf("with no target got %+v", cover)
			}
			w.after()
			before := w.picture()
			closed := w.command(func() { w.remove("old", "db", "db-wal") }, "old", "old/a", "db")
			if !closed.Partial || closed.Deleted != 4 || !strings.Contains(closed.Uncovered, reason) || len(w.lastCover.AtRisk) > 0 {
				t.Errorf("got %+v and %+v", closed, w.lastCover)
			}
			w.undoWhole(closed.ID)
			same(t, "the workspace", w.picture(), before)
		})
	}
}

func TestAWorkspaceThatPassedALimitIsNotWalkedAgain(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a", "b": "b"})
	w.settings.Limits.MaxFiles = 1
	same(t, "what is at risk", w.before(".").AtRisk, []string{w.dir})
	w.remove("b")
	if cover := w.before(); cover.Unavailable == "" {
		t.Errorf("it was walked again: %+v", cover)
	}
	w.settings.Limits.MaxFiles = 2
	if cover := w.before(); cover.ID == "" {
		t.Errorf("a new limit changed nothing: %+v", cover)
	}
}

func TestAMissingFolderMakesNoStore(t *testing.T) {
	w := newWorld(t, nil)
	w.remove(".")
	if cover := w.before("dist"); cover.ID != "" || len(cover.AtRisk) > 0 || cover.Unavailable == "" || exists(w.store.dir) {
		t.Errorf("got %+v", cover)
	}
}

func TestASlowCheckpointGivesWayToTheTargets(t *testing.T) {
	w := newWorld(t, map[string]string{"target": "only copy", "other": "other"})
	begun, thawed := make(chan struct{}), make(chan struct{})
	begin := sync.OnceFunc(func() { close(begun) })
	w.whileSaving(func() {
		begin()
		<-thawed
	})
	w.store.RunBegins(w.current())
	<-begun

	neighbour := newWorld(t, map[string]string{"a": "a"})
	if cover := w.store.StepBegins(t.Context(), neighbour.current(), neighbour.nextStep()); cover.ID == "" {
		t.Errorf("another workspace got %+v", cover)
	}
	w.settings.Wait = time.Millisecond
	cover := w.before("target")
	if !strings.Contains(cover.Uncovered, "not ready in time") || len(cover.AtRisk) > 0 {
		t.Errorf("got %+v", cover)
	}
	w.remove("target")
	close(thawed)
	w.after()
	w.undoWhole(cover.ID)
	w.holds(map[string]string{"target": "only copy"})
}
