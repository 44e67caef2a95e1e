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
			t.files++
			t.size += int64(len(content))
			if len(content) < 4000 {
				t.small = append(t.small, path)
			}
			return cmp.Or(err, os.WriteFile(path, content, 0o644))
		})
		if err != nil {
			return nil, err
		}
	}
	_, err = t.git("init", "-q")
	// Neither side should pay for writing out the copy.
	return t, cmp.Or(err, exec.Command("sync", "-f", top).Run())
}

// changeOne appends to a small file, in another part of the tree each time.
func (t *sourceTree) changeOne() error {
	t.changes++
	content, err := os.ReadFile(t.changed())
	return cmp.Or(err, os.WriteFile(t.changed(), fmt.Appendf(content, "// change %d\n", t.changes), 0o644))
}

// changed is the file that was changed last.
func (t *sourceTree) changed() string {
	const stride = 997
	return t.small[t.changes*stride%len(t.small)]
}

func (t *sourceTree) git(args ...string) (string, error) {
	git := exec.Command("git", args...)
	git.Dir = t.dir
	git.Env = append(os.Environ(), "GIT_DIR="+t.gitDir, "GIT_WORK_TREE="+t.dir, "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	output, err := git.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("git %s: %w: %s", args[0], err, output)
	}
	return strings.TrimSpace(string(output)), nil
}

// gitCheckpoint times what other agents do for a checkpoint, and returns the id of the tree.
func (t *sourceTree) gitCheckpoint() (id string, took time.Duration, err error) {
	start := time.Now()
	_, addErr := t.git("add", "-Af")
	id, err = t.git("write-tree")
	return id, time.Since(start), cmp.Or(addErr, err)
}

// wantID has git check that an undo has put back every file.
func (t *sourceTree) wantID(want string) error {
	id, _, err := t.gitCheckpoint()
	if err == nil && id != want {
		return fmt.Errorf("the tree is %s after the undo, and was %s", id, want)
	}
	return err
}
