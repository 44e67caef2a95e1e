package checkpoint

import (
	"bytes"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"yesman/internal/checkpoint/objects"
)

const day = 24 * time.Hour

// elapse makes all that the workspace has in the store older.
func (w *world) elapse(d time.Duration) {
	w.restart()
	a := w.store.archive(w.dir)
	records, _, err := a.records("")
	w.must(err)
	for _, r := range records {
		r.Time = r.Time.Add(-d)
	}
	h := a.head()
	for i := range h.Roots {
		h.Roots[i].Looked = h.Roots[i].Looked.Add(-d)
	}
	w.must(a.setRecords(records))
	w.must(a.setHead(h))
}

// runs plays runs of one command that adds a file, and returns their checkpoints.
func (w *world) runs(count int) (ids []string) {
	for range count {
		w.run = newID()
		ids = append(ids, w.command(func() { w.write(map[string]string{w.run: w.run}) }).ID)
		w.restart()
	}
	return ids
}

func (w *world) keeps(keep time.Duration, ids []string) (kept []bool) {
	w.store.SetLimits(Limits{Keep: keep})
	w.settle()
	for _, id := range ids {
		kept = append(kept, w.has(id))
	}
	return kept
}

func (w *world) problems() string {
	w.settle()
	return fmt.Sprint(w.store.Problems())
}

func (w *world) wantProblem(parts ...string) {
	w.t.Helper()
	for _, part := range parts {
		if got := w.problems(); len(w.store.Problems()) != 1 || !strings.Contains(got, part) {
			w.t.Fatalf("got the problems %s, want one with %q", got, part)
		}
	}
}

// neighbour is another workspace in the same store.
func (w *world) neighbour(t *testing.T) *world {
	other := newWorld(t, nil)
	other.store, other.settings.Limits, other.run = w.store, w.settings.Limits, "the neighbour's run"
	return other
}

func TestPruningGoesByTheSettingsInForce(t *testing.T) {
	w := newWorld(t, nil)
	ids := w.runs(5)
	w.run = "idle"
	w.command(func() {})
	w.elapse(9 * day)
	w.must(w.store.Prune(t.Context()))
	same(t, "before the settings are read", w.has(ids[0]), true)
	same(t, "with a longer time", w.keeps(30*day, ids), []bool{true, true, true, true, true})
	same(t, "a gap", w.store.archive(w.dir).prunedUntil().IsZero(), true)
	same(t, "after a holiday", w.keeps(0, ids), []bool{false, false, true, true, true})
	same(t, "a gap", w.store.archive(w.dir).prunedUntil().IsZero(), false)
	w.undoWhole(ids[2])
	w.elapse(9 * day)
	same(t, "with a shorter time", w.keeps(6*day, ids), []bool{false, false, false, false, false})
	same(t, "whether anything is left", exists(w.store.archive(w.dir).dir), false)
}

func TestARunExpiresWhole(t *testing.T) {
	w := newWorld(t, nil)
	first := w.command(func() { w.touch("first") }).ID
	w.elapse(8 * day)
	w.command(func() { w.touch("second") })
	w.restart()
	w.runs(3)
	same(t, "the run's old start", w.keeps(0, []string{first}), []bool{true})
}

func TestALostFileOutlastsItsWeekButNotAShorterKeep(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	lost := []string{w.command(func() { w.remove("a") }).ID}
	w.restart()
	w.runs(3)
	w.elapse(9 * day)
	told := w.listen()
	same(t, "by default", w.keeps(0, lost), []bool{true})
	same(t, "with a shorter time", w.keeps(day, lost), []bool{false})
	same(t, "the losses", w.openLosses(), []string{"! It deleted 1 file: a. Undo cannot bring it back: the copy was older than undo.keep."})
	same(t, "how often it was told", len(told()), 1)
}

func TestDamageStopsPruningUntilItIsGivenUp(t *testing.T) {
	for name, spoil := range map[string]func(w *world, id string){
		"a line": func(w *world, id string) {
			w.alter(w.storeFiles(recordsFile)[0], func(text string) string { return strings.ReplaceAll(text, `"id":"`+id+`",`, `"id":"`+id+`";`) })
		},
		"a key": func(w *world, id string) {
			w.alter(w.storeFiles(recordsFile)[0], func(text string) string {
				start := strings.LastIndex(text, `{"id":"`+id)
				return text[:start] + strings.Replace(text[start:], `"tree"`, `"trXe"`, 1)
			})
		},
		"a listing": func(w *world, id string) {
			_, r, err := w.store.find(id)
			w.must(err)
			for _, index := range w.storeFiles("packs/*.index") {
				w.alter(index, func(text string) string { return strings.ReplaceAll(text, fmt.Sprintf("%x", r.After[0].Tree), "gone") })
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, nil)
			old := w.runs(1)
			w.elapse(9 * day)
			content := noise(1, 500)
			damaged := w.command(func() { w.write(map[string]string{"a": content}) }).ID
			w.restart()
			spoil(w, damaged)

			same(t, "the old checkpoint", w.keeps(day, old), []bool{true})
			same(t, "the damaged one's file", w.storeHolds(content), true)
			w.wantProblem("damaged", "yesman checkpoints --repair")
			health, err := w.otherProcess().Check(t.Context())
			if err != nil || health.UnreadableLines+len(health.Damaged) == 0 {
				t.Errorf("got %+v, %v", health, err)
			}

			repaired, err := w.otherProcess().Repair(t.Context())
			w.must(err)
			same(t, "what was repaired", repaired, []string{w.dir})
			w.store.lookAtOpen()
			same(t, "the problems", w.problems(), "[]")
			same(t, "the old checkpoint", w.keeps(2*day, old), []bool{false})
			w.isHealthy()
		})
	}
}

func TestALineThatAKillCutShortIsNoDamage(t *testing.T) {
	w := newWorld(t, nil)
	old := w.runs(1)
	w.elapse(2 * day)
	w.alter(w.storeFiles(recordsFile)[0], func(text string) string { return text + "\n" + text[:70] })
	w.runs(1)
	same(t, "the old checkpoint", w.keeps(day, old), []bool{false})
	same(t, "the problems", w.problems(), "[]")
}

func TestTheLargestWorkspacePaysFirst(t *testing.T) {
	w := newWorld(t, map[string]string{"note": noise(1, 50), "code": "old"})
	w.settings.Limits.MaxSize = 1_000_000
	w.command(func() { w.touch("first") })
	edit := w.command(func() { w.write(map[string]string{"code": "new"}) }).ID
	lost := w.command(func() { w.remove("note") }).ID
	w.restart()
	churning := w.neighbour(t)
	for i := range 15 {
		churning.command(func() { churning.write(map[string]string{"build": noise(byte(i+2), 100_000)}) })
	}
	w.undoWhole(edit)
	w.undoWhole(lost)
	w.holds(map[string]string{"note": noise(1, 50), "code": "old"})
}

func TestTheOnlyCopyGoesLastAndIsTold(t *testing.T) {
	w := newWorld(t, map[string]string{"data": noise(1, 500_000)})
	w.settings.Limits.MaxSize = 1_000_000
	lost := w.command(func() { w.remove("data") }).ID
	w.restart()
	told := w.listen()
	churning := w.neighbour(t)
	for i := range 10 {
		churning.command(func() { churning.write(map[string]string{"build": noise(byte(i+2), 80_000)}) })
	}
	limits := w.settings.Limits.withDefaults()
	same(t, "room for a large file", w.store.makeRoom(t.Context(), limits, bulky, 500_000), false)
	same(t, "the copy, and what was told", []bool{w.has(lost), len(told()) > 0}, []bool{true, false})

	same(t, "room for small files", w.store.makeRoom(t.Context(), limits, ordinary, 500_000), true)
	same(t, "the losses", w.openLosses(),
		[]string{"! It deleted 1 file: data. Undo cannot bring it back: the copy was dropped to stay within undo.max_size."})
	same(t, "the copy, and what was told", []bool{w.has(lost), len(told()) == 1}, []bool{false, true})
}

func TestNothingIsEvictedInVain(t *testing.T) {
	small := []candidate{{worth: usual, frees: 1}, {worth: usual, frees: 1}}
	busy := &payer{size: 900, candidates: append(small, candidate{worth: inUse, frees: 898})}
	idle := &payer{size: 100, candidates: []candidate{{worth: usual, frees: 60}, {worth: usual, frees: 40}}}
	fits := newEviction([]*payer{busy, idle}).choose(50, onlyCopy)
	if !fits || busy.chosen != 0 || idle.chosen != 1 {
		t.Errorf("got %v, with %d and %d dropped", fits, busy.chosen, idle.chosen)
	}
}

func TestSmallChangesGoOnWhenTheDiskRunsLow(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a", "four": "four"})
	lost := w.command(func() { w.remove("a") }).ID
	w.restart()
	w.store.freeSpace = func(string) (int64, error) { return 1.9e9, nil }
	w.write(map[string]string{"new": noise(1, 3000)})
	id := w.command(func() { w.remove("four", "new") }, "four").ID
	same(t, "what is at risk", w.lastCover.AtRisk, nil)
	limits := Limits{}.withDefaults()
	same(t, "room for a large file", w.store.makeRoom(t.Context(), limits, bulky, 1), false)
	if err := w.store.reserve(limits, bulky, 1); err == nil || !strings.Contains(err.Error(), "2.0 GB") {
		t.Errorf("got %v", err)
	}
	w.undoWhole(id)
	w.undoWhole(lost)
	w.holds(map[string]string{"a": "a", "four": "four", "new": noise(1, 3000)})
}

func TestARottenPackIsFoundAfterARunAndNotBuiltUpon(t *testing.T) {
	content := noise(1, 500)
	w := newWorld(t, map[string]string{"a": content})
	w.age()
	w.command(func() { w.touch("b") })
	w.damage(content)
	w.must(w.store.Close(t.Context()))
	w.store.archive(w.dir).tidy()
	w.wantProblem("damaged")

	w.restart()
	w.undoWhole(w.command(func() { w.remove("a") }).ID)
	w.holds(map[string]string{"a": content})
	w.store.archive(w.dir).tidy()
	same(t, "the problems", w.problems(), "[]")
}

func TestChecksGoRoundTheWholeStore(t *testing.T) {
	w := newWorld(t, nil)
	for i := range 10 {
		w.write(map[string]string{fmt.Sprint(i): noise(byte(i), 5000)})
	}
	w.command(func() {})
	w.restart()
	for i := range 10 {
		w.damage(noise(byte(i), 5000))
	}
	store, err := w.store.archive(w.dir).loadedObjects()
	w.must(err)
	defer store.Close()
	var next objects.Position
	for _, want := range []int{4, 8, 10} {
		next, err = store.Verify(t.Context(), next, 19_000)
		w.must(err)
		same(t, "the damage found", len(store.Rotten()), want)
	}
}

func TestAStoreThatCannotBeWrittenIsOneProblem(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	var log bytes.Buffer
	var changes, failures atomic.Int64
	var isReadOnly atomic.Bool
	w.store.Watch(slog.New(slog.NewTextHandler(&log, nil)), func(news News) {
		if news.Problem != nil {
			failures.Add(1)
		}
	})
	w.store.Listen(Listener{Changed: func() { changes.Add(1) }})
	w.settle()
	w.store.gate = func() error {
		if isReadOnly.Load() {
			return &os.PathError{Op: "open", Path: newID(), Err: syscall.EROFS}
		}
		return nil
	}
	w.command(func() { w.touch("b") })
	isReadOnly.Store(true)
	for i := range 3 {
		w.touch(fmt.Sprint(i))
		w.before()
	}
	w.wantProblem("cannot be written", syscall.EROFS.Error())
	same(t, "how often the list changed", changes.Load(), 1)
	same(t, "the workspace's own problems", failures.Load(), 0)
	same(t, "whether it was logged", strings.Contains(log.String(), syscall.EROFS.Error()), true)
	health, _ := w.store.Check(t.Context())
	same(t, "what the doctor is given", health.Problems, []string{w.store.Problems()[0].Text})

	isReadOnly.Store(false)
	w.store.lookAtOpen()
	same(t, "the problems", w.problems(), "[]")
}

func TestAFullDiskIsAProblem(t *testing.T) {
	for _, want := range []string{"Nothing new can be saved", "an agent's writes"} {
		w := newWorld(t, map[string]string{"a": "a"})
		var isFull atomic.Bool
		isFull.Store(true)
		w.store.freeSpace = func(path string) (int64, error) {
			if isFull.Load() && (path == w.dir) == (want == "an agent's writes") {
				return 100e6, nil
			}
			return 1e12, nil
		}
		w.before()
		w.wantProblem(want, "Free some space")
		isFull.Store(false)
		w.store.lookAtOpen()
		same(t, "the problems", w.problems(), "[]")
	}
}

func TestAFullDiskIsAProblemAlthoughNothingHasChanged(t *testing.T) {
	w := newWorld(t, map[string]string{"a": "a"})
	w.command(func() {})
	w.store.freeSpace = func(path string) (int64, error) {
		if path == w.dir {
			return 1e12, nil
		}
		return 100e6, nil
	}
	w.command(func() {})
	w.wantProblem("Nothing new can be saved", "Free some space")
}
