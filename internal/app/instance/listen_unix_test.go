//go:build unix

package instance

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"yesman/internal/dev/bubble"
)

func TestDeletedFilesComeBackAndNoSecondCopyStarts(t *testing.T) {
	for name, doomed := range map[string]func(dir string) string{
		"the state folder": filepath.Dir,
		"the run folder":   filepath.Clean,
		"the socket":       func(dir string) string { return filepath.Join(dir, socketName) },
		"the lock":         func(dir string) string { return filepath.Join(dir, lockName) },
		"the spare lock":   func(dir string) string { return spareLock(dir).Path() },
	} {
		t.Run(name, func(t *testing.T) {
			bubble.Test(t, func(t *testing.T) {
				dir := runDir(t)
				instance := claim(t, dir)
				must(t, os.RemoveAll(doomed(dir)))
				_, err := Claim(dir)
				wantError(t, "right after the deletion", err, ErrAlreadyRunning)
				client, err := Dial(t.Context(), dir)
				must(t, err)
				defer client.Close()
				server, err := instance.Accept()
				must(t, err)
				must(t, server.Close())
				time.Sleep(repairInterval)
				wantError(t, "the lock", probe(instance.locks.main), ErrAlreadyRunning)
				wantError(t, "the spare lock", probe(instance.locks.spare), ErrAlreadyRunning)
			})
		})
	}
}

func TestAWaitingServerMovesToTheNewSocket(t *testing.T) {
	dir := runDir(t)
	instance := serve(t, dir)
	wantEcho(t, dir)
	must(t, os.RemoveAll(dir))
	instance.Listener.(*socket).repair()
	wantEcho(t, dir)
}

func TestAFolderThatCannotComeBackIsNamed(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		dir := runDir(t)
		claim(t, dir)
		must(t, os.RemoveAll(dir))
		must(t, os.WriteFile(dir, nil, 0o600))
		for range 20 { // The last try and the end of the wait fall on one instant, in either order.
			if _, err := Dial(t.Context(), dir); err == nil || !strings.Contains(err.Error(), dir+" can be written") {
				t.Fatalf("got %v", err)
			}
		}
		hasty, cancel := context.WithTimeout(t.Context(), retryInterval/2)
		defer cancel()
		_, err := Dial(hasty, dir)
		wantError(t, "for a caller that gives up first", err, context.DeadlineExceeded)
	})
}

func TestALinkedFolderIsTheSameInstance(t *testing.T) {
	bubble.Test(t, func(t *testing.T) {
		home, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
		must(t, os.Symlink(home, link))
		claim(t, filepath.Join(home, "run"))
		must(t, os.RemoveAll(filepath.Join(home, "run")))
		_, err := Claim(filepath.Join(link, "run"))
		wantError(t, "through the link", err, ErrAlreadyRunning)
	})
}

func TestOnlyTheUserCanEnterTheFolder(t *testing.T) {
	dir := t.TempDir()
	must(t, os.Chmod(dir, 0o777))
	claim(t, dir)
	info, err := os.Stat(dir)
	must(t, err)
	if mode := info.Mode().Perm(); mode != 0o700 {
		t.Errorf("mode %v", mode)
	}
}

func TestReleaseLeavesOnlyTheLock(t *testing.T) {
	dir := runDir(t)
	claim(t, dir).Release()
	for _, path := range []string{filepath.Join(dir, socketName), spareLock(dir).Path()} {
		if _, err := os.Lstat(path); err == nil {
			t.Errorf("%s is left", path)
		}
	}
}
