//go:build unix

package instance

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const socketName = "api"

// repairInterval is how often the app checks that its socket and locks are in place.
const repairInterval = 2 * time.Second

// spareLock is under /tmp itself, because TMPDIR differs between one user's
// shells. It is nil if the user's folder there is another's.
func spareLock(runDir string) *flock.Flock {
	dir := fmt.Sprintf("/tmp/yesman-%d", os.Getuid())
	if !ensureOwnFolder(dir) {
		return nil
	}
	return flock.New(filepath.Join(dir, fingerprint(runDir)+".lock"))
}

func ensureOwnFolder(dir string) bool {
	_ = os.Mkdir(dir, 0o700)
	info, err := os.Lstat(dir)
	return err == nil && info.IsDir() && int(info.Sys().(*syscall.Stat_t).Uid) == os.Getuid()
}

// dial returns ErrAlreadyRunning for an app that holds its claim and does not
// listen: one that is starting, ending, or about to put its socket back.
func dial(ctx context.Context, runDir string) (net.Conn, error) {
	return dialSocket(ctx, filepath.Join(runDir, socketName))
}

// socket is a Unix listener that puts its file and the locks back when they are deleted.
type socket struct {
	path  string
	locks *locks

	mu       sync.Mutex
	listener *net.UnixListener
	file     fs.FileInfo
	repairs  *time.Timer
	closed   bool
}

func listen(runDir string, held *locks) (net.Listener, error) {
	s := &socket{path: filepath.Join(runDir, socketName), locks: held}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.bind(); err != nil {
		return nil, err
	}
	s.repairs = time.AfterFunc(repairInterval, s.repair)
	return s, nil
}

func (s *socket) bind() error {
	if err := os.Remove(s.path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return withShortPath(s.path, func(short string) error {
		listener, err := net.ListenUnix("unix", &net.UnixAddr{Net: "unix", Name: short})
		if err != nil {
			return err
		}
		listener.SetUnlinkOnClose(false) // The path may be a temporary one, or a successor's by then.
		if s.listener != nil {
			_ = s.listener.Close()
		}
		s.listener = listener
		s.file, err = os.Stat(s.path)
		return err
	})
}

// repair leaves what fails to the next round. Meanwhile Dial names the folder.
func (s *socket) repair() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return
	}
	defer s.repairs.Reset(repairInterval)
	if spare := s.locks.spare; spare != nil && !isHeld(spare) && ensureOwnFolder(filepath.Dir(spare.Path())) {
		_ = hold(spare)
	}
	bound := isAt(s.file, s.path)
	if bound && isHeld(s.locks.main) {
		return
	}
	if makeRunDir(filepath.Dir(s.path)) == nil && hold(s.locks.main) == nil && !bound {
		_ = s.bind()
	}
}

func (s *socket) current() *net.UnixListener {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.listener
}

func (s *socket) Accept() (net.Conn, error) {
	for {
		listener := s.current()
		if conn, err := listener.Accept(); err == nil || listener == s.current() {
			return conn, err
		}
	}
}

func (s *socket) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	s.repairs.Stop()
	if isAt(s.file, s.path) {
		_ = os.Remove(s.path)
	}
	return s.listener.Close()
}

func (s *socket) Addr() net.Addr { return &net.UnixAddr{Net: "unix", Name: s.path} }
