package gitdir

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"yesman/internal/checkpoint/tree"
	"yesman/internal/platform/paths"
)

var bareSetting = regexp.MustCompile(`(?im)^[ \t]*bare[ \t]*=.*$`)

// Untie keeps a copied git folder at dir from acting on anything outside top.
func Untie(top, dir string) error {
	if err := os.RemoveAll(filepath.Join(dir, "worktrees")); err != nil {
		return err
	}
	for _, name := range []string{"config", "config.worktree"} {
		err := rewrite(filepath.Join(dir, name), worktreeSetting, func(line []byte) []byte {
			if paths.Holds(top, absolute(dir, string(worktreeSetting.FindSubmatch(line)[1]))) {
				return line
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// rewrite leaves a link alone, since it may lead to the real repository.
func rewrite(path string, pattern *regexp.Regexp, replace func([]byte) []byte) error {
	info, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return nil
	}
	content, err := os.ReadFile(path)
	if err != nil || !pattern.Match(content) {
		return err
	}
	return os.WriteFile(path, pattern.ReplaceAllFunc(content, replace), 0o600)
}

// Promote makes the linked worktree of that name the main one of a copied git folder at dir. saved is what was copied.
func Promote(ctx context.Context, reader *tree.Reader, saved tree.Meta, dir, name string) error {
	state, err := Read(reader, saved)
	if err != nil {
		return err
	}
	if err := rewrite(filepath.Join(dir, "config"), bareSetting, func([]byte) []byte { return nil }); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	prefix := "worktrees/" + name + "/"
	for path := range state.files {
		if own, _ := splitWorktree(path); own == "" && path != "shallow" {
			err = errors.Join(err, root.RemoveAll(path))
		}
	}
	for path := range state.files {
		if own, rest := splitWorktree(path); own == prefix && !strings.Contains(rest, "/") && (rest == "index" || matches(stateNames, rest)) {
			err = errors.Join(err, root.Rename(path, rest))
		}
	}
	if !state.reftable {
		return errors.Join(err, root.Rename(prefix+"HEAD", "HEAD"))
	}
	plan := &Plan{git: &runner{dir: dir}, now: state}
	return errors.Join(err, plan.update(ctx, []move{{"HEAD", symbolicPrefix, state.refs[prefix+"HEAD"]}}))
}
