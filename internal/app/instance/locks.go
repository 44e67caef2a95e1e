package instance

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"yesman/internal/platform/paths"
)

const lockName = "lock"

// locks are the lock files of one run folder. An instance holds them all.
type locks struct {
	main *flock.Flock
	// spare lies outside the state folder, so that deleting that folder lets no
	// second app start. It is nil on Windows, where a held file cannot be deleted.
	spare *flock.Flock
}

func newLocks(runDir string) *locks {
	return &locks{main: flock.New(filepath.Join(runDir, lockName)), spare: spareLock(runDir)}
}

// take holds every lock or none.
func (l *locks) take() error {
	// The main lock comes second. An app that is refused must not keep the running
	// one from taking its deleted lock again.
	if l.spare != nil {
		// A /tmp that cannot be written must not keep the app from starting.
		if err := hold(l.spare); errors.Is(err, ErrAlreadyRunning) {
			return err
		}
	}
	err := hold(l.main)
	if err != nil {
		l.drop()
	}
	return err
}

func (l *locks) drop() {
	_ = l.main.Unlock()
	if l.spare == nil {
		return
	}
	if isHeld(l.spare) {
		_ = os.Remove(l.spare.Path())
	}
	_ = l.spare.Unlock()
}

// probe returns ErrAlreadyRunning while an app holds one of the locks.
func (l *locks) probe() error {
	if l.spare != nil && errors.Is(probe(l.spare), ErrAlreadyRunning) {
		return ErrAlreadyRunning
	}
	return probe(l.main)
}

// hold locks the file that is now at the lock's path, unless it is held already.
func hold(lock *flock.Flock) error {
	if isHeld(lock) {
		return nil
	}
	_ = lock.Unlock()
	if _, err := lock.TryLock(); err != nil {
		return fmt.Errorf("cannot lock %s: %w", lock.Path(), err)
	}
	if !isHeld(lock) { // Another app has it, or was just removing it.
		_ = lock.Unlock()
		return ErrAlreadyRunning
	}
	return nil
}

// isHeld is false for a lock whose file has been deleted or replaced.
func isHeld(lock *flock.Flock) bool {
	if !lock.Locked() {
		return false
	}
	locked, err := lock.Stat()
	return err == nil && isAt(locked, lock.Path())
}

func isAt(file fs.FileInfo, path string) bool {
	present, err := os.Stat(path)
	return err == nil && os.SameFile(file, present)
}

// probe tries a lock without creating its file.
func probe(lock *flock.Flock) error {
	trial := flock.New(lock.Path(), flock.SetFlag(os.O_RDONLY))
	defer trial.Close()
	switch free, err := trial.TryRLock(); {
	case free || errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return fmt.Errorf("cannot read the lock: %w", err)
	}
	return ErrAlreadyRunning
}

// fingerprint is a short name that every spelling of runDir shares, whether or
// not the folder exists.
func fingerprint(runDir string) string {
	sum := sha256.Sum256([]byte(paths.Key(paths.Resolve(runDir))))
	return hex.EncodeToString(sum[:12])
}
