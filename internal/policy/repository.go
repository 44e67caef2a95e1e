package policy

import (
	"os"
	"path/filepath"
	"strings"

	"yesman/internal/platform/paths"
)

// workingTrees returns every working tree of the git repository around path.
// It reads git's files rather than start git. A repository at home or above,
// as for dot files, is no project.
func workingTrees(path, home string) []string {
	for dir := path; !paths.Holds(dir, home) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		gitDir := filepath.Join(dir, ".git")
		info, err := os.Stat(gitDir)
		if err != nil {
			continue
		}
		if !info.IsDir() { // A linked worktree, or a submodule, which has no commondir.
			gitDir = pathIn(filepath.Join(pathIn(gitDir), "commondir"))
		}
		return append([]string{dir}, worktrees(gitDir)...)
	}
	return nil
}

func worktrees(gitDir string) []string {
	if gitDir == "" {
		return nil
	}
	var trees []string
	if filepath.Base(gitDir) == ".git" {
		trees = append(trees, filepath.Dir(gitDir))
	}
	linked, _ := os.ReadDir(filepath.Join(gitDir, "worktrees"))
	for _, entry := range linked {
		if link := pathIn(filepath.Join(gitDir, "worktrees", entry.Name(), "gitdir")); filepath.Base(link) == ".git" {
			trees = append(trees, filepath.Dir(link))
		}
	}
	return trees
}

// pathIn returns the path that one of git's pointer files holds, or "".
func pathIn(file string) string {
	content, err := os.ReadFile(file)
	if err != nil || !filepath.IsAbs(file) {
		return ""
	}
	path := filepath.FromSlash(strings.TrimSpace(strings.TrimPrefix(string(content), "gitdir:")))
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	return filepath.Clean(path)
}
