//go:build !windows

package launch

import "syscall"

func handOver(path string, argv, env []string) (int, error) {
	return 0, syscall.Exec(path, argv, env)
}
