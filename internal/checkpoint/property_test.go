package checkpoint

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func oddNames() []string {
	names := []string{"a", "b", "c", "a.b", "a b", ".env", "-rf", "ü", "%41", "db", "db-wal"}
	if runtime.GOOS != "windows" {
		names = append(names, "line\nbreak", `"quoted"`, `back\slash`, "*")
	}
	if runtime.GOOS == "linux" {
		names = append(names, "\xff\xfe", "A")
	}
	return names
}

// mutator makes random changes to a workspace. Each write has content of its own.
type mutator struct {
	*world
	random *rapid.T
	writes int
}

func (m *mutator) pick(keep func(text string) bool) (path string, found bool) {
	p := m.picture()
	maps.DeleteFunc(p, func(_, text string) bool { return !keep(text) })
	if len(p) == 0 {
		return "", false
	}
	return rapid.SampledFrom(slices.Sorted(maps.Keys(p))).Draw(m.random, "path"), true
}

func isFolder(text string) bool { return strings.HasPrefix(text, "d") }

// freshPath returns a path in some folder, and clears what is there.
func (m *mutator) freshPath() string {
	parent := ""
	if rapid.IntRange(0, 3).Draw(m.random, "depth") > 0 {
		parent, _ = m.pick(isFolder)
	}
	path := filepath.Join(m.path(parent), rapid.SampledFrom(oddNames()).Draw(m.random, "name"))
	m.must(os.RemoveAll(path))
	return path
}

func (m *mutator) writeFile(path string) {
	m.writes++
	m.must(os.WriteFile(path, fmt.Appendf(nil, "%06d", m.writes), 0o644))
	m.must(os.Chtimes(path, time.Time{}, time.Unix(1e9+int64(m.writes), 100*int64(m.writes))))
}

func (m *mutator) mutate(most int) {
	for range rapid.IntRange(1, most).Draw(m.random, "changes") {
		existing, found := m.pick(func(string) bool { return true })
		switch action := rapid.IntRange(0, 8).Draw(m.random, "action"); {
		case action < 2:
			m.must(os.Mkdir(m.freshPath(), 0o755))
		case action == 2 && runtime.GOOS != "windows":
			m.must(os.Symlink(rapid.SampledFrom([]string{"a", "..", "../b", m.top, "nowhere"}).Draw(m.random, "target"), m.freshPath()))
		case action == 3 && found:
			m.remove(existing)
		case action == 4 && found:
			_ = os.Rename(m.path(existing), m.freshPath()) // A folder cannot move into itself.
		case action == 5 && runtime.GOOS != "windows":
			if path, found := m.pick(func(text string) bool { return text[0] != 'L' }); found {
				m.must(os.Chmod(m.path(path), rapid.SampledFrom([]fs.FileMode{0o700, 0o750, 0o777}).Draw(m.random, "mode")))
			}
		case action == 6:
			if path, found := m.pick(func(text string) bool { return text[0] == '-' }); found {
				m.writeFile(m.path(path))
			}
		default:
			m.writeFile(m.freshPath())
		}
	}
}

// forRandomTrees gives check a workspace with a random tree. A failure prints the seed that repeats it.
func forRandomTrees(t *testing.T, check func(*mutator)) {
	t.Parallel()
	rapid.Check(t, func(random *rapid.T) {
		m := &mutator{world: newWorldIn(random, t.TempDir(), nil), random: random}
		m.mutate(20)
		m.mutate(20)
		check(m)
	})
}

func TestUndoGivesBackTheExactTreeAndCanBeUndone(t *testing.T) {
	forRandomTrees(t, func(m *mutator) {
		before := m.picture()
		id := m.command(func() { m.mutate(10) }).ID
		after := m.picture()
		same(m.t, "the restored tree", m.restored(id), before)

		m.undo(UndoRequest{Selection: Selection{ID: id}, DryRun: true})
		same(m.t, "the tree after a dry run", m.picture(), after)
		result := m.undoWhole(id)
		same(m.t, "the tree after the undo", m.picture(), before)
		same(m.t, "the checkpoint of a second undo", m.undoWhole(id).Checkpoint, "")
		if result.Checkpoint != "" {
			m.undoWhole(result.Checkpoint)
		}
		same(m.t, "the tree after undoing the undo", m.picture(), after)
	})
}

func TestUndoOfARunGivesBackItsStart(t *testing.T) {
	forRandomTrees(t, func(m *mutator) {
		before := m.picture()
		var id string
		for range 3 {
			id = m.command(func() { m.mutate(5) }).ID
		}
		same(m.t, "what was left", m.undo(UndoRequest{Selection: Selection{ID: id, Run: true}}).Left, []Left{})
		same(m.t, "the tree after the undo", m.picture(), before)
	})
}

func TestUndoLeavesLaterWorkAlone(t *testing.T) {
	forRandomTrees(t, func(m *mutator) {
		before := m.picture()
		id := m.command(func() { m.mutate(8) }).ID
		after := m.picture()
		m.mutate(8)
		later := m.picture()

		result := m.undo(UndoRequest{Selection: Selection{ID: id}})
		now := m.picture()
		for path, text := range later {
			if isFolder(text) || text == after[path] && text != before[path] {
				continue
			}
			// A file's mode and its content go back apart.
			mode, content, _ := strings.Cut(text, " ")
			modeAfter, contentAfter, _ := strings.Cut(after[path], " ")
			modeNow, contentNow, _ := strings.Cut(now[path], " ")
			if mode != modeAfter && modeNow != mode || content != contentAfter && contentNow != content || text == before[path] {
				same(m.t, "later or untouched work in "+path, now[path], text)
			}
		}
		if len(result.Left) == 0 {
			untouched := maps.Clone(before)
			maps.DeleteFunc(untouched, func(path, _ string) bool { return later[path] != after[path] })
			m.holdsWhatChanged(now, untouched, after)
		}

		forced := m.undo(UndoRequest{Selection: Selection{ID: id}, Force: true})
		same(m.t, "what force left", forced.Left, []Left{})
		forgetMerged(slices.Concat(result.Undone, forced.Undone), before, after)
		forgetOvertaken(before, after, later)
		m.holdsWhatChanged(m.picture(), before, after)
		for _, own := range []string{forced.Checkpoint, result.Checkpoint} {
			if own != "" {
				m.undoWhole(own)
			}
		}
		same(m.t, "the tree after undoing both", m.picture(), later)
	})
}

// holdsWhatChanged checks that each file or link that a command changed is as it was.
func (m *mutator) holdsWhatChanged(now, before, after picture) {
	for path, text := range before {
		if !isFolder(text) && text != after[path] {
			same(m.t, path, now[path], text)
		}
	}
}

// forgetMerged takes the files out of some pictures that hold a later edit too.
func forgetMerged(undone []Change, before, after picture) {
	for _, c := range undone {
		if c.Merged {
			delete(before, c.Path)
			delete(after, c.Path)
		}
	}
}

// forgetOvertaken takes out the files of which later work has left only a mode to take back, and has set that too.
func forgetOvertaken(before, after, later picture) {
	for path := range before {
		isFile := func(p picture) bool { return strings.HasPrefix(p[path], "-") }
		if !isFile(before) || !isFile(after) || !isFile(later) || later[path] == after[path] {
			continue
		}
		_, contentBefore, _ := strings.Cut(before[path], " ")
		modeAfter, contentAfter, _ := strings.Cut(after[path], " ")
		modeLater, contentLater, _ := strings.Cut(later[path], " ")
		if modeLater != modeAfter && (contentBefore == contentAfter || contentBefore == contentLater) {
			delete(before, path)
		}
	}
}
