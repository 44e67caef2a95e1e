package instance

import (
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"yesman/internal/dev/bubble"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, when string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Fatalf("%s: got %v, want %v", when, got, want)
	}
}

func runDir(t *testing.T) string { return filepath.Join(t.TempDir(), "state", "run") }

func claim(t *testing.T, dir string) *Instance {
	t.Helper()
	instance, err := Claim(dir)
	must(t, err)
	t.Cleanup(instance.Release)
	return instance
}

// serve plays the app. It echoes each request's body.
func serve(t *testing.T, dir string) *Instance {
	t.Helper()
	instance := claim(t, dir)
	var serving sync.WaitGroup
	serving.Go(func() {
		_ = http.Serve(instance, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			_, _ = w.Write(body)
		}))
	})
	t.Cleanup(func() { instance.Release(); serving.Wait() })
	return instance
}

func wantEcho(t *testing.T, dir string) {
	t.Helper()
	client := http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return Dial(ctx, dir) },
	}}
	sent := strings.Repeat("hello ", 50_000) // It is more than a pipe holds.
	response, err := client.Post("http://yesman/", "text/plain", strings.NewReader(sent))
	if err != nil {
		t.Error(err)
		return
	}
	defer response.Body.Close()
	if got, err := io.ReadAll(response.Body); err != nil || string(got) != sent {
		t.Errorf("got %d of %d bytes, %v", len(got), len(sent), err)
	}
}

func TestOneInstanceAtATime(t *testing.T) {
	dir := runDir(t)
	_, err := Dial(t.Context(), dir)
	wantError(t, "before the start", err, ErrNotRunning)
	first := serve(t, dir)
	_, err = Claim(dir)
	wantError(t, "a second instance", err, ErrAlreadyRunning)
	wantEcho(t, dir)
	wantEcho(t, filepath.Join(dir, "..", "run"))
	first.Release()
	must(t, AwaitExit(t.Context(), dir))
	_, err = Dial(t.Context(), dir)
	wantError(t, "after the end", err, ErrNotRunning)
	serve(t, dir)
	wantEcho(t, dir)
}

func TestEachFolderHasItsOwnInstance(t *testing.T) {
	one, other := runDir(t), runDir(t)
	serve(t, one)
	_, err := Dial(t.Context(), other)
	wantError(t, "the other folder", err, ErrNotRunning)
	serve(t, other)
	wantEcho(t, other)
}

func TestManyClientsAtOnce(t *testing.T) {
	dir := runDir(t)
	serve(t, dir)
	var clients sync.WaitGroup
	for range 16 {
		clients.Go(func() { wantEcho(t, dir) })
	}
	clients.Wait()
}

func TestAClientThatLeavesOrSaysNothingHoldsNobodyUp(t *testing.T) {
	dir := runDir(t)
	serve(t, dir)
	gone, err := Dial(t.Context(), dir)
	must(t, err)
	must(t, gone.Close())
	silent, err := Dial(t.Context(), dir)
	must(t, err)
	defer silent.Close()
	wantEcho(t, dir)
	must(t, silent.SetReadDeadline(time.Now()))
	_, err = silent.Read(make([]byte, 1))
	wantError(t, "past the deadline", err, os.ErrDeadlineExceeded)
}

func TestTheClaimOutlastsTheListener(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		dir := runDir(t)
		instance := claim(t, dir)
		must(t, instance.Close())
		_, err := instance.Accept()
		wantError(t, "Accept", err, net.ErrClosed)
		if err := AwaitExit(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "has not ended") {
			t.Errorf("got %v", err)
		}
		time.AfterFunc(time.Second, instance.Release)
		must(t, AwaitExit(t.Context(), dir))
		claim(t, dir)
	})
}

func TestAHolderOfTheLockThatDoesNotAnswerIsNamed(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		dir := runDir(t)
		instance := claim(t, dir)
		other := flock.New(filepath.Join(dir, "lock"))
		defer other.Close()
		if got, err := other.TryLock(); got || err != nil {
			t.Fatalf("the other got the lock: %v, %v", got, err)
		}
		instance.Release()
		if got, err := other.TryLock(); !got {
			t.Fatal("the lock is still held:", err)
		}
		_, err := Claim(dir)
		wantError(t, "beside the other", err, ErrAlreadyRunning)
		_, err = Dial(t.Context(), dir)
		if err == nil || !strings.Contains(err.Error(), "end its process") {
			t.Errorf("Dial gave no next step: %v", err)
		}
		if AwaitExit(t.Context(), dir) == nil {
			t.Error("AwaitExit did not wait for the other")
		}
	})
}

func TestWhatACrashLeavesBlocksNothing(t *testing.T) {
	dir := runDir(t)
	must(t, os.MkdirAll(dir, 0o700))
	for _, name := range []string{lockName, "socket", "api"} {
		must(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	_, err := Dial(t.Context(), dir)
	wantError(t, "before the start", err, ErrNotRunning)
	serve(t, dir)
	wantEcho(t, dir)
}

func TestAFolderTooLongForASocket(t *testing.T) {
	dir := filepath.Join(t.TempDir(), strings.Repeat("x", 110))
	serve(t, dir)
	wantEcho(t, dir)
}
