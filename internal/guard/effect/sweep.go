package effect

import (
	"slices"
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
	"yesman/internal/guard/wordlist"
)

// sweep is the uncommitted work that a git command throws away.
type sweep struct {
	staged, unstaged   bool
	untracked, ignored bool
	folders            bool   // also untracked folders
	paths              []word // none for the whole repository
	spared             []word
}

// sweep returns what the command throws away, if it is one that does.
func (g gitCommand) sweep() (s sweep, sweeps bool) {
	o, tracked := g.options, sweep{staged: true, unstaged: true}
	forced, picks := o.Has("-f --force"), o.Has("-p --patch --ours --theirs")
	switch g.verb {
	case "reset":
		return tracked, o.Has("--hard")
	case "checkout":
		if paths := g.checkedOutPaths(); len(paths) > 0 {
			return sweep{staged: len(paths) < len(o.Operands), unstaged: true, paths: paths}, !picks
		}
		return tracked, forced && !picks
	case "switch":
		return tracked, forced || o.Has("--discard-changes")
	case "restore":
		s = sweep{staged: o.Has("-S --staged -s --source"), unstaged: true, paths: o.Operands}
		return s, len(s.paths) > 0 && !picks && (o.Has("-W --worktree") || !o.Has("-S --staged"))
	case "clean":
		s = sweep{untracked: !o.Has("-X"), ignored: o.Has("-x -X"), folders: o.Has("-d") || len(o.Operands) > 0, paths: o.Operands, spared: o.Values("-e --exclude")}
		if len(s.paths) == 0 {
			s.paths = shell.Words(".")
		}
		return s, forced && !o.Has("-n -i --interactive")
	case "rm":
		tracked.paths = o.Operands
		return tracked, forced && len(o.Operands) > 0 && !o.Has("-n --cached")
	case "checkout-index":
		return sweep{unstaged: true}, forced && o.Has("-a --all") && !o.Has("--prefix")
	case "read-tree":
		return tracked, o.Has("--reset") && o.Has("-u")
	}
	return sweep{}, false
}

// checkedOutPaths returns the operands of a checkout that are paths.
func (g gitCommand) checkedOutPaths() []word {
	if at := slices.IndexFunc(g.Args, func(w word) bool { return w.Text == "--" }); at >= 0 {
		return g.Args[at+1:]
	}
	if operands := g.options.Operands; len(operands) == 0 || g.options.Has("-b -B --orphan") {
		return nil
	} else if g.namesPath(operands[0]) {
		return operands
	}
	return g.options.After(1)
}

// isEverything reports whether a pathspec takes in the whole of the working directory or more.
func (g gitCommand) isEverything(pathspec string) bool {
	path := g.at.Path(pathspec)
	whole, _ := path.Whole()
	return isTop(pathspec) || pathspec != "" && (whole.Key() == g.at.Path(".").Key() || path.TakesRoot())
}

func isTop(pathspec string) bool { return wordlist.List(":/ :/. :/* :(top)").Has(pathspec) }

func (g gitCommand) discard(s sweep) {
	lost, sure := g.lost(s)
	wholesale := s.paths == nil || slices.ContainsFunc(s.paths, func(w word) bool { return g.isEverything(w.Text) })
	if wholesale && (len(lost) > 0 || !sure) {
		g.Git.Discards = shell.Uncommitted
		g.Git.Lost = lost
		g.Git.Sure = sure
	}
	if sure {
		g.record(shell.Change{Action: shell.Discards, Path: g.Git.Dir, Found: lost, Sure: true})
		return
	}
	if s.paths == nil {
		s.paths = shell.Words(g.Machine.TopOf(g.Git.Dir))
	}
	for _, path := range s.paths {
		g.add(shell.Discards, path.As(g.at.Path(strings.TrimPrefix(path.Text, ":/")).Text))
	}
}

// lost returns the files whose work s throws away, and whether there are surely no others.
func (g gitCommand) lost(s sweep) (lost []machine.Found, sure bool) {
	r, known := g.repository()
	if !known || g.Git.Dir.Scratch() {
		return nil, false
	}
	top := g.Path(r.Top)
	differences, known := top.Uncommitted(s.ignored)
	if !known {
		return nil, false
	}
	s, sure = g.tracker.without(s, g.Git.Dir.Key())
	specs := make([]machine.Path, len(s.paths))
	for i, spec := range s.paths {
		specs[i] = top
		if !isTop(spec.Text) {
			specs[i] = g.Machine.Resolve(g.at.Real(".").Text, spec.Text, g.Syntax == shell.Posix).Located()
		}
		sure = sure && !strings.Contains(spec.Text, machine.Some) && (isTop(spec.Text) || !strings.HasPrefix(spec.Text, ":"))
	}
	for _, difference := range differences {
		path := top.Join(difference.Path)
		named := func(spec machine.Path) bool {
			return spec.Holds(path) || path.Holds(spec) || wordlist.Like(spec.Key(), path.Key())
		}
		if s.takes(difference, path) && (s.paths == nil || slices.ContainsFunc(specs, named)) {
			if len(lost) == maxLost {
				return lost, false
			}
			lost = append(lost, machine.Found{Path: path, State: path.State()})
		}
	}
	return lost, sure && !g.options.Has("--recurse-submodules")
}

// maxLost is how many files with uncommitted work are looked at.
const maxLost = 2000

// without takes out of s the work that earlier commands have saved, and reports whether the rest is as on the disk.
func (r repository) without(s sweep, dir string) (rest sweep, sure bool) {
	if r.savedIn == dir && r.tracked == saved {
		s.staged = false
		s.unstaged = false
	}
	if r.added && s.staged {
		s.untracked = true
		s.folders = true
	}
	if r.savedIn == dir && r.untracked == saved {
		s.untracked = false
	}
	differs := (s.staged || s.unstaged) && r.tracked == mayDiffer || (s.untracked || s.ignored) && r.untracked == mayDiffer
	return s, !differs
}

// products are the ignored files that a build makes again, and so are not work.
const products wordlist.List = `node_modules __pycache__ *.pyc *.o *.obj *.class *.log *.tsbuildinfo *.egg-info .ds_store .next .nuxt .turbo .svelte-kit .parcel-cache
	.vite .gradle .tox .venv venv .*_cache .cache .coverage coverage dist build target out bin obj`

func (s sweep) takes(d disk.Difference, path machine.Path) bool {
	spared := slices.ContainsFunc(s.spared, func(w word) bool {
		pattern := strings.Trim(w.Text, "/")
		return wordlist.Like(pattern, path.Name()) || wordlist.Like(pattern, strings.TrimSuffix(d.Path, "/"))
	})
	reached := !spared && (s.folders || !strings.HasSuffix(d.Path, "/"))
	switch d.Staged {
	case '?':
		return s.untracked && reached
	case '!':
		return s.ignored && reached && !products.Matches(path.Base())
	}
	// To bring back a file that was deleted loses nothing.
	return s.staged && d.Staged != ' ' && d.Staged != 'D' || s.unstaged && d.Unstaged != ' ' && d.Unstaged != 'D'
}
