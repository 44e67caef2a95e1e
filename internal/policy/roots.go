package policy

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"yesman/internal/guard"
	"yesman/internal/platform/deadline"
	"yesman/internal/platform/paths"
)

const (
	refreshAfter = 5 * time.Second
	lookTimeout  = time.Second
	maxCached    = 1000
)

// PlaceQuery is a place before the disk has been consulted.
type PlaceQuery struct {
	Folders    []string // the workspace; none for Global
	AlsoInside []string
	Temp       []string // the agent's own temp folders
	Cwd, Home  string
}

var gitBashDrive = regexp.MustCompile(`^/([A-Za-z]):?(/|$)`)

// AbsoluteCwd writes the working directory in full and in the workspace's style.
// A model wrote it, and the guard picks its shell by that style.
func (q PlaceQuery) AbsoluteCwd() string {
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
	case gitBashDrive.MatchString(cwd):
		return paths.Clean(gitBashDrive.ReplaceAllString(cwd, "$1:/"))
	}
	return paths.Clean(base[:2] + q.Cwd)
}

// PlaceFinder remembers what it found, so that an accept seldom waits for a disk.
// It is safe for concurrent use.
type PlaceFinder struct {
	Own []string // YesMan's own folders

	mu    sync.Mutex
	cache map[string]finding
}

type finding struct {
	roots []string
	at    time.Time
}

// Recent answers from memory, and refreshes that in the background.
func (f *PlaceFinder) Recent(query PlaceQuery) guard.Place { return f.place(query, f.recentRoots) }

// Current answers from the disk.
func (f *PlaceFinder) Current(query PlaceQuery) guard.Place { return f.place(query, f.currentRoots) }

func (f *PlaceFinder) place(query PlaceQuery, rootsOf func(path, home string) []string) guard.Place {
	folders, cwd := query.Folders, query.AbsoluteCwd()
	if isDrive := strings.HasSuffix(paths.Key(cwd), "/"); len(folders) == 0 && !isDrive && !paths.Holds(cwd, query.Home) && cwd != "" {
		folders = []string{cwd}
	}
	place := guard.Place{Cwd: cwd, Roots: slices.Clone(folders), Home: query.Home, Own: f.Own}
	for _, path := range folders {
		place.Roots = append(place.Roots, rootsOf(path, query.Home)...)
	}
	place.Roots = append(place.Roots, query.AlsoInside...)
	if temp := paths.Clean(os.TempDir()); paths.IsWindows(temp) == paths.IsWindows(query.Home) && !paths.Holds(temp, query.Home) {
		place.Temp = []string{temp}
	}
	for _, temp := range query.Temp {
		if !paths.Holds(temp, query.Home) {
			place.Temp = append(place.Temp, paths.Clean(temp))
		}
	}
	return place
}

func (f *PlaceFinder) recentRoots(path, home string) []string {
	f.mu.Lock()
	known, cached := f.cache[path]
	if cached && time.Since(known.at) > refreshAfter {
		f.cache[path] = finding{known.roots, time.Now()}
		go f.refresh(path, home)
	}
	f.mu.Unlock()
	if !cached {
		return f.currentRoots(path, home)
	}
	return known.roots
}

// currentRoots gives up on a dead drive. The folder itself then still counts as inside.
func (f *PlaceFinder) currentRoots(path, home string) []string {
	look := func(context.Context) ([]string, error) { return f.refresh(path, home), nil }
	roots, _ := deadline.Within(context.Background(), lookTimeout, look)
	return roots
}

func (f *PlaceFinder) refresh(path, home string) []string {
	var roots []string
	if filepath.IsAbs(path) {
		roots = slices.DeleteFunc(append(repositoryRoots(path, home), RealPath(path)), func(root string) bool {
			return root == path || paths.Holds(root, home)
		})
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.cache == nil || len(f.cache) >= maxCached {
		f.cache = map[string]finding{}
	}
	f.cache[path] = finding{roots, time.Now()}
	return roots
}

// RealPath follows the links in as much of path as exists, and on Windows also
// junctions, substituted drives and short names.
func RealPath(path string) string {
	if !filepath.IsAbs(path) {
		return path
	}
	return paths.Resolve(path)
}
