package checkpoint

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"

	"yesman/internal/platform/paths"
)

const (
	undoLock = "undo"
	// undoingFile lists the folders of the undo that holds undoLock.
	undoingFile = "undoing.json"
)

// announceUndo waits for any other undo, and then has Undoing report this one until done is called.
func (s *Store) announceUndo(ctx context.Context, records []*record) (done func(), err error) {
	unlock, err := s.lock(ctx, undoLock, exclusive)
	if err != nil {
		return nil, err
	}
	var folders []exactText
	for _, r := range records {
		folders = append(folders, exactText(r.Workspace))
		for _, saved := range r.Before {
			folders = append(folders, saved.Folder)
		}
	}
	slices.Sort(folders)
	text, _ := json.Marshal(slices.Compact(folders)) // Text cannot fail.
	path := filepath.Join(s.dir, undoingFile)
	done = func() {
		_ = os.Remove(path)
		unlock()
	}
	if err := s.gate.Do(func() error { return os.WriteFile(path, text, 0o600) }); err != nil {
		done()
		return nil, err
	}
	return done, nil
}

// Undoing reports whether any process is taking changes back in a workspace, or in
// a folder around or inside it. With no undo under way it costs one system call.
func (s *Store) Undoing(workspace string) bool {
	text, err := os.ReadFile(filepath.Join(s.dir, undoingFile))
	if err != nil || !s.isLocked(undoLock) {
		return false
	}
	var folders []exactText
	if json.Unmarshal(text, &folders) != nil {
		return true // It is being written this moment.
	}
	return slices.ContainsFunc(convert[string](folders), func(path string) bool {
		return path == workspace || paths.Holds(path, workspace) || paths.Holds(workspace, path)
	})
}
