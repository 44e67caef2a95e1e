package disk

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"yesman/internal/platform/git"
)

// gitTimeout is how long one question to git may take.
const gitTimeout = 2 * time.Second

// git asks git a question in dir.
func (l *Local) git(ctx context.Context, dir string, args ...string) (string, error) {
	return within(ctx, l, gitTimeout, dir, func(ctx context.Context) (string, error) {
		out, err := git.Command(ctx, dir, args...).Output()
		return string(out), err
	})
}

// settings returns the configuration that applies in dir.
func (l *Local) settings(ctx context.Context, dir string) (map[string]string, error) {
	out, err := l.git(ctx, dir, "config", "--list", "-z")
	settings := make(map[string]string)
	for entry := range strings.SplitSeq(out, "\x00") {
		key, value, _ := strings.Cut(entry, "\n")
		settings[key] = value
	}
	return settings, err
}

// Repository implements Disk.
func (l *Local) Repository(ctx context.Context, dir string) (Repository, error) {
	out, err := l.git(ctx, dir, "rev-parse", "--show-toplevel", "--symbolic-full-name", "--glob=refs/stas[h]", "HEAD", "--")
	if err != nil {
		return Repository{}, err
	}
	lines := strings.Split(out, "\n")
	if !filepath.IsAbs(lines[0]) {
		return Repository{}, errors.New("the repository has no working tree")
	}
	r := Repository{Top: filepath.Clean(lines[0]), Stashes: slices.Contains(lines, "refs/stash")}
	for _, line := range lines[1:] {
		if branch, ok := strings.CutPrefix(line, "refs/heads/"); ok {
			r.Branch = branch
			r.PushesTo = branch
		}
	}
	settings, err := l.settings(ctx, dir)
	switch upstream := settings["branch."+r.Branch+".merge"]; settings["push.default"] {
	case "matching":
		r.PushesTo = "*"
	case "upstream", "tracking":
		if upstream != "" {
			r.PushesTo = strings.TrimPrefix(upstream, "refs/heads/")
		}
	}
	return r, err
}

// Status implements Disk. With the filters off, a file that needs one may be
// listed as changed although it is not. Submodules are not entered, since they have filters of their own.
func (l *Local) Status(ctx context.Context, top string, ignored bool) ([]Difference, error) {
	settings, err := l.settings(ctx, top)
	if err != nil {
		return nil, err
	}
	var args []string
	for key := range settings {
		if !strings.HasPrefix(key, "filter.") {
			continue
		}
		if strings.Contains(key, "=") {
			return nil, fmt.Errorf("the setting %q cannot be switched off", key)
		}
		args = append(args, "-c", key+"=")
	}
	args = append(args, "status", "--porcelain", "-z", "--no-renames", "--untracked-files=normal", "--ignore-submodules=dirty")
	if ignored {
		args = append(args, "--ignored=matching")
	}
	out, err := l.git(ctx, top, args...)
	var list []Difference
	for line := range strings.SplitSeq(out, "\x00") {
		if len(line) > len("XY ") {
			list = append(list, Difference{Path: line[len("XY "):], Staged: line[0], Unstaged: line[1]})
		}
	}
	return list, err
}
