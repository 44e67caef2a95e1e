package awake

import (
	"context"
	"os"
	"os/exec"
	"strconv"
)

// inhibit runs caffeinate against idle sleep alone (-i), for no longer than this process lives (-w).
func inhibit(context.Context) (release func(), err error) {
	cmd := exec.Command("/usr/bin/caffeinate", "-i", "-w", strconv.Itoa(os.Getpid()))
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	return func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait() // it reports the kill
	}, nil
}

func warning() error { return nil }
