package paths

import "path/filepath"

// Resolve is Real for a path of this computer whose last parts need not exist.
func Resolve(p string) string {
	if resolved, err := Real(p); err == nil {
		return resolved
	}
	parent := filepath.Dir(p)
	if parent == p {
		return p
	}
	return filepath.Join(Resolve(parent), filepath.Base(p))
}
