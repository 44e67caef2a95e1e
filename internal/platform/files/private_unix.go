//go:build unix

package files

import "os"

// Restrict takes every permission on path from its group and from others.
func Restrict(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	return os.Chmod(path, info.Mode().Perm()&0o700)
}
