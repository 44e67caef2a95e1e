package control

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"runtime"
)

const (
	socketName = "socket"
	// maxSocketPath is the shortest of the systems' limits, that of macOS.
	maxSocketPath = 103
)

// withSocketAddress calls use with the socket's address. A folder whose path is
// too long for one is reached through a link that lasts for the call.
func withSocketAddress(dir string, use func(*net.UnixAddr) error) error {
	path := filepath.Join(dir, socketName)
	if len(path) > maxSocketPath && runtime.GOOS != "windows" {
		short, err := os.MkdirTemp("/tmp", "yesman")
		if err != nil {
			return err
		}
		defer os.RemoveAll(short)
		if err := os.Symlink(dir, filepath.Join(short, "run")); err != nil {
			return err
		}
		path = filepath.Join(short, "run", socketName)
	}
	err := use(&net.UnixAddr{Net: "unix", Name: path})
	if err != nil && len(path) > maxSocketPath {
		return fmt.Errorf("%w; the path may be too long for a socket, so set YESMAN_HOME to a shorter one", err)
	}
	return err
}
