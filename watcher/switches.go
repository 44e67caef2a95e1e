package watcher

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"yesman/internal/agent"
	"yesman/internal/api"
	"yesman/internal/config"
	"yesman/internal/pause"
	"yesman/internal/platform/paths"
	"yesman/internal/policy"
)

// switches are everything that the person has switched, and the settings. They
// live in memory only. A workspace is named by the path that [switches.open] gave.
// What changes a switch is called through [Engine.flip], which holds the mutex.
type switches struct {
	mu       sync.Mutex
	settings *config.Settings // nil until there are good ones
	atStart  *config.Settings // the first good ones
	folders  map[string]*folder
	pauses   pause.List
	away     awaySwitch
	sending  map[*request]bool
}

// folder is a known workspace. It is found by the key of its path.
type folder struct {
	path    string
	realKey string // where its links lead
}

// open returns the one spelling of a workspace's path.
func (s *switches) open(path string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.folderOf(path).path
}

func (s *switches) folderOf(path string) *folder {
	key := paths.Key(path)
	if known := s.folders[key]; known != nil {
		return known
	}
	if s.folders == nil {
		s.folders = map[string]*folder{}
	}
	added := &folder{path: paths.Clean(path), realKey: key}
	s.folders[key] = added
	s.start(added)
	return added
}

func (s *switches) start(f *folder) {
	if s.settings != nil {
		s.pauses.Start(f.path, s.settings.For(f.path).StartPaused)
	}
}

func (s *switches) setSettings(settings *config.Settings) {
	s.settings = settings
	if s.atStart != nil {
		return
	}
	s.atStart = settings
	for _, f := range s.folders {
		s.start(f)
	}
}

func (s *switches) currentSettings() *config.Settings {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.settings
}

// link makes a workspace known by the path that its links lead to, too.
func (s *switches) link(path, realPath string) {
	s.folderOf(path).realKey = paths.Key(realPath)
	s.pauses.Link(path, realPath)
}

func (s *switches) leadsTo(path, realPath string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.folderOf(path).realKey == paths.Key(realPath)
}

// resumeAll leaves a folder that the person cannot see as the settings start it.
func (s *switches) resumeAll(listed []string) {
	s.pauses.LiftAll()
	for _, path := range listed {
		s.pauses.Resume(path)
	}
}

func hasPassed(end time.Time) bool { return !end.IsZero() && !time.Now().Before(end) }

func (s *switches) anyExpired() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.pauses.AnyExpired(time.Now()) || hasPassed(s.away.until)
}

func (s *switches) expire() {
	s.pauses.Expire(time.Now())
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
	return slices.ContainsFunc(workspaces, func(path string) bool { return s.pauses.Match(path).Paused })
}

// pauseOf says how the pauses bear on the paths where a prompt acts. orphan is set for a subagent whose parent is unknown.
func (s *switches) pauseOf(resolved policy.Paths, orphan bool) policy.Pause {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.matchPaths(resolved, orphan)
}

// matchPaths does not count Pause all against a path outside every workspace, so that
// a workspace which has been resumed meanwhile can still use a temp folder, say.
func (s *switches) matchPaths(resolved policy.Paths, orphan bool) policy.Pause {
	if !s.pauses.Any() {
		return policy.Pause{}
	}
	for _, path := range slices.Concat(resolved.Used, resolved.Written) {
		if folder := s.pausedAround(path); folder != "" {
			return policy.Pause{Path: folder}
		}
	}
	for _, path := range resolved.Written {
		if folder, found := s.pauses.Within(path); found {
			return policy.Pause{Path: folder}
		}
	}
	return policy.Pause{Unsure: orphan}
}

// pausedAround names the paused folder that holds a path. Under Pause all, that is the workspace around it, if any.
func (s *switches) pausedAround(path string) string {
	match := s.pauses.Match(path)
	if match.Paused && match.Path == "" {
		return s.holder(path)
	}
	return match.Path
}

// holderOf returns the innermost known workspace that holds a path.
func (s *switches) holderOf(path string) (string, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	holder := s.holder(path)
	return holder, holder != ""
}

// holder prefers a workspace that is written as the path is to one that links there.
func (s *switches) holder(path string) (innermost string) {
	key, longest := paths.Key(path), 1
	for written, f := range s.folders {
		for _, spelling := range []string{written, f.realKey} {
			isCloser := len(spelling) > longest || len(spelling) == longest && spelling == written
			if isCloser && paths.KeyHolds(spelling, key) {
				innermost = f.path
				longest = len(spelling)
			}
		}
	}
	return innermost
}

// known lists every workspace that has been opened.
func (s *switches) known() (list []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for f := range maps.Values(s.folders) {
		list = append(list, f.path)
	}
	slices.Sort(list)
	return list
}

// pausedByName lists the workspaces that the person has paused, in their one spelling.
func (s *switches) pausedByName() (list []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, path := range s.pauses.Paths() {
		list = append(list, s.folderOf(path).path)
	}
	return list
}

// fillIn adds the positions of the switches to a status.
func (s *switches) fillIn(status *api.Status) {
	s.mu.Lock()
	defer s.mu.Unlock()
	status.AllPaused, status.AllPausedUntil = s.pauses.All()
	status.Away = s.awayAnywhere()
	status.AwayUntil = s.away.until
	for i := range status.Workspaces {
		w := &status.Workspaces[i]
		w.State = api.On
		if match := s.pauses.Match(w.Path); match.Paused {
			w.State = api.Paused
			w.StartedPaused = match.BySettings
			w.PausedUntil = match.Until
		}
	}
}

func (s *switches) awayIn(workspace string) bool {
	if s.away.set {
		return s.away.on
	}
	return s.atStart != nil && s.atStart.For(workspace).Away.Always
}

func (s *switches) awayAnywhere() bool {
	for _, f := range s.folders {
		if s.awayIn(f.path) {
			return true
		}
	}
	return s.awayIn("")
}

func (s *switches) isAway(workspace string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.awayIn(workspace)
}

func (s *switches) check(c conditions) error {
	switch {
	case s.anyOfPaused(c.workspaces), s.matchPaths(c.paths, c.orphan).Holds():
		return errPaused
	case c.settings != nil && c.settings != s.settings, c.away && !s.awayIn(c.workspaces[0]):
		return errOutdated
	}
	return nil
}

// gate is the last check before a request leaves. cancel must abort that request.
func (s *switches) gate(c conditions, cancel context.CancelFunc) agent.Gate {
	return func() (func(), error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if err := s.check(c); err != nil {
			return nil, err
		}
		r := &request{conditions: c, cancel: cancel, left: make(chan struct{})}
		if s.sending == nil {
			s.sending = map[*request]bool{}
		}
		s.sending[r] = true
		return sync.OnceFunc(func() {
			close(r.left)
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.sending, r)
		}), nil
	}
}
