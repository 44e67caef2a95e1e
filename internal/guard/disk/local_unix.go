//go:build !windows

package disk

import "io/fs"

func isJunction(fs.FileInfo) bool { return false }
