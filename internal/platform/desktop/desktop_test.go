package desktop

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

func TestOpenTakesOnlyWebAddresses(t *testing.T) {
	for _, address := range []string{"", "--help", "notes.txt", "file:///notes.txt", "http://a b/"} {
		if err := Open(address); err == nil || !strings.Contains(err.Error(), "not http") {
			t.Errorf("Open(%q) = %v", address, err)
		}
	}
}

func TestEditNamesAMissingFile(t *testing.T) {
	if err := Edit(filepath.Join(t.TempDir(), "config.toml")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v", err)
	}
}
