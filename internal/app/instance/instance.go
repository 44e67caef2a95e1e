// Package instance makes sure that one YesMan runs for a state folder, and lets
// the command line reach it.
//
// The running app holds a lock file in the run folder. It listens on a Unix socket
// beside the lock, or on a named pipe on Windows. Only the user who started it can connect.
package instance

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"sync"
	"time"

	"yesman/internal/platform/files"
)

const (
	// claimPatience covers an instance that is just ending.
	claimPatience = 300 * time.Millisecond
	exitPatience  = 5 * time.Second
	retryInterval = 20 * time.Millisecond
)

var (
	// ErrAlreadyRunning says that another instance has claimed the folder.
	ErrAlreadyRunning = errors.New("YesMan is already running; see 'yesman status', or end it with 'yesman quit'")
	// ErrNotRunning says that no app listens.
	ErrNotRunning = errors.New("YesMan is not running; start it with 'yesman'")
)

// Instance is the claim to be the only app, and the listener for its commands.
// Close only stops listening, so that a server may call it while the app still
// writes its last records. Release lets another app start.
type Instance struct {
	net.Listener
	locks   *locks
	release sync.Once
}

// Claim claims runDir. The system drops the claim when its holder dies, so a
// crash leaves nothing that blocks the next start.
func Claim(runDir string) (*Instance, error) {
	ctx, cancel := context.WithTimeout(context.Background(), claimPatience)
	defer cancel()
	if err := makeRunDir(runDir); err != nil {
		return nil, err
	}
	held := newLocks(runDir)
	if err := whileRunning(ctx, held.take); err != nil {
		return nil, err
	}
	var listener net.Listener
	err := whileRunning(ctx, func() (err error) {
		listener, err = listen(runDir, held)
		return err
	})
	if err != nil {
		held.drop()
		return nil, fmt.Errorf("cannot listen for commands: %w", err)
	}
	return &Instance{Listener: listener, locks: held}, nil
}

// Release stops listening and gives up the claim.
func (i *Instance) Release() {
	i.release.Do(func() {
		_ = i.Close()
		i.locks.drop()
	})
}

func makeRunDir(runDir string) error {
	err := os.MkdirAll(runDir, 0o700)
	if err == nil {
		err = files.Restrict(runDir)
	}
	if err != nil {
		return fmt.Errorf("cannot make a private folder for the lock: %w", err)
	}
	return nil
}

// whileRunning repeats try while it returns ErrAlreadyRunning and ctx lasts.
func whileRunning(ctx context.Context, try func() error) error {
	for {
		err := try()
		if !errors.Is(err, ErrAlreadyRunning) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(retryInterval):
		}
	}
}

// Dial connects to the app that claimed runDir.
func Dial(ctx context.Context, runDir string) (net.Conn, error) {
	patient, cancel := context.WithTimeout(ctx, exitPatience)
	defer cancel()
	var conn net.Conn
	err := whileRunning(patient, func() (err error) {
		// With patient, a try at the last moment would report only the deadline.
		conn, err = dial(ctx, runDir)
		if errors.Is(err, ErrNotRunning) && errors.Is(newLocks(runDir).probe(), ErrAlreadyRunning) {
			return ErrAlreadyRunning // It may be just starting or ending.
		}
		return err
	})
	switch {
	case !errors.Is(err, ErrAlreadyRunning):
		return conn, err
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	return nil, fmt.Errorf("a YesMan is running but does not answer, perhaps an earlier release; "+
		"quit it from its menu or end its process, check that %s can be written, and start it again with 'yesman'", runDir)
}

// AwaitExit returns once the app that claimed runDir has ended and another can start.
func AwaitExit(ctx context.Context, runDir string) error {
	patient, cancel := context.WithTimeout(ctx, exitPatience)
	defer cancel()
	err := whileRunning(patient, newLocks(runDir).probe)
	switch {
	case !errors.Is(err, ErrAlreadyRunning):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	}
	return fmt.Errorf("YesMan has not ended after %s; end its process", exitPatience)
}

// unreachable explains a failure to connect.
func unreachable(err error) error {
	if errors.Is(err, fs.ErrPermission) {
		return fmt.Errorf("cannot reach YesMan: %w; run this as the user who started it", err)
	}
	return ErrNotRunning
}
