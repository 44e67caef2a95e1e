package watcher

import (
	"encoding/json"
	"os"
	"path/filepath"
	"sync"

	"yesman/internal/platform/files"
)

// stateFile is a small JSON file beside the history, which is always written whole.
type stateFile struct {
	path    string
	writing sync.Mutex // keeps an older content from being written last
}

func load[T any](f *stateFile, value *T) error {
	content, err := os.ReadFile(f.path)
	if err != nil {
		return err
	}
	return json.Unmarshal(content, value)
}

func save[T any](f *stateFile, present func() T) error {
	f.writing.Lock()
	defer f.writing.Unlock()
	content, err := json.Marshal(present())
	if err == nil {
		err = os.MkdirAll(filepath.Dir(f.path), 0o700)
	}
	if err != nil {
		return err
	}
	return files.WriteAtomic(f.path, content, 0o600)
}
