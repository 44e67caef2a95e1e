package config

import (
	"bytes"
	"context"
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"yesman/internal/platform/files"
)

//go:embed defaults.toml
var defaultFile []byte

const (
	privateFile fs.FileMode = 0o600
	lockWait                = 5 * time.Second
)

// fileAccess keeps one edit from undoing another. Reads take it too, because
// Windows refuses to replace a file that is open.
var fileAccess sync.Mutex

// EnsureFile writes the defaults, as comments, if there is no file at path.
func EnsureFile(path string) error {
	fileAccess.Lock()
	defer fileAccess.Unlock()
	if _, err := os.Stat(path); !os.IsNotExist(err) {
		return err
	}
	if err := checkLinks(path); err != nil {
		return err
	}
	return save(path, defaultFile)
}

// edit saves the text that change returns, unless it would not read back. It
// keeps the file's encoding, and refuses a broken file with its error.
func edit(path string, change func(document) ([]byte, error)) error {
	fileAccess.Lock()
	defer fileAccess.Unlock()
	defer lockOtherProcesses(path)()
	content, err := readFile(path)
	if err != nil {
		return err
	}
	if content == nil {
		content = defaultFile
	}
	doc, err := parseFile(path, content)
	if err != nil {
		return err
	}
	text, err := change(doc)
	if err != nil {
		return err
	}
	content, err = encodingOf(content).NewEncoder().Bytes(text)
	if err == nil {
		_, err = Parse(content)
	}
	if err != nil {
		return fmt.Errorf("left %s as it is, because the change would break it: %w", path, err)
	}
	return save(path, content)
}

// lockOtherProcesses keeps the app and the command line from undoing each other's
// edit. Where there is no lock to be had the edit goes on: saving is still atomic.
func lockOtherProcesses(path string) (unlock func()) {
	lock := flock.New(filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".lock"))
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	_, _ = lock.TryLockContext(ctx, 5*time.Millisecond)
	return func() { _ = lock.Close() }
}

// encodingOf returns the encoding that writes content's byte order mark again.
func encodingOf(content []byte) encoding.Encoding {
	for mark, enc := range map[string]encoding.Encoding{
		"\xEF\xBB\xBF": unicode.UTF8BOM,
		"\xFF\xFE":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xFE\xFF":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	} {
		if bytes.HasPrefix(content, []byte(mark)) {
			return enc
		}
	}
	return unicode.UTF8
}

func save(path string, content []byte) error {
	mode := privateFile
	if info, err := os.Stat(path); err == nil {
		mode = info.Mode().Perm()
	}
	if err := files.WriteAtomic(path, content, mode); err != nil {
		return fmt.Errorf("cannot save the settings: %w", err)
	}
	return nil
}
