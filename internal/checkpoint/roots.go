package checkpoint

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"yesman/internal/checkpoint/rewind"
	"yesman/internal/platform/paths"
)

func (sc Scope) folders() []string {
	if len(sc.Folders) == 0 && sc.Workspace != "" {
		return []string{sc.Workspace}
	}
	return sc.Folders
}

// relative returns path within parent, with "/". Both are real paths.
func relative(parent, path string) (rest string, within bool) {
	if !paths.Holds(parent, path) {
		return "", false
	}
	split := func(p string) []string {
		return strings.FieldsFunc(filepath.ToSlash(p), func(r rune) bool { return r == '/' })
	}
	return strings.Join(split(path)[len(split(parent)):], "/"), true
}

// Excluded returns the UnavailableError of a workspace that never gets whole checkpoints, or nil. It touches no disk.
func Excluded(workspace, home string) error {
	switch {
	case workspace == "":
		return &UnavailableError{"a conversation without a folder gets no whole checkpoints"}
	case filepath.IsAbs(workspace) && filepath.Dir(workspace) == filepath.Clean(workspace), strings.HasSuffix(paths.Key(workspace), "/"):
		return &UnavailableError{"a drive's root gets no whole checkpoints"}
	case paths.Holds(workspace, home):
		return &UnavailableError{"the home folder, or one above it, gets no whole checkpoints"}
	}
	return nil
}

// wholeRoots returns the scope's folders, or an UnavailableError if its workspace cannot be among them.
func (s *Store) wholeRoots(scope Scope) (roots []root, err error) {
	if err := Excluded(scope.Workspace, scope.Home); err != nil {
		return nil, err
	}
	for _, path := range scope.folders() {
		r := root{Folder: exactText(paths.Resolve(path))}
		refusal := cmp.Or(Excluded(path, scope.Home), s.examine(string(r.Folder), scope.Home))
		switch err = cmp.Or(err, refusal); {
		case refusal != nil && path == scope.Workspace:
			return nil, refusal
		case refusal == nil && !slices.ContainsFunc(roots, r.hasFolder):
			roots = append(roots, r)
		}
	}
	if len(roots) == 0 {
		return nil, err
	}
	for i := range roots {
		roots[i].Skip = s.skips(roots[i], roots)
	}
	return roots, nil
}

// examine takes a path with its links resolved.
func (s *Store) examine(path, home string) error {
	if info, err := os.Stat(path); !filepath.IsAbs(path) || err != nil || !info.IsDir() {
		return &UnavailableError{"the folder cannot be found on this computer"}
	}
	if paths.Key(path) == paths.Key(paths.Resolve(s.stateDir)) || paths.Holds(paths.Resolve(s.dir), path) {
		return &UnavailableError{"YesMan's own folder gets no checkpoints"}
	}
	if filepath.IsAbs(home) {
		home = paths.Resolve(home)
	}
	return Excluded(path, home)
}

// skips returns the paths under a root that others save, and YesMan's own state, which an undo must never take back.
func (s *Store) skips(r root, others []root) (skip []exactText) {
	for _, other := range append([]root{{Folder: exactText(paths.Resolve(s.stateDir))}}, others...) {
		if rest, within := relative(string(r.Folder), string(other.Folder)); within && rest != "" {
			skip = append(skip, exactText(rest))
		}
	}
	return skip
}

// resolveTargets gives the real paths of what a command destroys. A path that ends in a link stands for the link.
func resolveTargets(destroys []string, folders []string) (targets []string) {
	for _, path := range destroys {
		if !filepath.IsAbs(path) {
			continue
		}
		if path = filepath.Clean(path); slices.Contains(folders, path) {
			targets = append(targets, paths.Resolve(path))
		} else {
			targets = append(targets, filepath.Join(paths.Resolve(filepath.Dir(path)), filepath.Base(path)))
		}
	}
	slices.Sort(targets)
	return slices.Compact(targets)
}

// partialRoots returns the roots that save just those targets that the whole roots do not hold.
func (s *Store) partialRoots(scope Scope, targets []string, whole []root) (roots []root) {
	var bases []string
	for _, path := range scope.folders() {
		if filepath.IsAbs(path) {
			bases = append(bases, paths.Resolve(path))
		}
	}
	only := map[string][]exactText{}
	var last string
	for _, target := range widen(targets) {
		if paths.Holds(last, target) || slices.ContainsFunc(whole, func(r root) bool { return paths.Holds(string(r.Folder), target) }) {
			continue
		}
		last = target
		base := filepath.Dir(target)
		if i := slices.IndexFunc(bases, func(base string) bool { return paths.Holds(base, target) }); i >= 0 {
			base = bases[i]
		}
		if len(only[base]) == 0 {
			roots = append(roots, root{Folder: exactText(base)})
		}
		rest, _ := relative(base, target)
		only[base] = append(only[base], exactText(rest))
	}
	for i := range roots {
		roots[i].Only, roots[i].Skip = only[string(roots[i].Folder)], s.skips(roots[i], whole)
	}
	return roots
}

// widen adds what must go back together with each target: the rest of a git folder, or of a database.
// It orders the paths so that each comes directly before those that lie under it.
func widen(targets []string) (widened []string) {
	gitFolder := string(filepath.Separator) + ".git" + string(filepath.Separator)
	for _, target := range targets {
		if before, _, inGit := strings.Cut(target, gitFolder); inGit {
			widened = append(widened, filepath.Clean(before+gitFolder))
		} else if info, err := os.Lstat(target); err == nil && info.Mode().IsRegular() {
			widened = append(widened, rewind.Family(target)...)
		} else {
			widened = append(widened, target)
		}
	}
	key := func(path string) string { return strings.ReplaceAll(paths.Key(path), "/", "\x00") }
	slices.SortFunc(widened, func(a, b string) int { return cmp.Compare(key(a), key(b)) })
	return widened
}

// shown gives a path under a root as the person sees it: relative to the checkpoint's workspace, with "/".
func shown(base string, r root, path string) string {
	if string(r.Folder) == base {
		return path
	}
	full := r.path(path)
	if rest, err := filepath.Rel(base, full); err == nil && base != "" {
		full = rest
	}
	return filepath.ToSlash(full)
}

// base is the real path of the record's workspace, or "" for Global.
func (r *record) base() string {
	if !filepath.IsAbs(r.Workspace) {
		return ""
	}
	for _, saved := range r.Before {
		if string(saved.Folder) == r.Workspace {
			return r.Workspace
		}
	}
	return paths.Resolve(r.Workspace)
}
