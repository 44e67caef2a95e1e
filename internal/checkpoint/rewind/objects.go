package rewind

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"yesman/internal/checkpoint/gitdir"
	"yesman/internal/checkpoint/tree"
)

// mostLent bounds what a preview writes just to name commits.
const mostLent = 256 << 20

// missingObjects are the steps that put back what a repository had in its object store.
type missingObjects struct {
	steps []Step
	known map[string]bool
	// lost names a file that is gone and was not saved.
	lost string
	// lent is the temporary folder that lend has made, or "".
	lent string
}

// find adds what the git folder had in the state want and lacks in the state now.
func (m *missingObjects) find(p *planner, dir string, now, want tree.Meta) {
	if m.known == nil {
		m.known = map[string]bool{}
	}
	p.note(p.reader.Compare("", now, want, func(relative string, now, want tree.Meta) (bool, error) {
		switch {
		case gitdir.RoleOf(relative) != gitdir.Object || want.Kind == tree.Absent:
			return false, nil
		case now.Kind == tree.Folder && want.Kind == tree.Folder, m.known[relative]:
			return true, nil
		case now.Kind != tree.Absent && (now.Kind != tree.File || want.Kind != tree.File):
			return false, nil
		case want.Kind.HasNoCopy():
			m.lost = relative + " is not saved: " + want.Kind.Why()
			return false, nil
		}
		m.known[relative] = true
		m.steps = append(m.steps, Step{tree.Join(dir, relative), now, want})
		return true, nil
	}))
}

// lend writes the objects of the git folder at dir into a temporary folder, in which git can read them before they are back.
func (m *missingObjects) lend(ctx context.Context, reader *tree.Reader, dir string) (lent string, err error) {
	var units []*Unit
	var size int64
	folders := map[string]bool{}
	for _, step := range m.steps {
		path, isObject := strings.CutPrefix(step.Path, dir+"/objects/")
		folder, _ := tree.Split(path)
		if !isObject || folder == "" || step.Want.Kind != tree.File {
			continue
		}
		if !folders[folder] {
			folders[folder] = true
			units = append(units, Copying(folder, tree.Meta{Kind: tree.Folder, Mode: 0o700}))
		}
		units = append(units, Copying(path, step.Want))
		size += step.Want.Size
	}
	if size == 0 || size > mostLent {
		return "", errors.ErrUnsupported
	}
	if m.lent, err = os.MkdirTemp("", tree.TempPrefix); err != nil {
		return "", err
	}
	if err := Copy(ctx, m.lent, units, Means{Reader: reader, Advance: func(int64) {}}); err != nil {
		return "", err
	}
	return filepath.Abs(m.lent)
}

func (m *missingObjects) removeLent() {
	if m.lent != "" {
		_ = os.RemoveAll(m.lent) // It is in the system's temporary folder.
	}
}
