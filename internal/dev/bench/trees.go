package main

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// sourceTree is a workspace to save, with the git repository that saves it too.
type sourceTree struct {
	dir, gitDir string
	files       int
	size        int64
	small       []string // files under 4 kB, to change
	changes     int
}

func (b *bench) tempDir() (string, error) {
	dir, err := os.MkdirTemp("", "yesman-bench")
	b.stops = append(b.stops, func() { _ = os.RemoveAll(dir) })
	return dir, err
}

// copyGoSource makes a tree of copies of the Go distribution's src. The files of
// each copy end differently, so that neither side can store one for all.
func (b *bench) copyGoSource(copies int) (*sourceTree, error) {
	root, err := exec.Command("go", "env", "GOROOT").Output()
	if err != nil {
		return nil, err
	}
	top, err := b.tempDir()
	if err != nil {
		return nil, err
	}
	t := &sourceTree{dir: filepath.Join(top, "workspace"), gitDir: filepath.Join(top, "git")}
	source := os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))
	for n := range copies {
		err := fs.WalkDir(source, ".", func(name string, entry fs.DirEntry, err error) error {
			path := filepath.Join(t.dir, strconv.Itoa(n), name)
			if err != nil || entry.IsDir() {
				return cmp.Or(err, os.MkdirAll(path, 0o755))
			}
			content, err := fs.ReadFile(source, name)
			content = append(content, bytes.Repeat([]byte("\n"), n)...)
			if t.files, t.size = t.files+1, t.size+int64(len(content)); len(content) < 4000 {
				t.small = append(t.small, path)
			}
			return cmp.Or(err, os.WriteFile(path, content, 0o644))
		})
		if err != nil {
			return nil, err
		}
	}
	// Neither side should pay for writing out the copy.
	return t, cmp.Or(exec.Command("sync", "-f", top).Run(), t.git("init", "-q"))
}

// changeOne appends to a small file, in another part of the tree each time.
func (t *sourceTree) changeOne() error {
	const stride = 997
	t.changes++
	path := t.small[t.changes*stride%len(t.small)]
	content, err := os.ReadFile(path)
	return cmp.Or(err, os.WriteFile(path, fmt.Appendf(content, "// change %d\n", t.changes), 0o644))
}

func (t *sourceTree) git(args ...string) error {
	git := exec.Command("git", args...)
	git.Dir, git.Env = t.dir, append(os.Environ(), "GIT_DIR="+t.gitDir, "GIT_WORK_TREE="+t.dir, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	if output, err := git.CombinedOutput(); err != nil {
		return fmt.Errorf("git %s: %w: %s", args[0], err, output)
	}
	return nil
}

// gitCheckpoint times what other agents do for a checkpoint.
func (t *sourceTree) gitCheckpoint() (time.Duration, error) {
	start := time.Now()
	err := cmp.Or(t.git("add", "-Af"), t.git("write-tree"))
	return time.Since(start), err
}
