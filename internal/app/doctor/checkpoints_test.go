package doctor

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"yesman/internal/checkpoint"
	"yesman/internal/platform/paths"
)

func TestTheDoctorFindsADamagedCheckpoint(t *testing.T) {
	dirs, workspace := paths.Under(t.TempDir()), t.TempDir()
	wantFinding := func(want string) {
		t.Helper()
		e := &examination{healthy: true}
		if e.checkpoints(t.Context(), dirs); !e.healthy || !strings.Contains(e.text.String(), want) {
			t.Errorf("got %q and healthy %v, want %q", e.text.String(), e.healthy, want)
		}
	}
	wantFinding("none yet")

	store := checkpoint.Open(dirs.State)
	err := os.WriteFile(filepath.Join(workspace, "notes"), []byte("only copy"), 0o600)
	cover := store.StepBegins(t.Context(), checkpoint.Run{ID: "r", Workspace: workspace, Wait: time.Minute}, checkpoint.Step{Key: "s"})
	if err := errors.Join(err, store.Close(t.Context())); err != nil {
		t.Fatal(err)
	}
	wantFinding("every copy is whole")

	packs, _ := filepath.Glob(filepath.Join(dirs.Checkpoints(), "*", "packs", "*.pack"))
	if err := os.Truncate(packs[0], 5); err != nil {
		t.Fatal(err)
	}
	wantFinding("1 damaged, such as " + cover.ID)
}
