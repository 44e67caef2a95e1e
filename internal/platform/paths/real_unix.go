//go:build unix

package paths

import "path/filepath"

// Real returns where an existing path of this computer leads, with every link followed.
func Real(p string) (string, error) { return filepath.EvalSymlinks(p) }
