//go:build unix

package instance

import (
	"context"
	"net"
	"os"
	"path/filepath"
)

// maxSocketPath is the shortest of the systems' limits, that of macOS.
const maxSocketPath = 103

func dialSocket(ctx context.Context, path string) (conn net.Conn, err error) {
	err = withShortPath(path, func(short string) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, "unix", short)
		return err
	})
	switch {
	case err == nil:
		return conn, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, unreachable(err)
}

// withShortPath calls use with a path that fits a socket's address. A longer one
// is reached through a link that lasts for the call.
func withShortPath(path string, use func(short string) error) error {
	if len(path) <= maxSocketPath {
		return use(path)
	}
	short, err := os.MkdirTemp("/tmp", "yesman")
	if err != nil {
		return err
	}
	defer os.RemoveAll(short)
	if err := os.Symlink(filepath.Dir(path), filepath.Join(short, "run")); err != nil {
		return err
	}
	return use(filepath.Join(short, "run", filepath.Base(path)))
}
