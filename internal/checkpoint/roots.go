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

var errNoFolder = &UnavailableError{"the folder cannot be found on this computer"}

// layout is the roots of a workspace's line.
type layout struct {
	key   string // names the runs and the settings for which it was found
	roots []root
	// refusal is the UnavailableError of a workspace that gets no whole checkpoints.
	refusal error
	leftOut string // names what the roots lack
	// narrowed is set if they lack the repository around the workspace.
	narrowed bool
}

// layoutOf returns the roots that hold the folders of some runs in one workspace, and with wide their repositories.
func (s *Store) layoutOf(runs []Run, wide bool) (l layout) {
	var off []root
	for _, run := range runs {
		if err := Excluded(run.Workspace, run.Home); err != nil {
			return layout{refusal: err}
		}
		for _, path := range run.LeftOut {
			off = append(off, root{Folder: exactText(paths.Resolve(path))})
		}
		for _, path := range run.folders() {
			refusal := cmp.Or(Excluded(path, run.Home), s.examine(paths.Resolve(path), run.Home))
			switch {
			case refusal == nil:
				l.add(s.rootsAround(paths.Resolve(path), run, wide))
			case path == run.Workspace:
				return layout{refusal: refusal}
			default:
				l.refusal = refusal
				l.leftOut = "the folder " + path + ", which gets no whole checkpoints"
			}
		}
	}
	if len(l.roots) == 0 {
		return layout{refusal: cmp.Or[error](l.refusal, errNoFolder)}
	}
	l.refusal = nil
	whole := slices.DeleteFunc(slices.Clone(l.roots), func(r root) bool { return r.Git })
	l.roots = slices.DeleteFunc(l.roots, func(r root) bool { return r.Git && innermost(whole, r.path(string(r.Only[0]))) != "" })
	for i := range l.roots {
		l.roots[i].Skip = s.skips(l.roots[i], slices.Concat(whole, off))
	}
	return l
}

func (l *layout) add(roots []root) {
	for _, r := range roots {
		if !slices.ContainsFunc(l.roots, r.isSameAs) {
			l.roots = append(l.roots, r)
		}
	}
}

// rootsAround returns the roots for one of a run's folders: the repository around it, and its git
// folder if that lies elsewhere. A repository at home or above, as for dot files, is no project.
func (s *Store) rootsAround(folder string, run Run, wide bool) []root {
	for top := folder; wide && s.examine(top, run.Home) == nil; top = filepath.Dir(top) {
		if slices.ContainsFunc(run.LeftOut, func(off string) bool { return paths.Resolve(off) == top }) {
			break
		}
		info, err := os.Stat(filepath.Join(top, ".git"))
		if err != nil {
			continue
		}
		inner, _ := relative(top, folder)
		roots := []root{{Folder: exactText(top), Workspace: exactText(inner)}}
		if info.IsDir() {
			return roots
		}
		own := pointedTo(filepath.Join(top, ".git"))
		// A submodule has no commondir.
		if git := cmp.Or(pointedTo(filepath.Join(own, "commondir")), own); git != "" && exists(filepath.Join(git, "HEAD")) {
			roots = append(roots, root{Folder: exactText(filepath.Dir(git)), Only: []exactText{exactText(filepath.Base(git))}, Git: true})
		}
		return roots
	}
	return []root{{Folder: exactText(folder)}}
}

// pointedTo returns the real path that one of git's pointer files holds, or "".
func pointedTo(file string) string {
	if info, err := os.Stat(file); !filepath.IsAbs(file) || err != nil || !info.Mode().IsRegular() {
		return ""
	}
	content, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	return paths.Resolve(absolute(filepath.Dir(file), strings.TrimSpace(strings.TrimPrefix(string(content), "gitdir:"))))
}

// absolute takes a path as git writes it.
func absolute(dir, path string) string {
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// examine takes a path with its links resolved.
func (s *Store) examine(path, home string) error {
	if info, err := os.Stat(path); !filepath.IsAbs(path) || err != nil || !info.IsDir() {
		return errNoFolder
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

// stepPaths are the paths that a step names.
type stepPaths struct{ edits, destroys, named []string }

// lost are those whose content it is seen to do away with.
func (p stepPaths) lost() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(p.edits, p.destroys))))
}

// pathsOf returns a step's real paths, and follows their links the first time.
func (s *session) pathsOf(st *stepState) stepPaths {
	s.store.mu.Lock()
	known := st.real
	step := st.Step
	folders := st.run.folders()
	s.store.mu.Unlock()
	if known != nil {
		return *known
	}
	found := stepPaths{
		// An edit writes through a link, or replaces it.
		edits:    slices.Compact(slices.Sorted(slices.Values(slices.Concat(realPaths(step.Edits, nil), realPaths(step.Edits, step.Edits))))),
		destroys: realPaths(step.Destroys, folders),
		named:    realPaths(step.Named, step.Named),
	}
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	if len(st.Edits) == len(step.Edits) {
		st.real = &found
	}
	return found
}

// realPaths resolves links. A path that ends in a link stands for the link, unless it is among followed.
func realPaths(list, followed []string) (resolved []string) {
	follows := keysOf(followed)
	for _, path := range list {
		switch clean := filepath.Clean(path); {
		case !filepath.IsAbs(path):
		case follows[paths.Key(path)]:
			resolved = append(resolved, paths.Resolve(clean))
		default:
			resolved = append(resolved, filepath.Join(paths.Resolve(filepath.Dir(clean)), filepath.Base(clean)))
		}
	}
	return resolved
}

// rootsApart returns the roots that save just those of some paths that the line's roots do not hold.
func (s *Store) rootsApart(run Run, list []string, line []root) (roots []root) {
	if len(list) == 0 {
		return nil
	}
	bases := realPaths(run.folders(), run.folders())
	off := keysOf(realPaths(run.LeftOut, run.LeftOut))
	only := map[string][]exactText{}
	var last string
	for _, path := range widen(list) {
		if paths.Holds(last, path) || off.hold(paths.Key(path)) || slices.ContainsFunc(line, func(r root) bool { return r.holds(path) }) {
			continue
		}
		last = path
		base := filepath.Dir(path)
		for !exists(base) && base != filepath.Dir(base) { // An edit makes the folders on its way.
			base = filepath.Dir(base)
		}
		if i := slices.IndexFunc(bases, func(base string) bool { return paths.Holds(base, path) }); i >= 0 {
			base = bases[i]
		}
		if len(only[base]) == 0 {
			roots = append(roots, root{Folder: exactText(base)})
		}
		rest, _ := relative(base, path)
		only[base] = append(only[base], exactText(rest))
	}
	whole := slices.DeleteFunc(slices.Clone(line), func(r root) bool { return r.Git })
	for i := range roots {
		roots[i].Only = only[string(roots[i].Folder)]
		roots[i].Skip = s.skips(roots[i], whole)
	}
	return roots
}

// widen adds what must go back together with each path: the rest of a git folder, or of a database.
// It orders the paths so that each comes directly before those that lie under it.
func widen(list []string) (widened []string) {
	gitFolder := string(filepath.Separator) + ".git" + string(filepath.Separator)
	for _, path := range list {
		if before, _, inGit := strings.Cut(path, gitFolder); inGit {
			widened = append(widened, filepath.Clean(before+gitFolder))
		} else if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
			widened = append(widened, rewind.Family(path)...)
		} else {
			widened = append(widened, path)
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
	return nameFrom(base, r.path(path))
}

// nameFrom does the same for a full path.
func nameFrom(base, full string) string {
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
