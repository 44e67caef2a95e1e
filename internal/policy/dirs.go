package policy

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"yesman/internal/guard"
	"yesman/internal/platform/deadline"
	"yesman/internal/platform/lazy"
	"yesman/internal/platform/paths"
)

const (
	refreshAfter = 5 * time.Second
	lookTimeout  = time.Second
	maxCached    = 1000
)

// DirsQuery is what is known of a command's folders before a look at the disk.
type DirsQuery struct {
	Folders    []string // the workspace; none for Global
	AlsoInside []string
	Temp       []string // the agent's own temp folders
	Cwd, Home  string
}

var gitBashDrive = lazy.Regexp(`^/([A-Za-z]):?(/|$)`)

// AbsoluteCwd writes the working directory in full and in the workspace's style.
// A model wrote it, and the guard picks its shell by that style.
func (q DirsQuery) AbsoluteCwd() string {
	base := q.Home
	if len(q.Folders) > 0 {
		base = q.Folders[0]
	}
	underHome, atHome := paths.CutHome(q.Cwd)
	switch cwd := q.Cwd; {
	case paths.IsWindows(cwd), base == "":
		return cwd
	case atHome:
		return paths.Clean(q.Home + underHome)
	case !strings.HasPrefix(cwd, "/") && len(q.Folders) == 0:
		return q.Home // Nothing says what it is relative to, so nothing counts as inside.
	case !strings.HasPrefix(cwd, "/"):
		return paths.Clean(base + "/" + cwd)
	case !paths.IsWindows(base):
		return cwd
	case gitBashDrive().MatchString(cwd):
		return paths.Clean(gitBashDrive().ReplaceAllString(cwd, "$1:/"))
	}
	return paths.Clean(base[:2] + q.Cwd)
}

// DirsFinder remembers what it found, so that an accept seldom waits for a disk.
// It is safe for concurrent use.
type DirsFinder struct {
	Own []string // YesMan's own folders

	mu    sync.Mutex
	cache map[string]finding
}

type finding struct {
	inside []string
	at     time.Time
}

// Recent answers from memory, and refreshes that in the background.
func (f *DirsFinder) Recent(query DirsQuery) guard.Dirs { return f.find(query, f.recentInside) }

// Current answers from the disk.
func (f *DirsFinder) Current(query DirsQuery) guard.Dirs { return f.find(query, f.currentInside) }

func (f *DirsFinder) find(query DirsQuery, insideOf func(path, home string) []string) guard.Dirs {
	folders, cwd := query.Folders, query.AbsoluteCwd()
	if isDrive := strings.HasSuffix(paths.Key(cwd), "/"); len(folders) == 0 && !isDrive && !paths.Holds(cwd, query.Home) && cwd != "" {
		folders = []string{cwd}
	}
	dirs := guard.Dirs{Cwd: cwd, Inside: slices.Clone(folders), Home: query.Home, Own: f.Own}
	for _, path := range folders {
		dirs.Inside = append(dirs.Inside, insideOf(path, query.Home)...)
	}
	dirs.Inside = append(dirs.Inside, query.AlsoInside...)
	if temp := paths.Clean(os.TempDir()); paths.IsWindows(temp) == paths.IsWindows(query.Home) && !paths.Holds(temp, query.Home) {
		dirs.Temp = []string{temp}
	}
	for _, temp := range query.Temp {
		if !paths.Holds(temp, query.Home) {
			dirs.Temp = append(dirs.Temp, paths.Clean(temp))
		}
	}
	return dirs
}

func (f *DirsFinder) recentInside(path, home string) []string {
	f.mu.Lock()
	known, cached := f.cache[path]
	if cached && time.Since(known.at) > refreshAfter {
		f.cache[path] = finding{known.inside, time.Now()}
		go f.currentInside(path, home)
	}
	f.mu.Unlock()
	if !cached {
		return f.currentInside(path, home)
	}
	return known.inside
}

// currentInside gives up on a dead drive. The folder itself then still counts as inside.
func (f *DirsFinder) currentInside(path, home string) []string {
	look := func(context.Context) ([]string, error) { return f.refresh(path, home), nil }
	inside, _ := deadline.Within(context.Background(), lookTimeout, look)
	return inside
}

func (f *DirsFinder) refresh(path, home string) []string {
	var inside []string
	if filepath.IsAbs(path) {
		inside = slices.DeleteFunc(append(workingTrees(path, home), RealPath(path)), func(dir string) bool {
			return dir == path || paths.Holds(dir, home)
		})
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.cache == nil || len(f.cache) >= maxCached {
		f.cache = map[string]finding{}
	}
	f.cache[path] = finding{inside, time.Now()}
	return inside
}

// RealPath follows the links in as much of path as exists, and on Windows also
// junctions, substituted drives and short names.
func RealPath(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	return paths.Resolve(path)
}
