package doctor

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"yesman/internal/platform/paths"
)

func examineState(home string) *examination {
	e := &examination{healthy: true}
	e.stateFolder(paths.Under(home))
	return e
}

func TestAStateFolderThatCanBeMadeIsHealthyAndLeftUnmade(t *testing.T) {
	parent := t.TempDir()
	if e := examineState(filepath.Join(parent, "state", "yesman")); !e.healthy {
		t.Error(e.text.String())
	}
	if left, _ := os.ReadDir(parent); len(left) > 0 {
		t.Errorf("the doctor left %v", left)
	}
}

func TestAStateFolderThatCannotBeWrittenFails(t *testing.T) {
	file, readOnly := filepath.Join(t.TempDir(), "file"), t.TempDir()
	if err := os.WriteFile(file, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	homes := []string{file, filepath.Join(file, "yesman")}
	if os.Getuid() > 0 { // A mode stops neither root nor Windows.
		if err := os.Chmod(readOnly, 0o500); err != nil {
			t.Fatal(err)
		}
		homes = append(homes, readOnly, filepath.Join(readOnly, "yesman"))
	}
	for _, home := range homes {
		if e := examineState(home); e.healthy || !strings.Contains(e.text.String(), "cannot write to "+home) {
			t.Errorf("%s: %q", home, e.text.String())
		}
	}
}
