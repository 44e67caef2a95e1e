// Package inuse finds the programs that have files open for writing. Each system has
// a function Writers, which returns for each such file its program, as in "node (pid 12)".
// It keeps no state.
package inuse

import "fmt"

// unknown stands for a program that the system does not name, such as another user's.
const unknown = "a running program"

func program(name string, pid int) string {
	if name == "" {
		return unknown
	}
	return fmt.Sprintf("%s (pid %d)", name, pid)
}
