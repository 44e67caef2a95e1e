package effect

import (
	"strings"

	"yesman/internal/guard/disk"
	"yesman/internal/guard/machine"
	"yesman/internal/guard/shell"
)

// search carries out a listing whose entries the command acts on.
func (c changes) search(s *shell.Search, action shell.Action) (found []machine.Found, sure bool) {
	sure = true
	visit := func(entry machine.Found, relative string) bool {
		listed, enter := s.Picks(relative, entry.State.Entry)
		isFolder := entry.State.Kind == disk.Folder
		if listed == shell.Yes && (!isFolder || action != shell.RemovesFile) {
			found = append(found, entry)
			return !isFolder && enter && s.Follow
		}
		sure = sure && listed != shell.Unsure
		return enter && (isFolder || s.Follow)
	}
	start := machine.Found{Path: s.Dir, State: s.Dir.State()}
	switch {
	case start.State.Kind == disk.Unknown:
		sure = false
	case !start.State.Exists():
	case s.Dir.TakesRoot() || visit(start, ""): // rm refuses to remove the working directory itself.
		sure = s.Dir.Walk(visit) && sure && s.Dir.Settled()
	}
	if !sure && action >= shell.RemovesFile && s.Dir.Inside() && s.Dir.TakesRoot() && reachesHistory(s, action) {
		c.add(shell.RemovesTree, word{Text: s.Dir.Join(".git").Text})
	}
	return found, sure
}

// history are paths like those that every repository has.
var history = []string{".git/HEAD", ".git/objects/ab/cdef0123456789abcdef0123456789abcdef01", ".git/objects/pack/pack-0123456789abcdef.pack"}

// reachesHistory reports whether a search of the top of a repository is sure to take in its history, which is old.
func reachesHistory(s *shell.Search, action shell.Action) bool {
	for _, path := range history {
		names := strings.Split(path, "/")
		for i, name := range names {
			entry := disk.Entry{Name: name, Kind: disk.Folder, Size: 4096}
			if i == len(names)-1 {
				entry.Kind = disk.File
			}
			listed, enter := s.Picks(strings.Join(names[:i+1], "/"), entry)
			if listed == shell.Yes && (entry.Kind == disk.File || action == shell.RemovesTree) {
				return true
			}
			if !enter {
				break
			}
		}
	}
	return false
}
