package hook

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"yesman/internal/agent"
	"yesman/internal/platform/paths"
)

// The marks are empty files, which the hook's processes and the app share. Losing one does no harm.

// seenFile has the time at which an agent last called.
func seenFile(dirs paths.Dirs, name agent.Name) string {
	return filepath.Join(dirs.State, "agents", string(name))
}

// toldFolder has a file for each session that has been told that no app runs.
func toldFolder(dirs paths.Dirs) string { return filepath.Join(dirs.State, "agents", "told") }

func toldFile(dirs paths.Dirs, session string) string {
	return filepath.Join(toldFolder(dirs), fmt.Sprintf("%x", hash(session)))
}

// mark makes a file, and reports whether it was there already.
func mark(path string) (existed bool) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err == nil {
		_ = file.Close()
	}
	return errors.Is(err, fs.ErrExist)
}

func markSeen(dirs paths.Dirs, name agent.Name, now time.Time) {
	if os.Chtimes(seenFile(dirs, name), now, now) != nil {
		mark(seenFile(dirs, name))
	}
}
