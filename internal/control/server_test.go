package control

import (
	"context"
	"encoding/json"
	"errors"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"yesman/watcher"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// shortDir is a folder whose path fits a socket on Windows too.
func shortDir(t *testing.T) string {
	dir, err := os.MkdirTemp("", "run") //nolint:usetesting // A test's own folder carries its long name.
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// serve plays the app: it echoes an id, fails with a reason, and ends on Quit or stop.
func serve(t *testing.T, dir string) (stop func()) {
	t.Helper()
	server, err := Listen(dir)
	must(t, err)
	ctx, quit := context.WithCancel(t.Context())
	var serving sync.WaitGroup
	serving.Go(func() {
		defer server.Close()
		server.Serve(ctx, func(_ context.Context, request Request) (Response, error) {
			if request.Command == Quit {
				quit()
			}
			if request.Reason != "" {
				return Response{}, errors.New(request.Reason)
			}
			return Response{URL: request.ID}, nil
		})
	})
	t.Cleanup(serving.Wait)
	return func() { quit(); serving.Wait() }
}

func wantEcho(t *testing.T, dir string) {
	t.Helper()
	if response, err := Send(t.Context(), dir, Request{ID: "hello"}); err != nil || response.URL != "hello" {
		t.Fatalf("got %+v, %v", response, err)
	}
}

func TestOneInstanceAtATime(t *testing.T) {
	dir := shortDir(t)
	if _, err := Send(t.Context(), dir, Request{}); !errors.Is(err, ErrNotRunning) {
		t.Fatalf("before the start: %v", err)
	}
	serve(t, dir)
	if _, err := Listen(dir); !errors.Is(err, ErrAlreadyRunning) {
		t.Fatalf("a second instance: %v", err)
	}
	wantEcho(t, dir)
	must(t, Stop(t.Context(), dir))
	if err := Stop(t.Context(), dir); !errors.Is(err, ErrNotRunning) {
		t.Fatalf("after the end: %v", err)
	}
	serve(t, dir)
	wantEcho(t, dir)
}

func TestWhatACrashLeavesBlocksNothing(t *testing.T) {
	dir := shortDir(t)
	for _, name := range []string{lockName, socketName} {
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	if _, err := Send(t.Context(), dir, Request{}); !errors.Is(err, ErrNotRunning) {
		t.Fatal(err)
	}
	serve(t, dir)
	wantEcho(t, dir)
}

func TestAFolderTooLongForASocket(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("x", maxSocketPath))
	if runtime.GOOS == "windows" {
		if _, err := Listen(dir); err == nil || !strings.Contains(err.Error(), "YESMAN_HOME") {
			t.Fatalf("want advice, got %v", err)
		}
		return
	}
	serve(t, dir)
	wantEcho(t, dir)
}

func TestOnlyTheUserCanEnterTheFolder(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there the folder inherits the profile's access list")
	}
	dir := shortDir(t)
	must(t, os.Chmod(dir, 0o777))
	serve(t, dir)
	info, err := os.Stat(dir)
	must(t, err)
	if mode := info.Mode().Perm(); mode != 0o700 {
		t.Errorf("mode %v", mode)
	}
}

func TestAnErrorArrivesMaskedAndAsText(t *testing.T) {
	dir := shortDir(t)
	serve(t, dir)
	_, err := Send(t.Context(), dir, Request{Reason: "\x1b[2J API_KEY=0123456789abcdef"})
	if want := "␛[2J API_KEY=•••"; err == nil || err.Error() != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestABadClientHoldsNothingUp(t *testing.T) {
	dir := shortDir(t)
	stop := serve(t, dir)
	dial := func() (conn net.Conn) {
		must(t, withSocketAddress(dir, func(address *net.UnixAddr) (err error) {
			conn, err = net.Dial(address.Net, address.Name)
			return err
		}))
		t.Cleanup(func() { _ = conn.Close() })
		return conn
	}
	silent, rubbish := dial(), dial()
	_, err := rubbish.Write([]byte("GET /\n"))
	must(t, err)
	wantEcho(t, dir)
	stop()
	for name, conn := range map[string]net.Conn{"silent": silent, "rubbish": rubbish} {
		var response Response
		if err := json.NewDecoder(conn).Decode(&response); err != nil || response.Error == "" {
			t.Errorf("%s: got %+v, %v", name, response, err)
		}
	}
}

func TestEmptyListsAreNotNull(t *testing.T) {
	encoded, err := json.Marshal(Response{Status: StatusOf(watcher.Snapshot{}, false), Pending: PendingOf(watcher.Snapshot{})})
	must(t, err)
	for _, want := range []string{`"workspaces":[]`, `"problems":[]`, `"dead_runs":[]`, `"Pending":[]`} {
		if !strings.Contains(string(encoded), want) {
			t.Errorf("no %s in %s", want, encoded)
		}
	}
}
