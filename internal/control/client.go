package control

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const exitPatience = 5 * time.Second

// ErrNotRunning says that no app listens.
var ErrNotRunning = errors.New("YesMan is not running; start it with 'yesman'")

// Send has the app that claimed dir carry out a request.
func Send(ctx context.Context, dir string, request Request) (Response, error) {
	var conn net.Conn
	err := withSocketAddress(dir, func(address *net.UnixAddr) (err error) {
		conn, err = new(net.Dialer).DialContext(ctx, address.Net, address.Name)
		return err
	})
	switch {
	case errors.Is(err, fs.ErrPermission):
		return Response{}, fmt.Errorf("cannot reach YesMan: %w; run this as the user who started it", err)
	case err != nil:
		return Response{}, ErrNotRunning
	}
	defer conn.Close()
	_ = conn.SetDeadline(time.Now().Add(requestTimeout))
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	var response Response
	if err = json.NewEncoder(conn).Encode(request); err == nil {
		err = json.NewDecoder(conn).Decode(&response)
	}
	switch {
	case err != nil:
		return Response{}, fmt.Errorf("YesMan did not respond: %w; see 'yesman doctor'", err)
	case response.Error != "":
		return Response{}, errors.New(response.Error)
	}
	return response, nil
}

// Stop ends the app that claimed dir, and returns once another can start.
func Stop(ctx context.Context, dir string) error {
	if _, err := Send(ctx, dir, Request{Command: Quit}); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(dir, lockName))
	switch err := acquire(lock, exitPatience); {
	case errors.Is(err, fs.ErrNotExist): // The demo takes its folder with it.
		return nil
	case errors.Is(err, ErrAlreadyRunning):
		return fmt.Errorf("YesMan has not ended after %s; end its process", exitPatience)
	case err != nil:
		return err
	}
	return lock.Unlock()
}
