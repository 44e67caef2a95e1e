package gitdir

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"yesman/internal/platform/git"
)

// runner runs git's plumbing on one git folder.
type runner struct {
	dir string
	// borrowed is a folder with further objects, or "".
	borrowed string

	asked   bool
	problem string
}

// run works as the worktree with that prefix.
func (r *runner) run(ctx context.Context, prefix, input string, args ...string) (string, error) {
	settings, err := r.withoutHooks(ctx, prefix)
	if err != nil {
		return "", err
	}
	cmd := r.command(ctx, prefix, args...)
	cmd.Env = append(cmd.Env, settings...)
	if r.borrowed != "" {
		cmd.Env = append(cmd.Env, "GIT_ALTERNATE_OBJECT_DIRECTORIES="+r.borrowed)
	}
	cmd.Stdin = strings.NewReader(input)
	output, err := cmd.Output()
	return string(output), explained(err)
}

func (r *runner) command(ctx context.Context, prefix string, args ...string) *exec.Cmd {
	return git.Command(ctx, r.dir, append([]string{"--git-dir", filepath.Join(r.dir, prefix)}, args...)...)
}

// withoutHooks returns the variables that switch off each hook in the settings, which git runs whatever core.hooksPath says.
// It asks each time, since an undo may have put other settings back.
func (r *runner) withoutHooks(ctx context.Context, prefix string) (variables []string, err error) {
	output, err := r.command(ctx, prefix, "config", "--list", "--name-only", "-z").Output()
	count := 0
	for key := range strings.SplitSeq(string(output), "\x00") {
		if hook, found := strings.CutSuffix(key, ".event"); found && strings.HasPrefix(key, "hook.") {
			variables = append(variables, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s.enabled", count, hook), fmt.Sprintf("GIT_CONFIG_VALUE_%d=false", count))
			count++
		}
	}
	return append(variables, fmt.Sprint("GIT_CONFIG_COUNT=", count)), explained(err)
}

// explained gives git's own words in the place of its exit status.
func explained(err error) error {
	if exit, failed := errors.AsType[*exec.ExitError](err); failed && len(exit.Stderr) > 0 {
		return errors.New("git says: " + strings.Join(strings.Fields(string(exit.Stderr)), " "))
	}
	return err
}

// unusable says why git cannot work on the repository, or is "".
func (r *runner) unusable(ctx context.Context) string {
	if r.asked {
		return r.problem
	}
	r.asked = true
	if _, err := r.run(ctx, "", "", "rev-parse", "--git-dir"); errors.Is(err, exec.ErrNotFound) {
		r.problem = "moving it needs git, which is not on the PATH"
	} else if err != nil {
		r.problem = err.Error()
	}
	return r.problem
}

// hasAllOf reports whether the repository has these commits, with all that they need.
func (r *runner) hasAllOf(ctx context.Context, values []string) bool {
	var input strings.Builder
	for _, value := range values {
		if isHash(value) {
			input.WriteString(value + "\n")
		}
	}
	_, err := r.run(ctx, "", input.String(), "rev-list", "--objects", "--quiet", "--stdin")
	return err == nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
