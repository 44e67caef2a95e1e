package watcher

import (
	"maps"
	"slices"
	"sync"
	"time"

	"yesman/internal/config"
	"yesman/internal/platform/paths"
)

// switches are everything that the person has switched, and the settings. They
// live in memory only. A workspace is named by the path that [switches.open] gave.
// Methods that change a switch are called through [Engine.flip], which holds the mutex.
type switches struct {
	mu       sync.Mutex
	settings *config.Settings // nil until there are good ones
	byKey    map[string]*toggle
	byPath   map[string]*toggle
	all      toggle // stands for Pause all
	away     awaySwitch
	sending  map[*request]bool
}

// toggle is one workspace's switch.
type toggle struct {
	path, key string
	realKey   string // where its links lead
	// pauses are the switches whose pause covers this one: its own, an outer
	// folder's, or Pause all. Each can so be taken back by itself.
	pauses       map[*toggle]bool
	until        time.Time // of its own pause
	startsPaused bool      // by the settings, until the person resumes it
	started      bool      // startsPaused has been read from the settings
}

func (t *toggle) paused() bool { return t.startsPaused || len(t.pauses) > 0 }

// open returns the one spelling of a workspace's path.
func (s *switches) open(path string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.toggleOf(path).path
}

// toggleOf gives a new workspace the pauses of the folder around it.
func (s *switches) toggleOf(path string) *toggle {
	key := paths.Key(path)
	if t := s.byKey[key]; t != nil {
		return t
	}
	t := &toggle{path: paths.Clean(path), key: key, pauses: map[*toggle]bool{}}
	for _, outer := range s.holders(key) {
		maps.Copy(t.pauses, outer.pauses)
	}
	if s.all.paused() {
		t.pauses[&s.all] = true
	}
	if s.byKey == nil {
		s.byKey, s.byPath = map[string]*toggle{}, map[string]*toggle{}
	}
	s.byKey[key], s.byPath[t.path] = t, t
	s.start(t)
	return t
}

func (s *switches) start(t *toggle) {
	if !t.started && s.settings != nil {
		t.started, t.startsPaused = true, s.settings.For(t.path).StartPaused
	}
}

func (s *switches) setSettings(settings *config.Settings) {
	s.settings = settings
	for _, t := range s.byPath {
		s.start(t)
	}
}

func (s *switches) currentSettings() *config.Settings {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settings
}

func (s *switches) pause(path string, until time.Time) {
	own := s.toggleOf(path)
	own.until = until
	for _, t := range s.byPath {
		if t == own || paths.KeyHolds(own.key, t.key) {
			t.pauses[own] = true
		}
	}
}

// resume switches a workspace on, whatever paused it.
func (s *switches) resume(path string) {
	own := s.toggleOf(path)
	s.lift(own)
	clear(own.pauses)
	own.started, own.startsPaused = true, false
}

func (s *switches) pauseAll(until time.Time) {
	s.all.pauses, s.all.until = map[*toggle]bool{&s.all: true}, until
	for _, t := range s.byPath {
		t.pauses[&s.all] = true
	}
}

// lift takes back one pause, wherever it reaches.
func (s *switches) lift(origin *toggle) {
	delete(origin.pauses, origin)
	origin.until = time.Time{}
	for _, t := range s.byPath {
		delete(t.pauses, origin)
	}
}

// resumeAll leaves a folder that the person cannot see as the settings start it.
func (s *switches) resumeAll(listed []string) {
	s.lift(&s.all)
	for _, t := range s.byPath {
		clear(t.pauses)
		t.until = time.Time{}
	}
	for _, path := range listed {
		s.resume(path)
	}
}

func hasPassed(deadline time.Time) bool { return !deadline.IsZero() && !time.Now().Before(deadline) }

func (s *switches) anyExpired() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.byPath {
		if hasPassed(t.until) {
			return true
		}
	}
	return hasPassed(s.all.until) || hasPassed(s.away.until)
}

func (s *switches) expire() {
	for _, t := range append(slices.Collect(maps.Values(s.byPath)), &s.all) {
		if hasPassed(t.until) {
			s.lift(t)
		}
	}
	if hasPassed(s.away.until) {
		s.away = awaySwitch{}
	}
}

// paused reports whether any of these workspaces is.
func (s *switches) paused(workspaces ...string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.anyOfPaused(workspaces)
}

func (s *switches) anyOfPaused(workspaces []string) bool {
	return slices.ContainsFunc(workspaces, func(path string) bool {
		t := s.byPath[path]
		return t == nil && s.toggleOf(path).paused() || t != nil && t.paused()
	})
}

func (s *switches) anyPaused() bool {
	for _, t := range s.byPath {
		if t.paused() {
			return true
		}
	}
	return s.all.paused()
}

// alias makes a workspace known by the path that its links lead to, too.
func (s *switches) alias(path, resolved string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.toggleOf(path).realKey = paths.Key(resolved)
}

// holderOf returns the innermost known workspace that holds a path.
func (s *switches) holderOf(path string) (string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if holders := s.holders(paths.Key(path)); len(holders) > 0 {
		return holders[0].path, true
	}
	return "", false
}

// holders returns the innermost workspace that holds a key, and after it those that are links to that one.
func (s *switches) holders(key string) (innermost []*toggle) {
	longest := 1
	for _, t := range s.byPath {
		for _, spelling := range []string{t.key, t.realKey} {
			switch {
			case len(spelling) < longest || !paths.KeyHolds(spelling, key):
			case len(spelling) > longest:
				innermost, longest = []*toggle{t}, len(spelling)
			case spelling == t.key:
				innermost = slices.Insert(innermost, 0, t)
			default:
				innermost = append(innermost, t)
			}
		}
	}
	return innermost
}

// pausedHolder returns a paused workspace that holds one of these paths, or "".
func (s *switches) pausedHolder(list []string) string {
	for _, path := range list {
		holders := s.holders(paths.Key(path))
		if i := slices.IndexFunc(holders, (*toggle).paused); i >= 0 {
			return holders[i].path
		}
	}
	return ""
}

// known lists every workspace that has a switch.
func (s *switches) known() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Sorted(maps.Keys(s.byPath))
}
