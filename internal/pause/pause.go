// Package pause has the list of paused paths, and the one function that matches
// a path against it. It looks at no disk and takes no lock: whoever holds a List
// owns it, and tells it where links lead.
package pause

import (
	"iter"
	"maps"
	"strings"
	"time"

	"yesman/internal/platform/paths"
)

// List is what the person has paused and resumed, by real path. A pause covers all
// that lies in its folder, and the longest match wins, so a resume inside a paused
// folder works. Global is the path "". The zero List has nothing paused.
type List struct {
	entries map[string]*entry // by the key of the real path
	links   map[string]string // from the key of a path as written to that of the real one
	all     entry             // stands for Pause all, which lies around everything
	turn    int               // numbers the pauses and resumes
}

// entry is one folder's switch.
type entry struct {
	path string // as the person knows it
	// These are the turns of its pause and its latest resume, or 0. A resume
	// overrides only the pauses around it that are older.
	paused, resumed int
	until           time.Time // of its pause; zero for no limit
	start           start
}

// start is how the settings start a workspace.
type start int

const (
	startUnknown start = iota
	startOn
	startPaused
)

// Match is the answer for one path.
type Match struct {
	Paused bool
	// Path is the innermost paused folder that covers it, and "" under Pause all or for Global.
	Path string
	// Until is when the last of its pauses ends, and zero if one has no limit.
	Until time.Time
	// BySettings is set if the settings started it paused, and the person has not paused that folder too.
	BySettings bool
}

// Pause pauses a folder and all in it, also what was resumed there before.
func (l *List) Pause(path string, until time.Time) { l.pause(l.entryOf(path), until) }

// PauseAll pauses every path, and Global.
func (l *List) PauseAll(until time.Time) { l.pause(&l.all, until) }

func (l *List) pause(e *entry, until time.Time) {
	l.turn++
	e.paused = l.turn
	e.until = until
}

// Resume switches a folder on, whatever paused it. A folder in it that has a pause of its own keeps that.
func (l *List) Resume(path string) {
	e := l.entryOf(path)
	e.lift()
	l.turn++
	e.resumed = l.turn
	e.start = startOn
}

// EndPauseAll takes back only PauseAll.
func (l *List) EndPauseAll() { l.all.lift() }

// LiftAll takes back every pause that the person made.
func (l *List) LiftAll() {
	for e := range l.everyEntry() {
		e.lift()
	}
}

// Start says how the settings start a workspace. Only the first call for it counts.
func (l *List) Start(path string, paused bool) {
	switch e := l.entryOf(path); {
	case e.start != startUnknown:
	case paused:
		e.start = startPaused
	default:
		e.start = startOn
	}
}

// Link says where a path really leads, so that both spellings have one switch. It reports whether that is news.
func (l *List) Link(path, realPath string) bool {
	written, actual := paths.Key(path), paths.Key(realPath)
	if l.realKey(written) == actual {
		return false
	}
	if l.links == nil {
		l.links = map[string]string{}
	}
	l.links[written] = actual
	if e := l.entries[written]; e != nil {
		delete(l.entries, written)
		l.entries[actual] = e.merged(l.entries[actual])
	}
	return true
}

// Expire lifts the pauses whose time is over.
func (l *List) Expire(now time.Time) {
	for e := range l.everyEntry() {
		if e.hasExpired(now) {
			e.lift()
		}
	}
}

// AnyExpired reports whether Expire would lift a pause.
func (l *List) AnyExpired(now time.Time) bool {
	for e := range l.everyEntry() {
		if e.hasExpired(now) {
			return true
		}
	}
	return false
}

// Match says whether a path is paused, as it is written or where a known link leads.
func (l *List) Match(path string) Match {
	key := paths.Key(path)
	match := l.matchKey(key)
	if actual := l.realKey(key); !match.Paused && actual != key {
		return l.matchKey(actual)
	}
	return match
}

// Within returns a paused folder that lies in a path, if there is one.
func (l *List) Within(path string) (folder string, found bool) {
	outer := l.realKey(paths.Key(path))
	for key, e := range l.entries {
		if e.isPaused() && paths.KeyHolds(outer, key) && (!found || e.path < folder) {
			folder = e.path
			found = true
		}
	}
	return folder, found
}

// Any reports whether anything is paused.
func (l *List) Any() bool {
	for e := range l.everyEntry() {
		if e.isPaused() {
			return true
		}
	}
	return false
}

// All reports whether Pause all holds, and until when.
func (l *List) All() (paused bool, until time.Time) { return l.all.paused > 0, l.all.until }

// Paths lists the folders that the person has paused by name.
func (l *List) Paths() (list []string) {
	for _, e := range l.entries {
		if e.paused > 0 {
			list = append(list, e.path)
		}
	}
	return list
}

func (l *List) matchKey(key string) (match Match) {
	resumed, started := 0, false
	for e := range l.around(key) {
		if !started && e.start == startPaused {
			match.add(e.path, time.Time{})
			match.BySettings = e.paused == 0
		}
		if e.paused > resumed {
			match.add(e.path, e.until)
		}
		started = started || e.start != startUnknown
		resumed = max(resumed, e.resumed)
	}
	return match
}

// add takes in one more pause, which lies around those so far.
func (m *Match) add(path string, until time.Time) {
	switch {
	case !m.Paused:
		*m = Match{Paused: true, Path: path, Until: until}
	case until.IsZero(), !m.Until.IsZero() && until.After(m.Until):
		m.Until = until
	}
}

// around yields the entries of the folders that hold a key, the longest first.
func (l *List) around(key string) iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		for more := true; more; key, more = parentOf(key) {
			if e := l.entries[l.realKey(key)]; e != nil && !yield(e) {
				return
			}
		}
		yield(&l.all)
	}
}

// parentOf knows that the key of a root, and only that, ends in a slash.
func parentOf(key string) (parent string, found bool) {
	end := strings.LastIndexByte(key, '/')
	switch {
	case end < 0 || end == len(key)-1:
		return "", false
	case end == 0 || key[end-1] == ':':
		return key[:end+1], true
	}
	return key[:end], true
}

func (l *List) realKey(key string) string {
	if actual, isLink := l.links[key]; isLink {
		return actual
	}
	return key
}

func (l *List) entryOf(path string) *entry {
	key := l.realKey(paths.Key(path))
	if l.entries == nil {
		l.entries = map[string]*entry{}
	}
	if l.entries[key] == nil {
		l.entries[key] = &entry{path: paths.Clean(path)}
	}
	return l.entries[key]
}

func (l *List) everyEntry() iter.Seq[*entry] {
	return func(yield func(*entry) bool) {
		if yield(&l.all) {
			maps.Values(l.entries)(yield)
		}
	}
}

func (e *entry) isPaused() bool { return e.paused > 0 || e.start == startPaused }

func (e *entry) hasExpired(now time.Time) bool { return !e.until.IsZero() && !now.Before(e.until) }

func (e *entry) lift() {
	e.paused = 0
	e.until = time.Time{}
}

// merged joins the switches of two spellings of one folder. The person's last word counts.
func (e *entry) merged(other *entry) *entry {
	if other == nil {
		return e
	}
	joined := *other
	if max(e.paused, e.resumed) > max(other.paused, other.resumed) {
		joined = *e
	}
	joined.resumed = max(e.resumed, other.resumed)
	if joined.resumed == 0 {
		joined.start = max(e.start, other.start)
	}
	return &joined
}
