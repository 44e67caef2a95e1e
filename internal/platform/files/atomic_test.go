package files

import (
	"os"
	"path/filepath"
	"testing"

	"yesman/internal/platform/paths/pathstest"
)

func TestWriteKeepsALinkAndLeavesNoTempFile(t *testing.T) {
	dir := t.TempDir()
	target, link := filepath.Join(dir, "new", "target"), filepath.Join(dir, "link")
	if err := WriteAtomic(target, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	pathstest.Link(t, target, link)
	if err := WriteAtomic(link, []byte("new"), 0o600); err != nil {
		t.Fatal(err)
	}
	if got, _ := os.ReadFile(target); string(got) != "new" {
		t.Errorf("the link's target holds %q, want new", got)
	}
	if entries, _ := os.ReadDir(filepath.Dir(target)); len(entries) != 1 {
		t.Errorf("the folder holds %v, want the file alone", entries)
	}
}
