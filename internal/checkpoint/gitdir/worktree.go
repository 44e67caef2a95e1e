package gitdir

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

// worktreeSetting finds core.worktree in a config, where git writes it for a submodule.
var worktreeSetting = regexp.MustCompile(`(?im)^[ \t]*worktree[ \t]*=[ \t]*"?(.*?)"?[ \t\r]*$`)

func absolute(base, path string) string {
	path = filepath.FromSlash(path)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// linkedFolder returns where the files of a linked worktree are. dir is the git folder's path.
func (r *Repository) linkedFolder(dir, prefix string) string {
	return paths.Resolve(filepath.Dir(absolute(filepath.Join(dir, prefix), r.text(prefix+"gitdir"))))
}

// mainFolder returns where the files of the main worktree are, or "" for a bare repository.
func mainFolder(reader *tree.Reader, dir string, folder tree.Meta) (string, error) {
	if filepath.Base(dir) == ".git" {
		return filepath.Dir(dir), nil
	}
	file, err := reader.Lookup(folder, "config")
	if err != nil {
		return "", err
	}
	config, err := reader.Content(file)
	if setting := worktreeSetting.FindSubmatch(config); setting != nil {
		return absolute(dir, string(setting[1])), err
	}
	return "", err
}

// ownWorktrees returns the worktrees in which the steps are taken to have worked. All others are somebody else's.
func ownWorktrees(folders map[string]string, s Situation) (own []string) {
	isSaved := func(folder string) bool {
		return paths.Holds(s.Workspace, folder) || slices.ContainsFunc(s.Saved, func(saved string) bool { return paths.Holds(saved, folder) })
	}
	main, inLinked := folders[""], false
	for prefix, folder := range folders {
		if prefix == "" {
			continue
		}
		holdsWorkspace := paths.Holds(folder, s.Workspace)
		inLinked = inLinked || holdsWorkspace
		if holdsWorkspace || slices.Contains(s.Saved, folder) || main == "" && isSaved(folder) {
			own = append(own, prefix)
		}
	}
	if main != "" && (isSaved(main) || !inLinked && paths.Holds(main, s.Workspace)) {
		own = append(own, "")
	}
	slices.Sort(own)
	return own
}

// LinkedTo returns the git folder that the content of a ".git" file names. The file is in folder.
func LinkedTo(folder string, content []byte) string {
	target, _ := strings.CutPrefix(strings.TrimSpace(string(content)), "gitdir:")
	return absolute(folder, strings.TrimSpace(target))
}

// IsOfWorktree reports whether a path that LinkedTo gave is that of a linked worktree, and not of a submodule.
func IsOfWorktree(linked string) bool { return filepath.Base(filepath.Dir(linked)) == "worktrees" }
