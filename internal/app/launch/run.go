package launch

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// tokenVariable gives Antigravity's server its token. It is spelt out here, so that the settings do not depend on gRPC.
const tokenVariable = "ANTIGRAVITY_SERVER_CSRF_TOKEN"

// The statuses that shells give for the same failures.
const (
	statusCannotRun = 126
	statusNotFound  = 127
)

// Run hands the standard streams and the terminal to the agent, and returns the
// status to exit with. On Unix the agent replaces this process, so Run returns
// only with an error.
func (c Command) Run() (status int, err error) {
	path, err := exec.LookPath(c.Argv[0])
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return statusNotFound, fmt.Errorf("%s is not installed, or not on PATH; 'yesman launch --list' shows the agents that are", c.Argv[0])
	}
	if err == nil {
		status, err = handOver(path, c.Argv, c.environment())
	}
	if err != nil {
		return statusCannotRun, fmt.Errorf("cannot start %s: %w", c.Argv[0], err)
	}
	return status, nil
}

func (c Command) environment() []string {
	if c.inheritance == "" {
		return os.Environ()
	}
	others := slices.DeleteFunc(os.Environ(), func(pair string) bool { return strings.HasPrefix(pair, ModeVariable+"=") })
	// A token of the person's own is kept, since their other tools may rely on it.
	if c.needsToken && os.Getenv(tokenVariable) == "" {
		others = slices.DeleteFunc(others, func(pair string) bool { return pair == tokenVariable+"=" })
		others = append(others, tokenVariable+"="+rand.Text())
	}
	return append(others, ModeVariable+"="+c.inheritance)
}
