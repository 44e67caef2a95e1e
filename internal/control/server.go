package control

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"yesman/internal/private"

	"yesman/internal/display"
)

const (
	lockName       = "lock"
	maxRequestSize = 1 << 20
	requestTimeout = 30 * time.Second
	// lockPatience covers an instance that is just ending.
	lockPatience = 300 * time.Millisecond
	lockRetry    = 20 * time.Millisecond
)

// ErrAlreadyRunning says that another instance holds the lock.
var ErrAlreadyRunning = errors.New("YesMan is already running; see 'yesman status', or end it with 'yesman quit'")

// Server is the app's end, and its claim to be the only instance.
type Server struct {
	dir      string
	lock     *flock.Flock
	listener *net.UnixListener
}

// Listen claims dir. The system drops the lock when its holder dies, so a crash
// leaves nothing that blocks the next start.
func Listen(dir string) (*Server, error) {
	if err := cmp.Or(os.MkdirAll(dir, 0o700), private.Restrict(dir)); err != nil {
		return nil, fmt.Errorf("cannot make a private folder for the socket: %w", err)
	}
	s := &Server{dir: dir, lock: flock.New(filepath.Join(dir, lockName))}
	if err := acquire(s.lock, lockPatience); err != nil {
		return nil, err
	}
	err := os.Remove(filepath.Join(dir, socketName))
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		err = withSocketAddress(dir, func(address *net.UnixAddr) (err error) {
			s.listener, err = net.ListenUnix("unix", address)
			return err
		})
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("cannot listen for commands: %w", err), s.lock.Unlock())
	}
	s.listener.SetUnlinkOnClose(false) // Its address may have been a temporary one.
	return s, nil
}

func acquire(lock *flock.Flock, patience time.Duration) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	_, err := lock.TryLockContext(ctx, lockRetry)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return ErrAlreadyRunning
	case err != nil:
		return fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	return nil
}

// Serve answers requests until ctx ends. Those under way still get their response.
func (s *Server) Serve(ctx context.Context, handle func(context.Context, Request) (Response, error)) {
	defer context.AfterFunc(ctx, func() { _ = s.listener.Close() })()
	var handlers sync.WaitGroup
	defer handlers.Wait()
	for {
		conn, err := s.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			time.Sleep(lockRetry) // Out of descriptors, most likely, which passes.
			continue
		}
		handlers.Go(func() { respond(ctx, conn, handle) })
	}
}

func respond(ctx context.Context, conn net.Conn, handle func(context.Context, Request) (Response, error)) {
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(requestTimeout))
	defer context.AfterFunc(ctx, func() { _ = conn.SetReadDeadline(time.Now()) })()
	var request Request
	var response Response
	err := json.NewDecoder(io.LimitReader(conn, maxRequestSize)).Decode(&request)
	if err == nil {
		response, err = handle(ctx, request)
	}
	if err != nil {
		response = Response{Error: display.MaskedLine(err.Error(), 0)} // It may quote a server.
	}
	_ = json.NewEncoder(conn).Encode(response) // If this fails, nobody is left to tell.
}

// Close gives up the socket and the lock.
func (s *Server) Close() {
	_ = s.listener.Close()
	_ = os.Remove(filepath.Join(s.dir, socketName))
	_ = s.lock.Unlock()
}
