package machine

import (
	"path"
	"slices"
	"strings"

	"yesman/internal/guard/wordlist"
	"yesman/internal/platform/paths"
)

// Some stands for text that is not known but is not empty. As the last name of
// a path it means some of a folder's entries, where * means all of them.
const Some = "…"

// Path is an absolute path on a machine. It may hold wildcards and Some.
type Path struct {
	Text    string
	key     string
	machine *Machine
}

// Key is equal for two spellings of one path.
func (p Path) Key() string { return p.key }

// Base is the last name of the path, in lower case.
func (p Path) Base() string { return strings.ToLower(path.Base(p.key)) }

// Join returns the path of name under p.
func (p Path) Join(name string) Path { return p.machine.path(paths.Clean(p.Text + "/" + name)) }

// Holds reports whether other is p or lies under it. Wildcards in p match.
func (p Path) Holds(other Path) bool { return covers(p.key, other.key) }

// Name is the last name of the path as it is spelt.
func (p Path) Name() string { return p.Text[strings.LastIndexAny(p.Text, p.machine.separators())+1:] }

func (s *Machine) separators() string {
	if s.Windows {
		return `/\`
	}
	return "/"
}

// Fixed splits p before its first name that holds a wildcard or unknown text.
func (p Path) Fixed() (dir Path, rest string) {
	at := strings.IndexAny(p.Text, "*?["+Some)
	if at < 0 {
		return p, ""
	}
	at = strings.LastIndexAny(p.Text[:at], p.machine.separators()) + 1
	return p.machine.path(paths.Clean(p.Text[:at])), strings.ReplaceAll(p.Text[at:], `\`, "/")
}

// HoldsHome reports whether p is home or a folder above it.
func (p Path) HoldsHome() bool {
	return slices.ContainsFunc(p.machine.homes, func(home string) bool { return covers(p.key, home) })
}

// Inside reports whether p is a root of the workspace or lies under one.
func (p Path) Inside() bool { return anyHolds(p.machine.roots, p.key) }

// Scratch reports whether p lies under a temp folder or in a container, and not
// in a workspace or home that happens to be there too.
func (p Path) Scratch() bool {
	return p.machine.disposable || slices.ContainsFunc(p.machine.temps, func(temp string) bool {
		if p.key == temp || !paths.KeyHolds(temp, p.key) || p.Inside() {
			return false
		}
		homeInTemp := slices.ContainsFunc(p.machine.homes, func(home string) bool { return paths.KeyHolds(temp, home) })
		return !homeInTemp || !anyHolds(p.machine.homes, p.key) && !p.HoldsHome()
	})
}

// Outside reports whether p is neither in the workspace nor scratch.
func (p Path) Outside() bool { return !p.Inside() && !p.Scratch() }

// IsTemp reports whether p is a temp folder itself.
func (p Path) IsTemp() bool { return slices.Contains(p.machine.temps, p.key) }

// Whole strips the wildcards at the end of p that match everything, and reports
// whether there were any: to delete dir/* is to empty dir.
func (p Path) Whole() (Path, bool) {
	levels := 0
	for key := p.key; matchesAll(path.Base(key)); levels++ {
		key = key[:max(strings.LastIndexByte(key, '/'), 0)]
	}
	if levels == 0 {
		return p, false
	}
	return p.Join(strings.Repeat("../", levels)), true
}

func matchesAll(name string) bool {
	return strings.Contains(name, "*") && (strings.Trim(name, "*?") == "" || name == "*.*")
}

// TakesRoot reports whether removing p removes a root or all that is in it.
func (p Path) TakesRoot() bool {
	whole, _ := p.Whole()
	return slices.ContainsFunc(p.machine.roots, func(root string) bool { return covers(whole.key, root) })
}

// gitVitals are the parts of a .git folder that cannot be rebuilt.
const gitVitals wordlist.List = "objects objects/pack objects/pack/pack-* objects/pack/*.pack refs refs/heads packed-refs head HEAD"

// TakesGit reports whether removing p removes a root's .git or the history in it.
func (p Path) TakesGit() bool {
	whole, _ := p.Whole()
	return slices.ContainsFunc(p.machine.roots, func(root string) bool {
		git := strings.TrimSuffix(root, "/") + "/.git"
		rest, under := strings.CutPrefix(whole.key, git+"/")
		looseObject := len(rest) >= len("objects/ab/")+38 && strings.HasPrefix(rest, "objects/") && rest[len("objects/ab")] == '/'
		return under && (gitVitals.Matches(rest) || looseObject) || covers(whole.key, git)
	})
}

// Own reports whether p lies in one of YesMan's own folders, and not in a workspace under it.
func (p Path) Own() bool {
	return slices.ContainsFunc(p.machine.own, func(own string) bool {
		if !paths.KeyHolds(own, p.key) {
			return strings.Contains(p.key, "yesm") && covers(p.key, own)
		}
		return !slices.ContainsFunc(p.machine.roots, func(root string) bool { return len(root) > len(own) && paths.KeyHolds(root, p.key) })
	})
}

// covers reports whether pattern names target or a folder above it.
func covers(pattern, target string) bool {
	if paths.KeyHolds(pattern, target) {
		return true
	}
	if !strings.ContainsAny(pattern, "*?[") {
		return false
	}
	for name := range strings.SplitSeq(pattern, "/") {
		want, rest, _ := strings.Cut(target, "/")
		if target == "" || !nameMatches(name, want) {
			return false
		}
		target = rest
	}
	return true
}

func nameMatches(pattern, name string) bool {
	if pattern == name {
		return true
	}
	if strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".") && !strings.Contains(pattern, name) {
		return false
	}
	return wordlist.Like(pattern, name)
}
