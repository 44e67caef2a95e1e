package inuse

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"yesman/internal/platform/paths"
)

func TestOnlyAProgramThatWritesIsNamed(t *testing.T) {
	dir := paths.Resolve(t.TempDir())
	written, read, closed := filepath.Join(dir, "written"), filepath.Join(dir, "read"), filepath.Join(dir, "closed")
	open := func(path string, flag int) *os.File {
		file, err := os.OpenFile(path, flag|os.O_CREATE, 0o600)
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	_ = open(closed, os.O_RDWR).Close()
	child := exec.CommandContext(t.Context(), "sleep", "600")
	child.ExtraFiles = []*os.File{open(written, os.O_RDWR), open(read, os.O_RDONLY)}
	if err := child.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = child.Wait() })
	for _, file := range child.ExtraFiles {
		_ = file.Close()
	}

	all := []string{written, read, closed}
	got := writersAmong(t.Context(), all, func() []int { return []int{child.Process.Pid} })
	name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", child.Process.Pid))
	want := map[string]string{written: fmt.Sprintf("%s (pid %d)", name[:len(name)-1], child.Process.Pid)}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if lease(closed) != nil {
		t.Skip("this disk has no leases, so a program that is out of sight is not noticed")
	}
	if diff := cmp.Diff(map[string]string{written: unknown}, writersAmong(t.Context(), all, func() []int { return nil })); diff != "" {
		t.Error(diff)
	}
}
